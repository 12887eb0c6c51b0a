#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/stats/distributions.hpp>
#include <omicast/workflow/held_out.hpp>
#include <omicast/workflow/metric.hpp>
#include <omicast/workflow/splits.hpp>
#include <utility>
#include <vector>

namespace omicast {

struct CrossValidation {
  struct Fold : Split {
    /// Of the samples in `test`.
    Vector scores{};
    double value = undefined;
    double weight = 0;
    /// How many input columns the fold's model uses.
    Index features = 0;
  };

  MetricScale metric{};
  /// The weighted mean over the defined folds. The interval allows for the overlap
  /// of training sets (Nadeau and Bengio 2003), and needs two defined folds.
  Estimate estimate{};
  std::vector<Fold> folds{};
  Index undefined_folds = 0;
  Index samples = 0;
  /// For each input column, the share of folds whose model uses it.
  Vector selection_frequency{};

  [[nodiscard]] bool beats_chance() const { return estimate.lower > metric.chance; }

  /// The weighted mean of each repeat's defined folds.
  [[nodiscard]] Vector by_repeat() const {
    const Index repeats = folds.empty() ? 0 : std::ranges::max(folds, {}, &Fold::repeat).repeat + 1;
    Vector sums = Vector::Zero(repeats);
    Vector weights = Vector::Zero(repeats);
    for (const Fold& fold : folds) {
      if (!is_defined(fold.value)) continue;
      sums[fold.repeat] += fold.weight * fold.value;
      weights[fold.repeat] += fold.weight;
    }
    return sums.cwiseQuotient(weights);
  }

  /// Each sample's mean score over the folds that held it out; undefined if none did.
  [[nodiscard]] Vector held_out_scores() const {
    Vector sums = Vector::Zero(samples);
    Vector counts = Vector::Zero(samples);
    for (const Fold& fold : folds) {
      for (Index k = 0; k < fold.scores.size(); ++k) {
        sums[fold.test[k]] += fold.scores[k];
        ++counts[fold.test[k]];
      }
    }
    return sums.cwiseQuotient(counts);
  }
};

namespace detail {

inline Estimate mean_over_folds(const std::vector<CrossValidation::Fold>& folds, Index samples,
                                const std::function<double(double)>& known_variance = {}) {
  double count = 0;
  double tested = 0;
  double weights = 0;
  double sum = 0;
  for (const auto& fold : folds) {
    if (!is_defined(fold.value)) continue;
    ++count;
    tested += static_cast<double>(fold.test.size());
    weights += fold.weight;
    sum += fold.weight * fold.value;
  }
  const double mean = count > 0 ? sum / weights : undefined;
  if (count < 2) return {.value = mean};
  double variance = 0;
  for (const auto& fold : folds) {
    if (!is_defined(fold.value)) continue;
    variance += std::pow(count * fold.weight / weights * (fold.value - mean), 2) / (count - 1);
  }
  const double test_size = tested / count;
  const double overlap = test_size / (static_cast<double>(samples) - test_size);
  const double multiple = student_975(count - 1);
  const Estimate estimate =
      symmetric_interval(mean, std::sqrt(variance * (1 / count + overlap)), multiple);
  if (!known_variance) return estimate;
  // Folds that all pick up the same fluke agree with each other, and so understate the doubt.
  // On noise, a search for the best pair varies about 2.8 times as much as a fixed score.
  const double inflation =
      std::max((1 / count + overlap) * static_cast<double>(samples) / test_size, 2.8);
  return widened(estimate, [&](double value) {
    return normal_975 * std::sqrt(inflation * known_variance(value));
  });
}

template <Outcome Y>
CrossValidation judge_folds(const Y& y, const Splits& splits, std::vector<HeldOut> held_out,
                            const Metric<Y>& metric) {
  check_size("cross_validate", "folds returned", std::ssize(held_out), std::ssize(splits));
  CrossValidation result{.metric = metric.scale,
                         .samples = y.size(),
                         .selection_frequency = Vector::Zero(std::ssize(held_out.front().uses))};
  for (Index s = 0; s < std::ssize(splits); ++s) {
    auto& [scores, uses] = held_out[s];
    check_size("cross_validate", "scores returned", scores.size(), std::ssize(splits[s].test));
    check_finite("cross_validate", "the model's scores", scores);
    const Y tested = y.select_rows(splits[s].test);
    const double value = metric.value(tested, scores);
    result.undefined_folds += is_defined(value) ? 0 : 1;
    result.folds.push_back({splits[s], std::move(scores), value, metric.weight(tested),
                            static_cast<Index>(uses.count())});
    for (auto j = uses.find_first(); j < uses.size(); j = uses.find_next(j)) {
      ++result.selection_frequency[j];
    }
  }
  result.selection_frequency /= static_cast<double>(splits.size());
  result.estimate = clamped(mean_over_folds(result.folds, y.size(), metric.variance),
                            metric.scale.lowest, metric.scale.highest);
  return result;
}

template <Outcome Y, Splitter<Y> S>
std::pair<Splits, Run> plan_folds(const Features& x, const Y& y, const S& splitter,
                                  const Run& run) {
  check_cohort("cross_validate", x, y);
  Splits splits = splitter.split(y, run.seed);
  check_splits("cross_validate", splits, y.groups());
  // The fits must not draw the random numbers that made the folds.
  return {std::move(splits), run.for_task(~std::uint64_t{0})};
}

}  // namespace detail

/// Estimates how well `fit(recipe, x, y)` will do on new patients, by redoing every step of the
/// recipe in every fold. Equal splitters and seeds give equal folds, whatever the recipe.
template <Outcome Y, Predictor<Y> R, Splitter<Y> S>
CrossValidation cross_validate(const R& recipe, const Features& x, const Y& y, const S& splitter,
                               const Metric<Y>& metric, const Run& run = {}) {
  const auto [splits, fits] = detail::plan_folds(x, y, splitter, run);
  return detail::judge_folds(y, splits, predict_folds(recipe, x, y, splits, fits), metric);
}

/// The same with the outcome's usual metric: r2, AUC or Harrell's concordance.
template <Outcome Y, Predictor<Y> R, Splitter<Y> S = KFold>
CrossValidation cross_validate(const R& recipe, const Features& x, const Y& y,
                               const S& splitter = {}, const Run& run = {}) {
  return cross_validate(recipe, x, y, splitter, default_metric(y), run);
}

/// The same, and shows each fold's model to `inspect`, for what the scores alone do not tell.
template <Outcome Y, Predictor<Y> R, Splitter<Y> S>
CrossValidation inspect_folds(const R& recipe, const Features& x, const Y& y, const S& splitter,
                              const FoldInspector<ModelOf<R, Y>>& inspect, const Run& run = {}) {
  const auto [splits, fits] = detail::plan_folds(x, y, splitter, run);
  return detail::judge_folds(y, splits, refit_folds(recipe, x, y, splits, fits, inspect),
                             default_metric(y));
}

/// By how much `a` beats `b`, fold by fold. Both must have used the same folds and metric.
inline Estimate paired_difference(const CrossValidation& a, const CrossValidation& b) {
  const auto same = [](const auto& one, const auto& other) {
    return one.test == other.test && one.weight == other.weight;
  };
  if (a.metric.name != b.metric.name || !std::ranges::equal(a.folds, b.folds, same)) {
    detail::fail("paired_difference",
                 "a and b must have the same outcome, metric, splitter and seed");
  }
  std::vector<CrossValidation::Fold> folds = a.folds;
  for (Index s = 0; s < std::ssize(folds); ++s) folds[s].value -= b.folds[s].value;
  const double range = a.metric.highest - a.metric.lowest;
  return detail::clamped(detail::mean_over_folds(folds, a.samples), -range, range);
}

}  // namespace omicast
