#pragma once

#include <algorithm>
#include <boost/math/tools/roots.hpp>
#include <cmath>
#include <omicast/core/linalg.hpp>
#include <omicast/core/partial_inverse.hpp>
#include <omicast/core/run.hpp>
#include <omicast/stats/term.hpp>
#include <utility>

/// Maximum likelihood with Firth's penalty and profile intervals, for any concave likelihood.
namespace omicast::detail {

class LogLikelihood {
 public:
  struct Value {
    double log_likelihood = 0;
    Vector gradient{};
    Matrix information{};
  };

  virtual ~LogLikelihood() = default;
  [[nodiscard]] virtual Value at(const Vector& beta) const = 0;
  /// The derivative of half the log determinant of the information, whose inverse is given.
  [[nodiscard]] virtual Vector firth_gradient(const Vector& beta, const Matrix& inverse) const = 0;
};

struct NewtonIterate {
  Vector beta{};
  /// With Firth's penalty, if there is one.
  LogLikelihood::Value at{};
  PartialInverse covariance{};
  Vector step{};
  /// Twice the gain that the step promises. At beta = 0 it is the score statistic.
  double decrement = 0;
};

/// Newton's method with step halving, on the plain or the penalised likelihood.
class NewtonSolver {
 public:
  NewtonSolver(const LogLikelihood& likelihood, bool firth, const Run& run)
      : likelihood_(likelihood), firth_(firth), run_(run) {}

  /// The step leaves the coefficient `held` as it is.
  [[nodiscard]] NewtonIterate at(Vector beta, Index held = -1) const {
    NewtonIterate point{std::move(beta)};
    point.at = likelihood_.at(point.beta);
    point.covariance = partial_inverse(point.at.information);
    const Matrix& inverse = point.covariance.inverse;
    if (firth_) {
      point.at.log_likelihood += point.covariance.log_determinant / 2;
      point.at.gradient += likelihood_.firth_gradient(point.beta, inverse);
    }
    point.step = ab(inverse, point.at.gradient);
    if (held >= 0 && inverse(held, held) > 0) {
      point.step -= point.step[held] / inverse(held, held) * inverse.col(held);
      point.step[held] = 0;
    }
    point.decrement = point.step.dot(point.at.gradient);
    return point;
  }

  /// Returns whether it converged.
  bool maximize(NewtonIterate& current, Index held = -1) const {
    constexpr int most_halvings = 30;
    // The information leaves out the penalty's curvature, so with one, convergence is only linear.
    const int most_iterations = firth_ ? 1000 : 100;
    const double tolerance = firth_ ? 1e-17 : 1e-9;
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
      run_.stop_if_cancelled();
      const bool last = current.decrement < tolerance;
      Vector step = current.step;
      for (int halving = 0;; ++halving, step /= 2) {
        if (halving == most_halvings) return current.decrement < 1e-9;
        NewtonIterate next = at(current.beta + step, held);
        if (!is_progress(current, next, step)) continue;
        current = std::move(next);
        break;
      }
      if (last) return true;
    }
    return false;
  }

  /// The highest likelihood that a value of coefficient j allows, starting from `near`.
  [[nodiscard]] double profile(const NewtonIterate& near, Index j, double value) const {
    const Matrix& inverse = near.covariance.inverse;
    Vector beta = near.beta + (value - near.beta[j]) / inverse(j, j) * inverse.col(j);
    beta[j] = value;
    NewtonIterate point = at(std::move(beta), j);
    maximize(point, j);
    return point.covariance.dependent == near.covariance.dependent ? point.at.log_likelihood
                                                                   : -infinity;
  }

  /// Where the profile has fallen by the 95% limit, on the side that `direction` gives.
  [[nodiscard]] double profile_limit(const NewtonIterate& best, Index j, double direction) const {
    const double unit = direction * std::sqrt(best.covariance.inverse(j, j));
    const auto excess = [&](double distance) {
      const double fall = best.at.log_likelihood - profile(best, j, best.beta[j] + distance * unit);
      return std::sqrt(std::clamp(2 * fall, 0.0, 100.0)) - normal_975;
    };
    double inner = 0;
    double outer = normal_975;
    while (excess(outer) < 0) {
      inner = std::exchange(outer, 1.5 * outer);
      if (outer > 100) return direction * infinity;
    }
    std::uintmax_t iterations = 60;
    const auto [low, high] = boost::math::tools::toms748_solve(
        excess, inner, outer, boost::math::tools::eps_tolerance<double>(32), iterations);
    return best.beta[j] + (low + high) / 2 * unit;
  }

 private:
  [[nodiscard]] bool is_progress(const NewtonIterate& current, const NewtonIterate& next,
                                 const Vector& step) const {
    const double floor =
        current.at.log_likelihood - 1e-12 * (1 + std::abs(current.at.log_likelihood));
    if (!std::isfinite(next.decrement) || next.at.log_likelihood < floor) return false;
    // A step that lands as far beyond the top as it began before it would swing for ever.
    return !firth_ || (next.covariance.dependent == current.covariance.dependent &&
                       step.dot(next.at.gradient) >= -0.5 * step.dot(current.at.gradient));
  }

  const LogLikelihood& likelihood_;
  bool firth_;
  const Run& run_;
};

/// Near a finite maximum Newton's steps shrink quadratically. Along a ridge to infinity they keep
/// their length while the gain vanishes, or the information itself rounds to nothing.
inline Term::Status status_of(Index j, const NewtonIterate& first, const NewtonIterate& last,
                              double flattening = 1e10) {
  if (first.covariance.inverse(j, j) == 0) return Term::Status::redundant;
  const bool still_moving = std::abs(last.step[j]) > 1e-4 * std::max(1.0, std::abs(last.beta[j]));
  const bool flat = last.covariance.inverse(j, j) == 0 ||
                    last.covariance.inverse(j, j) > flattening * first.covariance.inverse(j, j);
  return still_moving || flat ? Term::Status::no_finite_estimate : Term::Status::estimated;
}

inline void use_profile(Term& term, const NewtonSolver& solver, const NewtonIterate& best, Index j,
                        double unit) {
  term.coefficient.lower = unit * solver.profile_limit(best, j, -1);
  term.coefficient.upper = unit * solver.profile_limit(best, j, 1);
  const double fall = best.at.log_likelihood - solver.profile(best, j, 0);
  term.p_value = two_sided_normal_p(std::sqrt(2 * std::max(fall, 0.0)));
}

/// A term with its Wald interval and test.
inline Term term_of(std::string name, Term::Status status, double beta, double variance) {
  if (status != Term::Status::estimated) return {std::move(name), status};
  const Estimate coefficient = symmetric_interval(beta, std::sqrt(variance));
  return {std::move(name), status, coefficient,
          two_sided_normal_p(beta / coefficient.standard_error)};
}

}  // namespace omicast::detail
