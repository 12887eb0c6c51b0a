#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/workflow/pipeline.hpp>
#include <omicast/workflow/step.hpp>
#include <vector>

/// Continuous stand-ins for a survival outcome, so that regression methods can learn from it.
namespace omicast {

/// The trait of Li et al. (2021), min(time / horizon, 1), in which higher is better. Patients
/// censored before the horizon are left out.
inline TrainingSet<Continuous> relapse_trait(const Survival& y, double horizon) {
  detail::check_positive("relapse_trait", "horizon", horizon);
  Indices rows;
  for (Index i = 0; i < y.size(); ++i) {
    if (y.event()[i] == 1 || y.time()[i] >= horizon) rows.push_back(i);
  }
  return {rows, Continuous((detail::pick(y.time(), rows) / horizon).cwiseMin(1))};
}

/// Patients with an event before `early` as class 1, and those still without one at `late` as class
/// 0.
inline TrainingSet<Binary> extreme_outcomes(const Survival& y, double early, double late) {
  detail::check_positive("extreme_outcomes", "early", early);
  detail::check_between("extreme_outcomes", "late", late, early, infinity);
  Indices rows = index_range(0, y.size());
  std::erase_if(
      rows, [&](Index i) { return y.time()[i] < early ? y.event()[i] == 0 : y.time()[i] <= late; });
  return {rows, Binary(detail::pick(y.time(), rows).array() < early)};
}

/// The deviance residuals of a Cox model without covariates, with Efron's rule for ties. Higher
/// means an earlier event than expected.
inline Vector deviance_residuals(const Survival& y) {
  Vector residuals(y.size());
  double hazard = 0;
  for (const Survival::Tie& tie : y.ties()) {
    double on_failing = hazard;
    for (Index k = 0; k < tie.events; ++k) {
      const double step = 1 / static_cast<double>(tie.at_risk - k);
      hazard += step;
      on_failing += step * (1 - static_cast<double>(k) / static_cast<double>(tie.events));
    }
    const double deviance = std::max(2 * (on_failing - 1 - std::log(on_failing)), 0.0);
    for (const Index i : tie.samples) {
      residuals[i] = y.event()[i] == 1 ? std::copysign(std::sqrt(deviance), 1 - on_failing)
                                       : -std::sqrt(2 * hazard);
    }
  }
  return residuals;
}

/// Trains later steps on 1 - `relapse_trait`, so that a higher score means a higher risk. Held-out
/// patients are all scored and judged, censored early or not.
struct RelapseTrait {
  /// In the unit of the times.
  double horizon = 5;

  [[nodiscard]] TrainingSet<Continuous> training_set(const Survival& y, const Run& /*run*/) const {
    const auto [rows, trait] = relapse_trait(y, horizon);
    if ((trait.values().array() == 1).all()) {
      detail::fail("RelapseTrait", "there are no events before the horizon of ", horizon, " (",
                   y.events(), " events among ", y.size(), " samples)");
    }
    return {rows, Continuous(1 - trait.values().array())};
  }
};

/// Trains later steps on `deviance_residuals`, which keeps every patient.
struct DevianceResiduals {
  [[nodiscard]] static TrainingSet<Continuous> training_set(const Survival& y, const Run& /*run*/) {
    detail::check_events("DevianceResiduals", y);
    return {index_range(0, y.size()), Continuous(deviance_residuals(y))};
  }
};

}  // namespace omicast
