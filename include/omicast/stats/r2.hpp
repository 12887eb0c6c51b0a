#pragma once

#include <omicast/core/outcome.hpp>
#include <omicast/stats/descriptive.hpp>
#include <omicast/stats/distributions.hpp>

namespace omicast {

/// 1 - SSE/SST, with its delta-method standard error. It is negative for predictions worse than the
/// mean, which a squared correlation would hide. Undefined for a constant trait.
inline Estimate r2(const Continuous& y, const Vector& predictions) {
  detail::check_size("r2", "predictions", predictions.size(), y.size());
  detail::check_finite("r2", "predictions", predictions);
  const double total = sum_of_squares(y.values());
  if (total == 0) return {};
  const Vector errors = (y.values() - predictions).cwiseAbs2();
  const Vector deviations = (y.values().array() - y.values().mean()).square();
  const double unexplained = errors.sum() / total;
  const double standard_error = (errors - unexplained * deviations).norm() / total;
  return detail::clamped(detail::symmetric_interval(1 - unexplained, standard_error), -infinity, 1);
}

/// By how much the r2 of `a` exceeds that of `b` on the same patients.
inline Difference compare_r2(const Continuous& y, const Vector& a, const Vector& b) {
  const double lead = r2(y, a).value - r2(y, b).value;
  if (!is_defined(lead)) return {};
  const Vector gains = (y.values() - b).cwiseAbs2() - (y.values() - a).cwiseAbs2();
  const Vector deviations = (y.values().array() - y.values().mean()).square();
  const double standard_error = (gains - lead * deviations).norm() / deviations.sum();
  return {detail::symmetric_interval(lead, standard_error),
          detail::two_sided_normal_p(lead / standard_error)};
}

}  // namespace omicast
