#pragma once

#include <omicast/stats/descriptive.hpp>
#include <omicast/stats/distributions.hpp>
#include <omicast/stats/ranks.hpp>
#include <omicast/stats/strata.hpp>

namespace omicast {

/// Tests by ranks whether the values differ between groups, allowing for ties.
inline ChiSquaredTest kruskal_wallis(const Vector& values, const Numbers& group) {
  detail::check_size("kruskal_wallis", "group labels", group.values.size(), values.size());
  const auto others = static_cast<double>(values.size() - 1);
  const Vector ranks = midranks(values).array() - (others / 2 + 1);
  const detail::Strata groups("kruskal_wallis", group.values, values.size());
  double between = 0;
  for (const Indices& rows : groups.members()) {
    between += std::pow(detail::pick(ranks, rows).sum(), 2) / static_cast<double>(rows.size());
  }
  return detail::chi_squared_test(others * between / ranks.squaredNorm(), groups.count() - 1);
}

}  // namespace omicast
