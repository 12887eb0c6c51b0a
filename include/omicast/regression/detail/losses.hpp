#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <omicast/core/outcome.hpp>
#include <omicast/survival/detail/score_likelihood.hpp>
#include <utility>

/// Negative log-likelihoods as functions of the samples' scores. They know no features, so that one
/// solver serves them all. A sample of weight 0 is as good as absent.
namespace omicast::detail {

/// The second derivative of a loss at some scores.
struct Curvature {
  /// A diagonal matrix that is at least as large.
  Vector diagonal{};
  /// The product with a change of scores, if the diagonal is not all there is.
  std::function<Vector(const Vector&)> product{};

  [[nodiscard]] Vector times(const Vector& change) const {
    return product ? product(change) : diagonal.cwiseProduct(change);
  }
};

class Loss {
 public:
  struct Value {
    double loss = 0;
    /// The negative gradient.
    Vector residuals{};
  };

  virtual ~Loss() = default;
  [[nodiscard]] virtual Value at(const Vector& scores) const = 0;
  [[nodiscard]] virtual Curvature curvature(const Vector& scores) const = 0;
  /// The best constant score; undefined if constants make no difference.
  [[nodiscard]] virtual double intercept() const = 0;
  /// The loss of a perfect model.
  [[nodiscard]] virtual double least() const { return 0; }
  /// The size of a typical score, by which the ridge penalty is made free of the trait's unit.
  [[nodiscard]] virtual double unit() const { return 1; }
};

/// Makes the loss of one outcome under the given weights.
using Losses = std::function<std::unique_ptr<const Loss>(const Vector& weights)>;

class SquaredLoss final : public Loss {
 public:
  SquaredLoss(Vector trait, Vector weights)
      : trait_(std::move(trait)), weights_(std::move(weights)) {}

  [[nodiscard]] Value at(const Vector& scores) const override {
    Vector residuals = weights_.cwiseProduct(trait_ - scores);
    return {residuals.dot(trait_ - scores) / 2, std::move(residuals)};
  }

  [[nodiscard]] Curvature curvature(const Vector& /*scores*/) const override { return {weights_}; }
  [[nodiscard]] double intercept() const override { return weights_.dot(trait_) / weights_.sum(); }

  [[nodiscard]] double unit() const override {
    const double loss = at(Vector::Constant(trait_.size(), intercept())).loss;
    return loss > 0 ? std::sqrt(2 * loss / weights_.sum()) : 1;
  }

 private:
  Vector trait_;
  Vector weights_;
};

class LogisticLoss final : public Loss {
 public:
  LogisticLoss(const Vector& labels, Vector weights)
      : signs_(2 * labels.array() - 1), weights_(std::move(weights)) {}

  [[nodiscard]] Value at(const Vector& scores) const override {
    const Eigen::ArrayXd odds = odds_against(scores);
    return {(weights_.array() * (1 + odds).log()).sum(),
            weights_.array() * signs_ * odds / (1 + odds)};
  }

  [[nodiscard]] Curvature curvature(const Vector& scores) const override {
    const Eigen::ArrayXd odds = odds_against(scores);
    return {weights_.array() * odds / (1 + odds).square()};
  }

  [[nodiscard]] double intercept() const override {
    return 2 * std::atanh((weights_.array() * signs_).sum() / weights_.sum());
  }

 private:
  /// Against each sample's own class, and small enough to be squared.
  [[nodiscard]] Eigen::ArrayXd odds_against(const Vector& scores) const {
    constexpr double limit = 300;
    return (-signs_ * scores.array()).max(-limit).min(limit).exp();
  }

  Eigen::ArrayXd signs_;
  Vector weights_;
};

class CoxLoss final : public Loss {
 public:
  CoxLoss(const Survival& y, Ties ties, const Vector& weights)
      : rows_(weighted_rows(weights)),
        likelihood_(y.select_rows(rows_), {.ties = ties, .weights = pick(weights, rows_)},
                    {"Cox", {}, std::ssize(rows_)}) {
    rows_ = pick(rows_, likelihood_.sets().order());
  }

  [[nodiscard]] Value at(const Vector& scores) const override {
    const ScoreLikelihood::State state = likelihood_.state_of_scores(pick(scores, rows_));
    return {-state.log_likelihood,
            by_sample(likelihood_.observed_events() - likelihood_.expected_events(state),
                      scores.size())};
  }

  [[nodiscard]] Curvature curvature(const Vector& scores) const override {
    const ScoreLikelihood::State state = likelihood_.state_of_scores(pick(scores, rows_));
    const Vector expected = likelihood_.expected_events(state);
    return {by_sample(expected, scores.size()), [this, state, expected](const Vector& change) {
              return by_sample(likelihood_.expected_change(state, expected, pick(change, rows_)),
                               change.size());
            }};
  }

  [[nodiscard]] double intercept() const override { return undefined; }
  [[nodiscard]] double least() const override { return -likelihood_.saturated(); }

 private:
  static Indices weighted_rows(const Vector& weights) {
    Indices rows = index_range(0, weights.size());
    std::erase_if(rows, [&](Index i) { return weights[i] == 0; });
    return rows;
  }

  [[nodiscard]] Vector by_sample(const Vector& by_place, Index samples) const {
    Vector values = Vector::Zero(samples);
    for (Index k = 0; k < by_place.size(); ++k) values[rows_[k]] = by_place[k];
    return values;
  }

  /// The sample at each place of the risk sets.
  Indices rows_;
  ScoreLikelihood likelihood_;
};

inline Losses losses_of(const Continuous& y, Ties /*ties*/) {
  return [y](const Vector& weights) { return std::make_unique<SquaredLoss>(y.values(), weights); };
}

inline Losses losses_of(const Binary& y, Ties /*ties*/) {
  return [y](const Vector& weights) {
    const auto has_weight = [&](double label) {
      return (y.labels().array() == label && weights.array() > 0).any();
    };
    if (!has_weight(0) || !has_weight(1)) {
      fail("elastic net", "all ", (weights.array() > 0).count(),
           " training samples are of one class");
    }
    return std::make_unique<LogisticLoss>(y.labels(), weights);
  };
}

inline Losses losses_of(const Survival& y, Ties ties) {
  return [y, ties](const Vector& weights) {
    if (weights.dot(y.event()) == 0) {
      fail("elastic net", "there are no events among ", (weights.array() > 0).count(),
           " training samples");
    }
    return std::make_unique<CoxLoss>(y, ties, weights);
  };
}

}  // namespace omicast::detail
