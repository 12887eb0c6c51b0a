#pragma once

#include <string>

#include "support/results.hpp"

namespace support {

/// A cohort as models that never saw its patients judge it.
struct ScoredCohort {
  const Cohort& cohort;
  oc::Vector scores;
  /// The predicted survival at the horizon; NaN if the model cannot say.
  oc::Vector survival;
  /// The training cohort's.
  oc::Vector quartiles;
  /// Ends the names of its figures.
  std::string suffix;
  std::string title;
  std::string introduction;
};

struct ClinicalSettings {
  /// For the heat map, the strongest first.
  oc::Names genes;
  double horizon = 0;
  std::string time_label;
};

/// A cohort's risk groups, and its score at the horizon and beside its clinical variables. Each
/// patient counts once. The numbers also go into `summary`.
Section clinical_section(const ScoredCohort& scored, const ClinicalSettings& settings,
                         Json& summary);

}  // namespace support
