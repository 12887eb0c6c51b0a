#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/preprocess/align.hpp>

namespace omicast {

/// How far a cohort lies from a reference. Each figure is the median over the features, so that a
/// few genes that truly differ do not count.
struct ScaleCheck {
  /// Those that both have and that vary in the reference.
  Index features = 0;
  /// The distance between the medians, in standard deviations of the reference.
  double shift = undefined;
  /// The ratio of the standard deviations. Undefined for too few samples.
  double spread = undefined;
  /// Whether that is plainly more than another mix of patients would give.
  bool differs = false;
  /// A column whose shift is typical.
  Index example = 0;
  /// The samples that would differ if each came alone.
  Indices outliers{};
};

namespace detail {

/// Few samples stray by chance, and few features stray together if they mark the same risk.
inline double largest_shift(Index samples, Index features) {
  constexpr Index many_features = 50;
  return 0.75 + (features >= many_features ? 1.5 : 3) / std::sqrt(static_cast<double>(samples));
}

}  // namespace detail

/// Features are matched by name.
inline ScaleCheck compare_scale(const Features& cohort, const CohortProfile& reference,
                                const Run& run = {}) {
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
  Matrix distances(x.cols(), x.rows());
  for (Index k = 0; k < x.cols(); ++k) {
    const CohortProfile::Feature& known = reference.features[match[columns[k]]];
    shifts[k] = std::abs(own.features[k].median - known.median) / known.sd;
    spreads[k] = own.features[k].sd / known.sd;
    distances.row(k) = (x.column(k).array() - known.median).abs() / known.sd;
  }
  const Indices order = rising_order(shifts);
  ScaleCheck check{.features = std::ssize(order)};
  if (order.empty()) return check;
  check.shift = median(defined_values(shifts));
  check.example = columns[order[order.size() / 2]];
  if (x.rows() >= fewest_samples_to_align) check.spread = median(defined_values(spreads));
  check.differs = check.shift > detail::largest_shift(x.rows(), check.features) ||
                  check.spread > widest || check.spread < 1 / widest;
  for (Index i = 0; i < x.rows(); ++i) {
    if (median(defined_values(distances.col(i))) > detail::largest_shift(1, check.features)) {
      check.outliers.push_back(i);
    }
  }
  return check;
}

}  // namespace omicast
