#pragma once

#include <algorithm>
#include <omicast/core/error.hpp>
#include <omicast/core/types.hpp>

namespace omicast {

/// The smallest false discovery rate at which each test is a discovery (Benjamini and Hochberg
/// 1995). An undefined p-value stays so, and does not count as a test.
inline Vector benjamini_hochberg(const Vector& p_values) {
  const Indices order = rising_order(p_values);
  Vector rates = p_values;
  double lowest = 1;
  for (Index rank = std::ssize(order); rank > 0; --rank) {
    const double p = p_values[order[rank - 1]];
    detail::check_between("benjamini_hochberg", "a p-value", p, 0, 1);
    lowest = std::min(lowest, static_cast<double>(order.size()) / static_cast<double>(rank) * p);
    rates[order[rank - 1]] = lowest;
  }
  return rates;
}

}  // namespace omicast
