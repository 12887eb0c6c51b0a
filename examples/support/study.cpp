#include "support/study.hpp"

#include <algorithm>
#include <omicast/io/io.hpp>
#include <omicast/preprocess/align.hpp>
#include <omicast/preprocess/repeated_samples.hpp>
#include <omicast/simulate/cohort.hpp>
#include <set>
#include <utility>

#include "support/tables.hpp"

namespace support {
namespace {

using oc::Index;
using oc::detail::concat;
using oc::detail::fail;
using oc::detail::list_names;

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

/// Empty without --patient, or if a validation cohort has no such column.
oc::Names patients_of(const Tables& tables, const StudyOptions& options) {
  const Index column = oc::io::NameIndex(tables.clinical.header()).find(options.patient);
  return options.patient.empty() || column == oc::Axis::absent ? oc::Names()
                                                               : tables.clinical.texts(column);
}

void group_samples(Study& study, const oc::Names& patients) {
  const auto group = [&](auto& y) {
    if (!patients.empty()) y = y.grouped_by(patients);
    const Index before = std::ranges::max(y.groups());
    y = y.grouped_by(oc::merge_identical_samples(study.training.x, y.groups()));
    if (const Index copies = before - std::ranges::max(y.groups()); copies > 0) {
      study.notes.push_back(concat(
          copies, " training samples have the very values of another, and stay in its fold."));
    }
  };
  std::visit(group, study.training.y);
}

oc::Indices rows_seen_in_training(const Cohort& cohort, const oc::Names& patients,
                                  const Cohort& training, const oc::Names& training_patients) {
  const auto outcomes = [](const Cohort& of) {
    const auto* survival = std::get_if<oc::Survival>(&of.y);
    return survival != nullptr ? survival->time() : std::get<oc::Continuous>(of.y).values();
  };
  oc::Indices seen =
      oc::samples_seen_in_training(cohort.x, outcomes(cohort), training.x, outcomes(training));
  const std::set<std::string> known(training_patients.begin(), training_patients.end());
  for (Index i = 0; i < std::ssize(patients); ++i) {
    if (known.contains(patients[i])) seen.push_back(i);
  }
  return oc::detail::without_repeats(seen);
}

void drop_seen_rows(Tables& tables, const oc::Indices& seen, oc::Names& notes) {
  const Index samples = tables.clinical.rows();
  if (seen.empty()) return;
  if (std::ssize(seen) == samples) {
    fail(tables.files.front(),
         "all its patients are in the training cohort, so it cannot validate anything");
  }
  notes.push_back(concat(tables.files.front(), ": left out ", seen.size(), " of ", samples,
                         " samples, whose patients are in the training cohort: ",
                         list_names(tables.blocks.front().samples().select(seen).names(), 3), "."));
  tables.keep_rows(oc::complement(seen, samples));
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
  // Only gaps in features that are used matter, and dropping empty features can unshare others.
  if (options.shared_features) keep_shared_features(training, others, notes);
  check_gaps(training, options.impute, notes);
  for (Tables& other : others) {
    keep_training_features(other, training);
    check_gaps(other, options.impute, notes);
  }
  if (options.shared_features) keep_shared_features(training, others, notes);

  const oc::io::CovariateCoding coding(training.clinical, options.covariates);
  for (const std::string& note : coding.notes()) notes.push_back(note);
  const oc::Names block_names = short_names(options.expr);
  const std::set<std::string> ambiguous = shared_names(training, coding.encode(training.clinical));
  const oc::Names cohort_names = short_names(first_files);
  const auto cohort_of = [&](Tables tables, const std::string& name) {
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
  const oc::Names patients = patients_of(training, options);
  group_samples(study, patients);
  for (std::size_t k = 0; k < others.size(); ++k) {
    keep_training_features(others[k], training);
    const oc::Indices seen = rows_seen_in_training(
        cohort_of(others[k], {}), patients_of(others[k], options), study.training, patients);
    drop_seen_rows(others[k], seen, study.notes);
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
