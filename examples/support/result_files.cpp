#include <cmath>
#include <omicast/io/tsv.hpp>
#include <omicast/survival/risk_groups.hpp>
#include <utility>

#include "support/results.hpp"

namespace support {
namespace {

using oc::Index;

Json interval_json(const oc::Estimate& estimate) {
  return Json::array({estimate.lower, estimate.upper});
}

Json hazard_ratio_json(const oc::CoxTerm& term) {
  const oc::Estimate& log_ratio = term.coefficient;
  return {{"hazard_ratio", std::exp(log_ratio.value)},
          {"interval", Json::array({std::exp(log_ratio.lower), std::exp(log_ratio.upper)})},
          {"p_value", term.p_value}};
}

Json groups_json(const oc::Survival& y, const oc::Vector& risk, double cutoff) {
  const oc::RiskGroups groups = oc::risk_groups(y, risk, cutoff);
  Json json{{"cutoff", cutoff},
            {"high_risk_samples", groups.high_risk_samples},
            {"median_survival", {{"high", groups.high.median()}, {"low", groups.low.median()}}},
            {"log_rank_p_value", groups.log_rank.p_value}};
  json.update(hazard_ratio_json(groups.effect));
  return json;
}

double cutoff_of(const MethodResult& method) { return oc::median(method.apparent.scores); }

Json validation_json(const Study& study, const MethodResult& method) {
  Json list = Json::array();
  for (std::size_t k = 0; k < study.validation.size(); ++k) {
    const oc::Estimate estimate = method.validation[k].value_or(Scored{}).estimate;
    list.push_back({{"name", study.validation[k].name},
                    {"samples", study.validation[k].x.rows()},
                    {"value", estimate.value},
                    {"interval", interval_json(estimate)}});
  }
  return list;
}

Json performance_json(const Study& study, const MethodResult& method) {
  return {{"apparent", method.apparent.estimate.value},
          {"cross_validated", method.nested.estimate.value},
          {"cross_validated_interval", interval_json(method.nested.estimate)},
          {"beats_chance", method.nested.beats_chance()},
          {"validation", validation_json(study, method)}};
}

Json method_json(const Study& study, const MethodResult& method, const Results& results) {
  Json json{{"name", method.name}, {"features", signature_of(study, method).size()}};
  json.update(performance_json(study, method));
  for (const MethodResult& baseline : results.methods) {
    if (!baseline.is_baseline || &baseline == &method) continue;
    const oc::Estimate lead = oc::paired_difference(method.nested, baseline.nested);
    json["against_" + baseline.name] = {
        {"difference", lead.value}, {"interval", interval_json(lead)}, {"better", lead.lower > 0}};
  }
  if (const auto* y = std::get_if<oc::Continuous>(&study.training.y)) {
    json["cross_validated_correlation"] =
        oc::correlation(y->values(), method.nested.held_out_scores());
  }
  json.update(method.details);
  for (const auto& fold : method.nested.folds) json["folds"].push_back(fold.value);
  return json;
}

std::string summary_json(const Study& study, const Results& results) {
  const MethodResult& first = results.methods.front();
  Json json{{"verdict", verdict(study, results)},
            {"samples", study.training.x.rows()},
            {"features", study.training.x.omics_columns().size()},
            {"metric", first.nested.metric.name}};
  json.update(performance_json(study, first));
  for (std::size_t k = 0; k < study.validation.size(); ++k) {
    Json& entry = json["validation"][k];
    const oc::Vector scores = first.validation[k].value_or(Scored{}).scores;
    if (const auto* y = std::get_if<oc::Survival>(&study.validation[k].y)) {
      entry["training_median"] = groups_json(*y, scores, cutoff_of(first));
      entry.update(survival_json(*y, scores));
    } else {
      entry["correlation"] =
          oc::correlation(std::get<oc::Continuous>(study.validation[k].y).values(), scores);
    }
    entry.update(results.validation_details[k]);
  }
  for (const MethodResult& method : results.methods) {
    json["methods"].push_back(method_json(study, method, results));
  }
  json.update(results.details);
  json["notes"] = study.notes;
  json["intercept"] = first.model.intercept;
  json["cutoff"] = cutoff_of(first);
  json["signature"] = signature_of(study, first);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string scores_tsv(const Study& study, const MethodResult& method) {
  oc::io::Tsv table({"sample", "score", "cohort", "risk_group", "cross_validated_score"});
  const double cutoff = cutoff_of(method);
  const auto add = [&](const Cohort& cohort, const oc::Vector& scores, const oc::Vector& held_out) {
    for (Index i = 0; i < scores.size(); ++i) {
      table.add(cohort.x.samples().name(i)).add(scores[i]).add(cohort.name);
      table.add(scores[i] > cutoff ? "high" : "low")
          .add(i < held_out.size() ? held_out[i] : oc::undefined)
          .end_row();
    }
  };
  add(study.training, method.apparent.scores, method.nested.held_out_scores());
  for (std::size_t k = 0; k < study.validation.size(); ++k) {
    add(study.validation[k], method.validation[k].value_or(Scored{}).scores, {});
  }
  return std::move(table).text();
}

std::string signature_tsv(const Study& study, const MethodResult& method) {
  oc::io::Tsv table({"feature", "coefficient", "selection_frequency", "block"});
  const oc::Features& x = study.training.x;
  for (Index k = 0; k < method.model.coefficients.size(); ++k) {
    const Index j = method.model.columns[k];
    table.add(x.features().name(j))
        .add(method.model.coefficients[k])
        .add(method.nested.selection_frequency[j]);
    table
        .add(x.block(j) == oc::Features::covariate_block ? "covariate"
                                                         : study.block_names[x.block(j)])
        .end_row();
  }
  return std::move(table).text();
}

}  // namespace

Json survival_json(const oc::Survival& y, const oc::Vector& risk) {
  return {{"own_median", groups_json(y, risk, oc::median(risk))},
          {"per_standard_deviation", hazard_ratio_json(oc::risk_effect(y, risk))}};
}

std::map<std::string, std::string> result_files(const Study& study, const Results& results) {
  return {{"summary.json", summary_json(study, results)},
          {"scores.tsv", scores_tsv(study, results.methods.front())},
          {"signature.tsv", signature_tsv(study, results.methods.front())}};
}

}  // namespace support
