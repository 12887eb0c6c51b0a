#include "support/plots.hpp"

#include <algorithm>
#include <cmath>
#include <omicast/io/tsv.hpp>
#include <utility>

#include "support/words.hpp"

namespace support {
namespace {

using oc::Index;
using oc::detail::concat;

/// A number as gnuplot reads it.
std::string real(double value) { return concat(std::scientific, std::setprecision(9), value); }

/// 1, 2 or 5 times a power of ten, so that at most `most` steps span `range`.
double round_step(double range, double most) {
  const double power = std::pow(10, std::floor(std::log10(range / most)));
  for (const double multiple : {1, 2, 5}) {
    if (range / (multiple * power) <= most) return multiple * power;
  }
  return 10 * power;
}

std::string interval_axis(const std::vector<IntervalRow>& rows, const IntervalAxis& axis) {
  const auto to_axis = [&](double value) { return axis.logarithmic ? std::log(value) : value; };
  double low = to_axis(axis.no_effect);
  double high = low;
  for (const IntervalRow& row : rows) {
    for (const double value : {row.estimate.lower, row.estimate.value, row.estimate.upper}) {
      if (!std::isfinite(to_axis(value))) continue;
      low = std::min(low, to_axis(value));
      high = std::max(high, to_axis(value));
    }
  }
  const double margin = 0.06 * (high - low) + 0.01;
  if (!axis.logarithmic) {
    return concat("set xrange [", real(low - margin), ":", real(high + margin), "]\nset xtics ",
                  real(round_step(high - low + 2 * margin, 7)), "\n");
  }
  std::string script =
      concat("set logscale x 2\nunset mxtics\nset xrange [", real(std::exp(low - margin)), ":",
             real(std::exp(high + margin)), "]\nset format x '%g'\n");
  return high - low > 1.5
             ? script
             : script + "set xtics (0.25, 0.33, 0.5, 0.67, 0.8, 1, 1.25, 1.5, 2, 3, 4)\n";
}

void add_curve(oc::io::Tsv& data, Index group, const SurvivalGroup& of) {
  oc::Estimate level{.value = 1, .lower = 1, .upper = 1};
  const auto add = [&](double time, Index at_risk, Index censored) {
    data.add(static_cast<double>(group))
        .add(time)
        .add(level.value)
        .add(level.lower)
        .add(level.upper);
    data.add(static_cast<double>(at_risk)).add(static_cast<double>(censored));
    data.add(one_line(of.label)).end_row();
  };
  add(0, of.curve.steps.front().at_risk, 0);
  for (const oc::SurvivalCurve::Step& step : of.curve.steps) {
    if (step.events > 0) add(step.time, step.at_risk, 0);
    level = step.survival;
    add(step.time, step.at_risk, step.censored);
  }
}

}  // namespace

Figure interval_plot(Figure figure, const std::vector<IntervalRow>& rows,
                     const IntervalAxis& axis) {
  oc::io::Tsv data({"row", "estimate", "lower", "upper", "label"});
  std::string labels;
  std::string values;
  std::string marks;
  std::size_t longest_label = 0;
  std::size_t longest_value = 0;
  for (Index k = 0; k < std::ssize(rows); ++k) {
    const auto& [label, estimate, colour] = rows[k];
    data.add(static_cast<double>(k + 1))
        .add(estimate.value)
        .add(estimate.lower)
        .add(estimate.upper);
    data.add(one_line(label)).end_row();
    labels += concat(k > 0 ? ", " : "", figure.text(label), " ", k + 1);
    values += concat(k > 0 ? ", " : "", figure.text(with_interval(estimate, 2)), " ", k + 1);
    longest_label = std::max(longest_label, figure.texts[2 * k].size());
    longest_value = std::max(longest_value, figure.texts[2 * k + 1].size());
    const std::string row = concat(", data every ::", k, "::", k, " using ");
    const std::string style = colour > 0 ? concat(" linetype ", colour) : " linestyle 21";
    marks += concat(row, "3:1:($4-$3):(0) with vectors nohead", style, row, "2:1 with points",
                    style, " pointsize 0.9");
  }
  // gnuplot takes letters for half as wide again as they are.
  const auto margin = [](std::size_t letters) {
    return (20 + 7 * static_cast<double>(letters)) / Figure::width;
  };
  figure.height = 76 + 32 * static_cast<int>(rows.size());
  figure.data = std::move(data).text();
  figure.script =
      concat(interval_axis(rows, axis), "set lmargin at screen ", real(margin(longest_label)),
             "\nset rmargin at screen ", real(1 - margin(longest_value)), "\n",
             "unset key\nset border 1\nset yrange [", rows.size(), ".6:0.4]\n",
             "set link y2\nset ytics scale 0 (", labels, ")\nset y2tics scale 0 (", values, ")\n",
             "set grid xtics linetype 1 linewidth 1 linecolor rgb '#E8E8E8'\nset xlabel ",
             figure.text(axis.label), "\nset arrow from ", real(axis.no_effect), ", graph 0 to ",
             real(axis.no_effect), ", graph 1 nohead linestyle 20\nplot NaN", marks);
  return figure;
}

Figure survival_plot(Figure figure, const std::vector<SurvivalGroup>& groups,
                     const std::string& time_label) {
  double end = 0;
  for (const SurvivalGroup& group : groups) {
    if (!group.curve.steps.empty()) end = std::max(end, group.curve.steps.back().time);
  }
  end = end > 0 ? 1.02 * end : 1;
  const double step = round_step(end, 9);

  oc::io::Tsv data({"group", "time", "survival", "lower", "upper", "at_risk", "censored", "label"});
  std::string table;
  std::string bands;
  std::string curves;
  for (Index g = 1; g <= std::ssize(groups); ++g) {
    const auto& steps = groups[g - 1].curve.steps;
    if (steps.empty()) continue;
    add_curve(data, g, groups[g - 1]);
    const std::string own = concat("data using ($1==", g, " ? $2 : NaN):");
    bands += concat(own, "4:5 with filledcurves linetype ", g, " notitle, ");
    curves += concat(curves.empty() ? "" : ", ", own, "3 with lines linetype ", g, " title ",
                     figure.text(groups[g - 1].label), ", ", own,
                     "($7 > 0 ? $3 : NaN) with points linetype ", g,
                     " pointtype 1 pointsize 0.6 linewidth 1 notitle");
    const std::string line = concat(", graph 0 offset 0,", -4.2 - 1.1 * static_cast<double>(g),
                                    " textcolor linetype ", g, "\n");
    table += concat("set label ", figure.text(groups[g - 1].label), " at screen 0.01", line);
    for (int tick = 0; tick * step <= end; ++tick) {
      const auto next =
          std::ranges::lower_bound(steps, tick * step, {}, &oc::SurvivalCurve::Step::time);
      table += concat("set label '", next != steps.end() ? next->at_risk : 0, "' center at first ",
                      real(tick * step), line);
    }
  }
  figure.height = 400 + 22 * static_cast<int>(groups.size());
  figure.data = std::move(data).text();
  figure.script =
      concat("set xrange [0:", real(end), "]\nset xtics ", real(step), "\nset yrange [0:1.02]\n",
             "set ytics 0.2 format '%.1f'\nset lmargin 12\nset bmargin ",
             5.5 + 1.1 * static_cast<double>(groups.size()), "\nset xlabel ",
             figure.text(time_label), "\nset ylabel 'Share without the event'\n",
             "set style fill transparent solid 0.16 noborder\n",
             "set label 'Number at risk' at screen 0.01, graph 0 offset 0,-4.2\n", table, "plot ",
             bands, curves);
  return figure;
}

Figure series_plot(Figure figure, const std::vector<Series>& series, const Axes& axes) {
  oc::io::Tsv data({"series", "x", "y", "label"});
  std::string plots;
  for (Index s = 1; s <= std::ssize(series); ++s) {
    const auto& [label, x, y, style] = series[s - 1];
    for (Index i = 0; i < x.size(); ++i) {
      data.add(static_cast<double>(s)).add(x[i]).add(y[i]).add(one_line(label)).end_row();
    }
    std::string_view with = style == Series::Style::line ? "lines" : "linespoints pointsize 0.4";
    if (style == Series::Style::points)
      with = x.size() > 10 ? "points pointsize 0.5" : "points pointsize 1.1";
    plots += concat(s > 1 ? ", " : "", "data using ($1==", s, " ? $2 : NaN):3 with ", with,
                    " linetype ", s, label.empty() ? " notitle" : " title " + figure.text(label));
  }
  figure.height = 380 + 20 * static_cast<int>(series.size() / 3);
  figure.data = std::move(data).text();
  figure.script =
      concat(axes.logarithmic_x ? "set logscale x\nset autoscale xfixmax\n" : "", "set xlabel ",
             figure.text(axes.x_label), "\nset ylabel ", figure.text(axes.y_label),
             "\nset grid ytics linetype 1 linewidth 1 linecolor rgb '#E8E8E8'\nplot ", plots,
             axes.diagonal ? ", x linestyle 20 notitle" : "");
  return figure;
}

}  // namespace support
