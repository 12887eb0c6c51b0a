#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <omicast/core/outcome.hpp>
#include <omicast/io/covariates.hpp>
#include <omicast/io/follow_up.hpp>
#include <omicast/io/number_table.hpp>
#include <omicast/io/table_scale.hpp>
#include <omicast/kmer/code.hpp>
#include <omicast/preprocess/impute.hpp>
#include <omicast/simulate/cohort.hpp>
#include <omicast/workflow/on_columns.hpp>
#include <omicast/workflow/splits.hpp>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace support {

namespace oc = omicast;

using oc::AnyOutcome;

struct GivenCohorts;

/// One of a cohort's tables that is to be read.
struct TableRequest {
  const std::string& file;
  std::size_t block;
  const oc::io::ClinicalTable& clinical;
  /// The block's training features, if this is a validation cohort.
  const oc::Features* training;
};

/// The flags that name a study's files and columns.
struct StudyOptions {
  oc::Names expr;
  std::string clinical;
  oc::io::SurvivalColumns survival;
  std::string trait;
  /// Columns that are outcomes too, and so no features.
  oc::Names other_traits;
  std::string class_column;
  std::string positive;
  bool keep_normals = false;
  std::string patient;
  oc::Names covariates;
  /// Clinical columns that the score is set beside. They may have gaps.
  oc::Names compared;
  oc::Names scales;
  std::string signature;
  /// Files of panels that are set beside the results.
  oc::Names panels;
  oc::Names validate_expr;
  oc::Names validate_clinical;
  bool shared_features = false;
  bool impute = false;
  bool no_align = false;
  /// Without a validation cohort, this share of the patients is set aside as one.
  double held_out_share = 0;
  bool simulates_classes = false;
  /// Whether validation cohorts are judged by survival although training is on classes.
  [[nodiscard]] bool validates_on_survival() const {
    return !class_column.empty() && !survival.time.empty();
  }
  /// If given, the trait is no column, but follows from others. It is NaN where they are missing.
  std::function<oc::Vector(const oc::io::ClinicalTable&)> derive_trait;
  /// Takes the place of `simulated`.
  std::function<GivenCohorts()> simulate;
  /// May make a table from a file that is none, and note how.
  std::function<std::optional<oc::io::NumberTable>(const TableRequest&, oc::Names& notes)>
      make_table;
  /// What is simulated if there are no files.
  oc::CohortDesign simulated;

  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  /// The clinical columns of the outcome and the covariates.
  [[nodiscard]] oc::Names columns() const;
};

CLI::Option* add_column(CLI::App& app, const std::string& flag, std::string& target,
                        const std::string& help);
void add_study_flags(CLI::App& app, StudyOptions& options);
void add_survival_flags(CLI::App& app, StudyOptions& options);
void add_class_flags(CLI::App& app, StudyOptions& options);
void add_panel_flag(CLI::App& app, StudyOptions& options);

struct Cohort {
  std::string name;
  /// The omics blocks, then the covariates.
  oc::Features x;
  AnyOutcome y;
  /// Those of the covariates and the compared columns that it has.
  std::vector<oc::Variable> variables{};

  /// Of a validation cohort: the features of `x`, neither normalised nor aligned.
  oc::Features as_given{};
  /// Whether it is only a part of the training cohort that was set aside.
  bool is_split_off = false;

  [[nodiscard]] Cohort select_rows(const oc::Indices& rows) const;
};

struct Study {
  /// Normalised and without gaps, for fitting the final model.
  Cohort training;
  /// Likewise, aligned to the training cohort, and without any of its samples.
  std::vector<Cohort> validation{};
  /// The training features as they were given. Cross-validate on these, after `preparation`.
  oc::Features given{};
  oc::ToLogScale to_log_scale{};
  bool imputes = false;
  bool is_simulated = false;

  std::vector<oc::io::TableScale> blocks{};
  oc::io::CovariateCoding coding{};
  /// The rows of the training samples, if they were read and none were set aside.
  std::optional<oc::io::ClinicalTable> clinical{};
  /// The features of --signature.
  oc::Names panel{};
  /// Those of each --panel.
  std::vector<oc::Names> panels{};
  /// The heading of the trait or of the time.
  std::string outcome_name{};
  std::array<std::string, 2> class_names{};
  /// The validation cohorts that were not aligned, and are not on the training scale.
  oc::Names off_scale{};
  /// Of `given`, or of all that it was narrowed down from.
  oc::Index candidates = 0;
  /// If the first block holds contigs.
  std::optional<oc::KmerCode> kmers{};
  /// What was done to the data, in sentences.
  oc::Names notes{};

  /// The steps that turn `given` into the features of `training`, to be redone in every fold.
  template <oc::Outcome Y>
  [[nodiscard]] oc::AnyTransformer<Y> preparation() const {
    return imputes ? oc::AnyTransformer<Y>(scaling<Y>() | oc::ImputeMean{}) : scaling<Y>();
  }

  /// The same without filling gaps.
  template <oc::Outcome Y>
  [[nodiscard]] oc::AnyTransformer<Y> scaling() const {
    const bool logs =
        std::ranges::any_of(blocks, [](const auto& b) { return b.scale != oc::Scale::log; });
    return logs ? oc::AnyTransformer<Y>(oc::each_block(to_log_scale))
                : oc::AnyTransformer<Y>(oc::KeepAll{});
  }
};

/// Reads the study's files, or simulates a study if there are none.
Study load_study(const StudyOptions& options, const oc::Run& run);

/// Refuses times that cannot be years. `remedy` is what to give then.
void expect_years(const oc::Survival& y, const std::string& remedy);

/// Reads a list of some of these features, from the column of the file that names most of them. Its
/// first line may be a heading. A FASTA file lists contigs, on either strand.
oc::Names read_panel(const std::string& file, const oc::Features& x);
bool is_fasta(const std::string& file);

}  // namespace support
