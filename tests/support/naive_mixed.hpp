#pragma once

#include <Eigen/Eigenvalues>
#include <boost/math/tools/minima.hpp>
#include <omicast/core/cholesky.hpp>

#include "support/checks.hpp"

/// The mixed model by its textbook formulas, sharing no method with the library.
namespace naive {

using oc::detail::ab;
using oc::detail::abt;
using oc::detail::atb;

inline Matrix inverse(Matrix a) {
  Matrix result = Matrix::Identity(a.rows(), a.rows());
  REQUIRE(oc::detail::cholesky(a));
  oc::detail::solve_cholesky(a, result);
  return result;
}

inline Matrix z_scores(Matrix x) {
  for (Index j = 0; j < x.cols(); ++j) {
    x.col(j).array() -= x.col(j).mean();
    x.col(j) /= std::sqrt(x.col(j).squaredNorm() / static_cast<double>(x.rows() - 1));
  }
  return x;
}

inline Matrix kernel(const Matrix& x) {
  const Matrix k = abt(z_scores(x), z_scores(x));
  return k / k.diagonal().mean();
}

struct Model {
  Matrix k;
  Vector y;
  /// With the intercept.
  Matrix x;

  Model(Matrix kernel, Vector trait, const Matrix& covariates)
      : k(std::move(kernel)),
        y(std::move(trait)),
        x(Matrix::Ones(y.size(), covariates.cols() + 1)) {
    if (covariates.cols() > 0) x.rightCols(covariates.cols()) = covariates;
  }

  [[nodiscard]] Matrix v(double lambda) const {
    return lambda * k + Matrix::Identity(y.size(), y.size());
  }

  [[nodiscard]] Matrix p(double lambda) const {
    const Matrix v_inverse = inverse(v(lambda));
    const Matrix solved = ab(v_inverse, x);
    return v_inverse - abt(ab(solved, inverse(atb(x, solved))), solved);
  }

  /// The eigenvalues of K outside X, a fine grid, and Brent's method.
  [[nodiscard]] double reml_lambda() const {
    const Index df = y.size() - x.cols();
    const Matrix outside = p(0);
    const Eigen::SelfAdjointEigenSolver<Matrix> eigen(ab(outside, ab(v(1), outside)));
    const Vector d = (eigen.eigenvalues().tail(df).array() - 1).max(0);
    const Vector squares = atb(eigen.eigenvectors().rightCols(df), y).cwiseAbs2();
    const auto deviance = [&](double log_lambda) {
      const Vector variances = 1 + std::exp(log_lambda) * d.array();
      return variances.array().log().sum() +
             static_cast<double>(df) * std::log(squares.cwiseQuotient(variances).sum());
    };
    const Vector grid = Vector::LinSpaced(201, -10, 10);
    Index best = 0;
    Vector(grid.unaryExpr(deviance)).minCoeff(&best);
    const auto [at, value] = boost::math::tools::brent_find_minima(
        deviance, grid[std::max<Index>(best - 1, 0)], grid[std::min<Index>(best + 1, 200)], 52);
    return std::exp(value < deviance(grid[best]) ? at : grid[best]);
  }

  /// Generalised least squares and BLUP on the other samples.
  [[nodiscard]] Vector predict(const Indices& test, double lambda) const {
    const Indices train = oc::complement(test, y.size());
    const Indices all = oc::index_range(0, x.cols());
    const Matrix v_inverse = inverse(oc::detail::pick_block(v(lambda), train, train));
    const Matrix design = oc::detail::pick_block(x, train, all);
    const Vector known = oc::detail::pick(y, train);
    const Vector b =
        ab(inverse(atb(design, ab(v_inverse, design))), atb(design, ab(v_inverse, known)));
    return ab(oc::detail::pick_block(x, test, all), b) +
           lambda *
               ab(oc::detail::pick_block(k, test, train), ab(v_inverse, known - ab(design, b)));
  }

  [[nodiscard]] double predictability() const {
    const Matrix projection = p(reml_lambda());
    const Vector errors = ab(projection, y).cwiseQuotient(projection.diagonal());
    return 1 - errors.squaredNorm() / (y.array() - y.mean()).square().sum();
  }
};

inline Matrix columns(const Matrix& x, const Indices& chosen) {
  return oc::detail::pick_block(x, oc::index_range(0, x.rows()), chosen);
}

inline Indices ranking(const Matrix& x, const Vector& y, const Matrix& covariates) {
  const Matrix outside = Model(Matrix::Zero(y.size(), y.size()), y, covariates).p(0);
  return oc::rising_order(-atb(z_scores(ab(outside, x)), y).cwiseAbs());
}

}  // namespace naive
