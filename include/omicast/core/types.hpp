#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace omicast {

using Index = Eigen::Index;
using Indices = std::vector<Index>;
using Names = std::vector<std::string>;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;

/// Stands for a number that the data do not define, such as the AUC of a single class.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr Index no_limit = std::numeric_limits<Index>::max();

inline bool is_defined(double value) { return !std::isnan(value); }

/// The probabilities that go with log odds.
inline Vector logistic(const Vector& log_odds) { return (1 + (-log_odds.array()).exp()).inverse(); }

/// The indices first, first + 1, ..., first + count - 1.
inline Indices index_range(Index first, Index count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

/// The indices below `count` that are not in `indices`, in rising order.
inline Indices complement(const Indices& indices, Index count) {
  std::vector<bool> taken(count);
  for (const Index i : indices) taken[i] = true;
  Indices rest;
  for (Index i = 0; i < count; ++i) {
    if (!taken[i]) rest.push_back(i);
  }
  return rest;
}

/// The indices of the defined values, smallest value first, and equal values in their given order.
inline Indices rising_order(const Vector& values) {
  std::vector<std::pair<double, Index>> keyed;
  keyed.reserve(values.size());
  for (Index i = 0; i < values.size(); ++i) {
    if (is_defined(values[i])) keyed.emplace_back(values[i], i);
  }
  std::ranges::sort(keyed);
  Indices order;
  order.reserve(keyed.size());
  for (const auto& [value, i] : keyed) order.push_back(i);
  return order;
}

namespace detail {

template <class Values>
Values pick(const Values& values, const Indices& indices) {
  Values picked(indices.size());
  for (Index i = 0; i < std::ssize(indices); ++i) picked[i] = values[indices[i]];
  return picked;
}

/// A stable sort by a number, which must be defined.
template <class Item, class Key>
void sort_by(std::vector<Item>& items, const Key& key) {
  Vector keys(items.size());
  for (Index k = 0; k < keys.size(); ++k) keys[k] = static_cast<double>(key(items[k]));
  items = pick(items, rising_order(keys));
}

inline Indices without_repeats(Indices indices) {
  std::vector<bool> seen(indices.empty() ? 0 : std::ranges::max(indices) + 1);
  Index kept = 0;
  for (const Index i : indices) {
    if (!seen[i]) indices[kept++] = i;
    seen[i] = true;
  }
  indices.resize(kept);
  return indices;
}

/// The one rule for ties: times that differ only by rounding are the same time.
inline bool is_later(double a, double b) {
  constexpr double relative_tolerance = 1.5e-8;
  return a > b && (a == infinity || a - b > relative_tolerance * std::abs(a));
}

inline Index ceil_div(Index total, Index part) { return (total + part - 1) / part; }

}  // namespace detail
}  // namespace omicast
