#pragma once

#include <omicast/core/columns.hpp>
#include <omicast/stats/descriptive.hpp>
#include <utility>
#include <vector>

namespace omicast {

/// Where each feature of a cohort lies and how widely it spreads. Missing values are ignored.
struct CohortProfile {
  struct Feature {
    double median = undefined;
    double mad = undefined;
    double mean = undefined;
    double sd = undefined;
  };

  Axis names{};
  std::vector<Feature> features{};
};

inline CohortProfile cohort_profile(const Features& x, const Run& run = {}) {
  CohortProfile profile{x.features(), std::vector<CohortProfile::Feature>(x.cols())};
  for_each_column(x, run, [&](Index j, ColumnRef column) {
    const Vector values = defined_values(column);
    column = column.array().isNaN().select(0, column);
    x.check_finite("cohort_profile", j, column);
    if (values.size() == 0) return;
    profile.features[j] = {median(values), mad(values), values.mean(), standard_deviation(values)};
  });
  return profile;
}

inline constexpr Index fewest_samples_to_align = 10;

/// Moves each feature of a new cohort linearly to the median and MAD that it has in `reference`.
/// Where either MAD is 0, as for a rare allele, mean and standard deviation stand in. Features are
/// matched by name if both sides have names; covariates, and features that the reference lacks,
/// stay as they are.
///
/// It assumes that both cohorts hold a like mix of patients. It uses the whole new cohort, which is
/// why it is no pipeline step.
inline Features align(const Features& cohort, const CohortProfile& reference, const Run& run = {}) {
  detail::check_at_least("align", "the number of samples", cohort.rows(), fewest_samples_to_align);
  const bool by_name = reference.names.has_names() && cohort.features().has_names();
  if (!by_name) detail::check_size("align", "columns", cohort.cols(), reference.names.size());
  const Indices match =
      by_name ? reference.names.find(cohort.features().names()) : index_range(0, cohort.cols());

  struct Move {
    double from = 0;
    double to = 0;
    double stretch = 1;
  };
  std::vector<Move> moves(cohort.cols());
  const CohortProfile own = cohort_profile(cohort, run);
  for (const Index j : cohort.omics_columns()) {
    if (match[j] == Axis::absent) continue;
    const CohortProfile::Feature& from = own.features[j];
    const CohortProfile::Feature& to = reference.features[match[j]];
    if (from.mad > 0 && to.mad > 0) {
      moves[j] = {from.median, to.median, to.mad / from.mad};
    } else if (is_defined(to.mean)) {
      moves[j] = {from.mean, to.mean, from.sd > 0 && to.sd > 0 ? to.sd / from.sd : 0};
    }
  }
  return cohort.map_columns([moves = std::move(moves)](Index j, ColumnRef values) {
    values = (values.array() - moves[j].from) * moves[j].stretch + moves[j].to;
  });
}

/// Puts the reference's mean in place of each NaN. Features are matched by name.
inline Features fill_gaps(const Features& cohort, const CohortProfile& reference) {
  std::vector<double> means;
  for (const Index j : reference.names.find(cohort.features().names())) {
    means.push_back(j != Axis::absent ? reference.features[j].mean : undefined);
  }
  return cohort.map_columns([means = std::move(means)](Index j, ColumnRef values) {
    for (double& value : values) value = is_defined(value) ? value : means[j];
  });
}

}  // namespace omicast
