#pragma once

#include <omicast/core/partial_inverse.hpp>
#include <omicast/mixed/detail/trait.hpp>
#include <omicast/regression/detail/feature_products.hpp>
#include <omicast/workflow/splits.hpp>
#include <omicast/workflow/step.hpp>
#include <optional>
#include <vector>

namespace omicast {
namespace detail {

/// PLS on some of the samples, which it sees only through their kernel (Rannar et
/// al. 1994). Vectors cover all samples, so those that do not train get their errors for free.
class PlsSolver {
 public:
  PlsSolver(const Trait& y, const FeatureProducts& kernel, const Indices& held_out)
      : fixed_(y.fixed().basis()),
        trains_(Vector::Ones(y.size())),
        weights_(Vector::Zero(y.size())),
        fitted_(weights_) {
    for (const Index i : held_out) trains_[i] = 0;
    const Matrix seen = trains_.asDiagonal() * fixed_;
    to_fixed_ = ab(seen, partial_inverse(atb(seen, seen)).inverse);
    errors_ = without_fixed(y.residual());
    negligible_ = 1e-11 * errors_.norm() * kernel.trace();
  }

  /// What the kernel is to multiply for the next component.
  [[nodiscard]] Vector direction() const { return trains_.cwiseProduct(errors_); }

  /// Does nothing once the features have no more to give.
  void add_component(const Vector& kernel_times_direction) {
    Vector score = without_fixed(kernel_times_direction);
    Vector dual = direction();
    Vector product = kernel_times_direction;
    // Gram-Schmidt needs a second pass to be orthogonal to rounding.
    for (std::size_t step = 0; step < 2 * scores_.size(); ++step) {
      const std::size_t k = step % scores_.size();
      const double share = scores_[k].dot(trains_.cwiseProduct(score));
      score -= share * scores_[k];
      dual -= share * duals_[k];
      product -= share * products_[k];
    }
    const double length = trains_.cwiseProduct(score).norm();
    if (length <= negligible_) return;
    scores_.emplace_back(score / length);
    duals_.emplace_back(dual / length);
    products_.emplace_back(product / length);
    const double loading = scores_.back().dot(direction());
    errors_ -= loading * scores_.back();
    weights_ += loading * duals_.back();
    fitted_ += loading * products_.back();
  }

  [[nodiscard]] Index components() const { return std::ssize(scores_); }
  [[nodiscard]] double held_out_squares() const { return (errors_ - direction()).squaredNorm(); }
  /// The features' part of the fit is the kernel times these.
  [[nodiscard]] const Vector& weights() const { return weights_; }
  [[nodiscard]] const Vector& fitted() const { return fitted_; }

 private:
  [[nodiscard]] Vector without_fixed(const Vector& values) const {
    return values - ab(fixed_, atb(to_fixed_, values));
  }

  Matrix fixed_;
  Matrix to_fixed_;
  Vector trains_;
  Vector weights_;
  Vector fitted_;
  Vector errors_;
  double negligible_ = 0;
  std::vector<Vector> scores_;
  std::vector<Vector> duals_;
  std::vector<Vector> products_;
};

/// One product with the kernel serves all solvers.
inline void add_components(const FeatureProducts& kernel, std::vector<PlsSolver>& solvers,
                           const Run& run) {
  run.stop_if_cancelled();
  Matrix directions(solvers.front().weights().size(), std::ssize(solvers));
  for (Index s = 0; s < directions.cols(); ++s) directions.col(s) = solvers[s].direction();
  const Matrix products = kernel.times(directions, run);
  for (Index s = 0; s < directions.cols(); ++s) solvers[s].add_component(products.col(s));
}

}  // namespace detail

struct PlsModel : LinearModel {
  /// Fewer than were asked for if the features span no more.
  Index components = 0;
  /// If they were chosen, the mean squared held-out error with 0, 1, ... components.
  Vector errors{};

  [[nodiscard]] Fields details() const {
    return Fields().set("components", static_cast<double>(components));
  }
};

/// Partial least squares regression. Covariates are fitted first, and are not shrunk.
struct Pls {
  /// If not given, the number up to `max_components` with the least error in `folds`.
  std::optional<Index> components{};
  Index max_components = 15;
  KFold folds{};
  Scaling scaling = Scaling::z_score;

  [[nodiscard]] PlsModel fit(const Features& x, const Continuous& y, const Run& run) const {
    detail::check_between("Pls", "the number of components",
                          static_cast<double>(components.value_or(max_components)), 0, 10'000);
    detail::check_cohort("Pls", x, y);
    const detail::Trait trait("Pls", y, x.select_columns(x.covariate_columns()));
    const detail::FeatureProducts kernel("Pls", x, scaling, components.value_or(2 * max_components),
                                         components ? 1 : folds.folds, run);
    const Vector errors = components ? Vector() : held_out_errors(trait, kernel, y, run);
    const Index wanted = components ? *components : rising_order(errors).front();
    std::vector<detail::PlsSolver> solvers{{trait, kernel, {}}};
    const detail::PlsSolver& solver = solvers.front();
    for (Index k = 0; k < wanted && solver.components() == k; ++k) {
      detail::add_components(kernel, solvers, run);
    }

    LinearModel model = kernel.model_of(solver.weights(), run);
    model.add(detail::fixed_part(x, trait.fixed().effects(y.values() - solver.fitted())));
    return {std::move(model), solver.components(), errors};
  }

 private:
  [[nodiscard]] Vector held_out_errors(const detail::Trait& trait,
                                       const detail::FeatureProducts& kernel, const Continuous& y,
                                       const Run& run) const {
    std::vector<detail::PlsSolver> solvers;
    double tested = 0;
    for (const Split& split : detail::fillable(folds, y).split(y, run.seed)) {
      solvers.emplace_back(trait, kernel, split.test);
      tested += static_cast<double>(split.test.size());
    }
    Vector errors = Vector::Zero(std::min(max_components, y.size()) + 1);
    for (Index k = 0; k < errors.size(); ++k) {
      if (k > 0) detail::add_components(kernel, solvers, run);
      for (const detail::PlsSolver& solver : solvers) {
        errors[k] += solver.held_out_squares() / tested;
      }
    }
    return errors;
  }
};

}  // namespace omicast
