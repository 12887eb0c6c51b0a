#pragma once

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>
#include <omicast/core/types.hpp>

namespace omicast {

/// A chi-squared test. With no degrees of freedom, the statistic and p-value are undefined.
struct ChiSquaredTest {
  double statistic = undefined;
  Index degrees_of_freedom = 0;
  double p_value = undefined;
};

/// A number with its 95% interval. Whatever the data do not determine is undefined.
struct Estimate {
  double value = undefined;
  double standard_error = undefined;
  double lower = undefined;
  double upper = undefined;
};

/// The lead of one score over another on the same patients.
struct Difference : Estimate {
  double p_value = undefined;
};

namespace detail {

// Boost would otherwise compute in long double, which is slow to compile and to run.
using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

inline constexpr double normal_975 = 1.959963984540054;

/// For a 95% interval, or by Bonferroni's rule for so many that all hold together.
inline double student_975(double degrees_of_freedom, Index intervals = 1) {
  return quantile(boost::math::students_t_distribution<double, InDouble>(degrees_of_freedom),
                  1 - 0.025 / static_cast<double>(intervals));
}

inline double two_sided_normal_p(double z) { return std::erfc(std::abs(z) / std::numbers::sqrt2); }

inline double two_sided_student_p(double t, double degrees_of_freedom) {
  if (!std::isfinite(t)) return is_defined(t) ? 0 : undefined;
  return 2 * cdf(boost::math::students_t_distribution<double, InDouble>(degrees_of_freedom),
                 -std::abs(t));
}

inline ChiSquaredTest chi_squared_test(double statistic, Index degrees_of_freedom) {
  if (degrees_of_freedom == 0 || !std::isfinite(statistic)) return {};
  statistic = std::max(statistic, 0.0);
  const double shape = static_cast<double>(degrees_of_freedom) / 2;
  return {.statistic = statistic,
          .degrees_of_freedom = degrees_of_freedom,
          .p_value = boost::math::gamma_q(shape, statistic / 2, InDouble())};
}

inline Estimate symmetric_interval(double value, double standard_error,
                                   double multiple = normal_975) {
  return {.value = value,
          .standard_error = standard_error,
          .lower = value - multiple * standard_error,
          .upper = value + multiple * standard_error};
}

inline Estimate clamped(Estimate estimate, double lowest, double highest) {
  // In this order of arguments, an undefined bound stays undefined.
  estimate.lower = std::max(estimate.lower, lowest);
  estimate.upper = std::min(estimate.upper, highest);
  return estimate;
}

}  // namespace detail
}  // namespace omicast
