#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <omicast/classify/naive_bayes.hpp>
#include <omicast/workflow/cross_validate.hpp>
#include <omicast/workflow/linear_model.hpp>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "support/page.hpp"
#include "support/program.hpp"
#include "support/study.hpp"
#include "support/words.hpp"

namespace support {

using Json = nlohmann::ordered_json;

/// A frozen model's scores on one cohort, and how good they are.
struct Scored {
  oc::Vector scores{};
  oc::Estimate estimate{};
};

Scored judge(const Cohort& cohort, oc::Vector scores);

/// A linear score of some columns of the training cohort.
struct FinalModel {
  double intercept = 0;
  oc::Indices columns{};
  oc::Vector coefficients{};
  /// So many pairs of the first columns enter by their order, with one coefficient each.
  oc::Index pairs = 0;

  /// If given, this makes the scores, and the coefficients only describe it.
  std::optional<oc::NaiveBayesModel> bayes{};

  /// If given, this makes the scores from all training columns, and there are no coefficients.
  std::optional<oc::AnyPredictorModel> whole{};

  /// A column for each coefficient.
  [[nodiscard]] oc::Features terms(const oc::Features& training) const;
  /// It needs only its own features, by name.
  [[nodiscard]] oc::Fitted<oc::AnyPredictorModel> predictor(const oc::Features& training) const;
};

/// Its scores of a validation cohort; nothing if that lacks some of its features.
std::optional<Scored> validate(const FinalModel& model, const Study& study, const Cohort& cohort);

struct MethodResult {
  /// For `summary.json`, and for people.
  std::string name{};
  std::string title{};
  /// What it does, in words that follow its title.
  std::string explanation{};
  /// Whether the signature is measured against this method.
  bool is_baseline = false;
  FinalModel model{};
  Scored apparent{};
  /// In the columns of `Study::given`.
  oc::CrossValidation nested{};
  /// The share of folds that chose each of the model's pairs.
  oc::Vector pair_frequency{};
  /// Empty for a cohort that lacks some of the model's features.
  std::vector<std::optional<Scored>> validation{};
  /// More keys for the method's entry in `summary.json`.
  Json details = Json::object();
};

struct Results {
  /// The first gives the signature.
  std::vector<MethodResult> methods{};
  /// More keys for `summary.json`, and for each of its validation entries.
  Json details = Json::object();
  std::vector<Json> validation_details{};
  /// Whether the program has a figure of its own for the other methods.
  bool ranks_methods = false;
  /// More sentences for the verdict.
  oc::Names findings{};
  /// More files, among those that `results_folder` announces.
  std::map<std::string, std::string> files{};
  /// The program's own parts of the report.
  std::vector<Section> sections{};
};

struct Headline {
  std::string text;
  bool is_good = false;
};

/// What the results come to, in one sentence without numbers.
Headline headline(const Study& study, const Results& results);

/// The evidence for it.
oc::Names verdict(const Study& study, const Results& results);

void print_results(std::ostream& out, const Study& study, const Results& results);

oc::io::OutputFolder results_folder(const std::string& path,
                                    const std::vector<std::filesystem::path>& inputs);

/// Writes all of a program's files, and prints the results.
void publish(Study& study, const Results& results, const oc::io::OutputFolder& folder,
             const Invocation& invocation);

/// The hazard ratio of one standard deviation of a score, and of its groups at the cohort's median.
Json survival_json(const oc::Survival& y, const oc::Vector& risk);

/// The omics features of a method's final model.
oc::Names signature_of(const Study& study, const MethodResult& method);

/// For each term of a method's final model, the share of folds that chose it.
oc::Vector selection_frequency(const Study& study, const MethodResult& method);

/// "77 samples with 27 events".
std::string size_of(const Cohort& cohort);

std::string block_name(const Study& study, int block);

/// Scores above it are high: the median training score, or for classes even odds.
double cutoff_of(const Study& study, const MethodResult& method);
std::string cutoff_words(const Study& study);
/// Whether the model uses nothing of a table but the order of each sample's values.
bool is_by_order(const Study& study, const FinalModel& model);
/// "Independent: taylor", or "Held out".
std::string label_of(const Cohort& validation);
/// "the independent cohort taylor", or "the held-out patients".
std::string words_for(const Cohort& validation);

oc::Estimate hazard_ratio_of(const oc::Estimate& log_ratio);

/// A sentence, if validation cohorts have another kind of outcome than training.
std::string other_metric(const Study& study);
std::string meaning_of_scores(const Study& study);
std::string time_label(const Study& study);

std::string metric_words(const oc::MetricScale& metric);
oc::MetricScale metric_of(const Cohort& cohort);

}  // namespace support
