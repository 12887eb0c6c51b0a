#pragma once

#include <functional>
#include <omicast/core/outcome.hpp>
#include <omicast/stats/concordance.hpp>
#include <omicast/stats/descriptive.hpp>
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
};

/// r2. Each fold's squared error is set against the variance of the whole cohort, so the folds
/// average to 1 - SSE/SST however small they are.
inline Metric<Continuous> default_metric(const Continuous& cohort) {
  const double variance = sum_of_squares(cohort.values()) / static_cast<double>(cohort.size());
  return {{.name = "r2", .highest = 1}, [variance](const Continuous& y, const Vector& scores) {
            return variance > 0 ? 1 - (y.values() - scores).array().square().mean() / variance
                                : undefined;
          }};
}

inline Metric<Binary> default_metric(const Binary& /*cohort*/) {
  return {{.name = "auc", .chance = 0.5, .lowest = 0, .highest = 1}, auc};
}

inline Metric<Survival> default_metric(const Survival& /*cohort*/) {
  return {{.name = "c_index", .chance = 0.5, .lowest = 0, .highest = 1},
          [](const Survival& y, const Vector& risk) { return concordance(y, risk).value; }};
}

}  // namespace omicast
