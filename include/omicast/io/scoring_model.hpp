#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <omicast/io/covariates.hpp>
#include <omicast/io/model_file.hpp>
#include <omicast/io/table_scale.hpp>
#include <omicast/kmer/code.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace omicast::io {

/// One of the tables that a model reads. The first features of its profile are the model's, and the
/// others only serve to judge a new cohort's scale.
struct ModelTable : TableScale {
  /// For each of the model's features, its column in the model's training data.
  Indices inputs{};
};

/// A model with all that it takes to score new patients from their files.
struct ScoringModel {
  Fitted<AnyPredictorModel> model;
  std::vector<ModelTable> tables{};
  CovariateCoding coding{};
  /// The coded covariates.
  ModelTable covariates{};
  /// Scores above it are called high.
  double cutoff = undefined;
  /// The largest share of the signature that a training sample lacked.
  double gap_share = 0;
  /// Whether only the order of a sample's values counts, so that any rising scale will do.
  bool by_order = false;
  /// If the scores are log odds, the class that they are of.
  std::string positive_class{};
  /// If its features are contigs, the k-mers from which they are measured.
  std::optional<KmerCode> kmers{};
  /// What the scores mean and how good they are, in sentences.
  Names about{};
};

}  // namespace omicast::io

namespace omicast::detail {

inline constexpr auto scale_names = std::to_array<std::string_view>({"log", "linear", "counts"});

inline constexpr auto profile_fields =
    std::to_array<std::pair<const char*, double CohortProfile::Feature::*>>(
        {{"median", &CohortProfile::Feature::median},
         {"mad", &CohortProfile::Feature::mad},
         {"mean", &CohortProfile::Feature::mean},
         {"sd", &CohortProfile::Feature::sd}});

inline Fields save_table(const io::ModelTable& table) {
  Fields fields;
  fields.set("name", table.name)
      .set("scale", std::string(scale_names.at(static_cast<std::size_t>(table.scale))))
      .set("inputs", table.inputs)
      .set("features", table.profile.names.names());
  for (const auto& [name, member] : profile_fields) {
    Vector values(table.profile.names.size());
    for (Index j = 0; j < values.size(); ++j) values[j] = table.profile.features[j].*member;
    fields.set(name, values);
  }
  if (table.whole_counts) fields.set("whole_counts", 1);
  if (table.normalization) fields.set("normalization", table.normalization->save());
  return fields;
}

inline io::ModelTable load_table(const Fields& fields, Index width, const StepTypes& types) {
  io::ModelTable table{{.name = fields.text("name")}, fields.indices("inputs", width)};
  const auto* scale = std::ranges::find(scale_names, fields.text("scale"));
  if (scale == scale_names.end()) Fields::refuse("scale", "is not log, linear or counts");
  table.scale = static_cast<Scale>(scale - scale_names.begin());

  table.whole_counts = fields.has("whole_counts");

  const Index size = std::ssize(fields.texts("features"));
  if (std::ssize(table.inputs) > size) Fields::refuse("inputs", "is longer than 'features'");
  table.profile = {Axis(fields.texts("features")), std::vector<CohortProfile::Feature>(size)};
  for (const auto& [name, member] : profile_fields) {
    const Vector values = fields.numbers(name);
    if (values.size() != size) Fields::refuse(name, "is not as long as 'features'");
    for (Index j = 0; j < size; ++j) table.profile.features[j].*member = values[j];
  }
  if (fields.has("normalization")) {
    table.normalization = types.load_transformer(fields.part("normalization"));
  }
  return table;
}

/// Takes the model's features that the table has out of `unclaimed`. A name that several tables
/// have is written `table:name`.
inline io::ModelTable claim_inputs(io::TableScale table, const Axis& trained_on,
                                   Indices& unclaimed) {
  constexpr Index most_witnesses = 200;
  Names names = trained_on.select(unclaimed).names();
  for (std::string& name : names) {
    if (name.starts_with(table.name + ":")) name.erase(0, table.name.size() + 1);
  }
  const Indices found = table.profile.names.find(names);
  Indices inputs;
  Indices columns;
  for (Index k = 0; k < std::ssize(found); ++k) {
    if (found[k] == Axis::absent) continue;
    inputs.push_back(std::exchange(unclaimed[k], Axis::absent));
    columns.push_back(found[k]);
  }
  std::erase(unclaimed, Axis::absent);

  const Indices others = complement(columns, table.profile.names.size());
  const Index witnesses = inputs.empty() ? 0 : std::min(most_witnesses, std::ssize(others));
  for (Index k = 0; k < witnesses; ++k) {
    columns.push_back(others[k * std::ssize(others) / witnesses]);
  }
  table.profile = {table.profile.names.select(columns), pick(table.profile.features, columns)};
  if (inputs.empty()) table.normalization.reset();
  return {std::move(table), std::move(inputs)};
}

}  // namespace omicast::detail

namespace omicast::io {

/// Ties a model to the tables and the coded covariates from which its features come.
inline ScoringModel scoring_model(Fitted<AnyPredictorModel> model,
                                  const std::vector<TableScale>& tables,
                                  CovariateCoding coding = {}, CohortProfile covariates = {}) {
  if (!model.trained_on().has_names()) {
    detail::fail("scoring_model", "the model's features have no names to be matched by");
  }
  ScoringModel result{.model = std::move(model), .coding = std::move(coding)};
  const Axis& trained_on = result.model.trained_on();
  Indices unclaimed = result.model.needed_features();
  result.covariates =
      detail::claim_inputs({.name = "", .profile = std::move(covariates)}, trained_on, unclaimed);
  for (const TableScale& table : tables) {
    result.tables.push_back(detail::claim_inputs(table, trained_on, unclaimed));
  }
  if (!unclaimed.empty()) {
    detail::fail("scoring_model", "no table has ",
                 detail::list_names(trained_on.select(unclaimed).names()));
  }
  return result;
}

inline Fields fields_of(const ScoringModel& model) {
  Fields fields;
  fields.set("about", model.about);
  const Fields predictor = model.model.save();
  for (const Fields::Field& field : predictor.all()) fields.add(field);
  if (is_defined(model.cutoff)) fields.set("cutoff", model.cutoff);
  if (model.by_order) fields.set("by_order", 1);
  if (!model.positive_class.empty()) fields.set("positive_class", model.positive_class);
  if (const auto code = model.kmers) {
    fields.set("kmers", Fields().set("k", code->k).set("stranded", code->stranded ? 1 : 0));
  }
  std::vector<Fields> tables;
  tables.reserve(model.tables.size());
  for (const ModelTable& table : model.tables) tables.push_back(detail::save_table(table));
  return fields.set("gap_share", model.gap_share)
      .set("clinical_columns", model.coding.save())
      .set("covariates", detail::save_table(model.covariates))
      .set("tables", std::move(tables));
}

/// From the content of any predictor's file. One that was saved without its training data knows
/// neither their means nor their scale.
inline ScoringModel scoring_model(const Fields& fields, const StepTypes& types = library_steps()) {
  Fitted<AnyPredictorModel> predictor = types.load_predictor(fields);
  const Axis features = predictor.trained_on();
  if (!fields.has("tables") || !features.has_names()) {
    const std::vector<CohortProfile::Feature> unknown(features.has_names() ? features.size() : 0);
    return scoring_model(std::move(predictor),
                         {{.name = "features", .profile = {features, unknown}}});
  }
  ScoringModel model{
      .model = std::move(predictor),
      .coding = CovariateCoding::load(fields.parts("clinical_columns")),
      .covariates = detail::load_table(fields.part("covariates"), features.size(), types),
      .cutoff = fields.has("cutoff") ? fields.number("cutoff") : undefined,
      .gap_share = fields.number("gap_share"),
      .by_order = fields.has("by_order"),
      .positive_class = fields.has("positive_class") ? fields.text("positive_class") : "",
      .about = fields.texts("about")};
  if (fields.has("kmers")) {
    const Fields& code = fields.part("kmers");
    model.kmers = {static_cast<int>(code.index("k", KmerCode::longest + 1)),
                   code.index("stranded", 2) == 1};
  }
  for (const Fields& table : fields.parts("tables")) {
    model.tables.push_back(detail::load_table(table, features.size(), types));
  }
  return model;
}

inline ScoringModel load_scoring_model(const std::filesystem::path& path,
                                       const StepTypes& types = library_steps()) {
  const Fields fields = read_model_file(path);
  return detail::in_model_file(path.string(), [&] { return scoring_model(fields, types); });
}

/// Saves a predictor with the median of its training scores and a summary of its features, by which
/// `score_cohort` checks scales and fills gaps. Raw counts have no scale, so theirs is left out.
template <PredictorModel Model>
void save_model(const std::filesystem::path& path, const Fitted<Model>& model,
                const Features& training, const StepTypes& types = library_steps()) {
  TableScale table{.name = "features", .profile = cohort_profile(training)};
  if (!detail::background_of(model.model()).empty()) {
    std::ranges::fill(table.profile.features, CohortProfile::Feature{});
  }
  ScoringModel whole = scoring_model(types.load_predictor(model.save()), {table});
  whole.cutoff = median(model.predict(training));
  write_model_file(path, fields_of(whole));
}

}  // namespace omicast::io
