#include "support/study.hpp"

#include <algorithm>
#include <omicast/io/io.hpp>
#include <omicast/preprocess/align.hpp>
#include <omicast/simulate/cohort.hpp>
#include <set>
#include <utility>

namespace support {
namespace {

using oc::Index;
using oc::detail::concat;
using oc::detail::fail;
using oc::detail::list_names;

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

/// The files' names without folder and extensions, numbered where that makes two alike.
oc::Names short_names(const oc::Names& files) {
  oc::Names names;
  for (const std::string& file : files) {
    std::filesystem::path path(file);
    if (path.extension() == ".gz") path.replace_extension();
    const std::string name = path.stem().string();
    names.push_back(std::ranges::count(names, name) > 0 ? concat(name, "-", names.size() + 1)
                                                        : name);
  }
  return names;
}

void check_options(const StudyOptions& options) {
  if (options.time.empty() && options.trait.empty()) {
    fail("no outcome", "give --time and --event, or --trait");
  }
  if (options.validate_expr.size() != options.validate_clinical.size() * options.expr.size()) {
    fail("--validate-expr", "each --validate-clinical needs ", options.expr.size(),
         " of these, one for each --expr");
  }
  std::set<std::string> seen;
  oc::Names columns = options.covariates;
  columns.insert(columns.end(), {options.time, options.event, options.trait});
  for (const std::string& name : columns) {
    if (name.empty() || seen.insert(oc::io::lower_case(name)).second) continue;
    fail("the outcome and the covariates", "column '", name, "' is named twice");
  }
}

Tables read_tables(const oc::Names& files, const std::string& clinical_file,
                   const oc::Names& columns, oc::Names& notes, const oc::Run& run) {
  const oc::io::ClinicalTable clinical(clinical_file);
  oc::Indices needed;
  for (const std::string& name : columns) {
    if (!name.empty()) needed.push_back(clinical.column(name));
  }
  std::vector<oc::io::FeatureTable> read;
  for (const std::string& file : files) read.push_back(oc::io::read_feature_table(file, run));
  auto [blocks, joined, join_notes] = oc::io::join_samples(read, clinical);
  notes.insert(notes.end(), join_notes.begin(), join_notes.end());

  Tables tables{files, std::move(blocks), std::move(joined)};
  for (const Index column : needed) {
    oc::Indices missing;
    for (Index row = 0; row < tables.clinical.rows(); ++row) {
      if (!tables.clinical.is_present(row, column)) missing.push_back(row);
    }
    if (missing.empty()) continue;
    const std::string& name = clinical.header()[column];
    if (std::ssize(missing) == tables.clinical.rows()) {
      fail(clinical_file, "column '", name, "' has no values");
    }
    notes.push_back(concat(clinical_file, ": left out ", missing.size(), " of ",
                           tables.clinical.rows(), " samples, whose '", name, "' is missing: ",
                           list_names(tables.blocks.front().samples().select(missing).names(), 3),
                           "."));
    tables.keep_rows(oc::complement(missing, tables.clinical.rows()));
  }
  return tables;
}

void keep_shared_features(Tables& training, const std::vector<Tables>& others, oc::Names& notes) {
  for (std::size_t b = 0; b < training.blocks.size(); ++b) {
    oc::Features& block = training.blocks[b];
    const Index before = block.cols();
    for (const Tables& other : others) {
      oc::Indices shared = block.features().find(other.blocks[b].features().names());
      std::erase(shared, oc::Axis::absent);
      if (shared.empty()) {
        fail(other.files[b], "it has no features in common with ", training.files[b]);
      }
      std::ranges::sort(shared);
      block = block.select_columns(shared);
    }
    if (block.cols() == before) continue;
    notes.push_back(concat(training.files[b], ": kept the ", block.cols(), " of ", before,
                           " features that every cohort has."));
  }
}

/// Cuts a validation cohort to the features that training has.
void keep_training_features(Tables& tables, const Tables& training) {
  for (std::size_t b = 0; b < tables.blocks.size(); ++b) {
    oc::Indices columns = tables.blocks[b].features().find(training.blocks[b].features().names());
    std::erase(columns, oc::Axis::absent);
    tables.blocks[b] = tables.blocks[b].select_columns(columns);
  }
}

/// A sample is the same if its name and its values are. Names such as P1 recur by chance.
void drop_training_samples(Tables& tables, const Tables& training, oc::Names& notes) {
  const oc::Features& own = tables.blocks.front();
  const oc::Features known = training.blocks.front().select_named(own.features().names());
  const oc::Indices rows = known.samples().find(own.samples().names());
  oc::Indices repeated;
  for (Index i = 0; i < own.rows() && own.cols() > 0; ++i) {
    if (rows[i] == oc::Axis::absent) continue;
    const oc::Matrix a = own.select_rows({i}).to_matrix();
    const oc::Matrix b = known.select_rows({rows[i]}).to_matrix();
    if (!((a - b).array().abs() > 1e-3 * (1e-3 + b.array().abs())).any()) repeated.push_back(i);
  }
  if (repeated.empty()) return;
  if (std::ssize(repeated) == own.rows()) {
    fail(tables.files.front(),
         "all its samples are in the training cohort, so it cannot validate anything");
  }
  notes.push_back(concat(tables.files.front(), ": left out ", repeated.size(), " of ", own.rows(),
                         " samples, which are in the training cohort."));
  tables.keep_rows(oc::complement(repeated, own.rows()));
}

void refuse_missing_values(const Tables& tables, const oc::Run& run) {
  for (std::size_t b = 0; b < tables.blocks.size(); ++b) {
    const oc::Features& x = tables.blocks[b];
    oc::for_each_column(x, run, [&](Index j, const oc::ColumnRef& values) {
      if (oc::is_defined(values.sum())) return;
      for (Index i = 0; i < values.size(); ++i) {
        if (oc::is_defined(values[i])) continue;
        fail(tables.files[b], "the value of feature ", x.features().describe(j), " in sample ",
             x.samples().describe(i), " is missing (NA, NaN or empty); --impute fills such gaps");
      }
    });
  }
}

std::variant<oc::Continuous, oc::Survival> outcome_of(const Tables& tables,
                                                      const StudyOptions& options) {
  const oc::io::ClinicalTable& clinical = tables.clinical;
  const oc::Names samples = tables.blocks.front().samples().names();
  if (!options.trait.empty()) {
    const oc::Vector values = clinical.numbers(clinical.column(options.trait));
    if (oc::sum_of_squares(values) == 0) {
      fail(clinical.file(), "column '", options.trait, "' is constant");
    }
    return oc::Continuous(values, samples);
  }
  oc::Survival y(clinical.numbers(clinical.column(options.time)),
                 clinical.events(clinical.column(options.event)), samples);
  if (y.events() == 0) {
    fail(clinical.file(), "column '", options.event, "' has no events among ", y.size(),
         " samples");
  }
  return y;
}

/// Names that two blocks share, or a block and a covariate, are told apart as block:name.
std::set<std::string> shared_names(const Tables& training, const oc::Features& covariates) {
  const oc::Names reserved = covariates.features().names();
  std::set<std::string> shared;
  if (training.blocks.size() == 1 && reserved.empty()) return shared;
  std::set<std::string> seen(reserved.begin(), reserved.end());
  for (const oc::Features& block : training.blocks) {
    for (const std::string& name : block.features().names()) {
      if (!seen.insert(name).second) shared.insert(name);
    }
  }
  return shared;
}

Study read_study(const StudyOptions& options, const oc::Run& run) {
  check_options(options);
  oc::Names notes;
  oc::Names columns{options.time, options.event, options.trait};
  columns.insert(columns.end(), options.covariates.begin(), options.covariates.end());
  oc::Names training_columns = columns;
  training_columns.push_back(options.patient);
  Tables training = read_tables(options.expr, options.clinical, training_columns, notes, run);
  std::vector<Tables> others;
  oc::Names first_files{options.expr.front()};
  auto files = options.validate_expr.begin();
  for (const std::string& clinical : options.validate_clinical) {
    first_files.push_back(*files);
    others.push_back(
        read_tables({files, files + std::ssize(options.expr)}, clinical, columns, notes, run));
    files += std::ssize(options.expr);
  }
  if (options.shared_features) keep_shared_features(training, others, notes);

  const oc::io::CovariateCoding coding(training.clinical, options.covariates);
  for (const std::string& note : coding.notes()) notes.push_back(note);
  const oc::Names block_names = short_names(options.expr);
  const std::set<std::string> ambiguous = shared_names(training, coding.encode(training.clinical));
  const oc::Names cohort_names = short_names(first_files);
  const auto cohort_of = [&](Tables tables, const std::string& name) {
    if (!options.impute) refuse_missing_values(tables, run);
    for (std::size_t b = 0; b < tables.blocks.size() && !ambiguous.empty(); ++b) {
      oc::Names names = tables.blocks[b].features().names();
      for (std::string& own : names) {
        own = ambiguous.contains(own) ? concat(block_names[b], ":", own) : own;
      }
      tables.blocks[b] = tables.blocks[b].with_feature_names(names);
    }
    return Cohort{
        name, oc::with_covariates(oc::join_blocks(tables.blocks), coding.encode(tables.clinical)),
        outcome_of(tables, options)};
  };

  Study study{cohort_of(training, "training"), {}, block_names, std::move(notes)};
  if (!options.patient.empty()) {
    const oc::Names patients = training.clinical.texts(training.clinical.column(options.patient));
    std::visit([&](auto& y) { y = y.grouped_by(patients); }, study.training.y);
  }
  for (std::size_t k = 0; k < others.size(); ++k) {
    keep_training_features(others[k], training);
    drop_training_samples(others[k], training, study.notes);
    study.validation.push_back(cohort_of(others[k], cohort_names[k + 1]));
  }
  return study;
}

Study simulate_study(const oc::Run& run) {
  oc::CohortDesign design{.samples = 153, .features = 15'536};
  const oc::SimulatedCohort training = oc::simulate_cohort(design, run);
  design.cohort = 1;
  design.platform_shift = 0.5;
  const oc::SimulatedCohort validation = oc::simulate_cohort(design, run);
  const oc::Names planted = training.x.features().select(training.planted).names();
  return {
      {"training", training.x, training.survival},
      {{"simulated", validation.x, validation.survival}},
      {"simulated"},
      {concat(
          "No --expr was given, so both cohorts are simulated. The genes with a true effect are ",
          list_names(planted, std::ssize(planted)), ".")}};
}

void align_validation(Study& study, const oc::Run& run) {
  const oc::CohortProfile reference = oc::cohort_profile(study.training.x, run);
  for (Cohort& cohort : study.validation) {
    if (cohort.x.rows() < oc::fewest_samples_to_align) {
      fail(cohort.name, cohort.x.rows(), " samples are too few to align, which takes ",
           oc::fewest_samples_to_align, "; give --no-align if they are on the training scale");
    }
    cohort.x = oc::align(cohort.x, reference, run);
    study.notes.push_back(cohort.name + ": each feature was moved to its training median and MAD.");
  }
}

}  // namespace

Study load_study(const StudyOptions& options, const oc::Run& run) {
  Study study = options.expr.empty() ? simulate_study(run) : read_study(options, run);
  if (!options.no_align && !study.validation.empty()) align_validation(study, run);
  return study;
}

oc::Names read_panel(const std::string& file, const Study& study) {
  const oc::Features& x = study.training.x;
  const oc::Names known = x.features().names();
  const oc::io::NameIndex index(known);
  const std::set<std::string> headings{"feature", "features", "gene", "genes",
                                       "name",    "symbol",   "id"};
  oc::Indices columns;
  oc::Names missing;
  for (const std::string& name : oc::io::read_names(file)) {
    if (const Index j = index.find(name); j != oc::Axis::absent) {
      if (x.block(j) != oc::Features::covariate_block) columns.push_back(j);
    } else if (!columns.empty() || !headings.contains(oc::io::lower_case(name))) {
      missing.push_back(name);
    }
  }
  if (!missing.empty()) fail(file, "the training features do not include ", list_names(missing));
  if (columns.empty()) fail(file, "it names no features");
  return oc::detail::pick(known, oc::detail::without_repeats(columns));
}

}  // namespace support
