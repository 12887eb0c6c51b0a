#pragma once

#include <omicast/mixed/detail/trait.hpp>
#include <omicast/mixed/kernel.hpp>
#include <omicast/workflow/step.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace omicast {

/// The data of y = X b + g + e, with g ~ N(0, K va) and e ~ N(0, I ve). X is an intercept and any
/// covariates. `reml`, `press` and `blup` take it.
class MixedModel {
 public:
  /// K is `linear_kernel(x, scaling)`, though it is not formed if there are few features. The
  /// covariates are those of `x`, which stays borrowed.
  MixedModel(const Features& x, const Continuous& y, Scaling scaling = Scaling::z_score,
             const Run& run = {})
      : trait_(trait_of(x, y)), x_(x), scaling_(scaling) {
    const Features omics = x.select_columns(x.omics_columns());
    moments_.resize(omics.cols());
    if (3 * omics.cols() < 2 * x.rows()) {
      z_.resize(x.rows(), omics.cols());
      detail::read_centered(where, omics, 0, scaling == Scaling::z_score, z_, moments_.data());
      z_ *= std::sqrt(normalize_by(z_.squaredNorm()));
    } else {
      Matrix gram = detail::gram(where, omics, scaling, run, moments_.data());
      gram *= normalize_by(gram.trace());
      kernel_ = Kernel(std::move(gram));
    }
  }

  /// K is taken as it is, so va is in its units.
  MixedModel(const Kernel& kernel, const Continuous& y, const Features& covariates = {})
      : trait_(where, y, covariates),
        kernel_(kernel),
        mean_diagonal_(kernel.matrix().diagonal().mean()) {
    detail::check_size(where, "samples in the kernel", kernel.size(), y.size());
    detail::check_kernel_size(where, kernel.size());
    if (mean_diagonal_ <= 0 && !kernel.matrix().isZero(0)) detail::refuse_indefinite_kernel();
  }

  [[nodiscard]] Index size() const { return trait_.size(); }
  [[nodiscard]] const detail::Trait& trait() const { return trait_; }

  [[nodiscard]] Scaling scaling() const { return scaling_; }

  /// Of K. It is 0 if no feature varies.
  [[nodiscard]] double mean_diagonal() const { return mean_diagonal_; }

  /// K, or else `factor()` with K = factor * factor'.
  [[nodiscard]] const std::optional<Kernel>& kernel() const { return kernel_; }
  [[nodiscard]] const Matrix& factor() const { return z_; }

  [[nodiscard]] Matrix kernel_times(const detail::MatrixIn& m) const {
    return kernel_ ? detail::ab(kernel_->matrix(), m) : detail::ab(z_, detail::atb(z_, m));
  }

  /// The features, unless the model was made from a kernel.
  [[nodiscard]] const Features& features() const {
    if (!x_) detail::fail(where, "the model was made from a kernel, so it has no features");
    return *x_;
  }

  /// K is the sum over omics columns j of weight(j) * (x_j - mean(j)) * (x_j - mean(j))'.
  [[nodiscard]] double mean(Index j) const { return moments_[j].mean; }
  [[nodiscard]] double weight(Index j) const {
    const double sd = moments_[j].sd;
    if (sd == 0) return 0;
    return scaling_ == Scaling::z_score ? normalizer_ / sd / sd : normalizer_;
  }

 private:
  static constexpr std::string_view where = "MixedModel";

  static detail::Trait trait_of(const Features& x, const Continuous& y) {
    detail::check_cohort(where, x, y);
    return {where, y, x.select_columns(x.covariate_columns())};
  }

  double normalize_by(double trace) {
    mean_diagonal_ = trace > 0 ? 1 : 0;
    normalizer_ = trace > 0 ? static_cast<double>(size()) / trace : 0;
    return normalizer_;
  }

  detail::Trait trait_;
  std::optional<Features> x_;
  Scaling scaling_ = Scaling::z_score;
  std::vector<Moments> moments_;
  std::optional<Kernel> kernel_;
  Matrix z_;
  double mean_diagonal_ = 0;
  double normalizer_ = 0;
};

}  // namespace omicast
