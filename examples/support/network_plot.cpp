#include <algorithm>
#include <omicast/io/tsv.hpp>

#include "support/plots.hpp"

namespace support {

namespace {

/// Rows of the kind 1: strokes from (x, y) by (a, b). A leaf hangs a little below its merge.
void add_tree(oc::io::Tsv& data, const oc::Dendrogram& tree, const oc::Indices& order) {
  const oc::Index leaves = tree.leaves();
  const double hang = 0.03 * (tree.merges.back().height - tree.merges.front().height);
  oc::Vector places(2 * leaves - 1);
  for (oc::Index k = 0; k < leaves; ++k) places[order[k]] = static_cast<double>(k) + 0.5;
  for (oc::Index m = 0; m < leaves - 1; ++m) {
    const auto [first, second, height] = tree.merges[m];
    places[leaves + m] = (places[first] + places[second]) / 2;
    data.add(1)
        .add(places[first])
        .add(height)
        .add(places[second] - places[first])
        .add(0.0)
        .end_row();
    for (const oc::Index node : {first, second}) {
      data.add(1)
          .add(places[node])
          .add(height)
          .add(0.0)
          .add(node < leaves ? -hang : tree.merges[node - leaves].height - height)
          .end_row();
    }
  }
}

/// Rows of the kind 3: the mean overlap a in a cell at (x, y).
void add_heat_map(oc::io::Tsv& data, const oc::Similarity& overlap, const oc::Indices& order) {
  const oc::Index size = std::ssize(order);
  const oc::Index cells = std::min<oc::Index>(size, 120);
  oc::Matrix sums = oc::Matrix::Zero(cells, cells);
  oc::Matrix counts = sums;
  for (oc::Index a = 0; a < size; ++a) {
    for (oc::Index b = 0; b < size; ++b) {
      sums(b * cells / size, a * cells / size) += a != b ? overlap(order[b], order[a]) : 0;
      counts(b * cells / size, a * cells / size) += a != b ? 1 : 0;
    }
  }
  const oc::Matrix means = sums.cwiseQuotient(counts.cwiseMax(1));
  const auto middle = [&](oc::Index k) {
    return (static_cast<double>(k) + 0.5) * static_cast<double>(size) / static_cast<double>(cells);
  };
  for (oc::Index a = 0; a < cells; ++a) {
    for (oc::Index b = 0; b < cells; ++b) {
      data.add(3)
          .add(middle(b))
          .add(middle(a))
          .add(std::round(1e5 * (counts(b, a) > 0 ? means(b, a) : means.maxCoeff())) / 1e5)
          .add(0.0)
          .end_row();
    }
  }
}

}  // namespace

Figure network_plot(Figure figure, const oc::Dendrogram& tree, const oc::Indices& labels,
                    const oc::Similarity& overlap) {
  using oc::detail::concat;
  const oc::Indices order = tree.order();
  const oc::Index size = tree.leaves();
  oc::io::Tsv data({"kind", "x", "y", "a", "b"});
  add_tree(data, tree, order);
  // Rows of the kind 2: the module a of the gene at x.
  for (oc::Index k = 0; k < size; ++k) {
    data.add(2)
        .add(static_cast<double>(k) + 0.5)
        .add(0.5)
        .add(static_cast<double>(labels[order[k]]))
        .add(0.0)
        .end_row();
  }
  add_heat_map(data, overlap, order);
  const auto rows = [](oc::Index first, oc::Index count) {
    return concat("plot data every ::", first, "::", first + count - 1);
  };
  const auto panel = [](double top, double bottom) {
    return concat("\nset tmargin at screen ", top, "\nset bmargin at screen ", bottom, "\n");
  };
  figure.height = 660;
  figure.data = std::move(data).text();
  figure.script = concat(
      "set multiplot\nunset key\nunset xtics\nset border 2\nset lmargin at screen 0.2\nset rmargin "
      "at screen 0.8\nset xrange [0:",
      size, "]\nset ylabel 'Height'", panel(0.98, 0.72), rows(0, 3 * (size - 1)),
      " using 2:3:4:5 with vectors nohead linewidth 0.6 linecolor rgb '#333333'\nunset "
      "ytics\nunset border\nset ylabel 'Module' norotate\nset yrange [0:1]",
      panel(0.71, 0.68), rows(3 * (size - 1), size),
      " using 2:($4 > 0 ? $3 : NaN):(0.5):(0.5):(int($4 - 1) % 6 + 1) with boxxyerror fillstyle "
      "solid 1 noborder linecolor variable\n",
      "unset ylabel\nset border 15\nset palette defined (0 'white', 0.15 '#9ECAE1', 1 "
      "'#08306B')\nset cblabel 'Topological overlap'\nset yrange [",
      size, ":0]", panel(0.67, 0.02), "plot data every ::", 4 * size - 3,
      " using 2:3:4 with image\nunset multiplot");
  return figure;
}

}  // namespace support
