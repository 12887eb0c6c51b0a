#pragma once

#include <omicast/preprocess/tmm.hpp>
#include <omicast/workflow/selection.hpp>
#include <utility>
#include <vector>

namespace omicast {

/// Keeps the genes with enough counts to say anything, by the rule of edgeR's `filterByExpr` (Chen,
/// Lun and Smyth 2016). It never sees the outcome.
struct KeepExpressed {
  /// The count that a sample needs, in a library of the median size.
  double min_count = 10;
  /// Ten samples must have it, and this share of the others.
  double min_share = 0.7;
  /// Over all samples.
  double min_total = 15;

  [[nodiscard]] Selection fit(const Features& x, const Run& run) const {
    constexpr double rounding = 1e-14;
    constexpr double large_cohort = 10;
    detail::check_between("KeepExpressed", "min_count", min_count, 0, infinity);
    detail::check_between("KeepExpressed", "min_share", min_share, 0, 1);
    detail::check_between("KeepExpressed", "min_total", min_total, 0, infinity);
    const Indices omics = x.omics_columns();
    if (omics.empty()) return {x, {}};
    const Features counts = x.select_columns(omics);
    const Vector totals = library_sizes(counts, {}, {}, run).totals;
    const Vector least = min_count * (1 - rounding) * totals / median(totals);
    const auto n = static_cast<double>(x.rows());
    const double samples = std::min(n, large_cohort + (n - large_cohort) * min_share);

    Indices kept = omics;
    for_each_column(counts, run, [&](Index j, const ColumnRef& values) {
      const auto enough = static_cast<double>((values.array() >= least.array()).count());
      if (enough < samples * (1 - rounding) ||
          detail::library_size(values) < min_total - rounding) {
        kept[j] = Axis::absent;
      }
    });
    std::erase(kept, Axis::absent);
    return {x, std::move(kept)};
  }
};

}  // namespace omicast
