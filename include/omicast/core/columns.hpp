#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <omicast/core/features.hpp>
#include <omicast/core/parallel.hpp>
#include <string_view>

namespace omicast {

/// Reads every column of `x`, in parallel, and hands `visit` a copy that it may change.
inline void for_each_column(const Features& x, const Run& run,
                            const std::function<void(Index column, ColumnRef values)>& visit) {
  constexpr Index values_per_task = 1 << 17;
  constexpr Index width = 8;
  const Index chunk = width * detail::ceil_div(values_per_task, width * (x.rows() + 1));
  parallel_chunks(x.cols(), chunk, run, [&](Index first, Index count) {
    // Whole cache lines keep each column aligned.
    Matrix room(8 * detail::ceil_div(x.rows(), 8), std::min(width, count));
    for (Index start = first; start < first + count; start += width) {
      auto panel = room.topLeftCorner(x.rows(), std::min(width, first + count - start));
      x.read_panel(start, panel);
      for (Index k = 0; k < panel.cols(); ++k) visit(start + k, panel.col(k));
    }
  });
}

/// A copy of `x` with each sample in a column.
inline Matrix transposed(const Features& x, const Run& run = {}) {
  constexpr Index panel = 32;
  constexpr Index values_per_task = 1 << 20;
  Matrix result(x.cols(), x.rows());
  const Index chunk = panel * detail::ceil_div(values_per_task, panel * (x.rows() + 1));
  parallel_chunks(x.cols(), chunk, run, [&](Index first, Index count) {
    Matrix columns(x.rows(), std::min(panel, count));
    for (Index start = first; start < first + count; start += panel) {
      const Index width = std::min(panel, first + count - start);
      x.read_panel(start, columns.leftCols(width));
      result.middleRows(start, width) = columns.leftCols(width).transpose();
    }
  });
  return result;
}

struct Moments {
  double mean = 0;
  /// With n - 1 in the denominator. Exactly 0 for values that differ by no more than rounding.
  double sd = 0;
};

namespace detail {

/// Subtracts the mean from `values`, which hold `column` of `x`. A constant column becomes zeros.
inline Moments center(std::string_view where, const Features& x, Index column, ColumnRef values) {
  constexpr double rounding = 1e-13;
  const Index n = values.size();
  if (n == 0) fail(where, "x has no samples");
  const double mean = values.mean();
  if (!std::isfinite(mean)) x.check_finite(where, column, values);
  values.array() -= mean;
  const double sd = n > 1 ? std::sqrt(values.squaredNorm() / static_cast<double>(n - 1)) : 0;
  if (!std::isfinite(sd)) {
    fail(where, "feature ", x.features().describe(column), " has values too large to square");
  }
  if (sd > rounding * std::abs(mean)) return {.mean = mean, .sd = sd};
  values.setZero();
  return {.mean = mean, .sd = 0};
}

/// Fills `out` with the centred, and optionally z-scored, columns of `x` from `first` on, and
/// records their moments if given the room.
inline void read_centered(std::string_view where, const Features& x, Index first, bool scale,
                          Eigen::Ref<Matrix> out, Moments* moments = nullptr) {
  constexpr Index width = 8;
  for (Index j = 0; j < out.cols(); ++j) {
    if (j % width == 0) x.read_panel(first + j, out.middleCols(j, std::min(width, out.cols() - j)));
    const Moments found = center(where, x, first + j, out.col(j));
    if (scale && found.sd > 0) out.col(j) *= 1 / found.sd;
    if (moments != nullptr) moments[j] = found;
  }
}

}  // namespace detail
}  // namespace omicast
