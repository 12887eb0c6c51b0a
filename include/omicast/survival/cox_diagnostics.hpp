#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <omicast/stats/kaplan_meier.hpp>
#include <omicast/survival/cox.hpp>
#include <vector>

/// Checks of a Cox model against the data that it was fitted to.
namespace omicast {

struct CoxResiduals {
  /// The event, less the hazard that the sample met.
  Vector martingale{};
  Vector deviance{};
  /// A row for each sample: its part in the gradient, before weighting.
  Matrix score{};
  /// A row for each of the `events`: its covariates less their mean over its risk set.
  Matrix schoenfeld{};
  /// The samples with an event, by stratum and time.
  Indices events{};
};

namespace detail {

inline Vector scaled_coefficients(std::string_view where, const CoxFit& fit,
                                  const CoxProblem& problem) {
  check_size(where, "columns in x", problem.likelihood().width(), fit.risk.coefficients.size());
  return fit.risk.coefficients.cwiseProduct(problem.sds());
}

}  // namespace detail

inline CoxResiduals cox_residuals(const CoxFit& fit, const Features& x, const Survival& y) {
  const detail::CoxProblem problem("cox_residuals", x, y, fit.design);
  const detail::PartialLikelihood& likelihood = problem.likelihood();
  const auto state = likelihood.state(detail::scaled_coefficients("cox_residuals", fit, problem));
  const Indices& order = likelihood.sets().order();
  const Vector sds = problem.sds();
  const Vector expected = likelihood.expected_events(state);
  const Matrix scores = detail::weighted_scores(likelihood, state);

  CoxResiduals residuals{Vector::Zero(y.size()), Vector::Zero(y.size()),
                         Matrix::Zero(y.size(), x.cols()), Matrix(y.events(), x.cols())};
  for (Index k = 0; k < std::ssize(order); ++k) {
    const Index i = order[k];
    const double hazard = expected[k] / likelihood.weights()[k];
    const double martingale = residuals.martingale[i] = y.event()[i] - hazard;
    const double deviance = -2 * (martingale + (y.event()[i] == 1 ? std::log(hazard) : 0));
    residuals.deviance[i] = std::copysign(std::sqrt(std::max(deviance, 0.0)), martingale);
    residuals.score.row(i) = scores.col(k).cwiseProduct(sds) / likelihood.weights()[k];
  }

  const Matrix columns = detail::schoenfeld_columns(likelihood, likelihood.event_means(state));
  std::vector<std::tuple<Index, double, Index, Index>> events;
  likelihood.for_each_step([&](Index /*s*/, const detail::RiskSets::Step& step, Index event) {
    for (Index k = 0; k < step.events; ++k) {
      events.emplace_back(step.stratum, step.time, order[step.end - step.events + k], event + k);
    }
  });
  std::ranges::sort(events);
  for (const auto& [stratum, time, sample, column] : events) {
    residuals.schoenfeld.row(std::ssize(residuals.events)) = columns.col(column).cwiseProduct(sds);
    residuals.events.push_back(sample);
  }
  return residuals;
}

/// The scale of time along which a coefficient might drift.
enum class TimeScale : std::uint8_t { kaplan_meier, identity, log };

struct ProportionalHazardsTest {
  /// Undefined for a term that was not estimated.
  std::vector<ChiSquaredTest> terms{};
  ChiSquaredTest global{};
};

namespace detail {

/// The time of each step on that scale, less its mean over the events.
inline Vector step_times(const RiskSets& sets, const Survival& y, const Vector& entry,
                         TimeScale scale) {
  const SurvivalCurve curve = kaplan_meier(y, entry);
  Vector times(sets.steps().size());
  double sum = 0;
  for (Index s = 0; s < times.size(); ++s) {
    const RiskSets::Step& step = sets.steps()[s];
    times[s] = scale == TimeScale::log ? std::log(step.time) : step.time;
    if (scale == TimeScale::kaplan_meier) {
      const auto own =
          std::ranges::lower_bound(curve.steps, step.time, {}, &SurvivalCurve::Step::time);
      times[s] = own == curve.steps.begin() ? 0 : 1 - (own - 1)->survival.value;
    }
    sum += static_cast<double>(step.events) * times[s];
  }
  if (!std::isfinite(sum)) fail("test_proportional_hazards", "an event at time 0 has no log time");
  return times.array() - sum / static_cast<double>(y.events());
}

}  // namespace detail

/// The score test of each coefficient changing linearly with time (Grambsch and Therneau 1994).
inline ProportionalHazardsTest test_proportional_hazards(
    const CoxFit& fit, const Features& x, const Survival& y,
    TimeScale scale = TimeScale::kaplan_meier) {
  constexpr std::string_view where = "test_proportional_hazards";
  const detail::CoxProblem problem(where, x, y, fit.design);
  const detail::PartialLikelihood& likelihood = problem.likelihood();
  const auto state = likelihood.state(detail::scaled_coefficients(where, fit, problem));
  const Vector times = detail::step_times(likelihood.sets(), y, fit.design.entry, scale);

  Matrix weights(y.events(), 2);
  likelihood.for_each_step([&](Index s, const detail::RiskSets::Step& step, Index event) {
    weights.col(0).segment(event, step.events) =
        likelihood.weights().segment(step.end - step.events, step.events);
    weights.col(1).segment(event, step.events) =
        times[s] * weights.col(0).segment(event, step.events);
  });
  Indices kept = index_range(0, x.cols());
  std::erase_if(kept, [&](Index j) { return fit.terms[j].status != Term::Status::estimated; });
  const Matrix scores = detail::pick_block(
      detail::ab(detail::schoenfeld_columns(likelihood, likelihood.event_means(state)), weights),
      kept, {0, 1});
  const auto information = [&](const Vector& factors) {
    return detail::pick_block(
        likelihood.information(state, likelihood.expected_events(state, factors), factors), kept,
        kept);
  };
  const Matrix cross = information(times);
  Matrix variance = information(times.array().square());
  const Matrix regression = detail::ab(cross, detail::partial_inverse(information({})).inverse);
  detail::add_ab(variance, regression, cross, -1);
  // At a penalised estimate the model's own gradient is not 0, and is no sign of drift.
  const Vector score = scores.col(1) - detail::ab(regression, scores.col(0));

  ProportionalHazardsTest test{std::vector<ChiSquaredTest>(x.cols())};
  for (Index k = 0; k < score.size(); ++k) {
    test.terms[kept[k]] = detail::chi_squared_test(score[k] * score[k] / variance(k, k), 1);
  }
  const detail::PartialInverse precision = detail::partial_inverse(variance);
  test.global = detail::chi_squared_test(score.dot(detail::ab(precision.inverse, score).col(0)),
                                         score.size() - std::ssize(precision.dependent));
  return test;
}

}  // namespace omicast
