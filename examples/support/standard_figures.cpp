#include <omicast/stats/pooling.hpp>
#include <utility>

#include "support/plots.hpp"
#include "support/report.hpp"
#include "support/words.hpp"

namespace support {
namespace {

using oc::detail::concat;

constexpr int optimistic_colour = 0;
constexpr int nested_colour = 1;
constexpr int external_colour = 2;
constexpr int rival_colour = 3;

Figure forest_figure(const Study& study, const MethodResult& method) {
  const auto label = [](const std::string& name, const oc::Survival& y) {
    return concat(name, " (", y.events(), "/", y.size(), ")");
  };
  const auto& y = std::get<oc::Survival>(study.training.y);
  std::vector<IntervalRow> rows{
      {label("Training, cross-validated", y),
       hazard_ratio_of(oc::risk_effect(y, method.nested.held_out_scores()).coefficient),
       nested_colour}};
  std::vector<oc::Estimate> external;
  for (std::size_t k = 0; k < study.validation.size(); ++k) {
    const auto& own = std::get<oc::Survival>(study.validation[k].y);
    external.push_back(
        oc::risk_effect(own, method.validation[k].value_or(Scored{}).scores).coefficient);
    rows.push_back(
        {label(study.validation[k].name, own), hazard_ratio_of(external.back()), external_colour});
  }
  if (const oc::Pooled pooled = oc::pool(external); pooled.cohorts > 1) {
    rows.push_back(
        {"Independent, pooled (random effects)", hazard_ratio_of(pooled.random), rival_colour});
  }
  return interval_plot(
      {.name = "forest",
       .title = "Hazard ratios across cohorts",
       .caption = "For a score that is one standard deviation higher, with 95% intervals. Events "
                  "and patients are in brackets. The cross-validated interval is somewhat too "
                  "narrow, since the folds share training patients."},
      rows, {"Hazard ratio per standard deviation", 1, true});
}

/// Kaplan-Meier curves for survival, and a scatter plot for a trait.
Figure outcome_figure(Figure figure, const Study& study, const Cohort& cohort,
                      const oc::Vector& scores, double cutoff, const std::string& where) {
  if (const auto* y = std::get_if<oc::Survival>(&cohort.y)) {
    const oc::RiskGroups groups = oc::risk_groups(*y, scores, cutoff);
    figure.name.insert(0, "survival-");
    figure.title.insert(0, "Kaplan-Meier curves ");
    figure.caption += concat(" The groups are split at ", where,
                             ". Bands are 95% intervals, and crosses are censorings.");
    return survival_plot(std::move(figure),
                         {{"Low risk", 1, groups.low}, {"High risk", 2, groups.high}},
                         time_label(study));
  }
  figure.name.insert(0, "scatter-");
  figure.title.insert(0, "Observed against predicted values ");
  figure.caption += " Perfect predictions would lie on the dashed line.";
  return series_plot(
      std::move(figure),
      {{"", scores, std::get<oc::Continuous>(cohort.y).values(), Series::Style::points}},
      {.x_label = "Predicted", .y_label = "Observed " + study.outcome_name, .diagonal = true});
}

}  // namespace

Figure performance_figure(const Study& study, const Results& results) {
  const MethodResult& method = results.methods.front();
  std::vector<IntervalRow> rows{
      {"Apparent (optimistic)", {.value = method.apparent.estimate.value}, optimistic_colour},
      {"Cross-validated", method.nested.estimate, nested_colour}};
  for (std::size_t k = 0; k < study.validation.size(); ++k) {
    rows.push_back({label_of(study.validation[k]), method.validation[k].value_or(Scored{}).estimate,
                    external_colour});
  }
  for (const MethodResult& other : results.methods) {
    if (&other == &method || (results.ranks_methods && !other.is_baseline)) continue;
    rows.push_back(
        {capitalized(other.title) + ", cross-validated", other.nested.estimate, rival_colour});
  }
  const oc::MetricScale& metric = method.nested.metric;
  return interval_plot(
      {.name = "performance",
       .title = "The signature's performance, measured in each way",
       .caption =
           concat("Lines are 95% intervals, and the dashed line is chance. ", other_metric(study),
                  rows.back().colour == rival_colour
                      ? " The last rows show other models on the same folds."
                      : "")},
      rows, {capitalized(metric_words(metric)), metric.chance});
}

std::vector<Figure> outcome_figures(const Study& study, const MethodResult& method) {
  const oc::Indices once =
      std::visit([](const auto& y) { return y.one_per_patient(); }, study.training.y);
  const oc::Vector held_out = oc::detail::pick(method.nested.held_out_scores(), once);
  std::vector<Figure> figures;
  if (!std::holds_alternative<oc::Binary>(study.training.y)) {
    figures.push_back(outcome_figure(
        {.name = "training",
         .title = "in the training cohort, cross-validated",
         .caption = "Each patient counts once, and is scored by a model that never saw them."},
        study, study.training.select_rows(once), held_out, oc::median(held_out),
        "the median of these scores"));
  }
  for (std::size_t k = 0; k < std::min(study.validation.size(), most_cohorts_drawn); ++k) {
    if (std::holds_alternative<oc::Binary>(study.validation[k].y)) continue;
    figures.push_back(
        outcome_figure({.name = concat("validation-", k + 1),
                        .title = "in the independent cohort " + study.validation[k].name,
                        .caption = "The model is frozen."},
                       study, study.validation[k], method.validation[k].value_or(Scored{}).scores,
                       cutoff_of(study, method), cutoff_words(study)));
  }
  if (std::holds_alternative<oc::Survival>(study.training.y)) {
    figures.push_back(forest_figure(study, method));
  }
  return figures;
}

oc::Names figure_names() {
  oc::Names names{"performance",  "forest",        "selection-path",
                  "top-n-curve",  "omics-blocks",  "hunting",
                  "coefficients", "roc",           "precision-recall",
                  "stability",    "features",      "subsets-1",
                  "subsets-2",    "soft-power",    "network-up",
                  "network-down", "leave-one-out", "ranking",
                  "cohorts",      "time",          "panels"};
  for (std::size_t k = 1; k <= most_cohorts_drawn; ++k) {
    names.insert(names.end(), {concat("grid-", k), concat("relapse-", k)});
  }
  for (const std::string kind :
       {"survival", "scatter", "quartiles", "risk", "roc", "calibration", "variables",
        "multivariate", "subgroups", "nomogram", "pair-1", "pair-2"}) {
    names.push_back(kind + "-training");
    for (std::size_t k = 1; k <= most_cohorts_drawn; ++k) {
      names.push_back(concat(kind, "-validation-", k));
    }
  }
  return names;
}

}  // namespace support
