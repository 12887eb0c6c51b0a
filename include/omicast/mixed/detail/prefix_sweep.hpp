#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/mixed/detail/dense_projection.hpp>
#include <omicast/mixed/detail/ranked_features.hpp>
#include <utility>

/// Deviance and predictability of the top N features for many N at once, with V = I + a Z Z' at one
/// fixed a. The Cholesky factor of I + a W'PW for a block W of next features holds the factor of
/// each of its prefixes, so one factorisation serves them all.
namespace omicast::detail {

/// One value for each feature of a stretch of the ranking: that of the panel which it completes.
struct Sweep {
  Vector deviance;
  Vector predictability;
};

class PrefixState {
 public:
  PrefixState(const Trait& trait, double log_determinant, Vector py, Vector diagonal, Index count)
      : trait_(&trait),
        log_determinant_(log_determinant),
        quadratic_(py.dot(trait.residual())),
        py_(std::move(py)),
        diagonal_(std::move(diagonal)),
        sweep_{Vector(count), Vector(count)} {}

  /// Takes in a block W, given P W and W'PW. `pw` becomes the Q for which P - Q Q' is the new P.
  void extend(MatrixOut pw, Matrix wpw, double a) {
    factor_shifted(wpw, a);
    solve_lower_rows(wpw, pw);
    pw *= std::sqrt(a);
    for (Index j = 0; j < pw.cols(); ++j, ++done_) {
      const double share = pw.col(j).dot(trait_->residual());
      log_determinant_ += 2 * std::log(wpw(j, j));
      quadratic_ -= share * share;
      py_ -= share * pw.col(j);
      diagonal_ -= pw.col(j).cwiseAbs2();
      sweep_.deviance[done_] =
          log_determinant_ + trait_->degrees_of_freedom() * std::log(quadratic_);
      sweep_.predictability[done_] = trait_->predictability(py_, diagonal_);
    }
  }

  [[nodiscard]] const Sweep& sweep() const { return sweep_; }

 private:
  const Trait* trait_;
  double log_determinant_;
  double quadratic_;
  Vector py_;
  Vector diagonal_;
  Sweep sweep_;
  Index done_ = 0;
};

/// The first features, while they are no more than the samples. No n x n matrix is formed.
class FirstFeatures {
 public:
  FirstFeatures(const RankedFeatures& ranked, Index count)
      : trait_(&ranked.trait()),
        z_(ranked.read(0, count)),
        gram_(atb(z_, z_)),
        zy_(atb(z_, trait_->residual())) {}

  [[nodiscard]] Sweep sweep(Index count, double a) const {
    PrefixState state(*trait_, 0, trait_->residual(), trait_->unexplained(), count);
    Matrix z = z_.leftCols(count);
    state.extend(z, gram_.topLeftCorner(count, count), a);
    return state.sweep();
  }

  /// The deviance alone, which needs nothing of the samples' size.
  [[nodiscard]] Vector deviance(double a) const {
    Matrix factor = gram_;
    factor_shifted(factor, a);
    Vector shares = zy_;
    solve_lower(factor, shares);
    Vector values(shares.size());
    double log_determinant = 0;
    double quadratic = trait_->residual().squaredNorm();
    for (Index j = 0; j < values.size(); ++j) {
      log_determinant += 2 * std::log(factor(j, j));
      quadratic -= a * shares[j] * shares[j];
      values[j] = log_determinant + trait_->degrees_of_freedom() * std::log(quadratic);
    }
    return values;
  }

 private:
  const Trait* trait_;
  Matrix z_;
  Matrix gram_;
  Vector zy_;
};

/// The `count` features from rank `first` on, after those that `gram` holds.
inline Sweep sweep_later_features(const RankedFeatures& ranked, const Matrix& gram, Index first,
                                  Index count, double a, const Run& run) {
  constexpr Index block = 48;
  const Trait& trait = ranked.trait();
  auto [p, log_determinant] = dense_projection(gram, a, trait.fixed().basis(), run);
  PrefixState state(trait, log_determinant, ab(p, trait.residual()), p.diagonal(), count);
  for (Index done = 0; done < count; done += block) {
    run.stop_if_cancelled();
    const Matrix w = ranked.read(first + done, std::min(block, count - done));
    Matrix pw = ab(p, w);
    state.extend(pw, atb(w, pw), a);
    add_aat_lower(p, pw, -1);
    mirror_lower(p);
  }
  return state.sweep();
}

}  // namespace omicast::detail
