#include <iostream>
#include <omicast/io/scoring_model.hpp>
#include <omicast/io/tsv.hpp>
#include <omicast/stats/roc.hpp>
#include <omicast/survival/risk_groups.hpp>
#include <utility>

#include "support/report.hpp"
#include "support/results.hpp"
#include "support/words.hpp"

namespace support {
namespace {

using oc::Index;

Json interval_json(const oc::Estimate& estimate) {
  return Json::array({estimate.lower, estimate.upper});
}

Json hazard_ratio_json(const oc::Term& term) {
  const oc::Estimate ratio = hazard_ratio_of(term.coefficient);
  return {
      {"hazard_ratio", ratio.value}, {"interval", interval_json(ratio)}, {"p_value", term.p_value}};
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

Json classes_json(const oc::Binary& y, const oc::Vector& log_odds) {
  const oc::Confusion calls = oc::confusion(y, log_odds);
  return {{"positives", y.positives()},
          {"average_precision", oc::precision_recall_curve(y, log_odds).area},
          {"sensitivity", calls.sensitivity()},
          {"specificity", calls.specificity()},
          {"f1", calls.f1()}};
}

Json validation_json(const Study& study, const MethodResult& method) {
  Json list = Json::array();
  for (std::size_t k = 0; k < study.validation.size(); ++k) {
    const oc::Estimate estimate = method.validation[k].value_or(Scored{}).estimate;
    list.push_back({{"name", study.validation[k].name},
                    {"samples", study.validation[k].x.rows()},
                    {"metric", metric_of(study.validation[k]).name},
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
  Json json{{"headline", headline(study, results).text},
            {"verdict", verdict(study, results)},
            {"samples", study.training.x.rows()},
            {"features", study.candidates},
            {"modelled_features", study.training.x.omics_columns().size()},
            {"metric", first.nested.metric.name}};
  json.update(performance_json(study, first));
  for (std::size_t k = 0; k < study.validation.size(); ++k) {
    Json& entry = json["validation"][k];
    const oc::Vector scores = first.validation[k].value_or(Scored{}).scores;
    if (const auto* y = std::get_if<oc::Survival>(&study.validation[k].y)) {
      entry["training_median"] = groups_json(*y, scores, cutoff_of(study, first));
      entry.update(survival_json(*y, scores));
    } else if (const auto* classes = std::get_if<oc::Binary>(&study.validation[k].y)) {
      entry.update(classes_json(*classes, scores));
    } else {
      entry["correlation"] =
          oc::correlation(std::get<oc::Continuous>(study.validation[k].y).values(), scores);
    }
    entry.update(results.validation_details[k]);
  }
  for (const MethodResult& method : results.methods) {
    json["methods"].push_back(method_json(study, method, results));
  }
  if (std::holds_alternative<oc::Binary>(study.training.y)) {
    json["positive_class"] = study.class_names[1];
  }
  json.update(results.details);
  json["notes"] = study.notes;
  json["intercept"] = first.model.intercept;
  json["cutoff"] = cutoff_of(study, first);
  json["signature"] = signature_of(study, first);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string scores_tsv(const Study& study, const MethodResult& method) {
  oc::io::Tsv table({"sample", "score", "cohort", "risk_group", "cross_validated_score"});
  const double cutoff = cutoff_of(study, method);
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
  const oc::Features x = method.model.terms(study.training.x);
  const oc::Vector frequency = selection_frequency(study, method);
  for (Index k = 0; k < frequency.size(); ++k) {
    table.add(x.features().name(k)).add(method.model.coefficients[k]).add(frequency[k]);
    table.add(block_name(study, x.block(k))).end_row();
  }
  return std::move(table).text();
}

/// Empty unless the signature has contigs.
std::string signature_fasta(const Study& study, const MethodResult& method) {
  std::string text;
  Index count = 0;
  for (const std::string& name : signature_of(study, method)) {
    if (is_contig(name) || (study.kmers && oc::is_dna(name))) {
      text += oc::detail::concat(">contig_", ++count, "\n", name, "\n");
    }
  }
  return text;
}

/// The largest share of these features that a training sample was given without, up to half.
double gap_share(const Study& study, const oc::Names& names) {
  const oc::Features x = study.given.select_named(names);
  oc::Vector gaps = oc::Vector::Zero(x.rows());
  for (Index j = 0; j < x.cols(); ++j) gaps += x.column(j).array().isNaN().cast<double>().matrix();
  return std::min(gaps.maxCoeff() / static_cast<double>(std::max<Index>(x.cols(), 1)), 0.5);
}

std::string model_json(const Study& study, const Results& results) {
  const MethodResult& method = results.methods.front();
  const oc::Features x = study.training.x.select_columns(method.model.columns);
  const bool by_order = is_by_order(study, method.model);
  std::vector<oc::io::TableScale> tables = study.blocks;
  // Normalising keeps the order, and would only refuse logs where training had none.
  if (by_order) tables.front().normalization.reset();
  oc::io::ScoringModel model =
      oc::io::scoring_model(method.model.predictor(study.training.x), tables, study.coding,
                            oc::cohort_profile(x.select_columns(x.covariate_columns())));
  model.by_order = by_order;
  model.kmers = study.kmers;
  if (std::holds_alternative<oc::Binary>(study.training.y)) {
    model.positive_class = study.class_names[1];
  }
  model.cutoff = cutoff_of(study, method);
  model.gap_share = gap_share(study, signature_of(study, method));
  model.about = verdict(study, results);
  model.about.insert(model.about.begin(),
                     {headline(study, results).text, meaning_of_scores(study)});
  return oc::io::model_text(oc::io::fields_of(model));
}

}  // namespace

Json survival_json(const oc::Survival& y, const oc::Vector& risk) {
  return {{"own_median", groups_json(y, risk, oc::median(risk))},
          {"per_standard_deviation", hazard_ratio_json(oc::risk_effect(y, risk))}};
}

oc::io::OutputFolder results_folder(const std::string& path,
                                    const std::vector<std::filesystem::path>& inputs) {
  oc::Names files{"summary.json", "scores.tsv",  "signature.tsv", "model.json", "report.html",
                  "signature.fa", "modules.tsv", "refit.json",    "grid.tsv",   "traits.tsv"};
  // Those of every program, since another may have written here before.
  for (const std::string& name : figure_names()) {
    files.insert(files.end(), {"figures/" + name + ".svg", "figures/" + name + ".tsv"});
  }
  return {path, files, inputs};
}

void publish(Study& study, const Results& results, const oc::io::OutputFolder& folder,
             const Invocation& invocation) {
  std::vector<Section> sections = report_sections(study, results);
  std::vector<Figure*> figures;
  for (Section& section : sections) {
    for (Figure& figure : section.figures) figures.push_back(&figure);
  }
  if (const std::string problem = draw(figures); !problem.empty()) {
    study.notes.push_back("The figures were not drawn (" + problem +
                          "), but their data are in figures/.");
  }
  std::map<std::string, std::string> files = figure_files(figures);
  files.insert(results.files.begin(), results.files.end());
  files["summary.json"] = summary_json(study, results);
  files["scores.tsv"] = scores_tsv(study, results.methods.front());
  files["signature.tsv"] = signature_tsv(study, results.methods.front());
  if (const std::string fasta = signature_fasta(study, results.methods.front()); !fasta.empty()) {
    files["signature.fa"] = fasta;
  }
  files["model.json"] = model_json(study, results);
  files["report.html"] = report_html(study, results, sections, invocation);
  write_whole(folder, files);
  print_results(std::cout, study, results);
  std::cout << "The results are in " << folder.path().string() << "; start with report.html.\n";
}

}  // namespace support
