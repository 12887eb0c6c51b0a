#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <omicast/workflow/cross_validate.hpp>
#include <omicast/workflow/linear_model.hpp>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "support/study.hpp"

namespace support {

using Json = nlohmann::ordered_json;

/// A frozen model's scores on one cohort, and how good they are.
struct Scored {
  oc::Vector scores{};
  oc::Estimate estimate{};
};

Scored judge(const Cohort& cohort, oc::Vector scores);

struct MethodResult {
  /// For `summary.json`, and for people.
  std::string name{};
  std::string title{};
  /// Whether the signature is measured against this method.
  bool is_baseline = false;
  /// The final model, in the columns of the training cohort.
  oc::LinearModel model{};
  Scored apparent{};
  oc::CrossValidation nested{};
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
  /// More sentences for the verdict.
  oc::Names findings{};
};

/// What the results come to, in plain words.
oc::Names verdict(const Study& study, const Results& results);

void print_results(std::ostream& out, const Study& study, const Results& results);

inline const oc::Names result_file_names{"summary.json", "scores.tsv", "signature.tsv"};
std::map<std::string, std::string> result_files(const Study& study, const Results& results);

/// The hazard ratio of one standard deviation of a score, and of its groups at the cohort's median.
Json survival_json(const oc::Survival& y, const oc::Vector& risk);

/// The omics features of a method's final model.
oc::Names signature_of(const Study& study, const MethodResult& method);

std::string decimals(double value, int digits = 3);

}  // namespace support
