#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/core/linalg.hpp>
#include <omicast/core/partial_inverse.hpp>
#include <omicast/screen/detail/variance_prior.hpp>
#include <omicast/screen/screen.hpp>
#include <omicast/stats/student_tails.hpp>
#include <optional>

namespace omicast {

/// One linear model for each column, with its variance shrunk towards those of the others (Smyth
/// 2004). All is undefined for covariates, and where the values at hand do not determine the
/// effect.
struct ModeratedFit {
  Vector effect{};
  Vector t{};
  /// Two-sided.
  Vector p_values{};
  /// Of the residuals, before shrinking.
  Vector variance{};
  Vector residual_degrees_of_freedom{};
  Vector mean{};
  Vector prior_variance{};
  /// Infinite if the variances differ no more than by chance.
  double prior_degrees_of_freedom = undefined;
};

namespace detail {

/// A design as orthonormal columns, and a contrast in their terms.
class ContrastFitter {
 public:
  struct Fit {
    double effect = undefined;
    /// The effect's variance, if the residuals' were 1.
    double leverage = undefined;
    double squares = undefined;
    double df = 0;
    double mean = undefined;
  };

  ContrastFitter(std::string_view where, Matrix design, Vector contrast)
      : basis_(std::move(design)), contrast_(std::move(contrast)) {
    check_size(where, "numbers in the contrast", contrast_.size(), basis_.cols());
    check_finite(where, "the design", basis_.reshaped());
    check_finite(where, "the contrast", contrast_);
    if (contrast_.isZero(0)) fail(where, "the contrast is all 0");
    if (basis_.rows() <= basis_.cols()) {
      fail(where, "the design has ", basis_.cols(), " columns and only ", basis_.rows(),
           " samples");
    }
    for (Index k = 0; k < basis_.cols(); ++k) {
      const double length = basis_.col(k).norm();
      // Gram-Schmidt needs a second pass to be orthogonal to rounding.
      for (Index step = 0; step < 2 * k; ++step) {
        const double share = basis_.col(step % k).dot(basis_.col(k));
        basis_.col(k) -= share * basis_.col(step % k);
        contrast_[k] -= share * contrast_[step % k];
      }
      const double left = basis_.col(k).norm();
      if (left <= 1e-9 * length) {
        fail(where, "column ", k, " of the design follows from those before it");
      }
      basis_.col(k) /= left;
      contrast_[k] /= left;
    }
  }

  /// It uses up the values, of which NaN are missing.
  [[nodiscard]] Fit fit(ColumnRef values, double sum) const {
    if (std::isnan(sum)) return fit_with_gaps(values);
    Fit fit{0, contrast_.squaredNorm(), 0, static_cast<double>(basis_.rows() - basis_.cols()),
            sum / static_cast<double>(values.size())};
    for (Index k = 0; k < basis_.cols(); ++k) {
      const double share = basis_.col(k).dot(values);
      values -= share * basis_.col(k);
      fit.effect += share * contrast_[k];
    }
    fit.squares = values.squaredNorm();
    return fit;
  }

 private:
  [[nodiscard]] Fit fit_with_gaps(const Vector& values) const {
    const Vector present = (!values.array().isNaN()).cast<double>();
    const Vector known = values.array().isNaN().select(0, values);
    const Matrix rows = present.asDiagonal() * basis_;
    Matrix products = atb(rows, rows);
    // What is left of a column whose samples are all missing is rounding.
    products = (products.array().abs() < 1e-20).select(0, products);
    const PartialInverse solved = partial_inverse(products);
    const Vector shares = solved.inverse * (rows.transpose() * known);
    const Vector weights = solved.inverse * contrast_;
    const bool is_determined = (products * weights - contrast_).norm() <= 1e-7 * contrast_.norm();
    return {is_determined ? contrast_.dot(shares) : undefined, weights.dot(contrast_),
            (known - rows * shares).squaredNorm(),
            present.sum() - static_cast<double>(basis_.cols() - std::ssize(solved.dependent)),
            known.sum() / present.sum()};
  }

  Matrix basis_;
  Vector contrast_;
};

}  // namespace detail

/// Tests a contrast of the design's coefficients, as limma's `lmFit` and `eBayes` do. The design
/// has a row for each sample, and its own intercept. NaN in `x` is a missing value. With `trend`,
/// the prior variance follows the features' means.
inline ModeratedFit moderated_t(const Features& x, const Matrix& design, const Vector& contrast,
                                bool trend = false, const Run& run = {}) {
  constexpr std::string_view where = "moderated_t";
  constexpr Index many = 1000;
  detail::check_cohort(where, x, design.rows());
  const detail::ContrastFitter fitter(where, design, contrast);
  const Vector none = Vector::Constant(x.cols(), undefined);
  ModeratedFit fit{none, none, none, none, Vector::Zero(x.cols()), none};
  Vector& df = fit.residual_degrees_of_freedom;
  for_each_column(x, run, [&](Index j, ColumnRef values) {
    if (x.block(j) == Features::covariate_block) return;
    const double sum = values.sum();
    if (!std::isfinite(sum)) {
      Vector present = values.array().isNaN().select(0, values);
      x.check_finite(where, j, present);
    }
    const auto own = fitter.fit(values, sum);
    if (own.squares == infinity) {
      detail::fail(where, "feature ", x.features().describe(j), " has values too large to square");
    }
    fit.effect[j] = own.effect;
    fit.t[j] = own.effect / std::sqrt(own.leverage);
    fit.variance[j] = own.df > 0 ? own.squares / own.df : undefined;
    df[j] = own.df;
    fit.mean[j] = own.mean;
  });
  detail::VariancePrior prior =
      detail::variance_prior(fit.variance, df, trend ? fit.mean : Vector());
  fit.prior_variance = std::move(prior.variance);
  const double prior_df = fit.prior_degrees_of_freedom = prior.degrees_of_freedom;
  double largest = 0;
  for (Index j = 0; j < x.cols(); ++j) {
    const double own_share = df[j] / (df[j] + prior_df);
    fit.t[j] /= std::sqrt(fit.prior_variance[j] +
                          (df[j] > 0 ? own_share * (fit.variance[j] - fit.prior_variance[j]) : 0));
    // In this order of arguments, an undefined t is passed over.
    largest = std::max(largest, std::abs(fit.t[j]));
  }
  const auto total_df = [&, pooled = df.sum()](double own) {
    return std::min(own + prior_df, pooled);
  };
  const double usual = total_df(static_cast<double>(design.rows() - design.cols()));
  const std::optional<detail::StudentTails> tails =
      x.cols() >= many && usual > 0 ? std::optional(detail::StudentTails(usual, largest))
                                    : std::nullopt;
  parallel_chunks(x.cols(), 1 << 13, run, [&](Index first, Index count) {
    for (Index j = first; j < first + count; ++j) {
      const double own = total_df(df[j]);
      if (own > 0) {
        fit.p_values[j] = tails && own == usual ? tails->p_value(fit.t[j])
                                                : detail::two_sided_student_p(fit.t[j], own);
      }
    }
  });
  return fit;
}

/// Scores a feature by the size of its moderated t for a class or a trait, beside the covariates.
struct ModeratedT {
  bool trend = false;

  /// The effect is that of class 1, or of one unit of the trait.
  template <class Y>
    requires std::same_as<Y, Binary> || std::same_as<Y, Continuous>
  [[nodiscard]] ModeratedFit test(const Features& x, const Y& y, const Run& run = {}) const {
    detail::check_cohort("ModeratedT", x, y);
    const detail::CovariateBasis others("ModeratedT", x.select_columns(x.covariate_columns()),
                                        y.size());
    Vector own;
    if constexpr (std::same_as<Y, Binary>) {
      own = others.residual(y.labels());
    } else {
      own = others.residual(y.values());
    }
    if (own.isZero(0)) {
      detail::fail("ModeratedT", "y is constant, or wholly explained by the covariates");
    }
    return moderated_t(x, detail::side_by_side({others.basis(), own}),
                       Vector::Unit(others.rank() + 1, others.rank()), trend, run);
  }

  template <class Y>
    requires std::same_as<Y, Binary> || std::same_as<Y, Continuous>
  Vector operator()(const Features& x, const Y& y, const Run& run) const {
    return test(x, y, run).t.cwiseAbs();
  }

  template <class Y>
    requires std::same_as<Y, Binary> || std::same_as<Y, Continuous>
  [[nodiscard]] Vector p_values(const Features& x, const Y& y, const Run& run) const {
    return test(x, y, run).p_values;
  }
};

}  // namespace omicast
