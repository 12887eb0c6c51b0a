#pragma once

#include <algorithm>
#include <boost/math/tools/roots.hpp>
#include <cmath>
#include <omicast/core/columns.hpp>
#include <omicast/core/partial_inverse.hpp>
#include <omicast/stats/distributions.hpp>
#include <omicast/survival/detail/partial_likelihood.hpp>
#include <omicast/workflow/step.hpp>
#include <utility>
#include <vector>

namespace omicast::detail {

/// The checked likelihood of z-scored covariates.
class CoxProblem {
 public:
  CoxProblem(std::string_view where, const Features& x, const Survival& y, const CoxDesign& design)
      : moments_(x.cols()),
        strata_(where, design.strata, y.size()),
        likelihood_(checked(where, x, y, design), y, design, strata_) {}

  [[nodiscard]] const PartialLikelihood& likelihood() const { return likelihood_; }
  [[nodiscard]] const Strata& strata() const { return strata_; }
  [[nodiscard]] double mean(Index j) const { return moments_[j].mean; }

  [[nodiscard]] Vector sds() const {
    Vector values(moments_.size());
    for (Index j = 0; j < values.size(); ++j) values[j] = moments_[j].sd;
    return values;
  }

 private:
  Matrix checked(std::string_view where, const Features& x, const Survival& y,
                 const CoxDesign& design) {
    check_cohort(where, x, y);
    if (y.events() == 0) fail(where, "there are no events among ", y.size(), " samples");
    if (x.cols() >= x.rows()) {
      fail(where, "x has ", x.cols(), " columns and only ", x.rows(),
           " samples; select features first");
    }
    check_entry(where, y, design.entry);
    if (design.offset.size() > 0) check_size(where, "offsets", design.offset.size(), y.size());
    check_finite(where, "offset", design.offset);
    if (design.weights.size() > 0) {
      check_size(where, "weights", design.weights.size(), y.size());
      check_samples(
          where, "the weight", design.weights, {}, [](double w) { return w > 0 && w < infinity; },
          "positive and finite");
    }
    Matrix z(x.rows(), x.cols());
    read_centered(where, x, 0, true, z, moments_.data());
    return z;
  }

  std::vector<Moments> moments_;
  Strata strata_;
  PartialLikelihood likelihood_;
};

struct CoxIterate {
  Vector beta{};
  /// With Firth's penalty, if there is one.
  PartialLikelihood::Value at{};
  PartialInverse covariance{};
  Vector step{};
  /// Twice the gain that the step promises. At beta = 0 it is the score statistic.
  double decrement = 0;
};

/// Newton's method with step halving, on the plain or the penalised likelihood.
class CoxSolver {
 public:
  CoxSolver(const PartialLikelihood& likelihood, bool firth, const Run& run)
      : likelihood_(likelihood), firth_(firth), run_(run) {}

  /// The step leaves the coefficient `held` as it is.
  [[nodiscard]] CoxIterate at(Vector beta, Index held = -1) const {
    CoxIterate point{std::move(beta)};
    point.at = likelihood_.at(point.beta);
    point.covariance = partial_inverse(point.at.information);
    const Matrix& inverse = point.covariance.inverse;
    if (firth_) {
      point.at.log_likelihood += point.covariance.log_determinant / 2;
      point.at.gradient += likelihood_.firth_gradient(point.beta, inverse);
    }
    point.step = ab(inverse, point.at.gradient);
    if (held >= 0 && inverse(held, held) > 0) {
      point.step -= point.step[held] / inverse(held, held) * inverse.col(held);
      point.step[held] = 0;
    }
    point.decrement = point.step.dot(point.at.gradient);
    return point;
  }

  /// Returns whether it converged.
  bool maximize(CoxIterate& current, Index held = -1) const {
    constexpr int most_halvings = 30;
    // The information leaves out the penalty's curvature, so with one, convergence is only linear.
    const int most_iterations = firth_ ? 1000 : 100;
    const double tolerance = firth_ ? 1e-17 : 1e-9;
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
      run_.stop_if_cancelled();
      const bool last = current.decrement < tolerance;
      Vector step = current.step;
      for (int halving = 0;; ++halving, step /= 2) {
        if (halving == most_halvings) return current.decrement < 1e-9;
        CoxIterate next = at(current.beta + step, held);
        if (!is_progress(current, next, step)) continue;
        current = std::move(next);
        break;
      }
      if (last) return true;
    }
    return false;
  }

  /// The highest likelihood that a value of coefficient j allows, starting from `near`.
  [[nodiscard]] double profile(const CoxIterate& near, Index j, double value) const {
    const Matrix& inverse = near.covariance.inverse;
    Vector beta = near.beta + (value - near.beta[j]) / inverse(j, j) * inverse.col(j);
    beta[j] = value;
    CoxIterate point = at(std::move(beta), j);
    maximize(point, j);
    return point.covariance.dependent == near.covariance.dependent ? point.at.log_likelihood
                                                                   : -infinity;
  }

  /// Where the profile has fallen by the 95% limit, on the side that `direction` gives.
  [[nodiscard]] double profile_limit(const CoxIterate& best, Index j, double direction) const {
    const double unit = direction * std::sqrt(best.covariance.inverse(j, j));
    const auto excess = [&](double distance) {
      const double fall = best.at.log_likelihood - profile(best, j, best.beta[j] + distance * unit);
      return std::sqrt(std::clamp(2 * fall, 0.0, 100.0)) - normal_975;
    };
    double inner = 0;
    double outer = normal_975;
    while (excess(outer) < 0) {
      inner = std::exchange(outer, 1.5 * outer);
      if (outer > 100) return direction * infinity;
    }
    std::uintmax_t iterations = 60;
    const auto [low, high] = boost::math::tools::toms748_solve(
        excess, inner, outer, boost::math::tools::eps_tolerance<double>(32), iterations);
    return best.beta[j] + (low + high) / 2 * unit;
  }

 private:
  [[nodiscard]] bool is_progress(const CoxIterate& current, const CoxIterate& next,
                                 const Vector& step) const {
    const double floor =
        current.at.log_likelihood - 1e-12 * (1 + std::abs(current.at.log_likelihood));
    if (!std::isfinite(next.decrement) || next.at.log_likelihood < floor) return false;
    // A step that lands as far beyond the top as it began before it would swing for ever.
    return !firth_ || (next.covariance.dependent == current.covariance.dependent &&
                       step.dot(next.at.gradient) >= -0.5 * step.dot(current.at.gradient));
  }

  const PartialLikelihood& likelihood_;
  bool firth_;
  const Run& run_;
};

/// For each event, in the order of the steps, its covariates less their mean over its risk set.
inline Matrix schoenfeld_columns(const PartialLikelihood& likelihood, const Matrix& means) {
  Matrix residuals(means.rows(), means.cols());
  Vector mean(means.rows());
  likelihood.for_each_step([&](Index /*s*/, const RiskSets::Step& step, Index event) {
    mean = means.middleCols(event, step.events).rowwise().mean();
    for (Index k = 0; k < step.events; ++k) {
      residuals.col(event + k) = likelihood.covariates().col(step.end - step.events + k) - mean;
    }
  });
  return residuals;
}

/// By place, each sample's part in the gradient.
inline Matrix weighted_scores(const PartialLikelihood& likelihood,
                              const PartialLikelihood::State& state) {
  const Matrix means = likelihood.event_means(state);
  const Matrix schoenfeld = schoenfeld_columns(likelihood, means);
  const Vector expected = likelihood.expected_events(state);
  Matrix scores = likelihood.expected_means(state, means);
  for (Index i = 0; i < scores.cols(); ++i) {
    scores.col(i) -= expected[i] * likelihood.covariates().col(i);
  }
  likelihood.for_each_step([&](Index /*s*/, const RiskSets::Step& step, Index event) {
    for (Index k = 0; k < step.events; ++k) {
      const Index i = step.end - step.events + k;
      scores.col(i) += likelihood.weights()[i] * schoenfeld.col(event + k);
    }
  });
  return scores;
}

}  // namespace omicast::detail
