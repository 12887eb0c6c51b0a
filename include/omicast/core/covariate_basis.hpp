#pragma once

#include <omicast/core/columns.hpp>
#include <omicast/core/features.hpp>
#include <omicast/core/linalg.hpp>
#include <omicast/core/types.hpp>
#include <string_view>
#include <vector>

namespace omicast::detail {

/// An orthonormal basis of the intercept and the covariates. A covariate that earlier ones already
/// span, such as a factor level that is absent from a fold, is left out.
class CovariateBasis {
 public:
  CovariateBasis(std::string_view where, const Features& covariates, Index samples)
      : basis_(samples, covariates.cols() + 1),
        to_effects_(Matrix::Zero(covariates.cols() + 1, covariates.cols() + 1)) {
    constexpr double dependent = 1e-8;
    if (covariates.cols() > 0) check_size(where, "covariate rows", covariates.rows(), samples);
    to_effects_(0, 0) = 1 / std::sqrt(static_cast<double>(samples));
    basis_.col(0).setConstant(to_effects_(0, 0));
    Index rank = 1;
    for (Index j = 0; j < covariates.cols(); ++j) {
      Vector values = covariates.column(j);
      Vector effects = Vector::Unit(to_effects_.rows(), j + 1);
      effects[0] = -center(where, covariates, j, values).mean;
      const double length = values.norm();
      // Gram-Schmidt needs a second pass to be orthogonal to rounding.
      for (Index step = 0; step < 2 * rank; ++step) {
        const double share = basis_.col(step % rank).dot(values);
        values -= share * basis_.col(step % rank);
        effects -= share * to_effects_.col(step % rank);
      }
      const double left = values.norm();
      if (left <= dependent * length) continue;
      basis_.col(rank) = values / left;
      to_effects_.col(rank++) = effects / left;
    }
    basis_ = Matrix(basis_.leftCols(rank));
    to_effects_ = Matrix(to_effects_.leftCols(rank));
  }

  [[nodiscard]] Index rank() const { return basis_.cols(); }
  [[nodiscard]] const Matrix& basis() const { return basis_; }

  /// basis() = [1, covariates] * to_effects(). Rows of covariates that were left out are zero.
  [[nodiscard]] const Matrix& to_effects() const { return to_effects_; }

  /// The least-squares intercept, and then each covariate's coefficient.
  [[nodiscard]] Vector effects(const Vector& values) const {
    return ab(to_effects_, atb(basis_, values));
  }

  /// Removes from centred columns what the covariates explain.
  void adjust_centered(Eigen::Ref<Matrix> columns) const {
    for (Index k = 1; k < rank(); ++k) {
      for (Index j = 0; j < columns.cols(); ++j) {
        columns.col(j) -= basis_.col(k).dot(columns.col(j)) * basis_.col(k);
      }
    }
  }

  /// The least-squares residual of `values`; exactly zero if only rounding is left.
  [[nodiscard]] Vector residual(const Vector& values) const {
    constexpr double rounding = 1e-13;
    Vector left = values.array() - values.mean();
    adjust_centered(left);
    if (left.norm() <= rounding * values.norm()) left.setZero();
    return left;
  }

 private:
  Matrix basis_;
  Matrix to_effects_;
};

}  // namespace omicast::detail
