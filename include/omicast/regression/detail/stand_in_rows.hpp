#pragma once

#include <omicast/core/cholesky.hpp>
#include <omicast/mixed/detail/gram_sum.hpp>
#include <omicast/regression/detail/sketch.hpp>
#include <optional>

namespace omicast::detail {

/// Least squares sees the samples only through their means and covariances. So p + 2 rows of equal
/// weight that have the same ones can stand in for any number of them.
struct StandInRows {
  Features x;
  Vector trait;
};

/// The lower triangle of the weighted sum of z z' over the samples, where z is a sample's 1,
/// features and trait, less `origin`.
inline Matrix weighted_moments(const Features& x, const Vector& trait, const Vector& weights,
                               const Vector& origin, const Run& run) {
  constexpr Index block = 256;
  constexpr Index tasks = 2;
  Indices rows = index_range(0, x.rows());
  std::erase_if(rows, [&](Index i) { return weights[i] == 0; });
  std::array<Matrix, tasks> parts;
  parallel_for(tasks, run, [&](Index task, const Run& own) {
    GramSum sum(origin.size());
    Vector z(origin.size());
    for (Index first = task * block; first < std::ssize(rows); first += tasks * block) {
      own.stop_if_cancelled();
      const Indices some(rows.begin() + first,
                         rows.begin() + std::min(first + block, std::ssize(rows)));
      const Matrix values = transposed(x.select_rows(some));
      for (Index k = 0; k < values.cols(); ++k) {
        z << 1, values.col(k), trait[some[k]];
        z = std::sqrt(weights[some[k]]) * (z - origin);
        sum.add(z);
      }
    }
    parts[task] = std::move(sum).lower();
  });
  return parts[0] + parts[1];
}

/// The weights sum to 1. Nothing if rounding spoils the covariances.
inline std::optional<StandInRows> stand_in_rows(const Sketch& sketch, const Vector& trait,
                                                const Vector& weights, const Run& run) {
  const Features& x = sketch.x();
  const Index size = x.cols() + 2;
  Vector origin = Vector::Zero(size);
  std::vector<int> blocks(x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    origin[j + 1] = sketch.mean(j);
    blocks[j] = x.block(j);
  }
  origin[size - 1] = weights.dot(trait);
  Matrix moments = weighted_moments(x, trait, weights, origin, run);
  if (moments(size - 1, size - 1) == 0) return {};
  moments.diagonal().tail(size - 1) =
      (1 + 1e-12) * moments.diagonal().tail(size - 1).array() + 1e-300;
  if (!cholesky(moments)) return {};

  // The factor's columns have the right products. A reflection makes their first value constant.
  Matrix rows = Matrix(moments.triangularView<Eigen::Lower>()).transpose();
  const double root = std::sqrt(static_cast<double>(size));
  const Vector mirror = (Vector::Unit(size, 0).array() - 1 / root).matrix().normalized();
  for (Index j = 0; j < size; ++j) {
    rows.col(j) = (root * (rows.col(j) - 2 * mirror.dot(rows.col(j)) * mirror)).array() + origin[j];
  }
  return StandInRows{Features(Matrix(rows.middleCols(1, x.cols()))).with_blocks(std::move(blocks)),
                     rows.col(size - 1)};
}

}  // namespace omicast::detail
