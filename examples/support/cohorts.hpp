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
  std::variant<oc::Continuous, oc::Survival> y;
  std::vector<oc::Variable> variables{};
};

struct GivenCohorts {
  GivenCohort training;
  /// With the training cohort's feature names, and without its patients.
  std::vector<GivenCohort> validation{};
  oc::Names block_names{};
  oc::io::CovariateCoding coding{};
  oc::Names notes{};
};

GivenCohorts read_cohorts(const StudyOptions& options, const oc::Run& run);
GivenCohorts simulate_cohorts(oc::CohortDesign design, const oc::Run& run);

}  // namespace support
