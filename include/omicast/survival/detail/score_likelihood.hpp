#pragma once

#include <cmath>
#include <omicast/survival/detail/risk_sets.hpp>
#include <vector>

namespace omicast {

/// What a Cox model knows of its samples beside their covariates. Each vector is empty, or has one
/// number for each sample.
struct CoxDesign {
  Ties ties = Ties::efron;
  /// Samples of equal label share a baseline hazard.
  Vector strata{};
  Vector weights{};
  /// Added to the log hazard.
  Vector offset{};
  /// A sample is at risk only after this time.
  Vector entry{};
};

namespace detail {

/// Cox's partial likelihood as a function of the samples' log hazards. Vectors and columns "by
/// place" follow `sets().order()`.
class ScoreLikelihood {
 public:
  /// The risk sets at some log hazards.
  struct State {
    RiskSets::Risks risks{};
    /// For each event, its weight over the risk of its risk set.
    Vector hazards{};
    double log_likelihood = 0;
  };

  ScoreLikelihood(const Survival& y, const CoxDesign& design, const Strata& strata)
      : rule_(design.ties), events_(y.events()), sets_(y, strata, design.entry) {
    const Indices& order = sets_.order();
    const Index size = std::ssize(order);
    weights_ = design.weights.size() > 0 ? pick(design.weights, order) : Vector::Ones(size);
    observed_ = weights_.cwiseProduct(pick(y.event(), order));
    log_weights_ = design.weights.size() > 0 ? Vector(weights_.array().log()) : Vector::Zero(size);
    for (const RiskSets::Step& step : sets_.steps()) {
      const double sum = weights_.segment(step.end - step.events, step.events).sum();
      event_weights_.push_back(sum / static_cast<double>(step.events));
    }
  }

  [[nodiscard]] const RiskSets& sets() const { return sets_; }
  [[nodiscard]] const Vector& weights() const { return weights_; }
  [[nodiscard]] const Vector& observed_events() const { return observed_; }

  /// From the log hazards by place.
  [[nodiscard]] State state_of_scores(const Vector& eta) const {
    State state{sets_.risks(eta + log_weights_), Vector(events_)};
    Vector totals(sets_.nodes());
    const Vector ones = Vector::Ones(eta.size());
    sets_.sum_over_samples(state.risks, ones.data(), RiskSets::scalar, totals.data());
    Vector weights(events_);
    for_each_step([&](Index s, const RiskSets::Step& step, Index event) {
      const Index node = sets_.node_of(s);
      double failing = 0;
      for (Index k = 0; k < step.events; ++k) failing += state.risks.of_failing[event + k];
      for (Index k = 0; k < step.events; ++k) {
        const Index i = step.end - step.events + k;
        state.log_likelihood += weights_[i] * (eta[i] - state.risks.level[node]);
        state.hazards[event + k] = totals[node] - gone(step, k) * failing;
        weights[event + k] = event_weights_[s];
      }
    });
    state.log_likelihood -= (weights.array() * state.hazards.array().log()).sum();
    state.hazards = weights.cwiseQuotient(state.hazards);
    return state;
  }

  /// By place, each sample's weighted risk times the hazard that it met. `factors`, one for each
  /// step, multiply the hazards.
  [[nodiscard]] Vector expected_events(const State& state, const Vector& factors = {}) const {
    Vector hazards = state.hazards;
    if (factors.size() > 0) {
      for_each_step([&](Index s, const RiskSets::Step& step, Index event) {
        hazards.segment(event, step.events) *= factors[s];
      });
    }
    return hazards_met(state.risks, hazards);
  }

  /// By place, how far the `expected` events move along a small change of the log hazards.
  [[nodiscard]] Vector expected_change(const State& state, const Vector& expected,
                                       const Vector& change) const {
    Vector sums(sets_.nodes());
    sets_.sum_over_samples(state.risks, change.data(), RiskSets::scalar, sums.data());
    Vector falls = state.hazards.cwiseAbs2();
    for_each_step([&](Index s, const RiskSets::Step& step, Index event) {
      double failing = 0;
      for (Index k = 0; k < step.events; ++k) {
        failing += state.risks.of_failing[event + k] * change[step.end - step.events + k];
      }
      for (Index k = 0; k < step.events; ++k) {
        falls[event + k] *= (sums[sets_.node_of(s)] - gone(step, k) * failing) / event_weights_[s];
      }
    });
    return expected.cwiseProduct(change) - hazards_met(state.risks, falls);
  }

  /// The likelihood of a model that puts all events in their order, with tied ones at equal risk.
  [[nodiscard]] double saturated() const {
    double sum = 0;
    for_each_step([&](Index s, const RiskSets::Step& step, Index /*event*/) {
      const double total = event_weights_[s] * static_cast<double>(step.events);
      for (Index k = 0; k < step.events; ++k) {
        sum -= event_weights_[s] * std::log(total * (1 - gone(step, k)));
      }
    });
    return sum;
  }

  /// Visits each step with its number, and that of its first event.
  template <class Visit>
  void for_each_step(const Visit& visit) const {
    const std::vector<RiskSets::Step>& steps = sets_.steps();
    for (Index s = 0, event = 0; s < std::ssize(steps); event += steps[s++].events) {
      visit(s, steps[s], event);
    }
  }

 protected:
  [[nodiscard]] Index events() const { return events_; }
  /// The mean weight of a step's events.
  [[nodiscard]] double event_weight(Index step) const { return event_weights_[step]; }

  /// How much of a step's failing samples has left by its event k.
  [[nodiscard]] double gone(const RiskSets::Step& step, Index k) const {
    return k == 0 || rule_ == Ties::breslow
               ? 0
               : static_cast<double>(k) / static_cast<double>(step.events);
  }

 private:
  /// By place, each sample's weighted risk times those of the events' hazards that it met.
  [[nodiscard]] Vector hazards_met(const RiskSets::Risks& risks, const Vector& of_events) const {
    Vector met = Vector::Zero(weights_.size());
    Vector hazards = Vector::Zero(sets_.nodes());
    for_each_step([&](Index s, const RiskSets::Step& step, Index event) {
      double missed = 0;
      for (Index k = 0; k < step.events; ++k) {
        hazards[sets_.node_of(s)] += of_events[event + k];
        missed += gone(step, k) * of_events[event + k];
      }
      for (Index k = 0; k < step.events; ++k) {
        met[step.end - step.events + k] = -missed * risks.of_failing[event + k];
      }
    });
    sets_.sum_over_steps(risks, hazards.data(), RiskSets::scalar, met.data());
    return met;
  }

  Ties rule_;
  Index events_;
  RiskSets sets_;
  Vector weights_;
  Vector log_weights_;
  Vector observed_;
  std::vector<double> event_weights_;
};

}  // namespace detail
}  // namespace omicast
