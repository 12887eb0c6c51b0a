#pragma once

#include <omicast/core/outcome.hpp>
#include <omicast/stats/distributions.hpp>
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
};

struct IntervalAxis {
  std::string label{};
  /// Where the dashed line stands.
  double no_effect = 0;
  bool logarithmic = false;
};

/// One estimate with its interval on each row: a forest plot.
Figure interval_plot(Figure figure, const std::vector<IntervalRow>& rows, const IntervalAxis& axis);

struct SurvivalGroup {
  std::string label{};
  oc::SurvivalCurve curve{};
};

/// Kaplan-Meier curves with 95% bands, marks for censorings, and the numbers at risk.
Figure survival_plot(Figure figure, const std::vector<SurvivalGroup>& groups,
                     const std::string& time_label);

struct Series {
  enum class Style : std::uint8_t { line, points, line_and_points };

  std::string label{};
  oc::Vector x{};
  oc::Vector y{};
  Style style = Style::line;
};

struct Axes {
  std::string x_label{};
  std::string y_label{};
  bool logarithmic_x = false;
  /// Draws the line on which x equals y.
  bool diagonal = false;
};

Figure series_plot(Figure figure, const std::vector<Series>& series, const Axes& axes);

}  // namespace support
