#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <omicast/core/outcome.hpp>
#include <omicast/preprocess/align.hpp>
#include <omicast/stats/ranks.hpp>

namespace omicast {

/// How far a cohort lies from a reference. Each figure is the median over the features, so that a
/// few genes that truly differ do not count.
struct ScaleCheck {
  /// Those that both have and that vary in the reference.
  Index features = 0;
  /// The distance between the medians, in standard deviations of the reference.
  double shift = undefined;
  /// The same with its sign, which a mix of patients moves far less.
  double drift = undefined;
  /// The ratio of the standard deviations. Undefined for too few samples.
  double spread = undefined;
  /// The slope of the new medians on the old, as 0.69 for natural logs in place of log2. Undefined
  /// unless the features lie at very different levels.
  double slope = undefined;
  /// Whether any of that is plainly more than another mix of patients would give.
  bool differs = false;
  /// A column whose shift is typical.
  Index example = 0;
  /// The samples that would differ if each came alone.
  Indices outliers{};
};

namespace detail {

/// Few samples stray by chance, and few features stray together if they mark the same risk.
inline double leeway(Index samples, Index features) {
  constexpr Index many_features = 50;
  return (features >= many_features ? 1.5 : 3) / std::sqrt(static_cast<double>(samples));
}

/// Sets the slope, and says whether it is further from 1 than samples of any kind would put it.
inline bool slope_differs(const Vector& old_levels, const Vector& new_levels, double noise,
                          Index samples, double& slope) {
  constexpr Index fewest_features = 10;
  const double range = standard_deviation(old_levels);
  if (old_levels.size() < fewest_features || range < noise) return false;
  const double r = correlation(old_levels, new_levels);
  const double stretch = standard_deviation(new_levels) / range;
  slope = stretch > 0 ? r * stretch : 0;
  const double error =
      stretch > 0 ? stretch * std::sqrt((1 - r * r) / static_cast<double>(old_levels.size() - 2))
                  : 0;
  return std::abs(slope - 1) > 0.12 + 0.2 / std::sqrt(static_cast<double>(samples)) + 3 * error;
}

}  // namespace detail

/// Features are matched by name.
inline ScaleCheck compare_scale(const Features& cohort, const CohortProfile& reference,
                                const Run& run = {}) {
  constexpr double largest_shift = 0.75;
  constexpr double largest_drift = 0.35;
  constexpr double widest = 2.5;
  constexpr Index enough_features = 2000;
  const Indices match = reference.names.find(cohort.features().names());
  Indices columns;
  for (Index j = 0; j < cohort.cols(); ++j) {
    if (match[j] != Axis::absent && reference.features[match[j]].sd > 0) columns.push_back(j);
  }
  if (const Index step = std::ssize(columns) / enough_features; step > 1) {
    std::erase_if(columns, [&, k = Index{0}](Index) mutable { return k++ % step != 0; });
  }
  const Features x = cohort.select_columns(columns);
  const CohortProfile own = cohort_profile(x, run);
  Vector shifts(x.cols());
  Vector spreads(x.cols());
  Matrix levels(x.cols(), 3);
  Matrix distances(x.cols(), x.rows());
  for (Index k = 0; k < x.cols(); ++k) {
    const CohortProfile::Feature& known = reference.features[match[columns[k]]];
    shifts[k] = std::abs(own.features[k].median - known.median) / known.sd;
    spreads[k] = own.features[k].sd / known.sd;
    levels.row(k) << known.median, own.features[k].median, known.sd;
    distances.row(k) = (x.column(k).array() - known.median).abs() / known.sd;
  }
  const Indices order = rising_order(shifts);
  ScaleCheck check{.features = std::ssize(order)};
  if (order.empty()) return check;
  check.shift = median(defined_values(shifts));
  check.example = columns[order[order.size() / 2]];
  if (x.rows() >= fewest_samples_to_align) check.spread = median(defined_values(spreads));
  const auto level = [&](Index column) { return detail::pick(Vector(levels.col(column)), order); };
  check.drift = median((level(1) - level(0)).cwiseQuotient(level(2)));
  check.differs =
      detail::slope_differs(level(0), level(1), median(level(2)), x.rows(), check.slope) ||
      check.shift > largest_shift + detail::leeway(x.rows(), check.features) ||
      std::abs(check.drift) > largest_drift + detail::leeway(x.rows(), check.features) ||
      check.spread > widest || check.spread < 1 / widest;
  for (Index i = 0; i < x.rows(); ++i) {
    if (median(defined_values(distances.col(i))) >
        largest_shift + detail::leeway(1, check.features)) {
      check.outliers.push_back(i);
    }
  }
  return check;
}

/// Whether a cohort's features stand in about the same order as in the reference, which any rising
/// change of scale keeps. It is true where neither has features at distinct levels, or few are
/// shared.
inline bool keeps_order(const Features& cohort, const CohortProfile& reference,
                        const Run& run = {}) {
  constexpr Index fewest_features = 20;
  const CohortProfile own = cohort_profile(cohort, run);
  const Indices match = reference.names.find(cohort.features().names());
  std::array<std::vector<double>, 2> medians;
  std::array<std::vector<double>, 2> sds;
  for (Index j = 0; j < cohort.cols(); ++j) {
    if (match[j] == Axis::absent) continue;
    const std::array both{own.features[j], reference.features[match[j]]};
    if (!is_defined(both[0].median + both[1].median)) continue;
    for (const int side : {0, 1}) {
      medians.at(side).push_back(both.at(side).median);
      sds.at(side).push_back(both.at(side).sd);
    }
  }
  const auto has_levels = [&](int side) {
    return mad(Numbers(medians.at(side)).values) > median(Numbers(sds.at(side)).values);
  };
  if (std::ssize(medians[0]) < fewest_features || (!has_levels(0) && !has_levels(1))) return true;
  return correlation(midranks(Numbers(medians[0]).values), midranks(Numbers(medians[1]).values)) >
         0.5;
}

}  // namespace omicast
