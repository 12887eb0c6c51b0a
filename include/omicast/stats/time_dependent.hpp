#pragma once

#include <algorithm>
#include <omicast/stats/concordance.hpp>
#include <omicast/stats/descriptive.hpp>
#include <omicast/stats/kaplan_meier.hpp>
#include <omicast/stats/roc.hpp>
#include <ranges>
#include <vector>

/// How well scores and probabilities foretell who has had the event by a given time. Patients
/// censored before then are made up for by the weights of `status_at`.
namespace omicast {

/// The cumulative/dynamic ROC curve of Uno et al. (2007). The standard error of its area takes the
/// weights as known, which errs on the wide side.
inline RocCurve time_dependent_roc(const Survival& y, const Vector& risk, double horizon) {
  detail::check_size("time_dependent_roc", "risk scores", risk.size(), y.size());
  detail::check_finite("time_dependent_roc", "risk", risk);
  const auto [cases, controls] = status_at(y, horizon);
  const auto [curve, share] = detail::weighted_roc("time_dependent_roc", cases, controls, risk);
  return {curve, detail::clamped(share.estimate(y.groups()), 0, 1)};
}

inline Estimate time_dependent_auc(const Survival& y, const Vector& risk, double horizon) {
  return time_dependent_roc(y, risk, horizon).area;
}

namespace detail {

inline void check_probabilities(std::string_view where, const Survival& y, const Vector& survival) {
  check_size(where, "probabilities", survival.size(), y.size());
  check_samples(
      where, "the probability", survival, {}, [](double p) { return p >= 0 && p <= 1; },
      "between 0 and 1");
}

}  // namespace detail

/// The mean squared error of the probabilities of surviving beyond the horizon (Graf et al. 1999).
/// Undefined past the end of follow-up.
inline double brier_score(const Survival& y, const Vector& survival, double horizon) {
  detail::check_probabilities("brier_score", y, survival);
  const auto [cases, controls] = status_at(y, horizon);
  const auto size = static_cast<double>(y.size());
  // The weights sum to the number of patients for as long as the survival curve is known.
  if (cases.sum() + controls.sum() < size * (1 - 1e-9)) return undefined;
  return (cases.array() * survival.array().square() +
          controls.array() * (1 - survival.array()).square())
             .sum() /
         size;
}

/// The mean Brier score between the first and the last of the rising `times`, by the trapezoid
/// rule. `survival` has a column for each.
inline double integrated_brier_score(const Survival& y, const Matrix& survival,
                                     const Numbers& times) {
  constexpr std::string_view where = "integrated_brier_score";
  const Vector& at = times.values;
  detail::check_at_least(where, "the number of times", at.size(), 2);
  detail::check_size(where, "columns", survival.cols(), at.size());
  double area = 0;
  double before = brier_score(y, survival.col(0), at[0]);
  for (Index t = 1; t < at.size(); ++t) {
    detail::check_positive(where, "the step from one time to the next", at[t] - at[t - 1]);
    const double score = brier_score(y, survival.col(t), at[t]);
    area += (at[t] - at[t - 1]) * (std::exchange(before, score) + score) / 2;
  }
  return area / (at[at.size() - 1] - at[0]);
}

struct CalibrationGroup {
  Index samples = 0;
  /// The mean predicted probability of surviving beyond the horizon, and the Kaplan-Meier estimate.
  double predicted = undefined;
  Estimate observed{};
};

/// Groups of about equal size, from the lowest predicted survival up. Equal predictions stay
/// together, so there may be fewer.
inline std::vector<CalibrationGroup> calibration(const Survival& y, const Vector& survival,
                                                 double horizon, Index groups = 4) {
  detail::check_probabilities("calibration", y, survival);
  detail::check_between("calibration", "horizon", horizon, 0, infinity);
  detail::check_between("calibration", "groups", static_cast<double>(groups), 1,
                        static_cast<double>(y.size()));
  std::vector<CalibrationGroup> result;
  const detail::Strata bins("calibration", bins_of(survival, equal_cuts(survival, groups)),
                            y.size());
  for (const Indices& rows : bins.members()) {
    result.push_back({std::ssize(rows), detail::pick(survival, rows).mean(),
                      kaplan_meier(y.select_rows(rows)).estimate_at(horizon)});
  }
  return result;
}

}  // namespace omicast
