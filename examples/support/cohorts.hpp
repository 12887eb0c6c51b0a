#pragma once

#include <omicast/io/feature_table.hpp>
#include <string>
#include <variant>
#include <vector>

#include "support/study.hpp"

namespace support {

/// A cohort with its values as they were given.
struct GivenCohort {
  std::string name;
  std::vector<oc::io::FeatureTable> blocks;
  oc::Features covariates;
  AnyOutcome y;
  std::vector<oc::Variable> variables{};
  bool is_split_off = false;

  [[nodiscard]] GivenCohort select_rows(const oc::Indices& rows) const;
};

struct GivenCohorts {
  GivenCohort training;
  /// With the training cohort's feature names, and without its patients.
  std::vector<GivenCohort> validation{};
  oc::Names block_names{};
  oc::io::CovariateCoding coding{};
  oc::Names notes{};
  std::array<std::string, 2> class_names{};
  std::optional<oc::io::ClinicalTable> clinical{};
};

GivenCohorts read_cohorts(const StudyOptions& given, const oc::Run& run);
GivenCohorts simulate_cohorts(const StudyOptions& options, const oc::Run& run);

/// Makes a stratified share of the training patients a validation cohort.
void split_off(GivenCohorts& cohorts, double share, const oc::Run& run);

}  // namespace support
