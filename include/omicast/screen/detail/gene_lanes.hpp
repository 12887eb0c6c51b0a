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

/// Visits all columns of `x`, with the samples in `order`. `prepare` may first change each column.
inline void for_gene_lanes(const Features& x, const Indices& order, const Run& run,
                           const std::function<void(Index column, ColumnRef values)>& prepare,
                           const std::function<void(const GeneLanes&)>& visit) {
  constexpr Index values_per_task = 1 << 16;
  const Index chunk = lane_count * ceil_div(values_per_task, lane_count * x.rows());
  parallel_chunks(x.cols(), chunk, run, [&](Index first, Index count) {
    GeneLanes genes{.values = std::vector<Lanes>(order.size())};
    Vector column(x.rows());
    for (genes.first = first; genes.first < first + count; genes.first += lane_count) {
      genes.count = std::min(lane_count, first + count - genes.first);
      for (Index lane = 0; lane < lane_count; ++lane) {
        if (lane < genes.count) {
          x.read(genes.first + lane, column);
          prepare(genes.first + lane, column);
        } else {
          column.setZero();
        }
        for (std::size_t k = 0; k < order.size(); ++k) genes.values[k][lane] = column[order[k]];
      }
      visit(genes);
    }
  });
}

}  // namespace omicast::detail
