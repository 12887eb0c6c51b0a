#include <omicast/io/tsv.hpp>

#include "plots.hpp"
#include "words.hpp"

namespace support {
namespace {

using oc::Index;
using oc::detail::concat;

constexpr double letter_width = 6.6;

std::string tics_of(Figure& figure, const oc::Names& names) {
  std::string tics;
  for (Index k = 0; k < std::ssize(names); ++k) {
    tics += concat(k > 0 ? ", " : "", figure.text(names[k]), " ", k);
  }
  return "scale 0 (" + tics + ")\n";
}

double width_of(const oc::Names& names) {
  return letter_width * static_cast<double>(std::ranges::max(names, {}, &std::string::size).size());
}

/// In pixels.
struct LabelBox {
  double left;
  double right;
  double middle;

  [[nodiscard]] bool overlaps(const LabelBox& other) const {
    return left < other.right && other.left < right && std::abs(middle - other.middle) < 12;
  }
};

/// The nearest place beside a point that is still free.
LabelBox place_label(double x, double y, double width, double frame,
                     const std::vector<LabelBox>& taken) {
  for (int step = 0; step < 40; ++step) {
    const int lines = (step + 1) / 2;
    const double middle = y + (step % 2 == 0 ? 7 : -7) * lines;
    for (const LabelBox box :
         {LabelBox{x + 8, x + 8 + width, middle}, LabelBox{x - 8 - width, x - 8, middle}}) {
      const auto overlaps = [&](const LabelBox& other) { return box.overlaps(other); };
      if (box.left > 0 && box.right < frame && middle > 6 &&
          std::ranges::none_of(taken, overlaps)) {
        return box;
      }
    }
  }
  return {x + 8, x + 8 + width, y};
}

}  // namespace

Figure heat_map(Figure figure, const HeatMap& map) {
  oc::io::Tsv data({"row", "column", "value", "row_label", "column_label"});
  std::string numbers;
  double top = map.chance + 0.05;
  for (Index i = 0; i < map.values.rows(); ++i) {
    for (Index j = 0; j < map.values.cols(); ++j) {
      const double value = map.values(i, j);
      top = std::fmax(top, value);
      data.add(static_cast<double>(i)).add(static_cast<double>(j)).add(value);
      data.add(one_line(map.rows[i])).add(one_line(map.columns[j])).end_row();
      numbers += concat("set label '", oc::is_defined(value) ? decimals(value, 2) : "-", "' at ", j,
                        ",", i, " center front\n");
    }
  }
  const double left = 20 + width_of(map.rows);
  const auto columns = static_cast<double>(map.columns.size());
  const double cell = std::min((Figure::width - 60 - left) / columns, 130.0);
  const bool slants = width_of(map.columns) > cell;
  const int below = slants ? 30 + static_cast<int>(0.5 * width_of(map.columns)) : 36;
  figure.height = 10 + below + 24 * static_cast<int>(map.rows.size());
  figure.data = std::move(data).text();
  figure.script = concat("unset key\nunset border\nunset colorbox\nset lmargin at screen ",
                         real(left / Figure::width), "\nset rmargin at screen ",
                         real((left + columns * cell) / Figure::width), "\nset bmargin at screen ",
                         real(1.0 * below / figure.height),
                         "\nset tmargin 0.5\nset xrange [-0.5:", real(columns - 0.5),
                         "]\nset yrange [", map.rows.size() - 1, ".5:-0.5]\n");
  figure.script +=
      concat("set xtics ", slants ? "rotate by 30 right " : "", tics_of(figure, map.columns));
  figure.script += concat("set ytics ", tics_of(figure, map.rows),
                          "set palette defined (0 '#FAFAFA', 1 '#56B4E9')\nset cbrange [",
                          real(map.chance), ":", real(top), "]\n", numbers,
                          "plot data using 2:1:(0.49):(0.47):3 with boxxyerror fillstyle solid "
                          "noborder fillcolor palette");
  return figure;
}

Figure named_points_plot(Figure figure, const oc::Names& names, const oc::Vector& x,
                         const oc::Vector& y, const Axes& axes) {
  constexpr double left = 80;
  constexpr double below = 60;
  constexpr double width = 620;
  constexpr double height = 340;
  const auto range_of = [](const oc::Vector& values) {
    const double margin = 0.08 * (values.maxCoeff() - values.minCoeff()) + 0.01;
    return std::pair(values.minCoeff() - margin, values.maxCoeff() + margin);
  };
  const oc::Vector logs = x.array().log();
  const auto [x_low, x_high] = range_of(logs);
  const auto [y_low, y_high] = range_of(y);
  const oc::Vector across = (logs.array() - x_low) * width / (x_high - x_low);
  const oc::Vector up = (y.array() - y_low) * height / (y_high - y_low);
  figure.height = static_cast<int>(below + height) + 15;

  std::vector<LabelBox> taken;
  taken.reserve(2 * x.size());
  for (Index k = 0; k < x.size(); ++k) taken.push_back({across[k] - 4, across[k] + 4, up[k]});
  oc::io::Tsv data({"x", "y", "label"});
  std::string labels;
  for (Index k = 0; k < x.size(); ++k) {
    data.add(x[k]).add(y[k]).add(one_line(names[k])).end_row();
    const LabelBox box = place_label(across[k], up[k], width_of({names[k]}), width, taken);
    taken.push_back(box);
    const bool is_right = box.left > across[k];
    const std::string at = concat("graph ", real((is_right ? box.left : box.right) / width),
                                  ", graph ", real(box.middle / height));
    labels += concat("set label ", figure.text(names[k]), " at ", at, is_right ? " left" : " right",
                     "\nset arrow from ", real(x[k]), ",", real(y[k]), " to ", at,
                     " nohead linewidth 1 linecolor rgb '#BBBBBB'\n");
  }
  figure.data = std::move(data).text();
  figure.script = concat(
      "unset key\nset logscale x\nset format x '%g'\nset xrange [", real(std::exp(x_low)), ":",
      real(std::exp(x_high)), "]\nset yrange [", real(y_low), ":", real(y_high),
      "]\nset lmargin at screen ", real(left / Figure::width), "\nset rmargin at screen ",
      real((left + width) / Figure::width), "\nset bmargin at screen ", real(below / figure.height),
      "\nset tmargin at screen ", real((below + height) / figure.height), "\nset xlabel ",
      figure.text(axes.x_label), "\nset ylabel ", figure.text(axes.y_label), "\n", labels,
      "plot data using 1:2 with points linetype 1 pointsize 0.7");
  return figure;
}

}  // namespace support
