#pragma once

#include <cmath>
#include <omicast/mixed/reml.hpp>
#include <omicast/workflow/fit.hpp>
#include <omicast/workflow/linear_model.hpp>
#include <omicast/workflow/pipeline.hpp>
#include <utility>

namespace omicast {

/// The `x` for `KernelBlup`: one column that numbers the kernel's samples. Covariates may follow.
inline Features kernel_samples(const Kernel& kernel) {
  return Vector(Vector::LinSpaced(kernel.size(), 0, static_cast<double>(kernel.size() - 1)));
}

namespace detail {

inline Indices kernel_rows(const Features& x, const Kernel& kernel) {
  const Vector numbers = x.column(0);
  Indices rows(x.rows());
  for (Index i = 0; i < x.rows(); ++i) {
    const double number = numbers[i];
    if (number != std::floor(number) || number < 0 ||
        number >= static_cast<double>(kernel.size())) {
      fail("KernelBlup", "x is ", number, " at sample ", x.samples().describe(i),
           "; its first column must number samples of the kernel, below ", kernel.size());
    }
    rows[i] = static_cast<Index>(number);
  }
  return rows;
}

/// X b as a model of the covariate columns of `x`.
inline LinearModel fixed_part(const Features& x, const MixedFit& fit) {
  return {.intercept = fit.fixed_effects[0],
          .columns = x.covariate_columns(),
          .coefficients = fit.fixed_effects.tail(fit.fixed_effects.size() - 1)};
}

}  // namespace detail

struct KernelBlupModel {
  MixedFit fit;
  Kernel kernel;
  Indices training_samples;
  LinearModel fixed;

  [[nodiscard]] Vector predict(const Features& x) const {
    const Matrix cross =
        detail::pick_block(kernel.matrix(), training_samples, detail::kernel_rows(x, kernel));
    return fixed.predict(x) + fit.lambda * detail::atb(cross, fit.weights);
  }
};

/// BLUP from a given kernel over training and new samples alike. Its `x` is rows of
/// `kernel_samples(kernel)`. Validation is honest if the kernel was made without the outcome.
struct KernelBlup {
  Kernel kernel;
  Likelihood likelihood = Likelihood::reml;

  [[nodiscard]] KernelBlupModel fit(const Features& x, const Continuous& y, const Run& run) const {
    if (x.omics_columns() != Indices{0}) {
      detail::fail("KernelBlup", "x must be rows of kernel_samples(kernel), and any covariates");
    }
    Indices rows = detail::kernel_rows(x, kernel);
    const MixedModel model(kernel.select(rows), y, x.select_columns(x.covariate_columns()));
    MixedFit estimates = reml(model, likelihood, run);
    LinearModel fixed = detail::fixed_part(x, estimates);
    return {std::move(estimates), kernel, std::move(rows), std::move(fixed)};
  }
};

}  // namespace omicast
