#pragma once

#include <omicast/core/run.hpp>
#include <omicast/core/types.hpp>

namespace omicast::detail {

/// Minimises w'Kw / 2 - y'w + epsilon |w|_1 with sum(w) = 0 and |w| <= cost, two weights at a time,
/// chosen by their second-order gain (Fan, Chen and Lin 2005). Held-out samples keep a weight of 0.
class SvrSolver {
 public:
  SvrSolver(const Matrix& kernel, const Vector& y, double tube, const Indices& held_out)
      : kernel_(kernel),
        diagonal_(kernel.diagonal()),
        epsilon_(tube),
        training_(complement(held_out, y.size())),
        weights_(Vector::Zero(y.size())),
        gradient_(-y),
        rise_(Eigen::ArrayXd::Constant(y.size(), barred)),
        fall_(-rise_) {}

  /// Goes on from the last solution, whose cost must not be higher. False if it gave up.
  bool solve(double cost, double tolerance, const Run& run) {
    constexpr double flat = 1e-12;
    cost_ = cost;
    for (const Index i : training_) mark(i);
    Eigen::ArrayXd work(weights_.size());
    for (Index step = 0; step < 100'000 + 2000 * weights_.size(); ++step) {
      if (step % 4096 == 0) run.stop_if_cancelled();
      work = gradient_ + rise_;
      const double lowest = work.minCoeff();
      if ((gradient_ + fall_).maxCoeff() - lowest < tolerance) return true;
      const Index i = position(work, lowest);
      const auto curvature = (diagonal_ + diagonal_[i] - 2 * kernel_.col(i).array()).max(flat);
      work = (gradient_ + fall_ - lowest).max(0.0).square() / curvature;
      const Index j = position(work, work.maxCoeff());

      // The slope changes at 0, so a step ends there.
      const double top = weights_[i] < 0 ? 0 : cost;
      const double bottom = weights_[j] > 0 ? 0 : -cost;
      const double room_above = top - weights_[i];
      const double room_below = weights_[j] - bottom;
      const double size =
          std::min({(gradient_[j] + fall_[j] - lowest) / curvature[j], room_above, room_below});
      weights_[i] = size == room_above ? top : weights_[i] + size;
      weights_[j] = size == room_below ? bottom : weights_[j] - size;
      gradient_ += size * (kernel_.col(i) - kernel_.col(j)).array();
      mark(i);
      mark(j);
    }
    return false;
  }

  [[nodiscard]] const Vector& weights() const { return weights_; }
  [[nodiscard]] double intercept() const {
    return -((gradient_ + rise_).minCoeff() + (gradient_ + fall_).maxCoeff()) / 2;
  }
  /// Of all samples, held out or not.
  [[nodiscard]] Vector errors() const { return gradient_ + intercept(); }

 private:
  static constexpr double barred = 1e100;

  /// Eigen finds an extreme value with vector instructions, but not its position.
  static Index position(const Eigen::ArrayXd& values, double value) {
    return std::find(values.data(), values.data() + values.size() - 1, value) - values.data();
  }

  void mark(Index i) {
    const double weight = weights_[i];
    rise_[i] = weight < 0 ? -epsilon_ : epsilon_;
    fall_[i] = weight > 0 ? epsilon_ : -epsilon_;
    if (weight >= cost_) rise_[i] = barred;
    if (weight <= -cost_) fall_[i] = -barred;
  }

  const Matrix& kernel_;
  Eigen::ArrayXd diagonal_;
  double epsilon_;
  double cost_ = 0;
  Indices training_;
  Vector weights_;
  /// K w - y, and what the slope adds to it if a weight rises or falls.
  Eigen::ArrayXd gradient_;
  Eigen::ArrayXd rise_;
  Eigen::ArrayXd fall_;
};

}  // namespace omicast::detail
