#pragma once

#include <omicast/core/covariate_basis.hpp>
#include <omicast/core/outcome.hpp>
#include <string_view>

namespace omicast::detail {

/// A trait beside its fixed effects: the part of a mixed model that no choice of features changes.
class Trait {
 public:
  Trait(std::string_view where, const Continuous& y, const Features& covariates)
      : values_(y.values()),
        groups_(y.groups()),
        fixed_(where, covariates, enough(where, y.size(), 1)) {
    enough(where, y.size(), fixed_.rank());
    residual_ = fixed_.residual(values_);
    const double size = residual_.squaredNorm();
    if (size == 0) fail(where, "y is constant, or wholly explained by the covariates");
    if (size < 1e-200 || size > 1e200) fail(where, "y is too large or too small to square");
    unexplained_ = 1 - fixed_.basis().rowwise().squaredNorm().array();
    judged_ = (unexplained_.array() > 1e-8).cast<double>();
    const double mean = judged_.dot(values_) / judged_.sum();
    sum_of_squares_ = (judged_.array() * (values_.array() - mean).square()).sum();
  }

  [[nodiscard]] Index size() const { return values_.size(); }
  [[nodiscard]] const Vector& values() const { return values_; }
  [[nodiscard]] const Indices& groups() const { return groups_; }
  [[nodiscard]] const CovariateBasis& fixed() const { return fixed_; }
  [[nodiscard]] double degrees_of_freedom() const {
    return static_cast<double>(size() - fixed_.rank());
  }

  /// P y and the diagonal of P for a model without features.
  [[nodiscard]] const Vector& residual() const { return residual_; }
  [[nodiscard]] const Vector& unexplained() const { return unexplained_; }

  /// 0 for a sample that nothing else can predict, such as the only one of a factor level; else 1.
  [[nodiscard]] const Vector& judged() const { return judged_; }

  /// 1 - PRESS/SS, from P y and the diagonal of P.
  template <class Weights, class Diagonal>
  [[nodiscard]] double predictability(const Weights& py, const Diagonal& diagonal) const {
    const auto residuals =
        judged_.array() * py.array() / (diagonal.array() + (1 - judged_.array()));
    return 1 - residuals.square().sum() / sum_of_squares_;
  }

  /// The mean diagonal of Z Z' for `count` z-scored features.
  [[nodiscard]] double mean_diagonal(Index count) const {
    return static_cast<double>(count * (size() - 1)) / static_cast<double>(size());
  }

 private:
  static Index enough(std::string_view where, Index samples, Index fixed_effects) {
    if (samples < fixed_effects + 2) {
      fail(where, "there are ", samples, " samples; two variances and ", fixed_effects,
           " fixed effects need at least ", fixed_effects + 2);
    }
    return samples;
  }

  Vector values_;
  Indices groups_;
  CovariateBasis fixed_;
  Vector residual_;
  Vector unexplained_;
  Vector judged_;
  double sum_of_squares_ = 0;
};

}  // namespace omicast::detail
