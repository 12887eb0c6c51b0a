#pragma once

#include <omicast/mixed/detail/dense_projection.hpp>
#include <omicast/mixed/mixed_model.hpp>

namespace omicast::detail {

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
      if (!cholesky(block)) refuse_indefinite_kernel();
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
