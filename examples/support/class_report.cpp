#include <omicast/stats/roc.hpp>
#include <vector>

#include "support/plots.hpp"
#include "support/report.hpp"
#include "support/words.hpp"

namespace support {

namespace {

struct ScoredClasses {
  std::string label;
  const oc::Binary& y;
  oc::Vector scores;
};

Series roc_series(const ScoredClasses& cohort) {
  const auto points = oc::roc_curve(cohort.y, cohort.scores).points;
  Series series{cohort.label, oc::Vector(points.size()), oc::Vector(points.size())};
  for (oc::Index k = 0; k < series.x.size(); ++k) {
    series.x[k] = points[k].false_positive_rate;
    series.y[k] = points[k].true_positive_rate;
  }
  return series;
}

/// In steps, whose area is the average precision.
Series precision_series(const ScoredClasses& cohort) {
  const auto points = oc::precision_recall_curve(cohort.y, cohort.scores).points;
  Series series{cohort.label, oc::Vector(2 * points.size()), oc::Vector(2 * points.size())};
  for (oc::Index k = 0; k < std::ssize(points); ++k) {
    series.x.segment(2 * k, 2) << (k > 0 ? points[k - 1].recall : 0), points[k].recall;
    series.y.segment(2 * k, 2).setConstant(points[k].precision);
  }
  return series;
}

}  // namespace

Section classes_section(const Study& study, const MethodResult& method) {
  constexpr std::size_t most_curves = 6;
  std::vector<ScoredClasses> cohorts{
      {"Cross-validated", std::get<oc::Binary>(study.training.y), method.nested.held_out_scores()}};
  for (std::size_t k = 0; k < study.validation.size(); ++k) {
    const Cohort& cohort = study.validation[k];
    if (!std::holds_alternative<oc::Binary>(cohort.y)) continue;
    cohorts.push_back({label_of(cohort), std::get<oc::Binary>(cohort.y),
                       method.validation[k].value_or(Scored{}).scores});
  }
  Table table{
      .header = {"Patients", "Share of '" + study.class_names[1] + "'", "Average precision",
                 "Sensitivity", "Specificity", "F1"},
      .footnote =
          "A useless score has an average precision near the share. The last three call a patient "
          "positive above even odds; a shift of scale moves them, but not the curves."};
  std::vector<Series> rocs;
  std::vector<Series> precisions;
  for (const ScoredClasses& cohort : cohorts) {
    const oc::Confusion calls = oc::confusion(cohort.y, cohort.scores);
    table.rows.push_back({cohort.label, decimals(cohort.y.labels().mean(), 2),
                          decimals(oc::precision_recall_curve(cohort.y, cohort.scores).area, 2),
                          decimals(calls.sensitivity(), 2), decimals(calls.specificity(), 2),
                          decimals(calls.f1(), 2)});
    if (rocs.size() == most_curves) continue;
    rocs.push_back(roc_series(cohort));
    precisions.push_back(precision_series(cohort));
  }
  return {
      .title = "What the score says of patients",
      .figures = {series_plot(
                      {.name = "roc",
                       .title = "ROC curves",
                       .caption = "The dashed line is chance. The cross-validated curve pools the "
                                  "folds, so its area differs a little from their mean."},
                      rocs,
                      {.x_label = "1 - specificity",
                       .y_label = "Sensitivity",
                       .diagonal = true,
                       .shares = true}),
                  series_plot({.name = "precision-recall",
                               .title = "Precision-recall curves",
                               .caption = "How many of those called '" + study.class_names[1] +
                                          "' are so, against how many of that class are found."},
                              precisions,
                              {.x_label = "Recall", .y_label = "Precision", .shares = true})},
      .tables = {table}};
}

}  // namespace support
