#pragma once

#include <cmath>
#include <omicast/stats/descriptive.hpp>
#include <omicast/stats/kaplan_meier.hpp>
#include <omicast/stats/log_rank.hpp>
#include <omicast/survival/cox.hpp>

namespace omicast {

/// The Cox effect of one standard deviation of a risk score.
inline Term risk_effect(const Survival& y, const Vector& risk) {
  const double sd = standard_deviation(risk);
  return cox_ph(Vector(risk / (sd > 0 ? sd : 1)), y).terms.front();
}

/// Patients whose risk is above a cut-off against the others.
struct RiskGroups {
  double cutoff = undefined;
  Index high_risk_samples = 0;
  SurvivalCurve high{};
  SurvivalCurve low{};
  ChiSquaredTest log_rank{};
  /// The log hazard ratio of high to low risk.
  Term effect{};
};

inline RiskGroups risk_groups(const Survival& y, const Vector& risk, double cutoff) {
  detail::check_size("risk_groups", "risk scores", risk.size(), y.size());
  detail::check_finite("risk_groups", "risk", risk);
  detail::check_between("risk_groups", "cutoff", cutoff, -infinity, infinity);
  const Vector is_high = (risk.array() > cutoff).cast<double>();
  Indices high;
  for (Index i = 0; i < y.size(); ++i) {
    if (is_high[i] == 1) high.push_back(i);
  }
  return {.cutoff = cutoff,
          .high_risk_samples = std::ssize(high),
          .high = kaplan_meier(y.select_rows(high)),
          .low = kaplan_meier(y.select_rows(complement(high, y.size()))),
          .log_rank = log_rank(y, is_high),
          .effect = cox_ph(is_high, y).terms.front()};
}

}  // namespace omicast
