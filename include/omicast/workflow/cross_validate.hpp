#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <omicast/stats/distributions.hpp>
#include <omicast/stats/ranks.hpp>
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
  /// For a rank metric, the least variance that the estimate is taken to have; else 0.
  double least_variance = 0;

  [[nodiscard]] bool beats_chance() const { return estimate.lower > metric.chance; }

  /// How many columns a fold's model uses, on average.
  [[nodiscard]] double mean_features() const { return selection_frequency.sum(); }

  /// How alike the folds' choices are, from 0 for random ones to 1 (Nogueira et al. 2018).
  /// Undefined if they all take every column, or none. Folds share patients, so another cohort
  /// would agree less.
  [[nodiscard]] double stability() const {
    const auto count = static_cast<double>(folds.size());
    const double share = selection_frequency.size() > 0 ? selection_frequency.mean() : 0;
    if (count < 2 || share <= 0 || share >= 1) return undefined;
    const double variance =
        (selection_frequency.array() * (1 - selection_frequency.array())).mean();
    return 1 - count / (count - 1) * variance / (share * (1 - share));
  }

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

  /// Pearson's r of a trait with the held-out scores of one repeat, averaged over the repeats.
  [[nodiscard]] double mean_correlation(const Continuous& y) const {
    detail::check_size("mean_correlation", "samples", y.size(), samples);
    std::map<Index, std::pair<std::vector<double>, Indices>> repeats;
    for (const Fold& fold : folds) {
      auto& [scores, rows] = repeats[fold.repeat];
      scores.insert(scores.end(), fold.scores.begin(), fold.scores.end());
      rows.insert(rows.end(), fold.test.begin(), fold.test.end());
    }
    double sum = 0;
    for (const auto& [repeat, own] : repeats) {
      sum += correlation(Numbers(own.first).values, detail::pick(y.values(), own.second));
    }
    return sum / static_cast<double>(repeats.size());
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

inline Estimate mean_over_folds(const std::vector<CrossValidation::Fold>& folds, Index samples) {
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
  return symmetric_interval(mean, std::sqrt(variance * (1 / count + overlap)),
                            student_975(count - 1));
}

/// How many times the estimate varies as much as that of a fixed score on the whole cohort. Folds
/// that all pick up the same fluke agree with each other, and so understate the doubt.
inline double inflation_of(const CrossValidation& result) {
  // As on noise, in a search for the best pair.
  constexpr double least = 2.8;
  double tested = 0;
  for (const auto& fold : result.folds) {
    tested += is_defined(fold.value) ? static_cast<double>(fold.test.size()) : 0;
  }
  const auto samples = static_cast<double>(result.samples);
  const double test_size =
      tested / static_cast<double>(std::ssize(result.folds) - result.undefined_folds);
  return std::max(least, samples / tested + samples / (samples - test_size));
}

/// The mean squared difference of two recipes' standardised ranks within the folds: 0 if they order
/// patients alike, and 2 if they do so independently.
inline double rank_distance(const CrossValidation& a, const CrossValidation& b) {
  const auto standard_ranks = [](const Vector& scores) {
    const Vector ranks = midranks(scores);
    return Vector((ranks.array() - ranks.mean()).matrix().normalized());
  };
  double sum = 0;
  for (std::size_t s = 0; s < a.folds.size(); ++s) {
    sum += (standard_ranks(a.folds[s].scores) - standard_ranks(b.folds[s].scores)).squaredNorm();
  }
  return sum / static_cast<double>(a.folds.size());
}

inline Estimate fold_differences(const CrossValidation& a, const CrossValidation& b) {
  std::vector<CrossValidation::Fold> folds = a.folds;
  for (Index s = 0; s < std::ssize(folds); ++s) folds[s].value -= b.folds[s].value;
  return mean_over_folds(folds, a.samples);
}

/// The standard error that the held-out scores would have as fixed ones, on the whole cohort.
template <Outcome Y>
double fixed_score_error(const Y& y, const CrossValidation& result, const Metric<Y>& metric) {
  Indices rows;
  std::vector<double> scores;
  for (const auto& fold : result.folds) {
    rows.insert(rows.end(), fold.test.begin(), fold.test.end());
    scores.insert(scores.end(), fold.scores.begin(), fold.scores.end());
  }
  return metric.standard_error(y.select_rows(rows), Numbers(scores).values) *
         std::sqrt(static_cast<double>(rows.size()) / static_cast<double>(y.size()));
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
  result.estimate = mean_over_folds(result.folds, y.size());
  if (metric.variance && is_defined(result.estimate.lower)) {
    const double inflation = inflation_of(result);
    result.least_variance = inflation * metric.variance(result.estimate.value);
    result.estimate = widened(result.estimate, [&](double value) {
      return normal_975 * std::sqrt(inflation * metric.variance(value));
    });
  }
  if (metric.standard_error && is_defined(result.estimate.lower)) {
    const double margin =
        normal_975 * std::sqrt(inflation_of(result)) * fixed_score_error(y, result, metric);
    result.estimate.lower = std::min(result.estimate.lower, result.estimate.value - margin);
    result.estimate.upper = std::max(result.estimate.upper, result.estimate.value + margin);
  }
  result.estimate = clamped(result.estimate, metric.scale.lowest, metric.scale.highest);
  return result;
}

/// The fits must not draw the random numbers that made the folds.
inline Run run_of_fits(const Run& run) { return run.for_task(~std::uint64_t{0}); }

template <Outcome Y, Splitter<Y> S>
std::pair<Splits, Run> plan_folds(const Features& x, const Y& y, const S& splitter,
                                  const Run& run) {
  check_cohort("cross_validate", x, y);
  Splits splits = splitter.split(y, run.seed);
  check_splits("cross_validate", splits, y.groups());
  return {std::move(splits), run_of_fits(run)};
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

/// By how much `a` beats `b`, fold by fold. Both must have used the same folds and metric. If
/// this is one of several `comparisons`, the interval is wide enough for all to hold together.
inline Estimate paired_difference(const CrossValidation& a, const CrossValidation& b,
                                  Index comparisons = 1) {
  detail::check_at_least("paired_difference", "comparisons", comparisons, 1);
  const auto same = [](const auto& one, const auto& other) {
    return one.test == other.test && one.weight == other.weight;
  };
  if (a.metric.name != b.metric.name || !std::ranges::equal(a.folds, b.folds, same)) {
    detail::fail("paired_difference",
                 "a and b must have the same outcome, metric, splitter and seed");
  }
  const double range = a.metric.highest - a.metric.lowest;
  const Estimate lead = detail::fold_differences(a, b);
  if (!is_defined(lead.standard_error)) return lead;
  const auto folds =
      static_cast<double>(std::ssize(a.folds) - std::max(a.undefined_folds, b.undefined_folds));
  const double least_error =
      std::sqrt(detail::rank_distance(a, b) * (a.least_variance + b.least_variance) / 2);
  const double margin =
      std::max(lead.standard_error * detail::student_975(std::max(folds - 1, 1.0), comparisons),
               least_error * detail::student_975(infinity, comparisons));
  return detail::clamped(
      {lead.value, lead.standard_error, lead.value - margin, lead.value + margin}, -range, range);
}

}  // namespace omicast
