#pragma once

#include <algorithm>
#include <omicast/core/linalg.hpp>
#include <omicast/core/outcome.hpp>
#include <omicast/core/partial_inverse.hpp>
#include <omicast/stats/distributions.hpp>
#include <omicast/stats/strata.hpp>
#include <vector>

namespace omicast {

struct LogRank : ChiSquaredTest {
  /// The distinct labels in rising order, and the events of each.
  std::vector<double> groups{};
  Vector observed{};
  Vector expected{};
};

namespace detail {

/// Adds one stratum's events, their expectations and their covariance.
inline void add_log_rank(const Survival& y, const Indices& group_of, LogRank& test,
                         Matrix& variance) {
  const Index k = variance.rows();
  Vector at_risk = Vector::Zero(k);
  Vector share(k);
  for (const Index g : group_of) ++at_risk[g];
  for (const Survival::Tie& tie : y.ties()) {
    const auto total = static_cast<double>(tie.at_risk);
    const auto events = static_cast<double>(tie.events);
    share = at_risk / total;
    test.expected += events * share;
    for (Index g = 0; g < k && events > 0 && total > 1; ++g) {
      const double weight = events * (total - events) / (total - 1) * share[g];
      variance.col(g) += weight * (Vector::Unit(k, g) - share);
    }
    for (const Index i : tie.samples) {
      test.observed[group_of[i]] += y.event()[i];
      --at_risk[group_of[i]];
    }
  }
}

}  // namespace detail

/// Compares the survival of samples by `group` label, within each of the `strata` if there are any.
/// A group that is never at risk at an event adds no degree of freedom.
inline LogRank log_rank(const Survival& y, const Numbers& group, const Numbers& strata = Vector()) {
  constexpr Index most_groups = 1000;
  detail::check_size("log_rank", "group labels", group.values.size(), y.size());
  const detail::Strata groups("log_rank", group.values, y.size());
  const Index k = groups.count();
  if (k > most_groups) {
    detail::fail("log_rank", "there are ", k, " groups; the limit is ", most_groups);
  }
  LogRank test{{}, groups.labels(), Vector::Zero(k), Vector::Zero(k)};
  Matrix variance = Matrix::Zero(k, k);
  for (const Indices& rows : detail::Strata("log_rank", strata.values, y.size()).members()) {
    Indices group_of;
    for (const Index i : rows) group_of.push_back(groups.of(i));
    if (std::ssize(rows) == y.size()) {
      detail::add_log_rank(y, group_of, test, variance);
    } else {
      detail::add_log_rank(y.select_rows(rows), group_of, test, variance);
    }
  }

  // The deviations sum to 0, so one group is redundant. Dropping the one with the most variance
  // here leaves no rank decision to rounding.
  if (Index largest = 0; k > 0) {
    variance.diagonal().maxCoeff(&largest);
    variance.row(largest).setZero();
    variance.col(largest).setZero();
  }
  const detail::PartialInverse precision = detail::partial_inverse(variance);
  const Vector deviation = test.observed - test.expected;
  const double statistic = deviation.dot(detail::ab(precision.inverse, deviation).col(0));
  static_cast<ChiSquaredTest&>(test) =
      detail::chi_squared_test(statistic, k - std::ssize(precision.dependent));
  return test;
}

}  // namespace omicast
