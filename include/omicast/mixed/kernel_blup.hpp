#pragma once

#include <omicast/mixed/kernel_scores.hpp>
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

struct KernelBlupModel : KernelScores {
  MixedFit fit;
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
    const Indices rows = detail::kernel_rows(x, kernel.size());
    const MixedModel model(kernel.select(rows), y, x.select_columns(x.covariate_columns()));
    MixedFit estimates = reml(model, likelihood, run);
    Vector weights = Vector::Zero(kernel.size());
    for (Index i = 0; i < x.rows(); ++i) {
      weights[rows[i]] += estimates.lambda * estimates.weights[i];
    }
    KernelScores scores{detail::ab(kernel.matrix(), weights),
                        detail::fixed_part(x, estimates.fixed_effects)};
    return {std::move(scores), std::move(estimates)};
  }
};

}  // namespace omicast
