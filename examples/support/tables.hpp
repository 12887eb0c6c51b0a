#pragma once

#include <omicast/core/features.hpp>
#include <omicast/core/run.hpp>
#include <omicast/io/clinical_table.hpp>
#include <string>
#include <vector>

namespace support {

namespace oc = omicast;

/// A cohort's tables, cut to the samples that have every value the study needs.
struct Tables {
  oc::Names files;
  std::vector<oc::Features> blocks;
  oc::io::ClinicalTable clinical;

  void keep_rows(const oc::Indices& rows) {
    for (oc::Features& block : blocks) block = block.select_rows(rows);
    clinical = clinical.select_rows(rows);
  }
};

/// Samples that lack a value in one of the clinical `columns` are left out.
Tables read_tables(const oc::Names& files, const std::string& clinical_file,
                   const oc::Names& columns, oc::Names& notes, const oc::Run& run);

/// Refuses missing feature values. If they may be imputed, it counts them and drops the features
/// that have no value at all.
void check_gaps(Tables& tables, bool impute, oc::Names& notes);

/// Cuts the training cohort to the features that all others have.
void keep_shared_features(Tables& training, const std::vector<Tables>& others, oc::Names& notes);

/// Cuts a validation cohort to the features that training has.
void keep_training_features(Tables& tables, const Tables& training);

}  // namespace support
