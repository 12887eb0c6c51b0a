#pragma once

#include <omicast/core/outcome.hpp>
#include <omicast/stats/descriptive.hpp>

namespace omicast {

/// 1 - SSE/SST. It is negative for predictions worse than the mean, which a squared correlation
/// would hide. Undefined for a constant trait.
inline double r2(const Continuous& y, const Vector& predictions) {
  detail::check_size("r2", "predictions", predictions.size(), y.size());
  detail::check_finite("r2", "predictions", predictions);
  const double total = sum_of_squares(y.values());
  return total > 0 ? 1 - (y.values() - predictions).squaredNorm() / total : undefined;
}

}  // namespace omicast
