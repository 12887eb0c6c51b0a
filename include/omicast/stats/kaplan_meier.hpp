#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/core/outcome.hpp>
#include <omicast/stats/distributions.hpp>
#include <vector>

namespace omicast {

struct SurvivalCurve {
  struct Step {
    double time = 0;
    Index at_risk = 0;
    Index events = 0;
    Index censored = 0;
    /// With Greenwood's standard error, and an interval on the log scale.
    Estimate survival{};
    /// Nelson-Aalen.
    double cumulative_hazard = 0;
  };

  /// One for each distinct time, earliest first.
  std::vector<Step> steps{};

  /// The probability of surviving beyond `time`. Undefined past the end of follow-up, unless the
  /// curve has reached 0.
  [[nodiscard]] double at(double time) const {
    if (steps.empty() || std::isnan(time)) return undefined;
    if (time > steps.back().time && steps.back().survival.value > 0) return undefined;
    const auto next = std::ranges::upper_bound(steps, time, {}, &Step::time);
    return next == steps.begin() ? 1 : (next - 1)->survival.value;
  }

  /// The middle of the times at which the curve is 0.5. Undefined if it is not reached.
  [[nodiscard]] double median() const {
    constexpr double rounding = 1e-9;
    const auto first_at_most = [&](double level) {
      return std::ranges::find_if(steps, [&](const Step& s) { return s.survival.value <= level; });
    };
    const auto reached = first_at_most(0.5 + rounding);
    if (reached == steps.end()) return undefined;
    const auto passed = first_at_most(0.5 - rounding);
    return passed == steps.end() ? reached->time : (reached->time + passed->time) / 2;
  }
};

inline SurvivalCurve kaplan_meier(const Survival& y) {
  SurvivalCurve curve;
  double survival = 1;
  double log_variance = 0;
  double hazard = 0;
  for (const Survival::Tie& tie : y.ties()) {
    const auto at_risk = static_cast<double>(tie.at_risk);
    const auto events = static_cast<double>(tie.events);
    survival *= 1 - events / at_risk;
    hazard += events / at_risk;
    log_variance += survival > 0 ? events / (at_risk * (at_risk - events)) : undefined;
    const double factor = std::exp(detail::normal_975 * std::sqrt(log_variance));
    const Estimate estimate{.value = survival,
                            .standard_error = survival * std::sqrt(log_variance),
                            .lower = survival / factor,
                            .upper = survival * factor};
    curve.steps.push_back({.time = tie.time,
                           .at_risk = tie.at_risk,
                           .events = tie.events,
                           .censored = std::ssize(tie.samples) - tie.events,
                           .survival = detail::clamped(estimate, 0, 1),
                           .cumulative_hazard = hazard});
  }
  return curve;
}

}  // namespace omicast
