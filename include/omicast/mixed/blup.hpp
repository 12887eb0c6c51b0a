#pragma once

#include <omicast/mixed/kernel_blup.hpp>
#include <omicast/mixed/reml.hpp>
#include <omicast/workflow/held_out.hpp>
#include <omicast/workflow/linear_model.hpp>
#include <vector>

namespace omicast {

/// The columns are the omics features, then the covariates.
struct BlupModel : LinearModel {
  VarianceComponents variance{};
  /// Omics columns that were constant in training.
  Index constant_columns = 0;

  [[nodiscard]] Fields details() const {
    return Fields()
        .set("va", variance.va)
        .set("ve", variance.ve)
        .set("heritability", variance.heritability)
        .set("at_boundary", variance.boundary != Boundary::none ? 1 : 0);
  }
};

/// The fit as one effect for each feature, per unit of that feature. Z-scoring leaves constant
/// features out.
inline BlupModel linear_blup(const MixedModel& mixed, const MixedFit& fit, const Run& run = {}) {
  detail::check_size("linear_blup", "weights", fit.weights.size(), mixed.size());
  const Features& x = mixed.features();
  const Indices omics = x.omics_columns();
  Vector effects(std::ssize(omics));
  for_each_column(x.select_columns(omics), run, [&](Index j, const ColumnRef& values) {
    const double sum = ((values.array() - mixed.mean(j)) * fit.weights.array()).sum();
    effects[j] = fit.lambda * mixed.weight(j) * sum;
  });

  const LinearModel fixed = detail::fixed_part(x, fit.fixed_effects);
  BlupModel model{{.intercept = fixed.intercept}, fit};
  Indices kept;
  for (Index j = 0; j < effects.size(); ++j) {
    model.intercept -= effects[j] * mixed.mean(j);
    const bool constant = mixed.weight(j) == 0;
    model.constant_columns += constant ? 1 : 0;
    if (!constant || mixed.scaling() == Scaling::center) kept.push_back(j);
  }
  model.columns = detail::pick(omics, kept);
  model.columns.insert(model.columns.end(), fixed.columns.begin(), fixed.columns.end());
  model.coefficients.resize(std::ssize(model.columns));
  model.coefficients << detail::pick(effects, kept), fixed.coefficients;
  return model;
}

/// Ridge regression on all features, with the penalty estimated from the likelihood. Covariates
/// are not shrunk.
struct Blup {
  Scaling scaling = Scaling::z_score;
  Likelihood likelihood = Likelihood::reml;

  [[nodiscard]] BlupModel fit(const Features& x, const Continuous& y, const Run& run) const {
    const MixedModel mixed(x, y, scaling, run);
    return linear_blup(mixed, reml(mixed, likelihood, run), run);
  }

  /// Without z-scores, which differ between folds, all folds follow from one kernel.
  [[nodiscard]] std::vector<HeldOut> predict_folds(const Features& x, const Continuous& y,
                                                   const Splits& splits, const Run& run) const {
    if (scaling == Scaling::z_score || x.cols() < x.rows()) {
      return refit_folds(*this, x, y, splits, run);
    }
    const Kernel whole = linear_kernel(x, scaling, run);
    const Features samples =
        with_covariates(kernel_samples(whole), x.select_columns(x.covariate_columns()));
    std::vector<HeldOut> folds(splits.size());
    const auto predict = [&](Index s, const Run& own) {
      const Indices train = complement(splits[s].test, y.size());
      const KernelBlup recipe{.kernel = centered_on(whole, train), .likelihood = likelihood};
      const auto model = recipe.fit(samples.select_rows(train), y.select_rows(train), own);
      folds[s] = {model.predict(samples.select_rows(splits[s].test)),
                  ~boost::dynamic_bitset<>(x.cols())};
    };
    parallel_for(std::ssize(splits), run, predict, "folds");
    return folds;
  }

 private:
  /// The kernel of features centred on the mean of the given samples.
  static Kernel centered_on(const Kernel& kernel, const Indices& samples) {
    Vector share = Vector::Zero(kernel.size());
    for (const Index i : samples) share[i] = 1 / static_cast<double>(samples.size());
    Vector means = detail::ab(kernel.matrix(), share);
    means.array() -= share.dot(means) / 2;
    Matrix centered = kernel.matrix();
    for (Index j = 0; j < centered.cols(); ++j) centered.col(j).array() -= means.array() + means[j];
    return Kernel(std::move(centered));
  }
};

}  // namespace omicast
