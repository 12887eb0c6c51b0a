#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <omicast/stats/detail/newton.hpp>
#include <omicast/survival/baseline_hazard.hpp>
#include <omicast/survival/detail/cox_problem.hpp>
#include <omicast/workflow/fit.hpp>
#include <omicast/workflow/linear_model.hpp>
#include <omicast/workflow/pipeline.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace omicast {

/// As `CoxDesign`, and how to estimate.
struct CoxOptions {
  Ties ties = Ties::efron;
  Vector strata{};
  Vector weights{};
  Vector offset{};
  Vector entry{};
  /// The sandwich variance, over the patient groups of the outcome. By default it is used if a
  /// patient has several samples or a weight is not whole, for then the usual one is wrong.
  std::optional<bool> robust{};
  /// With the penalty, intervals and p-values of the terms come from the profile likelihood.
  Firth firth = Firth::never;
};

struct CoxFit {
  std::vector<Term> terms{};
  /// The last iterate, which ranks patients sensibly even where an estimate is infinite.
  LinearModel risk{};
  Matrix covariance{};
  bool is_robust = false;
  double null_log_likelihood = undefined;
  double log_likelihood = undefined;
  ChiSquaredTest likelihood_ratio{};
  ChiSquaredTest score{};
  /// Undefined if an estimate is not finite.
  ChiSquaredTest wald{};
  bool converged = false;
  bool used_firth = false;
  /// One for each stratum, in rising order of label.
  std::vector<BaselineHazard> baselines{};
  CoxDesign design{};

  [[nodiscard]] bool is_finite() const {
    return converged &&
           std::ranges::count(terms, Term::Status::no_finite_estimate, &Term::status) == 0;
  }

  [[nodiscard]] Vector predict(const Features& x) const { return risk.predict(x); }
  [[nodiscard]] const Indices& inputs() const { return risk.columns; }
  [[nodiscard]] Fields save() const { return risk.save(); }
  [[nodiscard]] Fields details() const {
    return Fields()
        .set("is_finite", is_finite() ? 1 : 0)
        .set("used_firth", used_firth ? 1 : 0)
        .set("log_likelihood", log_likelihood);
  }

  /// Each sample's probability of surviving beyond each time, at an offset of 0.
  [[nodiscard]] Matrix survival(const Features& x, const Numbers& times,
                                std::optional<double> stratum = {}) const {
    const auto own = std::ranges::find(baselines, stratum.value_or(baselines.front().stratum),
                                       &BaselineHazard::stratum);
    if (own == baselines.end() || (!stratum && baselines.size() > 1)) {
      detail::fail("CoxFit::survival", "it needs the label of one of the model's ",
                   baselines.size(), " strata");
    }
    return own->survival(predict(x), times.values);
  }
};

namespace detail {

inline bool needs_robust_variance(const Survival& y, const Vector& weights) {
  return std::ranges::max(y.groups()) + 1 < y.size() ||
         (weights.array() != weights.array().floor()).any();
}

inline Matrix sandwich(const PartialLikelihood& likelihood, const NewtonIterate& last,
                       const Indices& groups) {
  const Matrix scores = weighted_scores(likelihood, likelihood.state(last.beta));
  Matrix sums = Matrix::Zero(scores.rows(), std::ranges::max(groups) + 1);
  for (Index k = 0; k < scores.cols(); ++k) {
    sums.col(groups[likelihood.sets().order()[k]]) += scores.col(k);
  }
  const Matrix influence = ab(last.covariance.inverse, sums);
  return abt(influence, influence);
}

inline std::vector<BaselineHazard> baseline_hazards(const CoxProblem& problem, const Survival& y,
                                                    const Vector& beta) {
  const PartialLikelihood& likelihood = problem.likelihood();
  const PartialLikelihood::State state = likelihood.state(beta);
  const Vector origins = atb(likelihood.origins(), beta);
  std::vector<BaselineHazard> baselines;
  for (const double label : problem.strata().labels()) {
    baselines.push_back({.stratum = label, .end = 0});
  }
  for (Index i = 0; i < y.size(); ++i) {
    double& end = baselines[problem.strata().of(i)].end;
    end = std::max(end, y.time()[i]);
  }
  likelihood.for_each_step([&](Index s, const RiskSets::Step& step, Index event) {
    baselines[step.stratum].times.push_back(step.time);
    baselines[step.stratum].log_hazards.push_back(
        std::log(state.hazards.segment(event, step.events).sum()) -
        state.risks.level[likelihood.sets().node_of(s)] - origins[step.stratum]);
  });
  for (BaselineHazard& baseline : baselines) {
    std::ranges::reverse(baseline.times);
    std::ranges::reverse(baseline.log_hazards);
    double level = -infinity;
    double sum = 0;
    for (double& rise : baseline.log_hazards) {
      if (rise > level) sum *= std::exp(std::exchange(level, rise) - rise);
      sum += std::exp(rise - level);
      rise = level + std::log(sum);
    }
  }
  return baselines;
}

inline CoxFit solve_cox(const Features& x, const Survival& y, const CoxOptions& options, bool firth,
                        bool profiles, const Run& run) {
  check_cohort("cox_ph", x, y);
  const bool is_robust = options.robust.value_or(needs_robust_variance(y, options.weights));
  if (firth && is_robust) {
    fail("cox_ph",
         "Firth's penalty has no robust variance, which repeated patients or fractional "
         "weights need; set robust to false to take the samples as independent");
  }
  CoxFit fit{
      .design = {options.ties, options.strata, options.weights, options.offset, options.entry}};
  const CoxProblem problem("cox_ph", x, y, fit.design);
  const NewtonSolver solver(problem.likelihood(), firth, run);
  const Index width = x.cols();
  const NewtonIterate first = solver.at(Vector::Zero(width));
  NewtonIterate last = first;
  fit.converged = solver.maximize(last);
  fit.null_log_likelihood = first.at.log_likelihood;
  fit.log_likelihood = last.at.log_likelihood;
  fit.baselines = baseline_hazards(problem, y, last.beta);
  fit.is_robust = is_robust;
  fit.used_firth = firth;
  fit.covariance =
      fit.is_robust ? sandwich(problem.likelihood(), last, y.groups()) : last.covariance.inverse;
  const Matrix precision =
      fit.is_robust ? partial_inverse(fit.covariance).inverse : last.at.information;

  fit.risk = {.columns = index_range(0, width), .coefficients = Vector(width)};
  const Vector sds = problem.sds();
  for (Index j = 0; j < width; ++j) {
    const double unit = sds[j] > 0 ? 1 / sds[j] : 0;
    const double beta = unit * last.beta[j];
    fit.risk.coefficients[j] = beta;
    fit.risk.intercept -= beta * problem.mean(j);
    const Term::Status status = status_of(j, first, last);
    const bool estimated = status == Term::Status::estimated;
    fit.covariance.row(j) *= estimated ? unit : undefined;
    fit.covariance.col(j) *= estimated ? unit : undefined;
    fit.terms.push_back(term_of(x.features().name(j), status, beta, fit.covariance(j, j)));
    if (estimated && firth && profiles) use_profile(fit.terms.back(), solver, last, j, unit);
  }

  const Index df = width - std::ssize(first.covariance.dependent);
  const double wald = last.beta.dot(ab(precision, last.beta).col(0));
  fit.likelihood_ratio = chi_squared_test(2 * (fit.log_likelihood - fit.null_log_likelihood), df);
  const double score = firth
                           ? NewtonSolver(problem.likelihood(), false, run).at(first.beta).decrement
                           : first.decrement;
  fit.score = chi_squared_test(score, df);
  fit.wald = chi_squared_test(fit.is_finite() ? wald : undefined, df);
  return fit;
}

/// `penalised` are the options if it comes to Firth's penalty.
inline CoxFit cox_with_fallback(const Features& x, const Survival& y, const CoxOptions& options,
                                const CoxOptions& penalised, bool profiles, const Run& run) {
  if (options.firth != Firth::always) {
    CoxFit fit = solve_cox(x, y, options, false, false, run);
    if (options.firth == Firth::never || fit.is_finite()) return fit;
  }
  return solve_cox(x, y, penalised, true, profiles, run);
}

}  // namespace detail

/// Cox's proportional-hazards regression on all columns of `x`.
inline CoxFit cox_ph(const Features& x, const Survival& y, const CoxOptions& options = {},
                     const Run& run = {}) {
  return detail::cox_with_fallback(x, y, options, options, true, run);
}

/// `cox_ph` as a predictor. The score is the log hazard ratio to the mean training patient. With
/// Firth's penalty its terms have Wald's intervals, which cost nothing, or none if patients recur.
struct Cox {
  Ties ties = Ties::efron;
  Firth firth = Firth::if_separated;

  [[nodiscard]] CoxFit fit(const Features& x, const Survival& y, const Run& run) const {
    CoxFit fit = detail::cox_with_fallback(x, y, {.ties = ties, .firth = firth},
                                           {.ties = ties, .robust = false}, false, run);
    if (fit.used_firth && detail::needs_robust_variance(y, {})) {
      fit.covariance.setConstant(undefined);
      fit.wald = {};
      for (Term& term : fit.terms) term = {term.name, term.status, {term.coefficient.value}};
    }
    return fit;
  }
};

}  // namespace omicast
