#include <algorithm>
#include <array>
#include <cmath>
#include <omicast/core/columns.hpp>
#include <omicast/io/tsv.hpp>
#include <utility>

#include "support/plots.hpp"

namespace support {
namespace {

using oc::Index;
using oc::detail::concat;

/// Round numbers of points up to `most`, spread over the whole width.
oc::Nomogram::Scale ruler(const std::string& name, double most) {
  oc::Nomogram::Scale scale{name};
  const double step = oc::detail::round_step(most, 12);
  for (int k = 0; k * step <= most; ++k) scale.ticks.push_back({concat(k * step), k * step});
  return scale;
}

/// One line of a nomogram at height `row`. Labels that would collide go below it or aside, with a
/// line to their tick; numbers are left out.
std::string nomogram_line(Figure& figure, oc::Nomogram::Scale scale, int row, double stretch) {
  constexpr double points_per_letter = 1.35;
  std::ranges::sort(scale.ticks, {}, &oc::Nomogram::Tick::points);
  std::string script =
      concat("set label ", figure.text(scale.name), " at screen 0.01, first ", row, "\n");
  if (scale.ticks.empty()) return script;
  script += concat("set arrow from ", real(stretch * scale.ticks.front().points), ",", row, " to ",
                   real(stretch * scale.ticks.back().points), ",", row,
                   " nohead linecolor rgb '#222222'\n");
  const bool is_numeric = std::ranges::all_of(
      scale.ticks, [](const auto& tick) { return oc::io::parse_number(tick.label).has_value(); });
  std::array<double, 2> taken{-oc::infinity, -oc::infinity};
  for (const auto& [whole_label, points] : scale.ticks) {
    constexpr std::size_t longest = 16;
    const std::string label =
        whole_label.size() > longest ? whole_label.substr(0, longest - 2) + "…" : whole_label;
    const double at = stretch * points;
    const double half = points_per_letter * (static_cast<double>(label.size()) + 0.6) / 2;
    const bool below =
        at - half < taken[0] && (!is_numeric || &whole_label == &scale.ticks.back().label);
    double& edge = taken.at(below ? 1 : 0);
    if (at - half < edge && is_numeric) continue;
    const double middle = std::min(std::max(at, edge + half), 106 - half);
    const double side = below ? 1 : -1;
    edge = middle + half;
    script += concat("set label ", figure.text(label), " center font ',12' at ", real(middle), ",",
                     real(row + 0.3 * side), "\n");
    if (std::abs(middle - at) < 1) continue;
    script += concat("set arrow from ", real(at), ",", row, " to ", real(middle), ",",
                     real(row + 0.16 * side), " nohead linecolor rgb '#888888'\n");
  }
  return script;
}

}  // namespace

Figure risk_plot(Figure figure, const oc::Vector& scores, const oc::Survival& y,
                 const oc::Features& genes, const std::string& time_label) {
  constexpr Index most_patients = 1000;
  const oc::Indices all = oc::rising_order(scores);
  const Index patients = std::min(scores.size(), most_patients);
  oc::io::Tsv data({"rank", "score", "time", "event", "row", "z", "feature"});
  oc::Matrix z(genes.rows(), genes.cols());
  oc::detail::read_centered("risk_plot", genes, 0, true, z);
  std::string names;
  for (Index g = 0; g < genes.cols(); ++g) {
    const std::string name = genes.features().name(g);
    names += concat(g > 0 ? ", " : "",
                    figure.text(name.size() > 18 ? name.substr(0, 17) + "…" : name), " ", g + 1);
    for (Index k = 0; k < patients; ++k) {
      const Index i = all[k * scores.size() / patients];
      data.add(static_cast<double>(k + 1)).add(scores[i]).add(y.time()[i]).add(y.event()[i]);
      data.add(static_cast<double>(g + 1))
          .add(std::round(z(i, g) * 100) / 100)
          .add(one_line(name))
          .end_row();
    }
  }
  const int map_height = 24 + 16 * static_cast<int>(genes.cols());
  figure.height = 350 + map_height;
  const auto panel = [&](int top, int bottom) {
    return concat("set tmargin at screen ", real(1 - static_cast<double>(top) / figure.height),
                  "\nset bmargin at screen ", real(1 - static_cast<double>(bottom) / figure.height),
                  "\n");
  };
  const double low = oc::quantile(scores, 0.005);
  const double high = oc::quantile(scores, 0.995) + 1e-9;
  figure.data = std::move(data).text();
  figure.script = concat(
      "set multiplot\nset lmargin at screen 0.19\nset rmargin at screen 0.89\nset xrange [0.5:",
      patients, ".5]\nunset xtics\n", panel(12, 112), "set yrange [", real(low), ":", real(high),
      "]\nset ytics ", real(oc::detail::round_step(high - low, 4)),
      "\nset ylabel 'Score'\nplot data using ($5==1 ? $1 : NaN):2 with lines linecolor rgb "
      "'#222222' linewidth 2 notitle\n",
      panel(152, 290), "set yrange [0:*]\nset ytics ",
      real(oc::detail::round_step(y.time().maxCoeff() + 1e-9, 4)), "\nset ylabel ",
      figure.text(time_label), "\nset key at screen 0.89, screen ", real(1 - 122.0 / figure.height),
      " right top horizontal width 0\n",
      "plot data using ($5==1 && $4==0 ? $1 : NaN):3 with points linetype 1 pointtype 6 linewidth "
      "1 pointsize 0.35 title 'Censored', ",
      "data using ($5==1 && $4==1 ? $1 : NaN):3 with points linetype 2 pointtype 7 pointsize 0.35 "
      "title 'Event'\n",
      panel(304, 304 + map_height),
      "unset ylabel\nunset key\nunset border\nset xlabel 'Patients, from the lowest score to the "
      "highest' offset 0,0\n",
      "set yrange [", genes.cols(), ".5:0.5]\nset ytics scale 0 font ',12' (", names, ")\n",
      "set palette defined (-1 '#0072B2', 0 'white', 1 '#D55E00')\nset cbrange [-2:2]\nset cbtics "
      "2 font ',12'\n",
      // An image needs two rows.
      genes.cols() > 1 ? "plot data using 1:5:6 with image"
                       : "plot data using 1:5:(0.5):(0.5):6 with boxxyerror fillstyle solid "
                         "noborder fillcolor palette",
      "\nunset multiplot");
  return figure;
}

Figure nomogram_plot(Figure figure, const oc::Nomogram& nomogram) {
  std::vector<oc::Nomogram::Scale> scales{ruler("Points", 100)};
  scales.insert(scales.end(), nomogram.variables.begin(), nomogram.variables.end());
  const Index of_totals = std::ssize(scales);
  scales.insert(scales.end(), {ruler("Total points", nomogram.most_points), nomogram.outcome});

  oc::io::Tsv data({"row", "points", "position", "scale", "label"});
  std::string lines;
  for (int row = 0; row < std::ssize(scales); ++row) {
    const double stretch = row < of_totals ? 1 : 100 / nomogram.most_points;
    for (const auto& [label, points] : scales[row].ticks) {
      data.add(row)
          .add(points)
          .add(stretch * points)
          .add(one_line(scales[row].name))
          .add(one_line(label))
          .end_row();
    }
    lines += nomogram_line(figure, scales[row], row, stretch);
  }
  figure.height = 10 + 52 * static_cast<int>(scales.size());
  figure.data = std::move(data).text();
  figure.script = concat(
      "unset key\nunset border\nunset tics\nset margins at screen 0.24, at screen 0.96, 0.3, "
      "0.3\nset xrange [-1:101]\nset yrange [",
      real(static_cast<double>(scales.size()) - 0.5), ":-0.6]\n", lines,
      "plot data using 3:1:(0):(-0.11) with vectors nohead linecolor rgb '#222222' linewidth 1");
  return figure;
}

}  // namespace support
