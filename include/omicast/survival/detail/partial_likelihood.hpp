#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/core/linalg.hpp>
#include <omicast/stats/detail/newton.hpp>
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

/// Cox's partial likelihood, and all that follows from its risk sets. Vectors and columns "by
/// place" follow `sets().order()`.
class PartialLikelihood final : public LogLikelihood {
 public:
  /// The risk sets at some coefficients.
  struct State {
    RiskSets::Risks risks{};
    /// For each event, its weight over the risk of its risk set.
    Vector hazards{};
    double log_likelihood = 0;
  };

  PartialLikelihood(const Matrix& x, const Survival& y, const CoxDesign& design,
                    const Strata& strata)
      : rule_(design.ties), width_(x.cols()), events_(y.events()), sets_(y, strata, design.entry) {
    const Indices& order = sets_.order();
    const Index size = std::ssize(order);
    weights_ = design.weights.size() > 0 ? pick(design.weights, order) : Vector::Ones(size);
    observed_ = weights_.cwiseProduct(pick(y.event(), order));
    offset_ = design.offset.size() > 0 ? pick(design.offset, order) : Vector::Zero(size);
    log_weights_ = design.weights.size() > 0 ? Vector(weights_.array().log()) : Vector::Zero(size);
    // Rows of zeros pad the columns to whole vector registers.
    x_ = Matrix::Zero(ceil_div(width_, padding) * padding, size);
    // Measuring from a sample of its own stratum makes a column that is constant there exactly 0.
    origins_ = Matrix::Zero(width_, strata.count());
    for (Index k = 0; k < size; ++k) {
      const Index stratum = strata.of(order[k]);
      const bool is_first = k == 0 || stratum != strata.of(order[k - 1]);
      for (Index j = 0; j < width_; ++j) {
        if (is_first) origins_(j, stratum) = x(order[k], j);
        x_(j, k) = x(order[k], j) - origins_(j, stratum);
      }
    }
    for (const RiskSets::Step& step : sets_.steps()) {
      const double sum = weights_.segment(step.end - step.events, step.events).sum();
      event_weights_.push_back(sum / static_cast<double>(step.events));
    }
  }

  [[nodiscard]] const RiskSets& sets() const { return sets_; }
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] const Vector& weights() const { return weights_; }
  [[nodiscard]] const Vector& observed_events() const { return observed_; }
  /// By place, less the origin of the stratum.
  [[nodiscard]] MatrixIn covariates() const { return x_.topRows(width_); }
  [[nodiscard]] const Matrix& origins() const { return origins_; }

  [[nodiscard]] State state(const Vector& beta) const {
    return state_of_scores(offset_ + atb(covariates(), beta));
  }

  /// The same from the log hazards by place.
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

  [[nodiscard]] Value at(const Vector& beta) const override {
    const State now = state(beta);
    const Vector expected = expected_events(now);
    return {now.log_likelihood, ab(covariates(), observed_ - expected), information(now, expected)};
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

  /// The sum of expected * x x' over samples, less that of m m' over the events' mean covariates m.
  [[nodiscard]] Matrix information(const State& state, const Vector& expected,
                                   const Vector& factors = {}) const {
    OuterProducts sum(x_.rows());
    for (Index i = 0; i < x_.cols(); ++i) sum.add(expected[i], x_.col(i).data());
    for_each_risk_set(state, [&](Index s, const RiskSets::Step& step, Index event, Vector& all,
                                 const Vector& failing) {
      // The means of tied events lie on a line, so two products serve for all of them.
      const Tied tied = tied_moments(state, step, event);
      const double factor = (factors.size() > 0 ? -factors[s] : -1) / event_weights_[s];
      if (tied.spread > 0) {
        all -= tied.mean * failing;
        sum.add(factor * tied.spread, failing.data());
      }
      sum.add(factor * tied.total, all.data());
    });
    return sum.result().topLeftCorner(width_, width_);
  }

  /// For each event, the mean covariates of its risk set.
  [[nodiscard]] Matrix event_means(const State& state) const {
    Matrix means(width_, events_);
    for_each_risk_set(state, [&](Index s, const RiskSets::Step& step, Index event, Vector& all,
                                 const Vector& failing) {
      for (Index k = 0; k < step.events; ++k) {
        means.col(event + k) =
            (state.hazards[event + k] / event_weights_[s] * (all - gone(step, k) * failing))
                .head(width_);
      }
    });
    return means;
  }

  /// As `expected_events`, but with each event's hazard times its `event_means`.
  [[nodiscard]] Matrix expected_means(const State& state, const Matrix& means) const {
    Matrix expected = Matrix::Zero(width_, x_.cols());
    Matrix hazards = Matrix::Zero(width_, sets_.nodes());
    Vector missed(width_);
    for_each_step([&](Index s, const RiskSets::Step& step, Index event) {
      missed.setZero();
      for (Index k = 0; k < step.events; ++k) {
        hazards.col(sets_.node_of(s)) += state.hazards[event + k] * means.col(event + k);
        missed += gone(step, k) * state.hazards[event + k] * means.col(event + k);
      }
      for (Index k = 0; k < step.events; ++k) {
        expected.col(step.end - step.events + k) = -state.risks.of_failing[event + k] * missed;
      }
    });
    sets_.sum_over_steps(state.risks, hazards.data(), width_, expected.data());
    return expected;
  }

  [[nodiscard]] Vector firth_gradient(const Vector& beta, const Matrix& inverse) const override {
    const State now = state(beta);
    const Matrix means = event_means(now);
    const Matrix met = expected_means(now, means);
    const Matrix turned = ab(inverse, covariates());
    const auto dots = [](const MatrixIn& a, const MatrixIn& b) {
      return Vector(a.cwiseProduct(b).colwise().sum());
    };
    const Vector lengths = dots(turned, covariates());
    Vector mean_lengths = dots(ab(inverse, means), means);
    for_each_step([&](Index s, const RiskSets::Step& step, Index event) {
      mean_lengths.segment(event, step.events) *= event_weights_[s];
    });
    const Vector own = expected_events(now).cwiseProduct(lengths) - 2 * dots(turned, met);
    return (ab(covariates(), own) - ab(met, lengths)) / 2 + ab(means, mean_lengths);
  }

  /// Visits each step with its number, and that of its first event.
  template <class Visit>
  void for_each_step(const Visit& visit) const {
    const std::vector<RiskSets::Step>& steps = sets_.steps();
    for (Index s = 0, event = 0; s < std::ssize(steps); event += steps[s++].events) {
      visit(s, steps[s], event);
    }
  }

 private:
  static constexpr Index padding = 8;

  /// By place, each sample's weighted risk times those of the events' hazards that it met.
  [[nodiscard]] Vector hazards_met(const RiskSets::Risks& risks, const Vector& of_events) const {
    Vector met = Vector::Zero(x_.cols());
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

  /// Adds up factor * v v', a panel at a time.
  class OuterProducts {
   public:
    explicit OuterProducts(Index size)
        : sum_(Matrix::Zero(size, size)), plain_(size, panel), scaled_(size, panel) {}

    void add(double factor, const double* vector) {
      const Eigen::Map<const Vector> values(vector, sum_.rows());
      plain_.col(count_) = values;
      scaled_.col(count_) = factor * values;
      if (++count_ == panel) flush();
    }

    const Matrix& result() {
      flush();
      mirror_lower(sum_);
      return sum_;
    }

   private:
    static constexpr Index panel = 128;

    void flush() {
      add_abt(sum_, scaled_.leftCols(count_), plain_.leftCols(count_));
      count_ = 0;
    }

    Matrix sum_;
    Matrix plain_;
    Matrix scaled_;
    Index count_ = 0;
  };

  /// Of `gone`, with the squared hazards of a step's events as weights.
  struct Tied {
    double total = 0;
    double mean = 0;
    double spread = 0;
  };

  [[nodiscard]] Tied tied_moments(const State& state, const RiskSets::Step& step,
                                  Index event) const {
    const auto weight = [&](Index k) {
      return state.hazards[event + k] * state.hazards[event + k];
    };
    if (step.events == 1) return {.total = weight(0)};
    Tied tied;
    for (Index k = 0; k < step.events; ++k) {
      tied.total += weight(k);
      tied.mean += weight(k) * gone(step, k);
    }
    tied.mean /= tied.total;
    for (Index k = 0; k < step.events; ++k) {
      tied.spread += weight(k) * std::pow(gone(step, k) - tied.mean, 2);
    }
    return tied;
  }

  /// How much of a step's failing samples has left by its event k.
  [[nodiscard]] double gone(const RiskSets::Step& step, Index k) const {
    return k == 0 || rule_ == Ties::breslow
               ? 0
               : static_cast<double>(k) / static_cast<double>(step.events);
  }

  /// Also gives `visit` the sums of risk times covariates, over the risk set and the failing.
  template <class Visit>
  void for_each_risk_set(const State& state, const Visit& visit) const {
    sums_.resize(x_.rows(), sets_.nodes());
    sets_.sum_over_samples(state.risks, x_.data(), x_.rows(), sums_.data());
    Vector all(x_.rows());
    Vector failing = Vector::Zero(x_.rows());
    for_each_step([&](Index s, const RiskSets::Step& step, Index event) {
      all = sums_.col(sets_.node_of(s));
      if (step.events > 1) failing.setZero();
      for (Index k = 0; step.events > 1 && k < step.events; ++k) {
        failing += state.risks.of_failing[event + k] * x_.col(step.end - step.events + k);
      }
      visit(s, step, event, all, failing);
    });
  }

  Ties rule_;
  Index width_;
  Index events_;
  RiskSets sets_;
  Matrix x_;
  Matrix origins_;
  Vector weights_;
  Vector log_weights_;
  Vector observed_;
  Vector offset_;
  /// The mean weight of each step's events.
  std::vector<double> event_weights_;
  /// Room that is kept between iterations, so one likelihood serves one thread.
  mutable Matrix sums_;
};

}  // namespace detail
}  // namespace omicast
