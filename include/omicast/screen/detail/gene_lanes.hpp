#pragma once

#include <algorithm>
#include <functional>
#include <omicast/core/columns.hpp>
#include <vector>

namespace omicast::detail {

/// One number for each of several genes, on which every operation works at once.
inline constexpr Index lane_count = 16;
using Lanes = Eigen::Array<double, lane_count, 1>;

/// Some genes, with a `Lanes` for each sample. Lanes past `count` hold zeros.
struct GeneLanes {
  Index first = 0;
  Index count = 0;
  std::vector<Lanes> values{};
};

/// The count, the sum and the sum of squares of some samples.
struct LaneSums {
  double count = 0;
  Lanes first = Lanes::Zero();
  Lanes second = Lanes::Zero();

  /// A sign of -1 takes the sample out.
  void add(const Lanes& values, double sign) {
    count += sign;
    first += sign * values;
    second += sign * values.square();
  }

  void add(const LaneSums& other) {
    count += other.count;
    first += other.first;
    second += other.second;
  }

  [[nodiscard]] Lanes squares() const { return second - first.square() * (1 / count); }
  [[nodiscard]] Lanes variance() const { return squares() * (1 / std::max(count - 1, 1.0)); }
};

/// Hands each row of `panel` to its place among the `values`, by transposing tiles in registers.
inline void deal_rows(const Matrix& panel, const Indices& places, std::vector<Lanes>& values) {
  constexpr Index side = tile_side;
  for (Index first = 0; first < panel.rows(); first += side) {
    for (Index lane = 0; lane < lane_count; lane += side) {
      RegisterTile tile = panel.block<side, side>(first, lane);
      tile.transposeInPlace();
      for (Index k = 0; k < side; ++k) {
        if (places[first + k] != Axis::absent) {
          values[places[first + k]].segment<side>(lane) = tile.col(k);
        }
      }
    }
  }
}

/// Visits all columns of `x`, with the samples in `order`, which names none twice. `prepare` may
/// first change each column.
inline void for_gene_lanes(const Features& x, const Indices& order, const Run& run,
                           const std::function<void(Index column, ColumnRef values)>& prepare,
                           const std::function<void(const GeneLanes&)>& visit) {
  constexpr Index values_per_task = 1 << 18;
  const Index chunk = lane_count * ceil_div(values_per_task, lane_count * x.rows());
  Indices places(8 * ceil_div(x.rows(), 8), Axis::absent);
  for (Index k = 0; k < std::ssize(order); ++k) places[order[k]] = k;
  parallel_chunks(x.cols(), chunk, run, [&](Index first, Index count) {
    GeneLanes genes{.values = std::vector<Lanes>(order.size())};
    Matrix panel = Matrix::Zero(std::ssize(places), lane_count);
    for (genes.first = first; genes.first < first + count; genes.first += lane_count) {
      genes.count = std::min(lane_count, first + count - genes.first);
      x.read_panel(genes.first, panel.topLeftCorner(x.rows(), genes.count));
      for (Index lane = 0; lane < genes.count; ++lane) {
        prepare(genes.first + lane, panel.col(lane).head(x.rows()));
      }
      panel.rightCols(lane_count - genes.count).setZero();
      deal_rows(panel, places, genes.values);
      visit(genes);
    }
  });
}

}  // namespace omicast::detail
