#pragma once

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>
#include <omicast/core/error.hpp>
#include <omicast/stats/distributions.hpp>

namespace omicast {

/// What two sets of a common background share.
struct Overlap {
  Index shared = 0;
  Index first = 0;
  Index second = 0;
  Index background = 0;
  /// It stays exact where p itself is too small for a double.
  double log10_p = 0;

  [[nodiscard]] double p_value() const { return std::pow(10, log10_p); }
  [[nodiscard]] double expected() const {
    return static_cast<double>(first) * static_cast<double>(second) /
           static_cast<double>(background);
  }
};

/// Fisher's exact test, one-sided: how likely sets of these sizes are to share at least so many.
inline Overlap fisher_overlap(Index shared, Index first, Index second, Index background) {
  if (shared < 0 || shared > std::min(first, second) || first + second - shared > background) {
    detail::fail("fisher_overlap", "sets of ", first, " and ", second, " among ", background,
                 " cannot share ", shared);
  }
  Overlap overlap{shared, first, second, background};
  const Index neither = background - first - second;
  if (shared <= std::max<Index>(-neither, 0)) return overlap;
  const auto log_factorial = [](Index n) {
    return boost::math::lgamma(static_cast<double>(n + 1), detail::InDouble());
  };
  const auto log_choose = [&](Index n, Index k) {
    return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
  };
  const auto rise = [&](Index k) {
    return static_cast<double>((first - k) * (second - k)) /
           static_cast<double>((k + 1) * (neither + k + 1));
  };
  // Summing away from the mode, the terms only fall.
  const bool is_upper = static_cast<double>(shared) > overlap.expected();
  const Index start = is_upper ? shared : shared - 1;
  double sum = 0;
  double term = 1;
  for (Index k = start; term > 1e-18 * sum; k += is_upper ? 1 : -1) {
    sum += term;
    term *= is_upper ? rise(k) : 1 / rise(k - 1);
  }
  const double log_tail = log_choose(first, start) +
                          log_choose(background - first, second - start) -
                          log_choose(background, second) + std::log(sum);
  overlap.log10_p =
      std::min(is_upper ? log_tail : std::log1p(-std::exp(log_tail)), 0.0) * std::numbers::log10e;
  return overlap;
}

}  // namespace omicast
