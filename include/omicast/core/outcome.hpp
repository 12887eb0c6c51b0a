#pragma once

#include <algorithm>
#include <concepts>
#include <initializer_list>
#include <map>
#include <omicast/core/axis.hpp>
#include <omicast/core/error.hpp>
#include <omicast/core/features.hpp>
#include <omicast/core/types.hpp>
#include <ranges>
#include <span>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace omicast {

/// One number per sample, from an Eigen vector, a standard container or a braced list.
struct Numbers {
  template <DenseExpression V>
  Numbers(const V& vector) {
    if (vector.rows() != 1) detail::check_size("Numbers", "columns", vector.cols(), 1);
    values = vector.template cast<double>().eval().reshaped();
  }

  template <std::ranges::sized_range R>
    requires(!DenseExpression<R> && std::convertible_to<std::ranges::range_value_t<R>, double>)
  Numbers(const R& range) : values(std::ssize(range)) {
    std::copy(range.begin(), range.end(), values.data());
  }

  Numbers(std::initializer_list<double> list) : Numbers(std::vector(list)) {}

  Vector values;
};

namespace detail {

template <class Predicate>
void check_samples(std::string_view where, std::string_view what, const Vector& values,
                   const Names& samples, Predicate is_valid, std::string_view requirement) {
  if (!samples.empty()) check_size(where, "sample names", std::ssize(samples), values.size());
  for (Index i = 0; i < values.size(); ++i) {
    if (is_valid(values[i])) continue;
    fail(where, what, " is ", values[i], " at sample ",
         samples.empty() ? concat(i) : concat("'", samples[i], "'"), "; it must be ", requirement);
  }
}

inline bool is_zero_or_one(double value) { return value == 0 || value == 1; }

/// What all outcomes share: the knowledge of which samples come from one patient.
template <class Derived>
class Grouped {
 public:
  /// The same outcome, with samples of equal label marked as one patient. No split parts them,
  /// at any depth of nesting.
  template <std::ranges::sized_range Labels>
  [[nodiscard]] Derived grouped_by(const Labels& labels) const {
    Derived outcome = self();
    check_size("grouped_by", "labels", std::ssize(labels), outcome.size());
    // C strings are to be compared by their text, not by their address.
    using Label = std::ranges::range_value_t<Labels>;
    std::map<std::conditional_t<std::is_convertible_v<Label, std::string_view>, std::string, Label>,
             Index>
        numbers;
    outcome.groups_.clear();
    for (const auto& label : labels) {
      if constexpr (std::floating_point<Label>) {
        if (std::isnan(label)) {
          fail("grouped_by", "the label of sample ", outcome.groups_.size(), " is NaN");
        }
      }
      outcome.groups_.push_back(numbers.emplace(label, std::ssize(numbers)).first->second);
    }
    return outcome;
  }

  /// Each sample's patient, numbered from 0 in order of appearance.
  [[nodiscard]] Indices groups() const {
    return groups_.empty() ? index_range(0, self().size()) : groups_;
  }

  /// The first sample of each patient.
  [[nodiscard]] Indices one_per_patient() const {
    const Indices patients = groups();
    Indices rows;
    for (Index i = 0; i < std::ssize(patients); ++i) {
      if (patients[i] == std::ssize(rows)) rows.push_back(i);
    }
    return rows;
  }

  [[nodiscard]] Derived select_rows(const Indices& rows) const {
    check_indices("select_rows", "rows", rows, self().size());
    const Derived selected = self().values_at(rows);
    return groups_.empty() ? selected : selected.grouped_by(pick(groups_, rows));
  }

 private:
  friend Derived;
  Grouped() = default;
  [[nodiscard]] const Derived& self() const { return static_cast<const Derived&>(*this); }

  Indices groups_;
};

}  // namespace detail

/// A measured trait. A higher score predicts a higher value.
class Continuous : public detail::Grouped<Continuous> {
 public:
  /// `samples`, if given, serve only to name a bad value.
  explicit Continuous(Numbers values, const Names& samples = {})
      : values_(std::move(values.values)) {
    const auto is_finite = [](double value) { return std::isfinite(value); };
    detail::check_samples("Continuous", "the value", values_, samples, is_finite, "finite");
  }

  [[nodiscard]] Index size() const { return values_.size(); }
  [[nodiscard]] const Vector& values() const { return values_; }

 private:
  friend Grouped;
  [[nodiscard]] Continuous values_at(const Indices& rows) const {
    return Continuous(detail::pick(values_, rows));
  }

  Vector values_;
};

/// Two classes, coded 0 and 1. A higher score predicts class 1.
class Binary : public detail::Grouped<Binary> {
 public:
  explicit Binary(Numbers labels, const Names& samples = {}) : labels_(std::move(labels.values)) {
    detail::check_samples("Binary", "the label", labels_, samples, detail::is_zero_or_one,
                          "0 or 1");
  }

  [[nodiscard]] Index size() const { return labels_.size(); }
  [[nodiscard]] const Vector& labels() const { return labels_; }
  [[nodiscard]] Index positives() const { return static_cast<Index>(labels_.sum()); }

 private:
  friend Grouped;
  [[nodiscard]] Binary values_at(const Indices& rows) const {
    return Binary(detail::pick(labels_, rows));
  }

  Vector labels_;
};

/// Right-censored times, with `event` 1 for an event. A higher score predicts an earlier event.
///
/// Times that differ only by rounding, such as 0.3 and 0.1 + 0.2, are made equal here, so every
/// method sees the same ties.
class Survival : public detail::Grouped<Survival> {
 public:
  Survival(Numbers time, Numbers event, const Names& samples = {})
      : time_(std::move(time.values)), event_(std::move(event.values)) {
    const auto is_time = [](double value) { return std::isfinite(value) && value >= 0; };
    detail::check_size("Survival", "events", event_.size(), time_.size());
    detail::check_samples("Survival", "time", time_, samples, is_time, "finite and not negative");
    detail::check_samples("Survival", "event", event_, samples, detail::is_zero_or_one, "0 or 1");
    order_ = rising_order(time_);
    merge_near_ties();
  }

  [[nodiscard]] Index size() const { return time_.size(); }
  [[nodiscard]] const Vector& time() const { return time_; }
  [[nodiscard]] const Vector& event() const { return event_; }
  [[nodiscard]] Index events() const { return static_cast<Index>(event_.sum()); }

  /// The samples that leave the study at one time.
  struct Tie {
    double time = 0;
    /// A view into the outcome.
    std::span<const Index> samples{};
    Index events = 0;
    Index at_risk = 0;
  };

  /// One entry for each distinct time, earliest first.
  [[nodiscard]] std::vector<Tie> ties() const& {
    std::vector<Tie> all;
    all.reserve(size());
    for (Index first = 0, end = 0; first < size(); first = end) {
      Tie tie{.time = time_[order_[first]], .at_risk = size() - first};
      for (; end < size() && time_[order_[end]] == tie.time; ++end) {
        tie.events += static_cast<Index>(event_[order_[end]]);
      }
      tie.samples = std::span(order_).subspan(first, end - first);
      all.push_back(tie);
    }
    return all;
  }
  void ties() const&& = delete;

 private:
  friend Grouped;
  [[nodiscard]] Survival values_at(const Indices& rows) const {
    return {detail::pick(time_, rows), detail::pick(event_, rows)};
  }

  void merge_near_ties() {
    double kept = -infinity;
    for (const Index i : order_) {
      if (detail::is_later(time_[i], kept)) kept = time_[i];
      time_[i] = kept;
    }
  }

  Vector time_;
  Vector event_;
  Indices order_;
};

using AnyOutcome = std::variant<Continuous, Binary, Survival>;

template <class Y>
concept Outcome =
    std::same_as<Y, Continuous> || std::same_as<Y, Binary> || std::same_as<Y, Survival>;

}  // namespace omicast
