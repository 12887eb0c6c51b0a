#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <omicast/core/columns.hpp>
#include <omicast/core/linalg.hpp>
#include <omicast/core/partial_inverse.hpp>
#include <omicast/stats/distributions.hpp>
#include <omicast/survival/partial_likelihood.hpp>
#include <omicast/workflow/fit.hpp>
#include <omicast/workflow/linear_model.hpp>
#include <omicast/workflow/pipeline.hpp>
#include <string>
#include <utility>
#include <vector>

namespace omicast {

struct CoxTerm {
  enum class Status : std::uint8_t {
    estimated,
    /// The likelihood keeps rising as the coefficient grows.
    no_finite_estimate,
    /// Constant, or determined by earlier columns.
    redundant,
  };

  std::string name{};
  Status status = Status::estimated;
  /// The log hazard ratio and its Wald p-value. Undefined unless the term is estimated.
  Estimate coefficient{};
  double p_value = undefined;
};

struct CoxFit {
  std::vector<CoxTerm> terms{};
  /// The last iterate, which ranks patients sensibly even where an estimate is infinite.
  LinearModel risk{};
  Matrix covariance{};
  double null_log_likelihood = undefined;
  double log_likelihood = undefined;
  ChiSquaredTest likelihood_ratio{};
  ChiSquaredTest score{};
  /// Undefined if an estimate is not finite.
  ChiSquaredTest wald{};
  bool converged = false;

  [[nodiscard]] Vector predict(const Features& x) const { return risk.predict(x); }
  [[nodiscard]] const Indices& inputs() const { return risk.columns; }
  [[nodiscard]] Fields save() const { return risk.save(); }
};

namespace detail {

struct CoxIterate {
  Vector beta{};
  PartialLikelihood::Value at{};
  PartialInverse covariance{};
  Vector step{};
  /// Twice the gain that the step promises. At beta = 0 it is the score statistic.
  double decrement = 0;

  CoxIterate(const PartialLikelihood& likelihood, Vector start)
      : beta(std::move(start)),
        at(likelihood.at(beta)),
        covariance(partial_inverse(at.information)),
        step(ab(covariance.inverse, at.gradient)),
        decrement(step.dot(at.gradient)) {}
};

/// Newton's method with step halving. Returns whether it converged.
inline bool maximize(const PartialLikelihood& likelihood, CoxIterate& current, const Run& run) {
  constexpr int most_iterations = 100;
  constexpr int most_halvings = 30;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    run.stop_if_cancelled();
    const bool last = current.decrement < 1e-9;
    const double floor = current.at.log_likelihood - 1e-12 * (1 - current.at.log_likelihood);
    Vector step = current.step;
    for (int halving = 0;; ++halving, step /= 2) {
      if (halving == most_halvings) return last;
      CoxIterate next(likelihood, current.beta + step);
      if (!std::isfinite(next.decrement) || next.at.log_likelihood < floor) continue;
      current = std::move(next);
      break;
    }
    if (last) return true;
  }
  return false;
}

/// Near a finite maximum Newton's steps shrink quadratically. Along a ridge to infinity they keep
/// their length while the gain vanishes, or the information itself rounds to nothing.
inline CoxTerm::Status status_of(Index j, const CoxIterate& first, const CoxIterate& last) {
  if (first.covariance.inverse(j, j) == 0) return CoxTerm::Status::redundant;
  const bool still_moving = std::abs(last.step[j]) > 1e-4 * std::max(1.0, std::abs(last.beta[j]));
  const bool flat = last.covariance.inverse(j, j) == 0 ||
                    last.covariance.inverse(j, j) > 1e10 * first.covariance.inverse(j, j);
  return still_moving || flat ? CoxTerm::Status::no_finite_estimate : CoxTerm::Status::estimated;
}

}  // namespace detail

/// Cox's proportional-hazards regression on all columns of `x`.
inline CoxFit cox_ph(const Features& x, const Survival& y, Ties ties = Ties::efron,
                     const Run& run = {}) {
  detail::check_cohort("cox_ph", x, y);
  if (y.events() == 0) detail::fail("cox_ph", "there are no events among ", y.size(), " samples");
  if (x.cols() >= x.rows()) {
    detail::fail("cox_ph", "x has ", x.cols(), " columns and only ", x.rows(),
                 " samples; select features first");
  }
  const Index width = x.cols();
  Matrix z(x.rows(), width);
  std::vector<Moments> moments(width);
  detail::read_centered("cox_ph", x, 0, true, z, moments.data());
  const detail::PartialLikelihood likelihood(z, y, ties);
  const detail::CoxIterate first(likelihood, Vector::Zero(width));
  detail::CoxIterate last = first;

  CoxFit fit;
  fit.converged = detail::maximize(likelihood, last, run);
  fit.covariance = last.covariance.inverse;
  fit.null_log_likelihood = first.at.log_likelihood;
  fit.log_likelihood = last.at.log_likelihood;
  fit.risk = {.columns = index_range(0, width), .coefficients = Vector(width)};
  bool finite = fit.converged;
  for (Index j = 0; j < width; ++j) {
    const double unit = moments[j].sd > 0 ? 1 / moments[j].sd : 0;
    const double beta = unit * last.beta[j];
    fit.risk.coefficients[j] = beta;
    fit.risk.intercept -= beta * moments[j].mean;
    CoxTerm term{.name = x.features().name(j), .status = detail::status_of(j, first, last)};
    const bool estimated = term.status == CoxTerm::Status::estimated;
    fit.covariance.row(j) *= estimated ? unit : undefined;
    fit.covariance.col(j) *= estimated ? unit : undefined;
    if (estimated) {
      term.coefficient = detail::symmetric_interval(beta, std::sqrt(fit.covariance(j, j)));
      term.p_value = detail::two_sided_normal_p(beta / term.coefficient.standard_error);
    }
    finite = finite && term.status != CoxTerm::Status::no_finite_estimate;
    fit.terms.push_back(std::move(term));
  }
  const Index df = width - std::ssize(first.covariance.dependent);
  const double wald = last.beta.dot(detail::ab(last.at.information, last.beta).col(0));
  fit.likelihood_ratio =
      detail::chi_squared_test(2 * (fit.log_likelihood - fit.null_log_likelihood), df);
  fit.score = detail::chi_squared_test(first.decrement, df);
  fit.wald = detail::chi_squared_test(finite ? wald : undefined, df);
  return fit;
}

/// `cox_ph` as a predictor. The score is the log hazard ratio to the mean training patient.
struct Cox {
  Ties ties = Ties::efron;

  [[nodiscard]] CoxFit fit(const Features& x, const Survival& y, const Run& run) const {
    return cox_ph(x, y, ties, run);
  }
};

}  // namespace omicast
