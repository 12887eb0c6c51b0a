#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <omicast/core/linalg.hpp>
#include <omicast/core/outcome.hpp>
#include <ranges>
#include <vector>

namespace omicast {

/// How events at the same time enter Cox's likelihood.
enum class Ties : std::uint8_t { efron, breslow };

namespace detail {

/// Cox's partial likelihood. The risk sets are built from the last time back, first as sums of
/// risks and then as mean covariates; the information is matrix products of those.
class PartialLikelihood {
 public:
  struct Value {
    double log_likelihood = 0;
    Vector gradient{};
    Matrix information{};
  };

  PartialLikelihood(const Matrix& x, const Survival& y, Ties rule)
      : rule_(rule), events_(y.events()), width_(x.cols()) {
    // Latest first, and within a time the events last.
    Indices order;
    const std::vector<Survival::Tie> ties = y.ties();
    for (const Survival::Tie& tie : std::views::reverse(ties)) {
      for (const double event : {0.0, 1.0}) {
        for (const Index i : tie.samples) {
          if (y.event()[i] == event) order.push_back(i);
        }
      }
      if (tie.events == 0) continue;
      steps_.push_back({steps_.empty() ? 0 : steps_.back().end, std::ssize(order), tie.events});
    }
    // Those censored before the first event are in no risk set. Measuring from a sample that is in
    // all makes a column that is constant among the rest exactly 0.
    order.resize(steps_.empty() ? 0 : steps_.back().end);
    // Rows of zeros pad the columns to whole vector registers.
    x_ = Matrix::Zero(ceil_div(width_, padding) * padding, std::ssize(order));
    for (Index k = 0; k < x_.cols(); ++k) {
      for (Index j = 0; j < width_; ++j) x_(j, k) = x(order[k], j) - x(order[0], j);
    }
    is_event_ = pick(y.event(), order);
  }

  [[nodiscard]] Value at(const Vector& beta) const {
    const RiskSets sets = risk_sets(atb(x_.topRows(width_), beta));
    const Vector expected = expected_events(sets);
    return {.log_likelihood = is_event_.dot(sets.log_risk) - sets.totals.array().log().sum(),
            .gradient = ab(x_.topRows(width_), is_event_ - expected),
            .information = information(sets, expected).topLeftCorner(width_, width_)};
  }

 private:
  static constexpr Index padding = 8;

  /// A time with events. Its risk set is the samples before `end`, the last `events` of which fail.
  struct Step {
    Index first = 0;
    Index end = 0;
    Index events = 0;
  };

  /// Risks are relative to the highest in their step's risk set, so that none overflows or
  /// vanishes.
  struct RiskSets {
    Vector log_risk{};
    Vector risk{};
    /// For each step, what brings the sums of the step before to its level.
    Vector rescale{};
    /// For each event, the risk of its risk set.
    Vector totals{};
  };

  /// How much of a step's failing samples is still at risk at its event k.
  [[nodiscard]] double present(const Step& step, Index k) const {
    return k == 0 || rule_ == Ties::breslow
               ? 1
               : 1 - static_cast<double>(k) / static_cast<double>(step.events);
  }

  [[nodiscard]] RiskSets risk_sets(Vector eta) const {
    RiskSets sets{.rescale = Vector::Ones(std::ssize(steps_)), .totals = Vector(events_)};
    double level = -infinity;
    for (Index s = 0; s < std::ssize(steps_); ++s) {
      const double before = level;
      for (Index i = steps_[s].first; i < steps_[s].end; ++i) level = std::max(level, eta[i]);
      for (Index i = steps_[s].first; i < steps_[s].end; ++i) eta[i] -= level;
      if (level > before) sets.rescale[s] = std::exp(before - level);
    }
    sets.risk = eta.array().exp();
    sets.log_risk = std::move(eta);
    double sum = 0;
    for (Index s = 0, event = 0; s < std::ssize(steps_); ++s) {
      const Step& step = steps_[s];
      double failing = 0;
      sum *= sets.rescale[s];
      for (Index i = step.first; i < step.end - step.events; ++i) sum += sets.risk[i];
      for (Index i = step.end - step.events; i < step.end; ++i) failing += sets.risk[i];
      for (Index k = 0; k < step.events; ++k) {
        sets.totals[event++] = sum + present(step, k) * failing;
      }
      sum += failing;
    }
    return sets;
  }

  /// Each sample's risk times the hazard that it met.
  [[nodiscard]] Vector expected_events(const RiskSets& sets) const {
    Vector expected = sets.risk;
    double hazard = 0;
    for (Index s = std::ssize(steps_) - 1, event = events_; s >= 0; --s) {
      const Step& step = steps_[s];
      double on_failing = hazard;
      for (Index k = step.events - 1; k >= 0; --k) {
        const double rise = 1 / sets.totals[--event];
        hazard += rise;
        on_failing += present(step, k) * rise;
      }
      for (Index i = step.first; i < step.end; ++i) {
        expected[i] *= i < step.end - step.events ? hazard : on_failing;
      }
      hazard *= sets.rescale[s];
    }
    return expected;
  }

  /// The sum of expected * x x' over samples, less that of m m' over the risk sets' means m.
  [[nodiscard]] Matrix information(const RiskSets& sets, const Vector& expected) const {
    constexpr Index panel = 128;
    const Index rows = x_.rows();
    Matrix sum = Matrix::Zero(rows, rows);
    Matrix work(rows, panel);
    for (Index first = 0; first < x_.cols(); first += panel) {
      const Index count = std::min(panel, x_.cols() - first);
      for (Index k = 0; k < count; ++k) work.col(k) = expected[first + k] * x_.col(first + k);
      add_abt(sum, work.leftCols(count), x_.middleCols(first, count));
    }
    Vector at_risk = Vector::Zero(rows);
    Vector failing(rows);
    for (Index s = 0, event = 0; s < std::ssize(steps_); ++s) {
      const Step& step = steps_[s];
      if (sets.rescale[s] != 1) at_risk *= sets.rescale[s];
      for (Index i = step.first; i < step.end; ++i) at_risk += sets.risk[i] * x_.col(i);
      failing = sets.risk[step.end - 1] * x_.col(step.end - 1);
      for (Index i = step.end - step.events; i < step.end - 1; ++i) {
        failing += sets.risk[i] * x_.col(i);
      }
      for (Index k = 0; k < step.events; ++k) {
        const Index slot = event % panel;
        work.col(slot) = (at_risk - (1 - present(step, k)) * failing) * (1 / sets.totals[event++]);
        if (slot + 1 == panel || event == events_) {
          add_abt(sum, work.leftCols(slot + 1), work.leftCols(slot + 1), -1);
        }
      }
    }
    mirror_lower(sum);
    return sum;
  }

  Ties rule_;
  Index events_;
  Index width_;
  /// A column for each sample.
  Matrix x_;
  Vector is_event_;
  std::vector<Step> steps_;
};

}  // namespace detail
}  // namespace omicast
