#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/core/linalg.hpp>
#include <omicast/stats/detail/newton.hpp>
#include <omicast/survival/detail/score_likelihood.hpp>

namespace omicast::detail {

/// Cox's partial likelihood as a function of the coefficients.
class PartialLikelihood final : public ScoreLikelihood, public LogLikelihood {
 public:
  PartialLikelihood(const Matrix& x, const Survival& y, const CoxDesign& design,
                    const Strata& strata)
      : ScoreLikelihood(y, design, strata), width_(x.cols()) {
    const Indices& order = sets().order();
    const Index size = std::ssize(order);
    offset_ = design.offset.size() > 0 ? pick(design.offset, order) : Vector::Zero(size);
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
  }

  [[nodiscard]] Index width() const { return width_; }
  /// By place, less the origin of the stratum.
  [[nodiscard]] MatrixIn covariates() const { return x_.topRows(width_); }
  [[nodiscard]] const Matrix& origins() const { return origins_; }

  [[nodiscard]] State state(const Vector& beta) const {
    return state_of_scores(offset_ + atb(covariates(), beta));
  }

  [[nodiscard]] Value at(const Vector& beta) const override {
    const State now = state(beta);
    const Vector expected = expected_events(now);
    return {now.log_likelihood, ab(covariates(), observed_events() - expected),
            information(now, expected)};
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
      const double factor = (factors.size() > 0 ? -factors[s] : -1) / event_weight(s);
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
    Matrix means(width_, events());
    for_each_risk_set(state, [&](Index s, const RiskSets::Step& step, Index event, Vector& all,
                                 const Vector& failing) {
      for (Index k = 0; k < step.events; ++k) {
        means.col(event + k) =
            (state.hazards[event + k] / event_weight(s) * (all - gone(step, k) * failing))
                .head(width_);
      }
    });
    return means;
  }

  /// As `expected_events`, but with each event's hazard times its `event_means`.
  [[nodiscard]] Matrix expected_means(const State& state, const Matrix& means) const {
    Matrix expected = Matrix::Zero(width_, x_.cols());
    Matrix hazards = Matrix::Zero(width_, sets().nodes());
    Vector missed(width_);
    for_each_step([&](Index s, const RiskSets::Step& step, Index event) {
      missed.setZero();
      for (Index k = 0; k < step.events; ++k) {
        hazards.col(sets().node_of(s)) += state.hazards[event + k] * means.col(event + k);
        missed += gone(step, k) * state.hazards[event + k] * means.col(event + k);
      }
      for (Index k = 0; k < step.events; ++k) {
        expected.col(step.end - step.events + k) = -state.risks.of_failing[event + k] * missed;
      }
    });
    sets().sum_over_steps(state.risks, hazards.data(), width_, expected.data());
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
      mean_lengths.segment(event, step.events) *= event_weight(s);
    });
    const Vector own = expected_events(now).cwiseProduct(lengths) - 2 * dots(turned, met);
    return (ab(covariates(), own) - ab(met, lengths)) / 2 + ab(means, mean_lengths);
  }

 private:
  static constexpr Index padding = 8;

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

  /// Also gives `visit` the sums of risk times covariates, over the risk set and the failing.
  template <class Visit>
  void for_each_risk_set(const State& state, const Visit& visit) const {
    sums_.resize(x_.rows(), sets().nodes());
    sets().sum_over_samples(state.risks, x_.data(), x_.rows(), sums_.data());
    Vector all(x_.rows());
    Vector failing = Vector::Zero(x_.rows());
    for_each_step([&](Index s, const RiskSets::Step& step, Index event) {
      all = sums_.col(sets().node_of(s));
      if (step.events > 1) failing.setZero();
      for (Index k = 0; step.events > 1 && k < step.events; ++k) {
        failing += state.risks.of_failing[event + k] * x_.col(step.end - step.events + k);
      }
      visit(s, step, event, all, failing);
    });
  }

  Index width_;
  Matrix x_;
  Matrix origins_;
  Vector offset_;
  /// Room that is kept between iterations, so one likelihood serves one thread.
  mutable Matrix sums_;
};

}  // namespace omicast::detail
