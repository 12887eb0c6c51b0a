#pragma once

#include <omicast/survival/baseline_hazard.hpp>
#include <string>

#include "support/results.hpp"

namespace support {

/// A cohort with scores from a model that never saw its patients.
struct ScoredCohort {
  const Cohort& cohort;
  oc::Vector scores;
  /// Ends the names of its figures.
  std::string suffix;
  std::string title;
  std::string introduction;
};

/// What the final Cox model says of all cohorts.
struct RiskModel {
  /// The strongest first.
  oc::Names genes;
  oc::BaselineHazard baseline;
  double horizon = 0;
  oc::Vector quartiles;
  std::string time_label;
};

/// A cohort's risk groups, and its score at the horizon and beside its clinical variables. The
/// numbers also go into `summary`.
Section clinical_section(const ScoredCohort& scored, const RiskModel& model, Json& summary);

}  // namespace support
