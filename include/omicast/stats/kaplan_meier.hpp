#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/core/outcome.hpp>
#include <omicast/stats/distributions.hpp>
#include <omicast/stats/strata.hpp>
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
    /// Nelson-Aalen, and Aalen's standard error.
    double cumulative_hazard = 0;
    double hazard_error = 0;
  };

  /// One for each distinct time, earliest first.
  std::vector<Step> steps{};

  /// The probability of surviving beyond `time`, with its interval. Undefined past the end of
  /// follow-up, unless the curve has reached 0.
  [[nodiscard]] Estimate estimate_at(double time) const {
    if (steps.empty() || std::isnan(time)) return {};
    if (detail::is_later(time, steps.back().time) && steps.back().survival.value > 0) return {};
    const auto next = std::ranges::partition_point(
        steps, [&](const Step& step) { return !detail::is_later(step.time, time); });
    return next == steps.begin() ? Estimate{1, 0, 1, 1} : (next - 1)->survival;
  }

  [[nodiscard]] double at(double time) const { return estimate_at(time).value; }

  /// The middle of the times at which the curve is 0.5. Undefined if it is not reached.
  [[nodiscard]] double median() const { return halfway(&Estimate::value); }

  /// The median, between the times at which the two edges of the band reach 0.5.
  [[nodiscard]] Estimate median_interval() const {
    return {
        .value = median(), .lower = halfway(&Estimate::lower), .upper = halfway(&Estimate::upper)};
  }

 private:
  [[nodiscard]] double halfway(double Estimate::* curve) const {
    constexpr double rounding = 1e-9;
    const auto first_at_most = [&](double level) {
      return std::ranges::find_if(steps, [&](const Step& s) { return s.survival.*curve <= level; });
    };
    const auto reached = first_at_most(0.5 + rounding);
    if (reached == steps.end()) return undefined;
    const auto passed = first_at_most(0.5 - rounding);
    return passed == steps.end() ? reached->time : (reached->time + passed->time) / 2;
  }
};

/// With `entry` times, a sample is at risk only after its own.
inline SurvivalCurve kaplan_meier(const Survival& y, const Vector& entry = {}) {
  detail::check_entry("kaplan_meier", y, entry);
  const Indices entrants = rising_order(entry);
  Index entered = 0;
  double hazard_variance = 0;
  SurvivalCurve curve;
  double survival = 1;
  double log_variance = 0;
  double hazard = 0;
  for (const Survival::Tie& tie : y.ties()) {
    while (entered < entry.size() && detail::is_later(tie.time, entry[entrants[entered]])) {
      ++entered;
    }
    const Index present = tie.at_risk - (entry.size() - entered);
    const auto at_risk = static_cast<double>(present);
    const auto events = static_cast<double>(tie.events);
    survival *= 1 - events / at_risk;
    hazard += events / at_risk;
    hazard_variance += events / (at_risk * at_risk);
    log_variance += survival > 0 ? events / (at_risk * (at_risk - events)) : undefined;
    const double factor = std::exp(detail::normal_975 * std::sqrt(log_variance));
    const Estimate estimate{.value = survival,
                            .standard_error = survival * std::sqrt(log_variance),
                            .lower = survival / factor,
                            .upper = survival * factor};
    curve.steps.push_back({.time = tie.time,
                           .at_risk = present,
                           .events = tie.events,
                           .censored = std::ssize(tie.samples) - tie.events,
                           .survival = detail::clamped(estimate, 0, 1),
                           .cumulative_hazard = hazard,
                           .hazard_error = std::sqrt(hazard_variance)});
  }
  return curve;
}

}  // namespace omicast
