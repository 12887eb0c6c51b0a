#include "support/report.hpp"

#include <algorithm>
#include <cmath>
#include <omicast/survival/risk_groups.hpp>

#include "support/page.hpp"
#include "support/words.hpp"

namespace support {
namespace {

using oc::Index;
using oc::detail::concat;

std::string metric_explained(const oc::MetricScale& metric) {
  if (metric.name == "auc") {
    return "The AUC is how often the score puts a patient of each class in the right order: 0.5 is "
           "a coin toss, and 1 is perfect.";
  }
  if (metric.name == "r2") {
    return "The r2 is the share of the trait's variation that the score explains: 1 is perfect, 0 "
           "is "
           "no better than the average, and below 0 is worse.";
  }
  return "The concordance is how often the score puts two patients in the right order: 0.5 is a "
         "coin "
         "toss, and 1 is perfect.";
}

Section performance_section(const Study& study, const Results& results) {
  const oc::CrossValidation& nested = results.methods.front().nested;
  const std::string text =
      concat(metric_explained(nested.metric),
             " The cross-validated figure is the one to expect for patients like these: every step "
             "was redone ",
             nested.folds.size(), " times, and judged each time on patients whom it never saw.",
             study.validation.empty() || study.validation.front().is_split_off
                 ? " Only an independent cohort can show that it holds elsewhere."
                 : " An independent cohort shows whether it holds elsewhere.");
  Table table{.header = {"Model", "Features", "Apparent (optimistic)", "Cross-validated"}};
  for (const Cohort& cohort : study.validation) {
    table.header.push_back(label_of(cohort));
  }
  for (const MethodResult& method : results.methods) {
    if (results.ranks_methods && !table.rows.empty() && !method.is_baseline) continue;
    oc::Names row{capitalized(method.title) + (table.rows.empty() ? " (the signature)" : ""),
                  grouped(std::ssize(signature_of(study, method))),
                  decimals(method.apparent.estimate.value), with_interval(method.nested.estimate)};
    for (const auto& scored : method.validation) {
      row.push_back(scored ? with_interval(scored->estimate) : "–");
    }
    table.rows.push_back(std::move(row));
  }
  table.footnote = "Brackets hold 95% intervals. " + other_metric(study);
  for (const MethodResult& method : results.methods) {
    if (!method.explanation.empty()) {
      table.footnote += concat(" ", capitalized(method.title), " ", method.explanation, ".");
    }
  }
  return {"How well it predicts", text, {performance_figure(study, results)}, {table}};
}

Section patients_section(const Study& study, const MethodResult& method) {
  Section section = std::holds_alternative<oc::Binary>(study.training.y)
                        ? classes_section(study, method)
                        : Section{.title = "What the score says of patients"};
  std::ranges::move(outcome_figures(study, method), std::back_inserter(section.figures));
  Table table{.header = {"Cohort", "Split at", "High / low risk", "Hazard ratio", "Log-rank p"}};
  for (std::size_t k = 0; k < study.validation.size(); ++k) {
    const auto* y = std::get_if<oc::Survival>(&study.validation[k].y);
    if (y == nullptr) return section;
    const oc::Vector scores = method.validation[k].value_or(Scored{}).scores;
    for (const bool own : {false, true}) {
      const oc::RiskGroups groups =
          oc::risk_groups(*y, scores, own ? oc::median(scores) : cutoff_of(study, method));
      table.rows.push_back(
          {study.validation[k].name, own ? "its own median" : cutoff_words(study),
           concat(groups.high_risk_samples, " / ", y->size() - groups.high_risk_samples),
           with_interval(hazard_ratio_of(groups.effect.coefficient), 2),
           p_value(groups.log_rank.p_value)});
    }
  }
  if (!table.rows.empty()) section.tables.push_back(table);
  return section;
}

std::string stability_of(Index stable, Index all, const std::string& thing) {
  if (stable == all) return concat("Each ", thing, " was chosen in most folds. ");
  if (stable == 0) {
    return concat("No ", thing,
                  " was chosen in most folds; another cohort would likely give others. ");
  }
  return concat("Of its ", counted(all, thing), ", ", stable, stable == 1 ? " was" : " were",
                " chosen in most folds; another cohort would likely replace the rest. ");
}

std::string formula_of(const FinalModel& model, bool logs) {
  if (model.whole) {
    return "The score is no sum of coefficient times value; model.json holds its model. ";
  }
  if (model.bayes) {
    return "The score is that of naive Bayes, which model.json holds. A coefficient is its slope "
           "midway between the classes. ";
  }
  return concat("A patient's score is ", significant(model.intercept, 4),
                " plus the sum of coefficient times value",
                logs && model.pairs == 0 ? ", on the log scale that the data notes describe" : "",
                model.pairs > 0
                    ? ", where a comparison is 1 if it holds, 0 if not and one half for a tie. "
                    : ". ");
}

Section signature_section(const Study& study, const MethodResult& method) {
  constexpr Index shown = 25;
  constexpr Index most_listed = 1000;
  const FinalModel& model = method.model;
  if (model.columns.empty()) return {};
  const oc::Features x = model.terms(study.training.x);
  const oc::Vector frequency = selection_frequency(study, method);
  oc::Vector effects = model.coefficients;
  for (Index k = 0; k < x.cols(); ++k) effects[k] *= oc::standard_deviation(x.column(k));

  const bool has_blocks = study.blocks.size() > 1 || !x.covariate_columns().empty();
  Table table{.header = {"Feature", "Coefficient", "Per standard deviation", "Chosen in folds"},
              .shown = x.cols() > shown + 5 ? shown : oc::no_limit};
  if (has_blocks) table.header.emplace_back("From");
  for (const Index k : oc::rising_order(-(model.whole ? frequency : effects).cwiseAbs())) {
    if (std::ssize(table.rows) == most_listed) break;
    table.rows.push_back({abridged(x.features().name(k)), significant(model.coefficients[k]),
                          significant(effects[k], 2), decimals(100 * frequency[k], 0) + "%"});
    if (has_blocks) table.rows.back().push_back(block_name(study, x.block(k)));
  }
  if (model.whole) {
    table.header.erase(table.header.begin() + 1, table.header.begin() + 3);
    for (oc::Names& row : table.rows) row.erase(row.begin() + 1, row.begin() + 3);
  }
  const Index stable = (oc::detail::pick(frequency, x.omics_columns()).array() > 0.5).count();
  const bool logs =
      std::ranges::any_of(study.blocks, [](const auto& b) { return b.scale != oc::Scale::log; });
  const std::string text = concat(
      formula_of(model, logs), meaning_of_scores(study), " Scores above ",
      significant(cutoff_of(study, method), 4), " are called high. ",
      study.panel.empty() ? stability_of(stable, std::ssize(x.omics_columns()),
                                         model.pairs > 0 ? "pair" : "feature")
                          : "",
      model.whole
          ? "signature.tsv lists all its features."
          : "The strongest come first here, and signature.tsv has all of them in full precision.");
  return {"The signature", text, {}, {table}};
}

}  // namespace

std::vector<Section> report_sections(const Study& study, const Results& results) {
  const MethodResult& method = results.methods.front();
  std::vector<Section> sections{performance_section(study, results),
                                patients_section(study, method), signature_section(study, method)};
  sections.insert(results.ranks_methods ? sections.begin() + 1 : sections.end(),
                  results.sections.begin(), results.sections.end());
  return sections;
}

std::string report_html(const Study& study, const Results& results,
                        const std::vector<Section>& sections, const Invocation& invocation) {
  const MethodResult& method = results.methods.front();
  Page page(concat("A signature of ", counted(std::ssize(signature_of(study, method)), "feature")),
            concat("From ", counted(study.candidates, "feature"), " in ", size_of(study.training),
                   study.is_simulated ? ", all simulated" : "", ", by ", invocation.program,
                   " of omicast ", OMICAST_VERSION, "."));
  const Headline opening = headline(study, results);
  page.verdict(opening.is_good ? Tone::good : Tone::doubtful, opening.text,
               verdict(study, results));
  for (const Section& section : sections) page.section(section);
  page.heading("Data notes");
  page.list(study.notes);
  page.heading("The command");
  page.command(invocation.command_line);
  if (signature_of(study, method).empty()) return page.html();
  page.paragraph("To score new patients with this signature, from the folder of these results:");
  std::string scoring = "score-cohort --model model.json";
  for (std::size_t b = 0; b < (study.kmers ? 1 : study.blocks.size()); ++b) {
    scoring += study.kmers ? " --kmers FILE" : " --expr FILE";
  }
  page.command(scoring + (study.coding.columns().empty() ? "" : " --clinical FILE") + " --out DIR");
  return page.html();
}

}  // namespace support
