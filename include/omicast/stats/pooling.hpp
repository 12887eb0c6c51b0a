#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/core/error.hpp>
#include <omicast/stats/distributions.hpp>
#include <vector>

namespace omicast {

struct Pooled {
  /// How many estimates had a standard error, and so count.
  Index cohorts = 0;
  /// If all cohorts have the same true effect.
  Estimate common{};
  /// The mean effect, if the true ones vary (DerSimonian and Laird 1986).
  Estimate random{};
  double between_variance = undefined;
  /// Cochran's Q, and the share of the variation that is not chance.
  ChiSquaredTest heterogeneity{};
  double i_squared = undefined;
};

/// Pools estimates from independent cohorts by their inverse variances. Give hazard ratios as logs.
inline Pooled pool(std::vector<Estimate> estimates) {
  std::erase_if(estimates,
                [](const Estimate& e) { return !is_defined(e.value + e.standard_error); });
  Pooled pooled{.cohorts = std::ssize(estimates)};
  if (estimates.empty()) return pooled;
  Eigen::ArrayXd values(pooled.cohorts);
  Eigen::ArrayXd variances(pooled.cohorts);
  for (Index k = 0; k < pooled.cohorts; ++k) {
    detail::check_positive("pool", "a standard error", estimates[k].standard_error);
    values[k] = estimates[k].value;
    variances[k] = std::pow(estimates[k].standard_error, 2);
  }
  const auto mean = [&](const Eigen::ArrayXd& weights) {
    return detail::symmetric_interval((weights * values).sum() / weights.sum(),
                                      1 / std::sqrt(weights.sum()));
  };
  const Eigen::ArrayXd weights = variances.inverse();
  pooled.random = pooled.common = mean(weights);
  if (pooled.cohorts == 1) return pooled;
  const double q = (weights * (values - pooled.common.value).square()).sum();
  const double excess = std::max(q - static_cast<double>(pooled.cohorts - 1), 0.0);
  pooled.heterogeneity = detail::chi_squared_test(q, pooled.cohorts - 1);
  pooled.i_squared = excess > 0 ? excess / q : 0;
  pooled.between_variance = excess / (weights.sum() - weights.square().sum() / weights.sum());
  pooled.random = mean((variances + pooled.between_variance).inverse());
  return pooled;
}

}  // namespace omicast
