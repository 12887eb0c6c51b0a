#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <omicast/mixed/detail/band_likelihood.hpp>
#include <omicast/mixed/detail/lambda_search.hpp>
#include <omicast/mixed/mixed_model.hpp>

namespace omicast {

enum class Likelihood : std::uint8_t { reml, ml };

/// Whether lambda ended at an end of its range: e^-10 to e^10, for a kernel of mean diagonal 1.
enum class Boundary : std::uint8_t {
  none,
  /// The features explain nothing.
  lower,
  /// The features seem to explain everything.
  upper,
};

struct VarianceComponents {
  /// va / ve
  double lambda = 0;
  double va = 0;
  double ve = 0;
  /// The share of g in the variance of g + e, averaged over the samples.
  double heritability = 0;
  double log_likelihood = undefined;
  Boundary boundary = Boundary::none;
};

struct MixedFit : VarianceComponents {
  /// The intercept, then the covariates. One that earlier ones determine gets 0.
  Vector fixed_effects{};
  /// The BLUP of g.
  Vector random_effects{};
  /// P y. A sample whose kernel values are k has the BLUP lambda * k' * weights.
  Vector weights{};
};

namespace detail {

inline BandLikelihood band_likelihood(const MixedModel& model, const Run& run) {
  const Trait& y = model.trait();
  const std::optional<Kernel>& kernel = model.kernel();
  return kernel ? BandLikelihood::of_kernel(kernel->matrix(), y.fixed(), y.residual(), run)
                : BandLikelihood::of_features(model.factor(), y.fixed(), y.residual(), run);
}

/// With centred features that outnumber the samples, the intercept fits the kernel's one null
/// direction exactly, and ML's deviance falls without end as ve goes to 0, whatever the data.
/// REML's does not, which tells the case apart. That descent is cut off if there is any other
/// minimum.
inline void drop_spurious_descent(Vector& on_grid, const Vector& restricted_in_last_cell) {
  constexpr double steep = grid_step / 2;
  Index peak = on_grid.size() - 1;
  if (on_grid[peak - 1] - on_grid[peak] < steep) return;
  if (restricted_in_last_cell[0] - restricted_in_last_cell[1] > steep) return;
  while (peak > 0 && on_grid[peak - 1] > on_grid[peak]) --peak;
  if (peak > 0) on_grid = Vector(on_grid.head(peak + 1));
}

inline Boundary boundary_at(double log_lambda) {
  if (std::abs(log_lambda) < log_lambda_limit) return Boundary::none;
  return log_lambda < 0 ? Boundary::lower : Boundary::upper;
}

}  // namespace detail

/// Estimates the variance components at the likelihood's global maximum, and the effects there.
inline MixedFit reml(const MixedModel& model, Likelihood kind = Likelihood::reml,
                     const Run& run = {}) {
  const detail::Trait& y = model.trait();
  const detail::BandLikelihood likelihood = detail::band_likelihood(model, run);
  const bool restricted = kind == Likelihood::reml;
  const double df = restricted ? y.degrees_of_freedom() : static_cast<double>(y.size());
  const double unit = model.mean_diagonal() > 0 ? 1 / model.mean_diagonal() : 0;
  const auto deviance = [&](const Vector& log_lambdas) {
    const auto terms = likelihood.terms(unit * log_lambdas.array().exp(), run);
    if (!terms.log_determinant.allFinite()) detail::refuse_indefinite_kernel();
    return Vector((restricted ? terms.restricted_log_determinant : terms.log_determinant).array() +
                  df * terms.quadratic.array().log());
  };
  Vector on_grid = deviance(detail::grid_points());
  if (!restricted) {
    const Vector last_cell = unit * detail::grid_points().tail(2).array().exp();
    detail::drop_spurious_descent(on_grid, likelihood.restricted_deviance(last_cell, run));
  }
  const detail::Minimum best = detail::least_deviance(
      on_grid, [&](Index i) { return deviance(detail::window_around(i).nodes()); });

  MixedFit fit;
  fit.lambda = unit * std::exp(best.at);
  fit.weights = likelihood.weights(fit.lambda);
  fit.ve = fit.weights.dot(y.residual()) / df;
  fit.va = fit.lambda * fit.ve;
  fit.heritability = 1 - 1 / (1 + fit.lambda * model.mean_diagonal());
  fit.log_likelihood = -(best.value + df + df * std::log(2 * std::numbers::pi / df)) / 2;
  fit.boundary = detail::boundary_at(best.at);
  fit.random_effects = fit.lambda * model.kernel_times(fit.weights);
  fit.fixed_effects = y.fixed().effects(y.values() - fit.random_effects);
  return fit;
}

}  // namespace omicast
