#pragma once

#include <filesystem>
#include <omicast/core/features.hpp>
#include <omicast/core/outcome.hpp>
#include <omicast/core/run.hpp>
#include <string>
#include <variant>
#include <vector>

namespace CLI {
class App;
}

namespace support {

namespace oc = omicast;

/// The flags that name a study's files and columns.
struct StudyOptions {
  oc::Names expr;
  std::string clinical;
  std::string time;
  std::string event;
  std::string trait;
  std::string patient;
  oc::Names covariates;
  oc::Names validate_expr;
  oc::Names validate_clinical;
  bool shared_features = false;
  bool impute = false;
  bool no_align = false;

  [[nodiscard]] std::vector<std::filesystem::path> files() const;
};

void add_study_flags(CLI::App& app, StudyOptions& options);

struct Cohort {
  std::string name;
  /// The omics blocks, then the covariates.
  oc::Features x;
  std::variant<oc::Continuous, oc::Survival> y;
};

struct Study {
  Cohort training;
  /// Aligned to the training cohort, and without any of its samples.
  std::vector<Cohort> validation;
  oc::Names block_names;
  /// What was done to the data, in sentences.
  oc::Names notes;
};

/// Reads the study's files, or simulates a study if there are none.
Study load_study(const StudyOptions& options, const oc::Run& run);

/// Reads a list of the training cohort's features. Its first line may be a heading.
oc::Names read_panel(const std::string& file, const Study& study);

}  // namespace support
