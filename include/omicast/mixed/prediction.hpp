#pragma once

#include <algorithm>
#include <omicast/mixed/detail/projection.hpp>
#include <omicast/mixed/reml.hpp>

namespace omicast {

struct Prediction {
  Vector mean{};
  /// Of the error in predicting X b + g, at the given variance components. Add ve for the error in
  /// predicting an observation.
  Vector variance{};
};

/// New samples as a kernel sees them.
struct KernelSamples {
  /// A row for each new sample, a column for each training sample.
  Matrix cross{};
  /// Each new sample's kernel value with itself.
  Vector diagonal{};
  Features covariates{};
};

/// The BLUP of new samples, with its error variance.
inline Prediction blup(const MixedModel& model, const VarianceComponents& components,
                       const KernelSamples& samples, const Run& run = {}) {
  const detail::CovariateBasis& fixed = model.trait().fixed();
  const Index count = samples.cross.rows();
  detail::check_size("blup", "columns in cross", samples.cross.cols(), model.size());
  detail::check_size("blup", "diagonal values", samples.diagonal.size(), count);
  detail::check_size("blup", "covariates", samples.covariates.cols(),
                     fixed.to_effects().rows() - 1);
  detail::check_finite("blup", "the row sum of cross", samples.cross.rowwise().sum());
  detail::check_finite("blup", "diagonal", samples.diagonal);
  Matrix design = Matrix::Ones(count, fixed.to_effects().rows());
  for (Index j = 0; j < samples.covariates.cols(); ++j) {
    samples.covariates.read(j, design.col(j + 1));
    samples.covariates.check_finite("blup", j, design.col(j + 1));
  }

  // Start from least squares, u'y, which is unbiased; its error's covariance r with y corrects it.
  const double lambda = components.lambda;
  const Matrix u = detail::abt(fixed.basis(), detail::ab(design, fixed.to_effects()));
  const Matrix k = lambda * samples.cross.transpose();
  const Matrix r = k - u - lambda * model.kernel_times(u);
  const Matrix pr = detail::Projection(model, lambda, fixed.basis(), run).times(r);
  const Vector explained = (u.cwiseProduct(k + r) + r.cwiseProduct(pr)).colwise().sum();
  return {
      .mean = detail::atb(u, model.trait().values()) + detail::atb(pr, model.trait().residual()),
      .variance = components.ve * (lambda * samples.diagonal - explained).cwiseMax(0)};
}

/// The same for a model made from features. `x` has the training features' columns.
inline Prediction blup(const MixedModel& model, const VarianceComponents& components,
                       const Features& x, const Run& run = {}) {
  const Features& training = model.features();
  detail::check_size("blup", "columns in x", x.cols(), training.cols());
  const bool by_name = x.features().has_names() && training.features().has_names();
  const Features fresh = by_name ? x.select_named(training.features().names()) : x;
  const Indices omics = training.omics_columns();
  KernelSamples samples{.cross = Matrix::Zero(x.rows(), model.size()),
                        .diagonal = Vector::Zero(x.rows()),
                        .covariates = fresh.select_columns(training.covariate_columns())};
  const auto panel = [&](const Features& from, Index first) {
    Matrix z(from.rows(), std::min(detail::panel_width, std::ssize(omics) - first));
    for (Index j = 0; j < z.cols(); ++j) {
      from.read(omics[first + j], z.col(j));
      from.check_finite("blup", omics[first + j], z.col(j));
      z.col(j) = (z.col(j).array() - model.mean(first + j)) * std::sqrt(model.weight(first + j));
    }
    return z;
  };
  for (Index first = 0; first < std::ssize(omics); first += detail::panel_width) {
    run.stop_if_cancelled();
    const Matrix z = panel(fresh, first);
    detail::add_abt(samples.cross, z, panel(training, first));
    samples.diagonal += z.rowwise().squaredNorm();
  }
  return blup(model, components, samples, run);
}

}  // namespace omicast
