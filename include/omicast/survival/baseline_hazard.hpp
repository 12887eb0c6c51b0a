#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/core/error.hpp>
#include <omicast/core/types.hpp>
#include <vector>

namespace omicast {

/// The cumulative hazard of a patient whose score is 0. It is kept as its logarithm, so that a
/// patient far from that one still gets the right curve.
struct BaselineHazard {
  double stratum = 0;
  /// The times of events, earliest first.
  std::vector<double> times{};
  std::vector<double> log_hazards{};
  /// The end of follow-up, beyond which nothing is known.
  double end = infinity;

  [[nodiscard]] double log_at(double time) const {
    if (std::isnan(time) || detail::is_later(time, end)) return undefined;
    const auto next = std::ranges::partition_point(
        times, [&](double own) { return !detail::is_later(own, time); });
    return next == times.begin() ? -infinity : log_hazards[next - times.begin() - 1];
  }

  /// The probability of surviving beyond each time, with a row for each score.
  [[nodiscard]] Matrix survival(const Vector& scores, const Vector& at) const {
    Matrix curves(scores.size(), at.size());
    for (Index t = 0; t < at.size(); ++t) {
      const double level = log_at(at[t]);
      for (Index i = 0; i < scores.size(); ++i) {
        curves(i, t) = std::exp(-std::exp(level + scores[i]));
      }
    }
    return curves;
  }
};

}  // namespace omicast
