#pragma once

#include <omicast/stats/descriptive.hpp>
#include <omicast/stats/distributions.hpp>
#include <omicast/stats/strata.hpp>

namespace omicast {

/// Tests by ranks whether the values differ between groups, allowing for ties.
inline ChiSquaredTest kruskal_wallis(const Vector& values, const Numbers& group) {
  detail::check_size("kruskal_wallis", "group labels", group.values.size(), values.size());
  Vector ranks(values.size());
  double below = 0;
  for (const Indices& tied : detail::Strata("kruskal_wallis", values, values.size()).members()) {
    const auto count = static_cast<double>(tied.size());
    for (const Index i : tied) ranks[i] = below + (count - static_cast<double>(values.size())) / 2;
    below += count;
  }
  const detail::Strata groups("kruskal_wallis", group.values, values.size());
  double between = 0;
  for (const Indices& rows : groups.members()) {
    between += std::pow(detail::pick(ranks, rows).sum(), 2) / static_cast<double>(rows.size());
  }
  return detail::chi_squared_test((below - 1) * between / ranks.squaredNorm(), groups.count() - 1);
}

}  // namespace omicast
