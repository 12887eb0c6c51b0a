#pragma once

#include <omicast/core/outcome.hpp>
#include <omicast/network/linkage.hpp>
#include <omicast/stats/distributions.hpp>
#include <omicast/survival/nomogram.hpp>
#include <omicast/survival/risk_groups.hpp>
#include <string>
#include <vector>

#include "support/figure.hpp"

/// The kinds of figure. Each fills in the data and the script of a figure that has its name.
namespace support {

struct IntervalRow {
  std::string label{};
  oc::Estimate estimate{};
  /// A line type of the house style, or 0 for a grey, open mark.
  int colour = 1;
  /// Stands at the right in place of the numbers.
  std::string remark{};
};

struct IntervalAxis {
  std::string label{};
  /// Where the dashed line stands, if anywhere.
  double no_effect = 0;
  bool logarithmic = false;
};

/// One estimate with its interval on each row: a forest plot.
Figure interval_plot(Figure figure, const std::vector<IntervalRow>& rows, const IntervalAxis& axis);

struct Box {
  std::string label{};
  oc::Vector values{};
  int colour = 1;
  std::string remark{};
  /// Where a star stands, if anywhere.
  double mark = oc::undefined;
};

/// The quartiles of each row's values, with whiskers from the 5th to the 95th percentile.
Figure box_plot(Figure figure, const std::vector<Box>& boxes, const std::string& axis_label);

/// How often the most frequent features were chosen, with the `kept` ones in colour.
Figure frequency_plot(Figure figure, const oc::Axis& features, const oc::Vector& frequency,
                      const oc::Indices& kept, const IntervalAxis& axis);

struct SurvivalGroup {
  std::string label{};
  int colour = 1;
  oc::SurvivalCurve curve{};
};

/// Kaplan-Meier curves with 95% bands, if there are only two, marks for censorings, and the numbers
/// at risk.
Figure survival_plot(Figure figure, const std::vector<SurvivalGroup>& groups,
                     const std::string& time_label);

struct Series {
  enum class Style : std::uint8_t { line, points, line_and_points };

  std::string label{};
  oc::Vector x{};
  oc::Vector y{};
  Style style = Style::line;
  /// An interval for each y, or none.
  oc::Vector lower{};
  oc::Vector upper{};
};

struct Axes {
  std::string x_label{};
  std::string y_label{};
  bool logarithmic_x = false;
  /// Draws the line on which x equals y.
  bool diagonal = false;
  /// Both axes run from 0 to 1, and are equally long.
  bool shares = false;
};

Figure series_plot(Figure figure, const std::vector<Series>& series, const Axes& axes);

struct HeatMap {
  oc::Names rows{};
  oc::Names columns{};
  oc::Matrix values{};
  /// Values up to this one are white.
  double chance = 0;
};

/// A table whose cells are the darker the higher their numbers are.
Figure heat_map(Figure figure, const HeatMap& map);

/// Points with their names beside them, on a logarithmic x axis.
Figure named_points_plot(Figure figure, const oc::Names& names, const oc::Vector& x,
                         const oc::Vector& y, const Axes& axes);

/// Patients in order of score: the scores, their follow-up, and a heat map of their z-scored genes.
Figure risk_plot(Figure figure, const oc::Vector& scores, const oc::Survival& y,
                 const oc::Features& genes, const std::string& time_label);

/// The tree, the modules as colours, and a heat map of the overlaps in the order of the leaves.
Figure network_plot(Figure figure, const oc::Dendrogram& tree, const oc::Indices& labels,
                    const oc::Similarity& overlap);

Figure nomogram_plot(Figure figure, const oc::Nomogram& nomogram);

}  // namespace support
