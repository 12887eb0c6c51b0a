#pragma once

#include "compare/options.hpp"
#include "support/plots.hpp"
#include "support/words.hpp"

/// The report's part on how the methods compare.
namespace comparing {

inline support::Table ranking_table(const oc::Comparison& comparison, const oc::Compared& choice) {
  support::Table table{
      .header = {"Method", "Cross-validated", "Against the first", "Inputs in a fold", "Stability",
                 "Chosen in folds", "Seconds a fit"},
      .footnote =
          "The intervals of the differences are paired, and corrected for all pairs of methods. "
          "Stability runs from 0, for features chosen at random, to 1; folds share patients, so "
          "another cohort would agree less."};
  const oc::Indices ranking = comparison.ranking();
  for (const Index m : ranking) {
    const oc::Compared& method = comparison.methods[m];
    const double stability = method.result.stability();
    table.rows.push_back(
        {method.name, support::with_interval(method.result.estimate),
         m == ranking.front() ? "–" : support::with_interval(comparison.lead(m, ranking.front())),
         support::grouped(std::lround(method.result.mean_features())),
         oc::is_defined(stability) ? support::decimals(stability, 2) : "–",
         support::decimals(100 * choice.chosen[m], 0) + "%",
         support::significant(method.seconds, 2)});
  }
  return table;
}

inline support::Figure ranking_figure(const oc::Comparison& comparison) {
  std::vector<support::IntervalRow> rows{
      {"average of the good (nested)", comparison.good.result.estimate, 2},
      {"pick of the best (nested)", comparison.best.result.estimate, 2}};
  for (const Index m : comparison.ranking()) {
    rows.push_back({comparison.methods[m].name, comparison.methods[m].result.estimate});
  }
  const oc::MetricScale& metric = comparison.best.result.metric;
  return support::interval_plot(
      {.name = "ranking",
       .title = "The methods on the same folds",
       .caption = "Lines are 95% intervals, and the dashed line is chance. The first blue row won "
                  "on these very folds and looks too good. The orange rows make their choice anew "
                  "in every fold, and do not."},
      rows, {support::capitalized(support::metric_words(metric)), metric.chance});
}

inline support::Figure cohorts_figure(const Study& study, const Results& results) {
  support::HeatMap map{.columns = {"cross-validated"},
                       .values = oc::Matrix(results.methods.size(), study.validation.size() + 1),
                       .chance = results.methods.front().nested.metric.chance};
  for (const support::Cohort& cohort : study.validation) map.columns.push_back(cohort.name);
  for (const support::MethodResult& method : results.methods) {
    const Index row = std::ssize(map.rows);
    map.rows.push_back(method.title);
    map.values(row, 0) = method.nested.estimate.value;
    for (Index k = 0; k < std::ssize(method.validation); ++k) {
      map.values(row, k + 1) = method.validation[k].value_or(support::Scored{}).estimate.value;
    }
  }
  return support::heat_map(
      {.name = "cohorts",
       .title = "Each method in each cohort",
       .caption = "The rows are in the order of cross-validation. The other cohorts took no part "
                  "in any choice; a method picked by their columns would need yet another cohort."},
      map);
}

inline support::Figure time_figure(const oc::Comparison& comparison) {
  const oc::Indices ranking = comparison.ranking();
  oc::Names names;
  oc::Vector seconds(ranking.size());
  oc::Vector values(ranking.size());
  for (const Index m : ranking) {
    seconds[std::ssize(names)] = std::max(comparison.methods[m].seconds, 1e-6);
    values[std::ssize(names)] = comparison.methods[m].result.estimate.value;
    names.push_back(comparison.methods[m].name);
  }
  return support::named_points_plot(
      {.name = "time",
       .title = "Accuracy against time",
       .caption = "A fit includes its own tuning."},
      names, seconds, values,
      {"Seconds for one fit",
       support::capitalized(support::metric_words(comparison.best.result.metric))});
}

/// Says who came first, and what that is worth.
inline std::string ranking_words(const oc::Comparison& comparison) {
  const oc::Indices ranking = comparison.ranking();
  const oc::Compared& first = comparison.methods[ranking.front()];
  const auto beaten = std::ranges::count_if(
      ranking, [&](Index m) { return comparison.lead(ranking.front(), m).lower > 0; });
  return concat(
      "Of ", support::counted(std::ssize(ranking), "method"), ", ", first.name, " ranks first at ",
      support::decimals(first.result.estimate.value), ", and is clearly ahead of ",
      beaten > 0 ? concat(beaten) : "none",
      " of the others. Among those that may be saved, picking the first anew in each fold gives ",
      support::decimals(comparison.best.result.estimate.value), ", and averaging the good ones ",
      support::decimals(comparison.good.result.estimate.value), ".");
}

inline support::Section ranking_section(const oc::Comparison& comparison,
                                        const oc::Compared& choice, const Study& study,
                                        const Results& results) {
  support::Section section{"How the methods compare",
                           ranking_words(comparison),
                           {ranking_figure(comparison), time_figure(comparison)},
                           {ranking_table(comparison, choice)}};
  if (!study.validation.empty()) {
    section.figures.insert(section.figures.begin() + 1, cohorts_figure(study, results));
  }
  return section;
}

}  // namespace comparing
