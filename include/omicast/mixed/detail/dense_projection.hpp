#pragma once

#include <omicast/core/cholesky.hpp>
#include <omicast/core/parallel.hpp>
#include <omicast/mixed/kernel.hpp>
#include <utility>

namespace omicast::detail {

/// Factors I + a * gram in place, and returns the log of its determinant.
inline double factor_shifted(MatrixOut gram, double a) {
  gram *= a;
  gram.diagonal().array() += 1;
  if (!cholesky(gram)) refuse_indefinite_kernel();
  return 2 * gram.diagonal().array().log().sum();
}

struct DenseProjection {
  Matrix p;
  /// log|V| + log|X' V^-1 X|
  double log_determinant = 0;
};

/// P = V^-1 - V^-1 X (X' V^-1 X)^-1 X' V^-1 for V = I + a * kernel.
inline DenseProjection dense_projection(Matrix kernel, double a, const Matrix& x, const Run& run) {
  constexpr Index strip = 48;
  const Index n = kernel.rows();
  const double log_determinant = factor_shifted(kernel, a);
  Matrix p = Matrix::Identity(n, n);
  // On and below the diagonal, a strip of the inverse depends only on the factor's trailing block.
  parallel_chunks(n, strip, run, [&](Index first, Index count) {
    solve_cholesky(kernel.bottomRightCorner(n - first, n - first),
                   p.block(first, first, n - first, count));
  });
  Matrix solved = x;
  solve_cholesky(kernel, solved);
  Matrix information = atb(x, solved);
  if (!cholesky(information)) refuse_indefinite_kernel();
  solve_lower_rows(information, solved);
  add_aat_lower(p, solved, -1);
  mirror_lower(p);
  return {std::move(p), log_determinant + 2 * information.diagonal().array().log().sum()};
}

}  // namespace omicast::detail
