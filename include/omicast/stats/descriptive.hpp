#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <omicast/core/error.hpp>
#include <omicast/core/types.hpp>
#include <utility>

namespace omicast {

/// The values that are not NaN.
inline Vector defined_values(Vector values) {
  const double* end = std::remove_if(values.data(), values.data() + values.size(),
                                     [](double value) { return !is_defined(value); });
  return values.head(end - values.data());
}

namespace detail {

/// `std::nth_element`, with partitions that do not branch on the values: several times faster on
/// the short, unordered columns of a cohort.
inline void select_nth(double* first, double* nth, double* last) {
  const auto partition = [](double* from, const double* end, const auto& goes_first) {
    for (double* next = from; next < end; ++next) {
      const double value = std::exchange(*next, *from);
      *from = value;
      from += goes_first(value);
    }
    return from;
  };
  // Unlucky pivots soon hand over to the standard algorithm and its bound.
  for (int round = 0; round < 24 && last - first > 3; ++round) {
    const double pivot = std::clamp(*nth, std::min(*first, last[-1]), std::max(*first, last[-1]));
    double* split = partition(first, last, [&](double value) { return value < pivot; });
    if (split == first) {
      split = partition(first, last, [&](double value) { return value == pivot; });
      if (nth < split) return;
    }
    (nth < split ? last : first) = split;
  }
  std::nth_element(first, nth, last);
}

}  // namespace detail

/// Undefined if there are no values or one is NaN.
inline double median(Vector values) {
  if (values.size() == 0 || values.array().isNaN().any()) return undefined;
  const Index middle = values.size() / 2;
  detail::select_nth(values.data(), values.data() + middle, values.data() + values.size());
  return values.size() % 2 == 1 ? values[middle]
                                : std::midpoint(values.head(middle).maxCoeff(), values[middle]);
}

/// R's default quantile, by linear interpolation. Undefined if there are no values or one is NaN.
inline double quantile(Vector values, double share) {
  detail::check_between("quantile", "share", share, 0, 1);
  if (values.size() == 0 || values.array().isNaN().any()) return undefined;
  const double position = share * static_cast<double>(values.size() - 1);
  const auto lower = static_cast<Index>(position);
  detail::select_nth(values.data(), values.data() + lower, values.data() + values.size());
  const double part = position - static_cast<double>(lower);
  if (part == 0) return values[lower];
  const double upper = values.tail(values.size() - lower - 1).minCoeff();
  return upper == values[lower] ? upper : (1 - part) * values[lower] + part * upper;
}

/// For each value, how many of the cuts it exceeds.
inline Vector bins_of(const Vector& values, const Vector& cuts) {
  Vector bins = Vector::Zero(values.size());
  for (const double cut : cuts) bins += (values.array() > cut).cast<double>().matrix();
  return bins;
}

/// The cuts that part the values into `groups` of equal size.
inline Vector equal_cuts(const Vector& values, Index groups) {
  detail::check_at_least("equal_cuts", "groups", groups, 1);
  Vector cuts(groups - 1);
  for (Index k = 1; k < groups; ++k) {
    cuts[k - 1] = quantile(values, static_cast<double>(k) / static_cast<double>(groups));
  }
  return cuts;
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
