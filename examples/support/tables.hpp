#pragma once

#include <omicast/core/run.hpp>
#include <omicast/io/clinical_table.hpp>
#include <omicast/io/feature_table.hpp>
#include <string>
#include <vector>

#include "support/study.hpp"

namespace support {

/// A cohort's tables, cut to the samples that have every value the study needs.
struct Tables {
  std::vector<oc::io::FeatureTable> blocks;
  oc::io::ClinicalTable clinical;
  /// The trait, the class or the time, and for survival the status.
  oc::Vector value{};
  oc::Vector event{};
  std::array<std::string, 2> class_names{};

  [[nodiscard]] const oc::Axis& samples() const { return blocks.front().values.samples(); }
  void keep_rows(const oc::Indices& rows);
};

/// `training` is null for the training cohort itself.
Tables read_tables(const oc::Names& files, const std::string& clinical_file, const Tables* training,
                   const StudyOptions& options, oc::Names& notes, const oc::Run& run);

/// Leaves out the samples that lack a value in a clinical column.
void keep_complete_rows(Tables& tables, const std::string& column, oc::Names& notes);

/// Refuses missing feature values. If they may be imputed, it counts them, and drops the features
/// that have no more than `least_share` of their values and then the samples that lack most.
void check_gaps(Tables& tables, bool impute, double least_share, oc::Names& notes);

/// Cuts the training cohort to the features that all others have.
void keep_shared_features(Tables& training, const std::vector<Tables>& others, oc::Names& notes);

/// Cuts a validation cohort to the features that training has, under their training names.
void keep_training_features(Tables& tables, const Tables& training);

}  // namespace support
