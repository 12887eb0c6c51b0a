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

/// Cox's partial likelihood. One pass builds the risk sets from the last time back; the
/// information is then two matrix products, not an outer product for each sample.
class PartialLikelihood {
 public:
  struct Value {
    double log_likelihood = 0;
    Vector gradient{};
    Matrix information{};
  };

  PartialLikelihood(const Matrix& x, const Survival& y, Ties rule)
      : rule_(rule), events_(y.events()) {
    // Latest first, and within a time the events last.
    Indices order;
    const std::vector<Survival::Tie> ties = y.ties();
    for (const Survival::Tie& tie : std::views::reverse(ties)) {
      for (const double event : {0.0, 1.0}) {
        for (const Index i : tie.samples) {
          if (y.event()[i] == event) order.push_back(i);
        }
      }
      if (tie.events > 0) steps_.push_back({.end = std::ssize(order), .events = tie.events});
    }
    // Those censored before the first event are in no risk set. Measuring from a sample that is in
    // all makes a column that is constant among the rest exactly 0.
    order.resize(steps_.empty() ? 0 : steps_.back().end);
    x_ = pick_block(x, order, index_range(0, x.cols())).transpose();
    if (!order.empty()) x_.colwise() -= Vector(x_.col(0));
  }

  [[nodiscard]] Value at(const Vector& beta) const {
    const Index width = x_.rows();
    const Vector eta = atb(x_, beta);
    Value value{.gradient = Vector::Zero(width)};
    // Risks are relative to the highest so far, so that no risk set overflows or vanishes.
    Vector risk(eta.size());
    std::vector<Hazard> hazards(steps_.size());
    Matrix means(width, events_);
    Vector sum_x = Vector::Zero(width);
    Vector failing_x(width);
    double sum = 0;
    double level = -infinity;
    for (Index s = 0, next = 0, event = 0; s < std::ssize(steps_); ++s) {
      const auto [end, events] = steps_[s];
      const double highest = std::max(level, eta.segment(next, end - next).maxCoeff());
      hazards[s].rescale = highest > level ? std::exp(level - highest) : 1;
      level = highest;
      sum *= hazards[s].rescale;
      sum_x *= hazards[s].rescale;
      double failing = 0;
      failing_x.setZero();
      for (; next < end; ++next) {
        risk[next] = std::exp(eta[next] - level);
        const bool fails = next >= end - events;
        (fails ? failing : sum) += risk[next];
        (fails ? failing_x : sum_x) += risk[next] * x_.col(next);
        if (!fails) continue;
        value.log_likelihood += eta[next] - level;
        value.gradient += x_.col(next);
      }
      for (Index k = 0; k < events; ++k, ++event) {
        const double present =
            rule_ == Ties::efron ? 1 - static_cast<double>(k) / static_cast<double>(events) : 1;
        const double total = sum + present * failing;
        value.log_likelihood -= std::log(total);
        means.col(event) = (sum_x + present * failing_x) / total;
        value.gradient -= means.col(event);
        hazards[s].on_survivors += 1 / total;
        hazards[s].on_failing += present / total;
      }
      sum += failing;
      sum_x += failing_x;
    }
    value.information = Matrix::Zero(width, width);
    add_aat_lower(value.information, x_ * expected_events(risk, hazards).cwiseSqrt().asDiagonal());
    add_aat_lower(value.information, means, -1);
    mirror_lower(value.information);
    return value;
  }

 private:
  /// A time with events. Its risk set is the samples before `end`.
  struct Step {
    Index end = 0;
    Index events = 0;
  };

  struct Hazard {
    double on_survivors = 0;
    double on_failing = 0;
    double rescale = 1;
  };

  /// Each sample's risk times the hazard that it met.
  [[nodiscard]] Vector expected_events(Vector risk, const std::vector<Hazard>& hazards) const {
    double earlier = 0;
    for (Index s = std::ssize(steps_) - 1; s >= 0; --s) {
      const Index first = s > 0 ? steps_[s - 1].end : 0;
      const auto [end, events] = steps_[s];
      risk.segment(first, end - events - first) *= earlier + hazards[s].on_survivors;
      risk.segment(end - events, events) *= earlier + hazards[s].on_failing;
      earlier = (earlier + hazards[s].on_survivors) * hazards[s].rescale;
    }
    return risk;
  }

  Ties rule_;
  Index events_;
  /// A column for each sample.
  Matrix x_;
  std::vector<Step> steps_;
};

}  // namespace detail
}  // namespace omicast
