#pragma once

#include <algorithm>
#include <omicast/core/outcome.hpp>
#include <vector>

namespace omicast::detail {

/// Samples sorted into groups by a numeric label.
class Strata {
 public:
  /// Without labels, all `size` samples are one group.
  Strata(std::string_view where, const Vector& labels, Index size) : of_(size) {
    if (labels.size() == 0) {
      labels_ = {0};
      return;
    }
    check_size(where, "labels", labels.size(), size);
    check_finite(where, "labels", labels);
    for (const Index i : rising_order(labels)) {
      if (labels_.empty() || labels_.back() != labels[i]) labels_.push_back(labels[i]);
      of_[i] = count() - 1;
    }
  }

  [[nodiscard]] Index count() const { return std::ssize(labels_); }
  [[nodiscard]] Index of(Index sample) const { return of_[sample]; }
  /// The distinct labels in rising order.
  [[nodiscard]] const std::vector<double>& labels() const { return labels_; }

  [[nodiscard]] std::vector<Indices> members() const {
    std::vector<Indices> all(count());
    for (Index i = 0; i < std::ssize(of_); ++i) all[of_[i]].push_back(i);
    return all;
  }

 private:
  Indices of_;
  std::vector<double> labels_;
};

/// Entry times must precede the times at which the samples leave.
inline void check_entry(std::string_view where, const Survival& y, const Vector& entry) {
  if (entry.size() == 0) return;
  check_size(where, "entry times", entry.size(), y.size());
  check_finite(where, "entry", entry);
  for (Index i = 0; i < y.size(); ++i) {
    if (is_later(y.time()[i], entry[i])) continue;
    fail(where, "sample ", i, " enters at ", entry[i], " and leaves at ", y.time()[i],
         "; it must enter before it leaves");
  }
}

}  // namespace omicast::detail
