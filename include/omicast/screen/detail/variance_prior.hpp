#pragma once

#include <algorithm>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <cmath>
#include <map>
#include <omicast/core/covariate_basis.hpp>
#include <omicast/stats/descriptive.hpp>
#include <omicast/stats/distributions.hpp>

/// The scaled inverse chi-squared prior of the features' variances, by the moments of their logs
/// (Smyth 2004).
namespace omicast::detail {

struct VariancePrior {
  /// For each feature.
  Vector variance{};
  double degrees_of_freedom = 0;
};

inline double inverse_trigamma(double value) {
  // It lies between these, and falls.
  double low = 1 / std::sqrt(value) / 2;
  double high = 2 + 2 / value;
  while (boost::math::trigamma(low, InDouble()) < value) low /= 2;
  for (int halving = 0; halving < 70; ++halving) {
    const double middle = std::sqrt(low * high);
    (boost::math::trigamma(middle, InDouble()) > value ? low : high) = middle;
  }
  return low;
}

/// With a constant, these columns span the natural cubic splines whose knots are quantiles of
/// `known`. There are as many knots as limma takes: two, three from 6 values on, and four from 30.
inline Matrix spline_columns(const Vector& at, const Vector& known) {
  Vector sorted = known.head(std::min<Index>(known.size(), 64));
  std::ranges::sort(sorted);
  const Index distinct = std::ranges::unique(sorted).begin() - sorted.begin();
  const Index knots = std::min<Index>(
      1 + (known.size() >= 3 ? 1 : 0) + (known.size() >= 6 ? 1 : 0) + (known.size() >= 30 ? 1 : 0),
      known.size() > 64 ? 4 : distinct);
  Matrix columns(at.size(), knots - 1);
  if (knots < 2) return columns;
  const double last = known.maxCoeff();
  const auto bend = [&](Index k) {
    const double knot = quantile(known, static_cast<double>(k) / static_cast<double>(knots - 1));
    const Eigen::ArrayXd beyond = (at.array() - last).max(0);
    return knot < last ? Vector(((at.array() - knot).max(0).cube() - beyond.cube()) / (last - knot))
                       : Vector(3 * beyond.square());
  };
  columns.col(0) = at;
  const Vector common = bend(knots - 2);
  for (Index k = 0; k < knots - 2; ++k) columns.col(k + 1) = bend(k) - common;
  return columns;
}

/// Features without degrees of freedom take no part. With `levels`, the prior follows a trend in
/// them.
inline VariancePrior variance_prior(const Vector& variances, const Vector& df,
                                    const Vector& levels) {
  Indices usable = index_range(0, df.size());
  std::erase_if(usable, [&](Index j) { return df[j] <= 0; });
  const Index count = std::ssize(usable);
  if (count < 2) {
    return {Vector::Constant(df.size(), count == 1 ? variances[usable[0]] : undefined)};
  }
  Vector own = pick(variances, usable);
  // A variance of 0 has no log.
  const double typical = median(own);
  own = own.cwiseMax(1e-5 * (typical > 0 ? typical : 1));
  Vector logs = own.array().log();
  std::map<double, std::pair<double, double>> by_df;
  double expected = 0;
  for (Index k = 0; k < count; ++k) {
    const double half = df[usable[k]] / 2;
    const auto [entry, is_new] = by_df.try_emplace(half);
    if (is_new) {
      entry->second = {std::log(half) - boost::math::digamma(half, InDouble()),
                       boost::math::trigamma(half, InDouble())};
    }
    logs[k] += entry->second.first;
    expected += entry->second.second / static_cast<double>(count);
  }
  Vector trend = Vector::Constant(df.size(), logs.mean());
  Index fitted = 1;
  if (levels.size() > 0) {
    const Vector known = pick(levels, usable);
    const Matrix splines =
        spline_columns(levels.array().isNaN().select(known.mean(), levels), known);
    const CovariateBasis basis("moderated_t", Features(splines).select_rows(usable), count);
    const Vector effects = basis.to_effects() * (basis.basis().transpose() * logs);
    trend = (splines * effects.tail(splines.cols())).array() + effects[0];
    fitted = basis.rank();
  }
  const double excess =
      (logs - pick(trend, usable)).squaredNorm() / static_cast<double>(count - fitted) - expected;
  if (excess <= 0 || !std::isfinite(excess)) {
    return {fitted > 1 ? Vector(trend.array().exp()) : Vector::Constant(df.size(), own.mean()),
            infinity};
  }
  const double half = inverse_trigamma(excess);
  return {(trend.array() + boost::math::digamma(half, InDouble()) - std::log(half)).exp(),
          2 * half};
}

}  // namespace omicast::detail
