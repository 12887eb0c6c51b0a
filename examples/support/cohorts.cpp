#include "support/cohorts.hpp"

#include <algorithm>
#include <omicast/io/barcode.hpp>
#include <omicast/io/classes.hpp>
#include <omicast/preprocess/repeated_samples.hpp>
#include <omicast/simulate/cohort.hpp>
#include <omicast/workflow/splits.hpp>
#include <set>
#include <utility>

#include "support/tables.hpp"

namespace support {
namespace {

using oc::Index;
using oc::detail::concat;
using oc::detail::fail;
using oc::detail::list_names;

/// Numbered where two would be alike.
oc::Names short_names(const oc::Names& files, oc::Names taken = {}) {
  const auto first = std::ssize(taken);
  for (const std::string& file : files) {
    const std::string name = oc::io::short_name(file);
    taken.push_back(std::ranges::count(taken, name) > 0 ? concat(name, "-", taken.size() + 1)
                                                        : name);
  }
  return {taken.begin() + first, taken.end()};
}

void check_options(const StudyOptions& options) {
  if (options.survival.time.empty() && options.trait.empty() && options.class_column.empty()) {
    fail("no outcome", options.simulates_classes ? "give --class and --positive"
                                                 : "give --time and --event, or --trait");
  }
  if (options.validate_expr.size() != options.validate_clinical.size() * options.expr.size()) {
    fail("--validate-expr", "each --validate-clinical needs ", options.expr.size(),
         " of these, one for each --expr");
  }
  std::set<std::string> seen;
  for (const std::string& name : options.columns()) {
    if (seen.insert(oc::io::name_key(name)).second) continue;
    fail("the outcome and the covariates", "column '", name, "' is named twice");
  }
}

AnyOutcome outcome_of(const Tables& tables, const StudyOptions& options) {
  if (!options.class_column.empty()) {
    if (oc::sum_of_squares(tables.value) == 0) {
      fail(tables.clinical.file(), "all ", tables.value.size(),
           " samples that can be used are of the class '",
           tables.class_names.at(tables.value[0] == 1 ? 1 : 0), "'");
    }
    return oc::Binary(tables.value);
  }
  if (!options.trait.empty()) {
    if (oc::sum_of_squares(tables.value) == 0) {
      fail(tables.clinical.file(), "column '", options.trait, "' is constant");
    }
    return oc::Continuous(tables.value, tables.samples().names());
  }
  oc::Survival y(tables.value, tables.event, tables.samples().names());
  if (y.events() == 0) {
    fail(tables.clinical.file(), "column '", options.survival.event, "' has no events among ",
         y.size(), " samples");
  }
  return y;
}

/// A cohort may lack a variable. Its levels are its own.
std::vector<oc::Variable> variables_of(const Tables& tables, const StudyOptions& options,
                                       oc::Names& notes) {
  oc::Names names = options.covariates;
  names.insert(names.end(), options.compared.begin(), options.compared.end());
  std::set<std::string> seen;
  std::vector<oc::Variable> variables;
  for (const std::string& name : names) {
    if (!seen.insert(oc::io::name_key(name)).second) continue;
    if (tables.clinical.columns_named(name).empty()) {
      notes.push_back(
          concat(tables.clinical.file(), ": it has no column '", name, "' to compare."));
    } else {
      variables.push_back(
          oc::io::CovariateCoding(tables.clinical, {name}).variables(tables.clinical).front());
    }
  }
  return variables;
}

/// From --patient, or else from TCGA barcodes. Empty if neither tells.
oc::Names patients_of(const Tables& tables, const StudyOptions& options) {
  const oc::Indices columns = tables.clinical.columns_named(options.patient);
  if (!options.patient.empty() && !columns.empty()) return tables.clinical.texts(columns.front());
  oc::Names patients;
  for (const std::string& sample : tables.samples().names()) {
    const std::optional<oc::io::Barcode> barcode = oc::io::parse_barcode(sample);
    if (!barcode) return {};
    patients.push_back(barcode->patient());
  }
  return patients;
}

/// The blocks side by side, each name after its block's number.
oc::Features all_features(const Tables& tables) {
  std::vector<oc::Features> blocks;
  for (const oc::io::FeatureTable& block : tables.blocks) {
    oc::Names names = block.values.features().names();
    for (std::string& name : names) name.insert(0, std::to_string(blocks.size()) + ":");
    blocks.push_back(block.values.with_feature_names(std::move(names)));
  }
  return oc::Features::join(blocks);
}

void group_samples(GivenCohort& cohort, const oc::Features& x, const oc::Names& patients,
                   oc::Names& notes) {
  const auto group = [&](auto& y) {
    if (!patients.empty()) y = y.grouped_by(patients);
    const Index before = std::ranges::max(y.groups());
    y = y.grouped_by(oc::merge_identical_samples(x, y.groups()));
    if (const Index copies = before - std::ranges::max(y.groups()); copies > 0) {
      notes.push_back(concat(
          copies, " training samples have the very values of another, and stay in its fold."));
    }
  };
  std::visit(group, cohort.y);
}

void drop_training_patients(Tables& tables, const Tables& training, const StudyOptions& options,
                            oc::Names& notes) {
  oc::Indices seen = oc::samples_seen_in_training(all_features(tables), tables.value,
                                                  all_features(training), training.value);
  std::set<std::string> known;
  for (const std::string& name : patients_of(training, options)) {
    known.insert(oc::io::name_key(name));
  }
  const oc::Names patients = patients_of(tables, options);
  for (Index i = 0; i < std::ssize(patients); ++i) {
    if (known.contains(oc::io::name_key(patients[i]))) seen.push_back(i);
  }
  seen = oc::detail::without_repeats(seen);
  if (seen.empty()) return;
  const std::string& file = tables.blocks.front().file;
  const Index samples = tables.clinical.rows();
  if (std::ssize(seen) == samples) {
    fail(file, "all its patients are in the training cohort, so it cannot validate anything");
  }
  notes.push_back(concat(file, ": left out ", seen.size(), " of ", samples,
                         " samples, whose patients are in the training cohort: ",
                         list_names(tables.samples().select(seen).names(), 3), "."));
  tables.keep_rows(oc::complement(seen, samples));
}

/// Every test of a validation cohort takes its samples as independent.
void keep_one_sample_each(Tables& tables, const StudyOptions& options, oc::Names& notes) {
  const std::string& file = tables.blocks.front().file;
  const oc::Names patients = patients_of(tables, options);
  std::set<std::string> seen;
  oc::Indices rows;
  for (Index i = 0; i < tables.clinical.rows(); ++i) {
    // Matched samples of both classes are what such a cohort is for.
    const std::string label = options.class_column.empty() ? "" : concat('\t', tables.value[i]);
    if (patients.empty() || oc::io::is_missing(patients[i]) ||
        seen.insert(patients[i] + label).second) {
      rows.push_back(i);
    }
  }
  if (rows.size() < 2) fail(file, "one patient cannot validate anything; score-cohort scores one");
  if (std::ssize(rows) == tables.clinical.rows()) return;
  notes.push_back(
      concat(file, ": kept the first sample of each of its ", rows.size(),
             options.class_column.empty() ? " patients." : " pairs of patient and class."));
  tables.keep_rows(rows);
}

void check_same_classes(const Tables& tables, const Tables& training) {
  const auto& [negative, positive] = tables.class_names;
  if (oc::io::class_key(negative) == oc::io::class_key(training.class_names[0]) &&
      oc::io::class_key(positive) == oc::io::class_key(training.class_names[1])) {
    return;
  }
  fail(tables.clinical.file(), "its classes are '", negative, "' and '", positive,
       "', and those of training are '", training.class_names[0], "' and '",
       training.class_names[1], "'");
}

}  // namespace

GivenCohort GivenCohort::select_rows(const oc::Indices& rows) const {
  GivenCohort part = *this;
  for (oc::io::FeatureTable& block : part.blocks) block.values = block.values.select_rows(rows);
  part.covariates = covariates.select_rows(rows);
  std::visit([&](auto& own) { own = own.select_rows(rows); }, part.y);
  for (oc::Variable& variable : part.variables) {
    variable.values = oc::detail::pick(variable.values, rows);
  }
  return part;
}

GivenCohorts read_cohorts(const StudyOptions& given, const oc::Run& run) {
  check_options(given);
  StudyOptions options = given;
  StudyOptions validating = given;
  if (given.validates_on_survival()) {
    options.survival = {};
    options.compared = {};
    validating.class_column = {};
  }
  oc::Names notes;
  Tables training = read_tables(options.expr, options.clinical, nullptr, options, notes, run);
  for (const std::string& name : options.compared) (void)training.clinical.column(name);
  if (!options.patient.empty()) keep_complete_rows(training, options.patient, notes);
  std::vector<Tables> others;
  oc::Names first_files;
  auto files = options.validate_expr.begin();
  for (const std::string& clinical : options.validate_clinical) {
    first_files.push_back(*files);
    others.push_back(read_tables({files, files + std::ssize(options.expr)}, clinical, &training,
                                 validating, notes, run));
    files += std::ssize(options.expr);
  }
  // Only gaps in features that are used matter, and dropping empty features can unshare others.
  if (options.shared_features) keep_shared_features(training, others, notes);
  // A feature that few patients have would put their very values into the model.
  check_gaps(training, options.impute, 0.5, notes);
  for (Tables& other : others) {
    keep_training_features(other, training);
    check_gaps(other, options.impute, 0, notes);
  }
  if (options.shared_features && options.impute) keep_shared_features(training, others, notes);

  const oc::io::CovariateCoding coding(training.clinical, options.covariates);
  for (const std::string& note : coding.notes()) notes.push_back(note);
  const auto cohort_of = [&](const Tables& tables, const std::string& name) {
    const StudyOptions& own = &tables == &training ? options : validating;
    return GivenCohort{name, tables.blocks, coding.encode(tables.clinical), outcome_of(tables, own),
                       variables_of(tables, own, notes)};
  };
  GivenCohorts cohorts{cohort_of(training, "training"), {}, short_names(options.expr), coding};
  group_samples(cohorts.training, all_features(training), patients_of(training, options), notes);
  const oc::Names names = short_names(first_files, {cohorts.block_names.front()});
  for (std::size_t k = 0; k < others.size(); ++k) {
    keep_training_features(others[k], training);
    if (!validating.class_column.empty()) check_same_classes(others[k], training);
    drop_training_patients(others[k], training, options, notes);
    keep_one_sample_each(others[k], validating, notes);
    cohorts.validation.push_back(
        cohort_of(others[k], names[k] == "training" ? "training-2" : names[k]));
  }
  cohorts.notes = std::move(notes);
  cohorts.class_names = training.class_names;
  cohorts.clinical = training.clinical;
  return cohorts;
}

void split_off(GivenCohorts& cohorts, double share, const oc::Run& run) {
  // Another stream than that of the folds.
  constexpr std::uint64_t split_task = 0x73706C6974;
  const GivenCohort whole = cohorts.training;
  const auto split = [&](const auto& y) {
    return oc::HoldOut{share}.split(y, run.for_task(split_task).seed);
  };
  const oc::Indices rows = std::visit(split, whole.y).front().test;
  cohorts.training = whole.select_rows(oc::complement(rows, whole.covariates.rows()));
  cohorts.clinical.reset();
  cohorts.validation = {whole.select_rows(rows)};
  cohorts.validation.front().name = "held-out";
  cohorts.validation.front().is_split_off = true;
  cohorts.notes.push_back(
      concat("With no validation cohort given, ", rows.size(), " of the ", whole.covariates.rows(),
             " samples were set aside at random. They take no part in any choice or fit."));
}

GivenCohorts simulate_cohorts(const StudyOptions& options, const oc::Run& run) {
  if (options.simulate) return options.simulate();
  oc::CohortDesign design = options.simulated;
  const oc::SimulatedCohort training = oc::simulate_cohort(design, run);
  design.cohort = 1;
  design.platform_shift = 0.5;
  const oc::SimulatedCohort validation = oc::simulate_cohort(design, run);
  const auto given = [&](const std::string& name, const oc::SimulatedCohort& cohort) {
    return GivenCohort{name,
                       {{name, cohort.x}},
                       oc::Matrix(cohort.x.rows(), 0),
                       options.simulates_classes ? AnyOutcome(cohort.label) : cohort.survival,
                       cohort.variables};
  };
  const oc::Names planted = training.x.features().select(training.planted).names();
  return {
      .training = given("training", training),
      .validation = std::vector(options.held_out_share > 0 ? 0 : 1, given("simulated", validation)),
      .block_names = {"simulated"},
      .notes = {concat("No --expr was given, so the data are simulated. The genes with a "
                       "true effect are ",
                       list_names(planted, 20), ".")},
      .class_names = {"low", "high"}};
}

}  // namespace support
