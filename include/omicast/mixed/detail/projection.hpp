#pragma once

#include <omicast/core/cholesky.hpp>
#include <omicast/mixed/mixed_model.hpp>
#include <utility>

namespace omicast::detail {

/// Factors I + a * gram in place, and returns the log of its determinant.
inline double factor_shifted(MatrixOut gram, double a) {
  gram *= a;
  gram.diagonal().array() += 1;
  if (!cholesky(gram)) MixedModel::refuse_indefinite_kernel();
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
  if (!cholesky(information)) MixedModel::refuse_indefinite_kernel();
  solve_lower_rows(information, solved);
  add_aat_lower(p, solved, -1);
  mirror_lower(p);
  return {std::move(p), log_determinant + 2 * information.diagonal().array().log().sum()};
}

/// The P of a mixed model at one lambda. With few features it is held as I - F F'.
class Projection {
 public:
  /// `x` is an orthonormal basis of the fixed effects. Without columns, P is V^-1.
  Projection(const MixedModel& model, double lambda, const Matrix& x, const Run& run) {
    check_between("lambda", "its value", lambda, 0, 1e300);
    if (const std::optional<Kernel>& kernel = model.kernel()) {
      dense_ = dense_projection(kernel->matrix(), lambda, x, run).p;
      return;
    }
    Matrix z = model.factor();
    add_ab(z, x, atb(x, z), -1);
    Matrix gram = atb(z, z);
    factor_shifted(gram, lambda);
    solve_lower_rows(gram, z);
    z *= std::sqrt(lambda);
    factor_ = side_by_side({x, z});
  }

  [[nodiscard]] Vector diagonal() const {
    if (dense_.size() > 0) return dense_.diagonal();
    return 1 - factor_.rowwise().squaredNorm().array();
  }

  [[nodiscard]] Matrix times(const MatrixIn& m) const {
    return dense_.size() > 0 ? ab(dense_, m) : Matrix(m - ab(factor_, atb(factor_, m)));
  }

  /// (P_BB)^-1 b for the block B of the given rows.
  [[nodiscard]] Vector solve_block(const Indices& rows, Vector b) const {
    if (dense_.size() > 0) {
      Matrix block = pick_block(dense_, rows, rows);
      if (!cholesky(block)) MixedModel::refuse_indefinite_kernel();
      solve_cholesky(block, b);
      return b;
    }
    const Matrix f = pick_block(factor_, rows, index_range(0, factor_.cols()));
    if (f.rows() <= f.cols()) {
      Matrix block = abt(f, f);
      factor_shifted(block, -1);
      solve_cholesky(block, b);
      return b;
    }
    // Woodbury's identity keeps a large block on the feature side too.
    Matrix small = atb(f, f);
    factor_shifted(small, -1);
    Matrix inner = atb(f, b);
    solve_cholesky(small, inner);
    return b + ab(f, inner);
  }

 private:
  Matrix dense_;
  Matrix factor_;
};

}  // namespace omicast::detail
