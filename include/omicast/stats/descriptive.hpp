#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/core/error.hpp>
#include <omicast/core/types.hpp>

namespace omicast {

/// The values that are not NaN.
inline Vector defined_values(Vector values) {
  const double* end = std::remove_if(values.data(), values.data() + values.size(),
                                     [](double value) { return !is_defined(value); });
  return values.head(end - values.data());
}

/// Undefined if there are no values or one is NaN.
inline double median(Vector values) {
  if (values.size() == 0 || values.hasNaN()) return undefined;
  double* first = values.data();
  double* middle = first + values.size() / 2;
  std::nth_element(first, middle, first + values.size());
  return values.size() % 2 == 1 ? *middle : (*middle + *std::max_element(first, middle)) / 2;
}

/// The median absolute deviation, scaled to estimate the standard deviation of a normal sample.
inline double mad(const Vector& values) {
  constexpr double normal_consistency = 1.4826;
  return normal_consistency * median((values.array() - median(values)).abs());
}

inline double sum_of_squares(const Vector& values) {
  if (values.size() == 0) return 0;
  // Shifting by one of the values first makes the result exactly 0 for equal values.
  const Vector shifted = values.array() - values[0];
  return (shifted.array() - shifted.mean()).square().sum();
}

/// With n - 1 in the denominator; undefined for fewer than two values.
inline double standard_deviation(const Vector& values) {
  if (values.size() < 2) return undefined;
  return std::sqrt(sum_of_squares(values) / static_cast<double>(values.size() - 1));
}

/// Pearson's r, with its sign. Undefined if either side is constant.
inline double correlation(const Vector& a, const Vector& b) {
  detail::check_size("correlation", "values in b", b.size(), a.size());
  const double lengths = std::sqrt(sum_of_squares(a)) * std::sqrt(sum_of_squares(b));
  if (lengths == 0) return undefined;
  return std::clamp(((a.array() - a.mean()) * (b.array() - b.mean())).sum() / lengths, -1.0, 1.0);
}

}  // namespace omicast
