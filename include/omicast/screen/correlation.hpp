#pragma once

#include <algorithm>
#include <omicast/core/columns.hpp>
#include <omicast/core/covariate_basis.hpp>
#include <omicast/survival/traits.hpp>
#include <omicast/workflow/step.hpp>

namespace omicast {

/// Each column's Pearson correlation with the trait, given the covariates in `x`. Undefined for
/// columns that are constant or that the covariates explain.
inline Vector feature_correlations(const Features& x, const Continuous& y, const Run& run = {}) {
  constexpr std::string_view where = "feature_correlations";
  constexpr double explained = 1e-8;
  detail::check_cohort(where, x, y);
  const detail::CovariateBasis covariates(where, x.select_columns(x.covariate_columns()), y.size());
  const Vector trait = covariates.residual(y.values()).normalized();
  if (trait.squaredNorm() == 0) {
    detail::fail(where, "y is constant, or wholly explained by the covariates");
  }
  Vector correlations(x.cols());
  for_each_column(x, run, [&](Index j, ColumnRef values) {
    const double sd = detail::center(where, x, j, values).sd;
    covariates.adjust_centered(values);
    const double length = values.norm();
    correlations[j] =
        length > explained * sd ? std::clamp(values.dot(trait) / length, -1.0, 1.0) : undefined;
  });
  return correlations;
}

/// Scores a feature by the size of its correlation with a trait, a class, or the deviance residuals
/// of survival.
struct Correlation {
  Vector operator()(const Features& x, const Continuous& y, const Run& run) const {
    return feature_correlations(x, y, run).cwiseAbs();
  }

  Vector operator()(const Features& x, const Binary& y, const Run& run) const {
    return (*this)(x, Continuous(y.labels()), run);
  }

  Vector operator()(const Features& x, const Survival& y, const Run& run) const {
    return (*this)(x, DevianceResiduals::training_set(y, run).outcome, run);
  }
};

}  // namespace omicast
