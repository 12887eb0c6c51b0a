#pragma once

#include <algorithm>
#include <omicast/mixed/forward_selection.hpp>
#include <omicast/mixed/top_n.hpp>
#include <string>
#include <vector>

#include "support/plots.hpp"
#include "support/results.hpp"

/// What `blup-signature` met on the way to its signature, and the figures that show it.
struct BlupSearch {
  struct Panel {
    std::string name;
    omicast::Index size = 0;
    double predictability = 0;
    double random_mean = 0;
  };

  /// One for each omics block.
  std::vector<omicast::TopNCurve> curves;
  std::vector<std::vector<omicast::SelectionStep>> paths;
  std::vector<omicast::Estimate> blocks_alone;
  std::vector<Panel> panels;

  void record(const omicast::AnyTransformerModel& selector) {
    if (const auto* top = selector.as<omicast::SideBySide<omicast::TopNSelection>>()) {
      for (const auto& part : top->parts()) curves.push_back(part.model.curve);
    }
    if (const auto* forward = selector.as<omicast::SideBySide<omicast::SelectionPath>>()) {
      for (const auto& part : forward->parts()) paths.push_back(part.model.steps);
    }
  }

  [[nodiscard]] std::vector<support::Figure> figures(const support::Study& study,
                                                     const support::MethodResult& signature) const {
    std::vector<support::Figure> all;
    if (!std::ranges::all_of(paths, [](const auto& path) { return path.empty(); })) {
      all = {path_figure(study), curve_figure(study)};
    }
    if (!blocks_alone.empty()) all.push_back(blocks_figure(study, signature));
    return all;
  }

 private:
  using Series = support::Series;
  static constexpr auto predictability_label = "Leave-one-out predictability (optimistic)";

  static Series series_of(std::string label,
                          const std::vector<std::pair<omicast::Index, double>>& points,
                          Series::Style style) {
    Series series{std::move(label), omicast::Vector(points.size()), omicast::Vector(points.size()),
                  style};
    for (omicast::Index i = 0; i < series.x.size(); ++i) {
      series.x[i] = static_cast<double>(points[i].first);
      series.y[i] = points[i].second;
    }
    return series;
  }

  [[nodiscard]] support::Figure path_figure(const support::Study& study) const {
    std::vector<Series> series;
    for (std::size_t b = 0; b < paths.size(); ++b) {
      std::vector<std::pair<omicast::Index, double>> points;
      for (const omicast::SelectionStep& step : paths[b]) {
        points.emplace_back(points.size() + 1, step.predictability);
      }
      series.push_back(series_of(paths.size() > 1 ? study.blocks[b].name : "", points,
                                 Series::Style::line_and_points));
    }
    return support::series_plot(
        {.name = "selection-path",
         .title = "The path of forward selection",
         .caption =
             "Features are tried in order of their correlation with the outcome, and kept if "
             "the fit improves. The curve rises even on pure noise, so it describes the "
             "search and is no evidence."},
        series, {"Features kept", predictability_label});
  }

  [[nodiscard]] support::Figure curve_figure(const support::Study& study) const {
    std::vector<Series> series;
    std::vector<std::pair<omicast::Index, double>> peaks;
    std::vector<std::pair<omicast::Index, double>> chosen;
    for (std::size_t b = 0; b < curves.size(); ++b) {
      const omicast::Vector& values = curves[b].predictability;
      const omicast::Index best = curves[b].best_size();
      if (best == 0) continue;
      std::vector<std::pair<omicast::Index, double>> points;
      // On a logarithmic axis, steps of 1% are finer than the line.
      for (omicast::Index n = 1; n <= values.size(); ++n) {
        if (n == 1 || n == best || n == values.size() || 100 * n >= 101 * points.back().first) {
          points.emplace_back(n, values[n - 1]);
        }
      }
      series.push_back(series_of(curves.size() > 1 ? study.blocks[b].name : "Top N", points,
                                 Series::Style::line));
      peaks.emplace_back(best, values[best - 1]);
      chosen.emplace_back(paths[b].size(), paths[b].back().predictability);
    }
    series.push_back(series_of("Peak", peaks, Series::Style::points));
    series.push_back(series_of("Forward selection", chosen, Series::Style::points));
    std::vector<std::pair<omicast::Index, double>> random;
    for (const Panel& panel : panels) {
      series.push_back(
          series_of(panel.name, {{panel.size, panel.predictability}}, Series::Style::points));
      random.emplace_back(panel.size, panel.random_mean);
    }
    if (!random.empty()) {
      series.push_back(series_of("Random panels, mean", random, Series::Style::points));
    }
    return support::series_plot(
        {.name = "top-n-curve",
         .title = "The top-N curve",
         .caption = std::string("BLUP on the N features that correlate most with the outcome. They "
                                "were ranked on these very patients, so the curve is too high.") +
                    (panels.empty()
                         ? ""
                         : " A panel that was chosen on other patients has no such head start.")},
        series, {"Number of features, N", predictability_label, true});
  }

  [[nodiscard]] support::Figure blocks_figure(const support::Study& study,
                                              const support::MethodResult& signature) const {
    std::vector<support::IntervalRow> rows;
    rows.reserve(blocks_alone.size() + 1);
    for (std::size_t b = 0; b < blocks_alone.size(); ++b) {
      rows.push_back({study.blocks[b].name, blocks_alone[b], 3});
    }
    rows.push_back({"All together (the signature)", signature.nested.estimate});
    const omicast::MetricScale& metric = signature.nested.metric;
    return support::interval_plot(
        {.name = "omics-blocks",
         .title = "The omics blocks compared",
         .caption = "Forward selection in each table alone and in all, on the same folds, with 95% "
                    "intervals. Picking the best row would be optimistic again."},
        rows, {"Cross-validated " + support::metric_words(metric), metric.chance});
  }
};
