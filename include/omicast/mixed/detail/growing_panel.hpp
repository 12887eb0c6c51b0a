#pragma once

#include <array>
#include <cmath>
#include <omicast/mixed/detail/eigen_update.hpp>
#include <omicast/mixed/detail/lambda_search.hpp>
#include <omicast/mixed/detail/trait.hpp>

namespace omicast::detail {

/// A panel of features that tells what its predictability would be with one feature more.
///
/// It holds Z Z' = U D U', with Z free of the fixed effects and U as thin as the rank allows. With
/// A = (I + a D)^-1, P is U A U' on the span of U and the identity on the rest. A candidate z
/// changes P by rank one, so its likelihood at one a takes O(n) and its PRESS O(n^2), and both are
/// matrix products over a batch of candidates.
class GrowingPanel {
 public:
  struct Scores {
    Vector predictability;
    Vector lambda;
  };

  explicit GrowingPanel(const Trait& trait)
      : trait_(&trait), spectrum_{Matrix(trait.size(), 0), {}} {
    refresh();
  }

  /// `z` is z-scored and then freed of the fixed effects, as are the candidates of `score`.
  void add(const Vector& z, const Run& run) {
    auto& [u, d] = spectrum_;
    Vector w = atb(u, z);
    Vector outside = z - ab(u, w);
    if (has_complement() && outside.norm() > 1e-11 * z.norm()) {
      const Vector correction = atb(u, outside);
      w += correction;
      outside = trait_->fixed().residual(outside - ab(u, correction));
      u = side_by_side({Vector(outside.normalized()), u});
      d = (Vector(u.cols()) << 0, d).finished();
      w = (Vector(u.cols()) << outside.norm(), w).finished();
    }
    spectrum_.update(std::move(w), run);
    ++size_;
    refresh();
  }

  [[nodiscard]] Scores score(const MatrixIn& z) const {
    Candidates candidates{.w = atb(spectrum_.u, z),
                          .zz_outside = Vector::Zero(z.cols()),
                          .zy_outside = Vector::Zero(z.cols())};
    candidates.w_squared = candidates.w.cwiseAbs2();
    if (has_complement()) {
      const Vector inside = candidates.w_squared.colwise().sum();
      candidates.zz_outside = (z.colwise().squaredNorm().transpose() - inside).cwiseMax(0);
      candidates.zy_outside = atb(z, y_outside_);
    }
    const Vector lambda = estimate_lambda(candidates);
    return {predictability(z, candidates, lambda / trait_->mean_diagonal(size_ + 1)), lambda};
  }

 private:
  struct Candidates {
    /// U'z
    Matrix w{};
    Matrix w_squared{};
    /// z'z and z'y outside the span of U.
    Vector zz_outside{};
    Vector zy_outside{};
  };

  /// What the likelihood needs of the panel, with a row for each of some values of a.
  struct Nodes {
    Vector a;
    Matrix shrinkage;
    Matrix shrunk_y;
    Vector log_determinant;
    Vector quadratic;
  };

  [[nodiscard]] bool has_complement() const {
    return static_cast<double>(spectrum_.d.size()) < trait_->degrees_of_freedom();
  }

  void refresh() {
    u_squared_ = spectrum_.u.cwiseAbs2();
    y_ = atb(spectrum_.u, trait_->residual());
    y_outside_ = trait_->residual() - ab(spectrum_.u, y_);
    grid_ = nodes_at(grid_points());
  }

  [[nodiscard]] Nodes nodes_at(const Vector& log_lambdas) const {
    const Index rank = spectrum_.d.size();
    const Vector a = log_lambdas.array().exp() / trait_->mean_diagonal(size_ + 1);
    Nodes nodes{a, Matrix(a.size(), rank), Matrix(a.size(), rank), Vector::Zero(a.size()),
                Vector::Constant(a.size(), y_outside_.squaredNorm())};
    // One logarithm serves 16 factors, whose product cannot underflow.
    Vector product = Vector::Ones(a.size());
    for (Index k = 0; k < rank; ++k) {
      nodes.shrinkage.col(k) = (1 + spectrum_.d[k] * a.array()).inverse();
      nodes.shrunk_y.col(k) = y_[k] * nodes.shrinkage.col(k);
      nodes.quadratic += y_[k] * nodes.shrunk_y.col(k);
      product.array() *= nodes.shrinkage.col(k).array();
      if (k % 16 < 15 && k + 1 < rank) continue;
      nodes.log_determinant.array() -= product.array().log();
      product.setOnes();
    }
    return nodes;
  }

  /// A row for each node, a column for each candidate.
  [[nodiscard]] Matrix deviance(const Nodes& nodes, const Candidates& candidates) const {
    Matrix inflation = ab(nodes.shrinkage, candidates.w_squared);
    Matrix quadratic = ab(nodes.shrunk_y, candidates.w);
    for (Index j = 0; j < inflation.cols(); ++j) {
      auto grown = inflation.col(j).array();
      auto left = quadratic.col(j).array();
      grown = 1 + nodes.a.array() * (grown + candidates.zz_outside[j]);
      left = nodes.quadratic.array() -
             nodes.a.array() * (left + candidates.zy_outside[j]).square() / grown;
    }
    Matrix values =
        inflation.array().log() + trait_->degrees_of_freedom() * quadratic.array().log();
    values.colwise() += nodes.log_determinant;
    return values;
  }

  [[nodiscard]] Vector estimate_lambda(const Candidates& candidates) const {
    const Matrix on_grid = deviance(grid_, candidates);
    std::array<Matrix, grid_size> in_window;
    Vector log_lambda(on_grid.cols());
    for (Index j = 0; j < on_grid.cols(); ++j) {
      log_lambda[j] = least_deviance(on_grid.col(j), [&](Index i) {
                        Matrix& values = in_window[i];
                        if (values.size() == 0) {
                          values = deviance(nodes_at(window_around(i).nodes()), candidates);
                        }
                        return values.col(j);
                      }).at;
    }
    return log_lambda.array().exp();
  }

  [[nodiscard]] Vector predictability(const MatrixIn& z, const Candidates& candidates,
                                      const Vector& a) const {
    const Index count = z.cols();
    const double outside = has_complement() ? 1 : 0;
    // P v = outside * v + U (A - outside) U'v
    Matrix shrinkage(y_.size(), count);
    Matrix inside(y_.size(), 2 * count);
    Matrix products(z.rows(), 2 * count);
    Matrix diagonal(z.rows(), count);
    Vector gain(count);
    for (Index j = 0; j < count; ++j) {
      auto shrink = shrinkage.col(j).array();
      const auto w = candidates.w.col(j).array();
      shrink = (1 + a[j] * spectrum_.d.array()).inverse();
      gain[j] = a[j] / (1 + a[j] * (candidates.zz_outside[j] + (shrink * w.square()).sum()));
      const double effect = gain[j] * (candidates.zy_outside[j] + (shrink * w * y_.array()).sum());
      shrink -= outside;
      inside.col(j) = shrink * w;
      inside.col(count + j) = shrink * (y_.array() - effect * w);
      products.col(j) = outside * z.col(j);
      products.col(count + j) = outside * (trait_->residual() - effect * z.col(j));
      diagonal.col(j) = outside * trait_->unexplained();
    }
    add_ab(products, spectrum_.u, inside);
    add_ab(diagonal, u_squared_, shrinkage);
    Vector values(count);
    for (Index j = 0; j < count; ++j) {
      values[j] = trait_->predictability(products.col(count + j),
                                         diagonal.col(j) - gain[j] * products.col(j).cwiseAbs2());
    }
    return values;
  }

  const Trait* trait_;
  Spectrum spectrum_;
  Index size_ = 0;
  Matrix u_squared_;
  /// U'y, and what is left of y outside the span of U.
  Vector y_;
  Vector y_outside_;
  Nodes grid_;
};

}  // namespace omicast::detail
