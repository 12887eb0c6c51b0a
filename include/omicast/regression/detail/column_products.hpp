#pragma once

#include <array>
#include <omicast/core/parallel.hpp>
#include <span>

/// Products with columns that lie apart in memory. Gathering them for a matrix product would take
/// as long as the product.
namespace omicast::detail {

using ColumnList = std::span<const Vector* const>;

/// Less than this is not worth a thread.
inline constexpr Index products_per_task = 1 << 19;

/// Each value is loaded once for all products of the tile.
template <std::size_t Width>
Eigen::Matrix<double, 4, Width> tile_of_dots(const std::array<const double*, 4>& a,
                                             const std::array<const double*, Width>& b,
                                             Index size) {
  constexpr Index lanes = std::clamp<Index>(EIGEN_MAX_STATIC_ALIGN_BYTES / sizeof(double), 2, 8);
  using Packet = Eigen::Array<double, lanes, 1>;
  return [&]<std::size_t... K>(std::index_sequence<K...>) {
    std::array<Packet, 4 * Width> sums{((void)K, Packet::Zero())...};
    Index i = 0;
    for (; i + lanes <= size; i += lanes) {
      ((sums[K] += Packet::Map(a[K % 4] + i) * Packet::Map(b[K / 4] + i)), ...);
    }
    Eigen::Matrix<double, 4, Width> dots;
    ((dots(K) = sums[K].sum()), ...);
    for (; i < size; ++i) ((dots(K) += a[K % 4][i] * b[K / 4][i]), ...);
    return dots;
  }(std::make_index_sequence<4 * Width>());
}

/// The products of each of the columns `a` with each column of `b`.
inline Matrix column_dots(ColumnList a, const Matrix& b, const Run& run) {
  Matrix dots(a.size(), b.cols());
  const auto work = [&](Index first, Index count) {
    for (Index row = first; row < first + count; row += 4) {
      const Index rows = std::min<Index>(4, first + count - row);
      const auto left = [&](Index k) { return a[row + std::min(k, rows - 1)]->data(); };
      const std::array lefts{left(0), left(1), left(2), left(3)};
      const auto keep = [&](Index j, const auto& tile) {
        for (Index c = 0; c < tile.cols(); ++c) {
          for (Index k = 0; k < rows; ++k) dots(row + k, j + c) = tile(k, c);
        }
      };
      Index j = 0;
      for (; j + 4 <= b.cols(); j += 4) {
        keep(j, tile_of_dots<4>(lefts, {&b(0, j), &b(0, j + 1), &b(0, j + 2), &b(0, j + 3)},
                                b.rows()));
      }
      for (; j < b.cols(); ++j) keep(j, tile_of_dots<1>(lefts, {&b(0, j)}, b.rows()));
    }
  };
  const Index chunk = 4 * ceil_div(products_per_task, b.rows() * (4 + b.cols()));
  dots.rows() <= chunk ? work(0, dots.rows()) : parallel_chunks(dots.rows(), chunk, run, work);
  return dots;
}

/// The sum of the columns, which have `size` values, each times its weight.
inline Vector column_sum(ColumnList columns, const Vector& weights, Index size, const Run& run) {
  Vector sum = Vector::Zero(size);
  const auto work = [&](Index first, Index count) {
    const auto term = [&](Index k) { return weights[k] * columns[k]->segment(first, count); };
    Index k = 0;
    for (; k + 4 <= weights.size(); k += 4) {
      sum.segment(first, count) += term(k) + term(k + 1) + term(k + 2) + term(k + 3);
    }
    for (; k < weights.size(); ++k) sum.segment(first, count) += term(k);
  };
  size* weights.size() <= products_per_task
      ? work(0, size)
      : parallel_chunks(size, 8 * ceil_div(size, 16), run, work);
  return sum;
}

}  // namespace omicast::detail
