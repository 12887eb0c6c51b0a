#pragma once

#include <cmath>
#include <omicast/core/outcome.hpp>
#include <omicast/stats/distributions.hpp>
#include <ranges>
#include <vector>

namespace omicast {
namespace detail {

/// A growing set of scores that tells in O(log n) how many lie below a score (a Fenwick tree).
class RankCounter {
 public:
  explicit RankCounter(const Vector& scores) : ranks_(scores.size()), tree_(scores.size() + 1) {
    Index rank = 0;
    double last = undefined;
    for (const Index i : rising_order(scores)) {
      if (scores[i] != last) ++rank;
      last = scores[i];
      ranks_[i] = rank;
    }
  }

  void add(Index sample) {
    for (Index k = ranks_[sample]; k < std::ssize(tree_); k += k & -k) ++tree_[k];
    ++size_;
  }

  [[nodiscard]] double size() const { return size_; }

  /// Equal scores count half.
  [[nodiscard]] double below(Index sample) const {
    return (up_to(ranks_[sample] - 1) + up_to(ranks_[sample])) / 2;
  }

 private:
  [[nodiscard]] double up_to(Index rank) const {
    double count = 0;
    for (Index k = rank; k > 0; k -= k & -k) count += tree_[k];
    return count;
  }

  Indices ranks_;
  std::vector<double> tree_;
  double size_ = 0;
};

}  // namespace detail

/// Harrell's concordance, with its infinitesimal-jackknife standard error, in O(n log n).
/// An event precedes a censoring at the same time, and two events at one time are not compared.
/// Undefined if no pair can be compared.
inline Estimate concordance(const Survival& y, const Vector& risk) {
  detail::check_size("concordance", "risk scores", risk.size(), y.size());
  detail::check_finite("concordance", "risk", risk);
  const std::vector<Survival::Tie> ties = y.ties();
  const auto each = [&](const Survival::Tie& tie, double event, const auto& action) {
    for (const Index i : tie.samples) {
      if (y.event()[i] == event) action(i);
    }
  };

  // Each pair is counted for both of its samples: once looking ahead in time, once looking back.
  Vector concordant = Vector::Zero(y.size());
  Vector comparable = Vector::Zero(y.size());
  detail::RankCounter outliving(risk);
  detail::RankCounter failed = outliving;
  for (const Survival::Tie& tie : std::views::reverse(ties)) {
    each(tie, 0, [&](Index i) { outliving.add(i); });
    each(tie, 1, [&](Index i) {
      concordant[i] += outliving.below(i);
      comparable[i] += outliving.size();
    });
    each(tie, 1, [&](Index i) { outliving.add(i); });
  }
  const auto look_back = [&](Index i) {
    concordant[i] += failed.size() - failed.below(i);
    comparable[i] += failed.size();
  };
  for (const Survival::Tie& tie : ties) {
    each(tie, 1, look_back);
    each(tie, 1, [&](Index i) { failed.add(i); });
    each(tie, 0, look_back);
  }

  const double pairs = comparable.sum() / 2;
  if (pairs == 0) return {};
  const double value = concordant.sum() / 2 / pairs;
  const double standard_error = (concordant - value * comparable).norm() / pairs;
  return detail::clamped(detail::symmetric_interval(value, standard_error), 0, 1);
}

/// The area under the ROC curve; equal scores count half. Undefined for a single class.
inline double auc(const Binary& y, const Vector& scores) {
  detail::check_size("auc", "scores", scores.size(), y.size());
  detail::check_finite("auc", "scores", scores);
  // Cases that fail at a time which all controls survive give exactly the case-control pairs.
  return concordance(Survival(Vector::Zero(y.size()), y.labels()), scores).value;
}

}  // namespace omicast
