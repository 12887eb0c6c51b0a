#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <omicast/regression/detail/column_products.hpp>
#include <omicast/regression/detail/coordinate_descent.hpp>
#include <omicast/regression/detail/growing_cholesky.hpp>
#include <omicast/regression/detail/losses.hpp>
#include <omicast/regression/detail/sketch.hpp>
#include <omicast/workflow/linear_model.hpp>
#include <utility>
#include <vector>

namespace omicast::detail {

/// Minimises a loss plus an elastic-net penalty, each time from where the last solution lay.
///
/// It is an active-set Newton method. The Hessian's factor follows the variables that come and go,
/// and is recomputed only when slow progress has cost as much as that would. With many more
/// variables than samples, coordinate descent finds the steps. `ProductBounds` finds the variables
/// that must enter, so the result is optimal over all columns.
class NetSolver {
 public:
  /// The weights sum to 1, and `spreads` are the columns' standard deviations under them.
  NetSolver(const Sketch& sketch, const Losses& losses, Vector weights, Vector spreads,
            double alpha, bool standardize, const Run& run)
      : sketch_(sketch),
        run_(run),
        loss_(losses(weights)),
        weights_(std::move(weights)),
        spreads_(std::move(spreads)),
        alpha_(alpha),
        standardize_(standardize),
        bounds_(sketch, standardize ? spreads_ : Vector(spreads_.cwiseSign())),
        scores_(Vector::Zero(weights_.size())) {
    if (const double intercept = loss_->intercept(); is_defined(intercept)) {
      members_.push_back({.values = Vector::Ones(weights_.size()), .beta = intercept});
      scores_.setConstant(intercept);
    }
    at_ = loss_->at(scores_);
    null_loss_ = at_.loss;
    // Residuals cannot get below the rounding of the scores.
    noise_ = 1e-11 * at_.residuals.norm() + 1e-13 * std::abs(scores_[0]);
    for (const Index j : sketch.x().covariate_columns()) enter(j);
  }

  /// Takes the coefficients of a like problem as the first guess.
  void start_from(const LinearModel& guess) {
    for (Index k = 0; k < guess.coefficients.size(); ++k) {
      const Index j = guess.columns[k];
      if (sketch_.x().block(j) == Features::covariate_block || !enter(j)) continue;
      Member& member = members_.back();
      member.beta = guess.coefficients[k] * spreads_[j];
      member.sign = std::copysign(1.0, member.beta);
      scores_ += member.beta * member.values;
    }
    at_ = loss_->at(scores_);
  }

  /// Fits the covariates alone, and returns the lasso penalty below which a feature joins them.
  double entry_penalty() {
    minimize(false);
    const double largest = bounds_.largest(centered_residuals(), run_);
    return largest > 1e3 * noise_ ? largest : 0;
  }

  /// After `entry_penalty`: whether the covariates' fit would run on for ever.
  bool drifts() {
    if (sketch_.x().covariate_columns().empty() || members_.empty()) return false;
    factor_.clear();
    const Vector change = newton().cwiseProduct(weights_.cwiseSign());
    return change.maxCoeff() - change.minCoeff() > 0.1 * loss_->unit() || explained() > 1 - 1e-6;
  }

  /// Returns whether it converged.
  bool solve(double penalty) {
    lasso_ = alpha_ * penalty;
    ridge_ = (1 - alpha_) * penalty / loss_->unit();
    return minimize(true);
  }

  /// Of all samples, whatever their weight.
  [[nodiscard]] const Vector& scores() const { return scores_; }

  /// The share of the deviance that the model explains.
  [[nodiscard]] double explained() const {
    const double total = null_loss_ - loss_->least();
    return total > 0 ? (null_loss_ - at_.loss) / total : 0;
  }

  /// In the units of the input, with columns in rising order.
  [[nodiscard]] LinearModel model() const {
    LinearModel model;
    std::vector<std::pair<Index, double>> effects;
    for (const Member& member : members_) {
      if (member.column == Axis::absent) {
        model.intercept += member.beta;
      } else if (member.beta != 0) {
        effects.emplace_back(member.column, member.beta / spreads_[member.column]);
        model.intercept -= effects.back().second * member.mean;
      }
    }
    std::ranges::sort(effects);
    model.coefficients.resize(std::ssize(effects));
    for (const auto& [column, effect] : effects) {
      model.coefficients[std::ssize(model.columns)] = effect;
      model.columns.push_back(column);
    }
    return model;
  }

 private:
  using Member = NetMember;

  bool enter(Index j) {
    bounds_.ignore(j);
    if (spreads_[j] == 0) return false;
    Member member{.column = j, .values = sketch_.x().column(j)};
    member.mean = weights_.dot(member.values);
    member.values = (member.values.array() - member.mean) * (1 / spreads_[j]);
    if (sketch_.x().block(j) != Features::covariate_block) {
      member.factor = standardize_ ? 1 : 1 / spreads_[j];
    }
    members_.push_back(std::move(member));
    return true;
  }

  [[nodiscard]] Vector centered_residuals() const {
    return at_.residuals - at_.residuals.sum() * weights_;
  }

  [[nodiscard]] bool is_wide() const {
    return ridge_ > 0 && std::ssize(members_) > std::max<Index>(3 * weights_.size(), 1000);
  }

  [[nodiscard]] std::vector<const Vector*> columns() const {
    std::vector<const Vector*> list(members_.size());
    std::ranges::transform(members_, list.begin(),
                           [](const Member& member) { return &member.values; });
    return list;
  }

  /// From its column's product with the residuals.
  [[nodiscard]] double slope_of(const Member& member, double product) const {
    return product - member.factor * (lasso_ * member.sign + ridge_ * member.factor * member.beta);
  }

  /// Of the scores, on the way to the targets.
  [[nodiscard]] Vector change_to_targets() const {
    Vector steps(members_.size());
    std::ranges::transform(members_, steps.data(),
                           [](const Member& member) { return member.target - member.beta; });
    return column_sum(columns(), steps, scores_.size(), run_);
  }

  bool minimize(bool admits) {
    constexpr int most_steps = 2000;
    double before = infinity;
    for (int step = 0; step < most_steps; ++step) {
      double worst = 0;
      const Matrix products = column_dots(columns(), at_.residuals, run_);
      for (Index k = 0; Member & member : members_) {
        member.slope = slope_of(member, products(k++));
        worst = std::max(worst, std::abs(member.slope));
      }
      // The norm of the residuals is the slope that a column of noise would have.
      const double chance = at_.residuals.norm();
      const double tolerance = (is_wide() ? 1e-3 : 1e-6) * chance + noise_;
      if (worst > before / 10) ++wasted_steps_;
      // A search costs more than a step, so it waits until the residuals have nearly settled.
      const bool searches =
          worst <= tolerance || (before == infinity ? false : worst < chance / 30);
      const bool grew = admits && searches && admit(tolerance);
      if (worst <= tolerance && !grew) return true;
      before = grew ? infinity : worst;
      run_.stop_if_cancelled();
      const bool moved = is_wide() ? move(descend()) : move(newton());
      if (!moved) return false;
    }
    return false;
  }

  /// Lets in the columns that most want to.
  bool admit(double tolerance) {
    const std::size_t before = members_.size();
    const std::size_t most = std::max<std::size_t>(20, before);
    for (const auto& [j, product] : bounds_.above(lasso_, centered_residuals(), run_)) {
      if (members_.size() == before + most) break;
      if ((std::abs(product) - lasso_) / (standardize_ ? 1 : spreads_[j]) <= tolerance) continue;
      enter(j);
      members_.back().sign = std::copysign(1.0, product);
      members_.back().slope = slope_of(members_.back(), members_.back().values.dot(at_.residuals));
    }
    return members_.size() > before;
  }

  void extend_factor() {
    constexpr Index panel = 16;
    const Index size = std::ssize(members_);
    if (factor_.size() == 0 || wasted_steps_ > 1 + size / 16) {
      factor_.clear();
      curvature_ = loss_->curvature(scores_);
      factored_ridge_ = ridge_;
      stiffness_ = 1;
      wasted_steps_ = 0;
    }
    const Index old = factor_.size();
    if (old == size) return;
    const std::vector<const Vector*> all = columns();
    Matrix hessian(size, size - old);
    for (Index first = old; first < size; first += panel) {
      Matrix bent(scores_.size(), std::min(panel, size - first));
      for (Index k = 0; k < bent.cols(); ++k) bent.col(k) = curvature_.times(*all[first + k]);
      const Index end = first + bent.cols();
      hessian.block(0, first - old, end, bent.cols()) =
          column_dots(std::span(all).first(end), bent, run_);
    }
    for (Index k = old; k < size; ++k) {
      hessian(k, k - old) += factored_ridge_ * std::pow(members_[k].factor, 2);
    }
    factor_.append(hessian);
  }

  /// Sets the targets to the minimum of the quadratic model, dropping each variable that reaches 0
  /// on the way. Returns the change of the scores.
  Vector newton() {
    extend_factor();
    for (Member& member : members_) member.target = member.beta;
    for (double left = 1 / stiffness_; factor_.size() > 0;) {
      Vector step(factor_.size());
      for (Index k = 0; k < step.size(); ++k) step[k] = left * members_[k].slope;
      step = factor_.solve(std::move(step));
      double share = 1;
      Index blocker = Axis::absent;
      for (Index k = 0; lasso_ > 0 && k < step.size(); ++k) {
        if (members_[k].sign * (members_[k].target + share * step[k]) >= 0) continue;
        share = std::max(-members_[k].target / step[k], 0.0);
        blocker = k;
      }
      for (Index k = 0; k < step.size(); ++k) members_[k].target += share * step[k];
      if (blocker == Axis::absent) break;
      members_[blocker].target = 0;
      factor_.remove(blocker);
      std::rotate(members_.begin() + blocker, members_.begin() + blocker + 1, members_.end());
      left *= 1 - share;
    }
    return change_to_targets();
  }

  /// The same by coordinate descent, roughly.
  Vector descend() {
    constexpr Index most_wasted = 4;
    // Only a curvature that is not diagonal is costly to renew.
    if (factor_.size() > 0 || !curvature_.product || wasted_steps_ > most_wasted) {
      factor_.clear();
      curvature_ = loss_->curvature(scores_);
      wasted_steps_ = 0;
      for (Member& member : members_) member.bend = undefined;
    }
    find_bends(members_, curvature_, run_);
    descend_coordinates(members_, at_.residuals, curvature_.diagonal, lasso_, ridge_, random_);
    return change_to_targets();
  }

  /// The penalty at a share of the way to the targets.
  [[nodiscard]] double penalty_at(double share) const {
    double sum = 0;
    for (const Member& member : members_) {
      const double size =
          member.factor * std::abs(member.beta + share * (member.target - member.beta));
      sum += size * (lasso_ + ridge_ * size / 2);
    }
    return sum;
  }

  /// Goes as far towards the targets as lowers the objective, and returns whether it could.
  bool move(Vector change) {
    constexpr int most_halvings = 60;
    const double ceiling =
        at_.loss + penalty_at(0) + 1e-13 * (std::abs(null_loss_) + std::abs(at_.loss));
    double share = 1;
    for (int halving = 0; halving < most_halvings; ++halving, share /= 2, change /= 2) {
      Loss::Value next = loss_->at(scores_ + change);
      if (next.loss + penalty_at(share) <= ceiling) {
        if (factor_.size() > 0) learn_stiffness(change, at_.residuals - next.residuals, share);
        scores_ += change;
        at_ = std::move(next);
        settle(share);
        return true;
      }
      ++wasted_steps_;
    }
    return false;
  }

  /// One number makes up for much of a stale Hessian (Barzilai and Borwein 1988).
  void learn_stiffness(const Vector& change, const Vector& fall, double share) {
    double length = 0;
    for (const Member& member : members_) {
      length += std::pow(share * member.factor * (member.target - member.beta), 2);
    }
    const double ratio = (change.dot(fall) + ridge_ * length) /
                         (change.dot(curvature_.times(change)) + factored_ridge_ * length);
    stiffness_ = ratio > 1e-3 && ratio < 1e3 ? ratio : 1;
  }

  void settle(double share) {
    for (Member& member : members_) {
      member.beta =
          share == 1 ? member.target : member.beta + share * (member.target - member.beta);
      if (member.factor > 0 && member.beta != 0) member.sign = std::copysign(1.0, member.beta);
    }
    const auto leaves = [&](const Member& member) {
      if (member.factor == 0 || member.beta != 0) return false;
      bounds_.watch(member.column);
      return true;
    };
    members_.erase(std::remove_if(members_.begin() + factor_.size(), members_.end(), leaves),
                   members_.end());
  }

  const Sketch& sketch_;
  const Run& run_;
  std::unique_ptr<const Loss> loss_;
  Vector weights_;
  Vector spreads_;
  double alpha_;
  bool standardize_;
  ProductBounds bounds_;
  double lasso_ = 0;
  double ridge_ = 0;

  /// The first of them are those of the factor, in its order.
  std::vector<Member> members_;
  Vector scores_;
  Loss::Value at_;
  double null_loss_ = 0;
  double noise_ = 0;

  GrowingCholesky factor_;
  Curvature curvature_;
  double factored_ridge_ = 0;
  /// How many times more the objective bends than the factor says.
  double stiffness_ = 1;
  Index wasted_steps_ = 0;
  Random random_{0};
};

}  // namespace omicast::detail
