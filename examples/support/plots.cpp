#include "support/plots.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <omicast/io/tsv.hpp>
#include <utility>

#include "support/words.hpp"

namespace support {
namespace {

using oc::Index;
using oc::detail::concat;
using oc::detail::round_step;

std::string interval_axis(const std::vector<IntervalRow>& rows, const IntervalAxis& axis) {
  const auto to_axis = [&](double value) { return axis.logarithmic ? std::log(value) : value; };
  double low =
      oc::is_defined(axis.no_effect) ? to_axis(axis.no_effect) : rows.front().estimate.value;
  double high = low;
  for (const IntervalRow& row : rows) {
    for (const double value : {row.estimate.lower, row.estimate.value, row.estimate.upper}) {
      if (!std::isfinite(to_axis(value))) continue;
      low = std::min(low, to_axis(value));
      high = std::max(high, to_axis(value));
    }
  }
  // One hopeless interval must not squeeze all others.
  if (axis.logarithmic) std::tie(low, high) = std::pair(std::max(low, -3.5), std::min(high, 4.2));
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

/// The start of a script with a label at the left of each row and its numbers at the right.
std::string frame_of_rows(Figure& figure, const std::vector<IntervalRow>& rows,
                          const IntervalAxis& axis) {
  std::array<std::string, 2> tics;
  std::array<std::size_t, 2> longest{};
  for (Index k = 0; k < std::ssize(rows); ++k) {
    const std::array texts{rows[k].label, rows[k].remark.empty()
                                              ? with_interval(rows[k].estimate, 2)
                                              : rows[k].remark};
    for (const std::size_t side : {0, 1}) {
      tics.at(side) += concat(k > 0 ? ", " : "", figure.text(texts.at(side)), " ", k + 1);
      longest.at(side) = std::max(longest.at(side), figure.texts.back().size());
    }
  }
  // gnuplot takes letters for half as wide again as they are.
  const auto margin = [](std::size_t letters) {
    return (40 + 6.6 * static_cast<double>(letters)) / Figure::width;
  };
  figure.height = 70 + (rows.size() > 8 ? 23 : 32) * static_cast<int>(rows.size());
  return concat(interval_axis(rows, axis), "set lmargin at screen ", real(margin(longest[0])),
                "\nset rmargin at screen ", real(1 - margin(longest[1])),
                "\nunset key\nset border 1\nset clip two\nset yrange [", rows.size(),
                ".6:0.4]\nset link y2\nset ytics scale 0 (", tics[0], ")\nset y2tics scale 0 (",
                tics[1],
                ")\nset grid xtics linetype 1 linewidth 1 linecolor rgb '#E8E8E8'\nset xlabel ",
                figure.text(axis.label), "\n",
                oc::is_defined(axis.no_effect)
                    ? concat("set arrow from ", real(axis.no_effect), ", graph 0 to ",
                             real(axis.no_effect), ", graph 1 nohead linestyle 20\n")
                    : "",
                "plot NaN");
}

std::string row_of(Index k) { return concat(", data every ::", k, "::", k, " using "); }

std::string style_of(const IntervalRow& row) {
  return row.colour > 0 ? concat(" linetype ", row.colour) : " linestyle 21";
}

std::string_view plot_style(const Series& series) {
  if (series.style == Series::Style::line) return "lines";
  if (series.style == Series::Style::line_and_points) return "linespoints pointsize 0.4";
  return series.x.size() > 10 ? "points pointsize 0.5" : "points pointsize 1.1";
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
  std::string marks;
  for (Index k = 0; k < std::ssize(rows); ++k) {
    const oc::Estimate& estimate = rows[k].estimate;
    data.add(static_cast<double>(k + 1))
        .add(estimate.value)
        .add(estimate.lower)
        .add(estimate.upper);
    data.add(one_line(rows[k].label)).end_row();
    marks += concat(row_of(k), "3:1:($4-$3):(0) with vectors nohead", style_of(rows[k]), row_of(k),
                    "2:1 with points", style_of(rows[k]), " pointsize 0.9");
  }
  figure.data = std::move(data).text();
  figure.script = frame_of_rows(figure, rows, axis) + marks;
  return figure;
}

Figure box_plot(Figure figure, const std::vector<Box>& boxes, const std::string& axis_label) {
  oc::io::Tsv data({"row", "p5", "p25", "median", "p75", "p95", "mark", "label"});
  std::vector<IntervalRow> rows;
  std::string marks;
  for (const auto& [label, values, colour, remark, mark] : boxes) {
    const std::string row = row_of(std::ssize(rows));
    rows.push_back({label,
                    {oc::median(values), oc::undefined, std::fmin(oc::quantile(values, 0.05), mark),
                     std::fmax(oc::quantile(values, 0.95), mark)},
                    colour,
                    remark.empty() ? " " : remark});
    data.add(static_cast<double>(rows.size()));
    for (const double share : {0.05, 0.25, 0.5, 0.75, 0.95}) data.add(oc::quantile(values, share));
    data.add(mark).add(one_line(label)).end_row();
    if (oc::is_defined(mark)) marks += row + "7:1 with points linetype 2 pointtype 3 pointsize 0.9";
    const std::string style = style_of(rows.back());
    marks += concat(row, "2:1:($3-$2):(0) with vectors nohead", style, " linewidth 1", row,
                    "5:1:($6-$5):(0) with vectors nohead", style, " linewidth 1", row,
                    "4:1:3:5:($1-0.3):($1+0.3) with boxxyerror fillstyle transparent solid 0.25",
                    style, " linewidth 1", row, "4:($1-0.3):(0):(0.6) with vectors nohead", style);
  }
  figure.data = std::move(data).text();
  figure.script = frame_of_rows(figure, rows, {axis_label, oc::undefined}) + marks;
  return figure;
}

Figure frequency_plot(Figure figure, const oc::Axis& features, const oc::Vector& frequency,
                      const oc::Indices& kept, const IntervalAxis& axis) {
  constexpr Index most_shown = 30;
  std::vector<IntervalRow> rows;
  for (const Index j : oc::rising_order(-frequency)) {
    if ((frequency[j] == 0 && !rows.empty()) || std::ssize(rows) == most_shown) break;
    rows.push_back({features.name(j),
                    {frequency[j], oc::undefined, 0, frequency[j]},
                    std::ranges::count(kept, j) > 0 ? 1 : 0,
                    decimals(100 * frequency[j], 0) + "%"});
  }
  return interval_plot(std::move(figure), rows, axis);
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
    const int colour = groups[g - 1].colour;
    if (steps.empty()) continue;
    add_curve(data, g, groups[g - 1]);
    const std::string own = concat("data using ($1==", g, " ? $2 : NaN):");
    if (groups.size() <= 2) {
      bands += concat(own, "4:5 with filledcurves linetype ", colour, " notitle, ");
    }
    curves += concat(curves.empty() ? "" : ", ", own, "3 with lines linetype ", colour, " title ",
                     figure.text(groups[g - 1].label), ", ", own,
                     "($7 > 0 ? $3 : NaN) with points linetype ", colour,
                     " pointtype 1 pointsize 0.6 linewidth 1 notitle");
    const std::string line = concat(", graph 0 offset 0,", -4.2 - 1.1 * static_cast<double>(g),
                                    " textcolor linetype ", colour, "\n");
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
  oc::io::Tsv data({"series", "x", "y", "lower", "upper", "label"});
  std::string plots;
  for (Index s = 1; s <= std::ssize(series); ++s) {
    const auto& [label, x, y, style, lower, upper] = series[s - 1];
    const bool has_intervals = lower.size() > 0;
    for (Index i = 0; i < x.size(); ++i) {
      data.add(static_cast<double>(s)).add(x[i]).add(y[i]);
      data.add(has_intervals ? lower[i] : oc::undefined)
          .add(has_intervals ? upper[i] : oc::undefined);
      data.add(one_line(label)).end_row();
    }
    const std::string_view with = plot_style(series[s - 1]);
    plots += concat(s > 1 ? ", " : "", "data using ($1==", s, " ? $2 : NaN):3 with ", with,
                    " linetype ", s, label.empty() ? " notitle" : " title " + figure.text(label));
    if (has_intervals) {
      plots += concat(", data using ($1==", s,
                      " ? $2 : NaN):4:(0):($5-$4) with vectors nohead linetype ", s, " notitle");
    }
  }
  figure.height = axes.shares ? 390 : 380 + 20 * static_cast<int>(series.size() / 3);
  figure.data = std::move(data).text();
  figure.script = concat(
      axes.logarithmic_x ? "set logscale x\nset autoscale xfixmax\n" : "",
      axes.shares ? "set xrange [0:1]\nset yrange [0:1]\nset lmargin at screen 0.2\nset rmargin at "
                    "screen 0.63\nset key at screen 0.65, screen 0.9 left top vertical\n"
                  : "",
      "set xlabel ", figure.text(axes.x_label), "\nset ylabel ", figure.text(axes.y_label),
      "\nset grid ytics linetype 1 linewidth 1 linecolor rgb '#E8E8E8'\nplot ", plots,
      axes.diagonal ? ", x linestyle 20 notitle" : "");
  return figure;
}

}  // namespace support
