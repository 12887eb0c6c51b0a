#pragma once

#include <algorithm>
#include <omicast/core/linalg.hpp>
#include <omicast/core/outcome.hpp>
#include <omicast/core/partial_inverse.hpp>
#include <omicast/stats/distributions.hpp>
#include <vector>

namespace omicast {

struct LogRank : ChiSquaredTest {
  /// The distinct labels in rising order, and the events of each.
  std::vector<double> groups{};
  Vector observed{};
  Vector expected{};
};

/// Compares the survival of samples by `group` label. A group that is never at risk at an event
/// adds no degree of freedom.
inline LogRank log_rank(const Survival& y, const Numbers& group) {
  constexpr Index most_groups = 1000;
  const Vector& labels = group.values;
  detail::check_size("log_rank", "group labels", labels.size(), y.size());
  detail::check_finite("log_rank", "group", labels);
  std::vector<double> groups;
  Indices group_of(y.size());
  for (const Index i : rising_order(labels)) {
    if (groups.empty() || groups.back() != labels[i]) groups.push_back(labels[i]);
    group_of[i] = std::ssize(groups) - 1;
  }
  const Index k = std::ssize(groups);
  if (k > most_groups) {
    detail::fail("log_rank", "there are ", k, " groups; the limit is ", most_groups);
  }

  Vector at_risk = Vector::Zero(k);
  Vector observed = Vector::Zero(k);
  Vector expected = Vector::Zero(k);
  Vector share(k);
  Matrix variance = Matrix::Zero(k, k);
  for (const Index g : group_of) ++at_risk[g];
  for (const Survival::Tie& tie : y.ties()) {
    const auto total = static_cast<double>(tie.at_risk);
    const auto events = static_cast<double>(tie.events);
    share = at_risk / total;
    expected += events * share;
    for (Index g = 0; g < k && events > 0 && total > 1; ++g) {
      const double weight = events * (total - events) / (total - 1) * share[g];
      variance.col(g) += weight * (Vector::Unit(k, g) - share);
    }
    for (const Index i : tie.samples) {
      observed[group_of[i]] += y.event()[i];
      --at_risk[group_of[i]];
    }
  }

  // The deviations sum to 0, so one group is redundant. Dropping the one with the most variance
  // here leaves no rank decision to rounding.
  if (Index largest = 0; k > 0) {
    variance.diagonal().maxCoeff(&largest);
    variance.row(largest).setZero();
    variance.col(largest).setZero();
  }
  const auto [inverse, dependent] = detail::partial_inverse(variance);
  const Vector deviation = observed - expected;
  const double statistic = deviation.dot(detail::ab(inverse, deviation).col(0));
  return {detail::chi_squared_test(statistic, k - std::ssize(dependent)), groups, observed,
          expected};
}

}  // namespace omicast
