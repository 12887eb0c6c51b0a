#pragma once

#include <algorithm>
#include <functional>
#include <omicast/core/outcome.hpp>
#include <omicast/stats/concordance.hpp>
#include <omicast/stats/descriptive.hpp>
#include <omicast/stats/r2.hpp>
#include <omicast/stats/roc.hpp>
#include <string>

namespace omicast {

/// What the values of a metric mean. Higher is always better.
struct MetricScale {
  std::string name{};
  /// The value of a score that knows nothing.
  double chance = 0;
  double lowest = -infinity;
  double highest = infinity;
};

/// Judges the scores of one held-out fold. Scores of different folds are never ranked together.
template <Outcome Y>
struct Metric {
  MetricScale scale{};
  std::function<double(const Y& held_out, const Vector& scores)> value{};
  /// How much a fold counts in the mean.
  std::function<double(const Y& held_out)> weight = [](const Y& y) {
    return static_cast<double>(y.size());
  };
  /// If known, for a metric from 0 to 1: its variance on the whole cohort, given its true value.
  std::function<double(double value)> variance{};
  /// If known, for another metric: the standard error that it has for fixed scores.
  std::function<double(const Y& y, const Vector& scores)> standard_error{};
};

/// r2. A fold's SST is taken about the mean of the whole cohort and is also its weight, so the
/// folds average to the pooled 1 - SSE/SST however small they are.
inline Metric<Continuous> default_metric(const Continuous& cohort) {
  const double mean = cohort.size() > 0 ? cohort.values().mean() : 0;
  // A fold that lies exactly on the mean must not lose its errors.
  const double least = 1e-15 * sum_of_squares(cohort.values());
  const auto total = [=](const Continuous& y) {
    return std::max((y.values().array() - mean).square().sum(), least);
  };
  const auto value = [=](const Continuous& y, const Vector& scores) {
    return least > 0 ? 1 - (y.values() - scores).squaredNorm() / total(y) : undefined;
  };
  const auto standard_error = [](const Continuous& y, const Vector& scores) {
    return r2(y, scores).standard_error;
  };
  return {{.name = "r2", .highest = 1}, value, total, {}, standard_error};
}

inline Metric<Binary> default_metric(const Binary& cohort) {
  // Repeated samples of one patient bring little that is new.
  const Index patients = std::ssize(cohort.one_per_patient());
  const Index positives =
      std::max<Index>(cohort.positives() * patients / std::max<Index>(cohort.size(), 1), 1);
  return {.scale = {.name = "auc", .chance = 0.5, .lowest = 0, .highest = 1},
          .value = auc,
          .variance = [=](double value) {
            return detail::auc_variance(value, positives, std::max<Index>(patients - positives, 1));
          }};
}

/// The area under the precision-recall curve. In folds with few of class 1 it lies above `chance`
/// even for a useless score.
inline Metric<Binary> average_precision(const Binary& cohort) {
  return {
      {.name = "average_precision", .chance = cohort.labels().mean(), .lowest = 0, .highest = 1},
      [](const Binary& y, const Vector& scores) { return precision_recall_curve(y, scores).area; }};
}

inline Metric<Survival> default_metric(const Survival& cohort) {
  const double at_chance =
      detail::null_concordance_variance(cohort.select_rows(cohort.one_per_patient()));
  return {.scale = {.name = "c_index", .chance = 0.5, .lowest = 0, .highest = 1},
          .value = [](const Survival& y, const Vector& risk) { return concordance(y, risk).value; },
          .variance = [=](double value) { return 4 * value * (1 - value) * at_chance; }};
}

}  // namespace omicast
