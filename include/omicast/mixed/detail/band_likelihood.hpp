#pragma once

#include <algorithm>
#include <omicast/core/covariate_basis.hpp>
#include <omicast/mixed/detail/reflector.hpp>
#include <ranges>
#include <utility>
#include <vector>

namespace omicast::detail {

/// The likelihood of y ~ N(X b, ve (I + a K)) as a function of a.
///
/// One rotation takes X to the first q coordinates and the rest of y to the next one, and leaves K
/// banded. That costs 4/3 n^3 in matrix products, a fraction of an eigendecomposition. Eliminating
/// I + a K from the last coordinate back then gives, in O(n bandwidth^2), all that is needed: the
/// pivots before the last q multiply to the determinant of REML, and pivot q is |y|^2 / y'Py.
class BandLikelihood {
 public:
  struct Terms {
    /// log|V| + log|X' V^-1 X| for orthonormal X, and log|V|. NaN unless V is positive definite.
    Vector restricted_log_determinant;
    Vector log_determinant;
    /// y'Py
    Vector quadratic;
  };

  static BandLikelihood of_kernel(Matrix kernel, const CovariateBasis& fixed,
                                  const Vector& residual, const Run& run) {
    Matrix front = side_by_side({fixed.basis(), residual});
    BandLikelihood likelihood(residual.size(), fixed.rank());
    likelihood.add_reflector(0, front).rotate(kernel, run);
    likelihood.y_ = front(fixed.rank(), fixed.rank());
    likelihood.reduce(kernel, run);
    return likelihood;
  }

  /// For K = Z Z' with few columns. Outside the span of X, y and Z there is nothing to compute.
  static BandLikelihood of_features(const Matrix& z, const CovariateBasis& fixed,
                                    const Vector& residual, const Run& run) {
    constexpr Index panel = 16;
    constexpr Index columns_per_task = 64;
    const Index n = z.rows();
    Matrix all = side_by_side({fixed.basis(), residual, z});
    const Index span = std::min(n, all.cols());
    BandLikelihood likelihood(n, fixed.rank());
    for (Index k = 0; k < span; k += panel) {
      const Index end = std::min(k + panel, span);
      const BlockReflector& q = likelihood.add_reflector(k, all.block(k, k, n - k, end - k));
      parallel_chunks(all.cols() - end, columns_per_task, n > 500 ? run : run.serial(),
                      [&](Index first, Index count) {
                        q.apply_transposed(all.block(k, end + first, n - k, count));
                      });
    }
    likelihood.y_ = all(fixed.rank(), fixed.rank());
    Matrix kernel = abt(all.topRightCorner(span, z.cols()), all.topRightCorner(span, z.cols()));
    likelihood.reduce(kernel, run);
    return likelihood;
  }

  [[nodiscard]] Terms terms(const Vector& a, const Run& run) const {
    Terms terms{Vector(a.size()), Vector(a.size()), Vector(a.size())};
    const Run own = band_.size() > 20'000 ? run : run.serial();
    parallel_chunks(a.size(), lanes, own, [&](Index first, Index count) {
      Lanes values = Lanes::Zero();
      values.head(count) = a.segment(first, count);
      const Factor factor = eliminate(values);
      Lanes sum = Lanes::Zero();
      for (Index r = 0; r < band_.cols(); ++r) {
        sum += factor(0, r).log();
        if (r == y_step()) terms.restricted_log_determinant.segment(first, count) = sum.head(count);
      }
      terms.log_determinant.segment(first, count) = sum.head(count);
      terms.quadratic.segment(first, count) = y_ * y_ / factor(0, y_step()).head(count);
    });
    return terms;
  }

  [[nodiscard]] Vector restricted_deviance(const Vector& a, const Run& run) const {
    const Terms at = terms(a, run);
    return at.restricted_log_determinant.array() +
           static_cast<double>(samples_ - fixed_) * at.quadratic.array().log();
  }

  /// Bounds on the eigenvalues of K outside X, given their mean. By Sylvester's law of inertia,
  /// I - K / level has as many negative pivots as K has eigenvalues above that level.
  [[nodiscard]] std::pair<double, double> eigenvalue_bounds(double mean) const {
    const auto df = static_cast<double>(samples_ - fixed_);
    const auto count_above = [&](const Lanes& levels) {
      const Factor factor = eliminate(-levels.inverse());
      Lanes count = Lanes::Zero();
      for (Index r = 0; r <= y_step(); ++r) count += (factor(0, r) < 0).cast<double>();
      return count;
    };
    const Lanes lows = mean * Lanes{0.7, 0.55, 0.4, 0.27, 0.16, 0.08, 0.03, 0.01};
    const Lanes highs = mean * Lanes{2, 4, 8, 16, 32, 64, 128, 256};
    const Lanes above_low = count_above(lows);
    const Lanes above_high = count_above(highs);
    std::pair bounds(0.0, df * mean);
    for (Index k = 0; k < lanes; ++k) {
      if (above_low[k] == df) bounds.first = std::max(bounds.first, lows[k]);
      if (above_high[k] == 0) bounds.second = std::min(bounds.second, highs[k]);
    }
    return bounds;
  }

  /// P y, in the samples' own coordinates.
  [[nodiscard]] Vector weights(double a) const {
    const Factor factor = eliminate(Lanes::Constant(a));
    const Index size = band_.cols();
    Vector x = Vector::Zero(samples_);
    x[fixed_] = y_ / factor(0, y_step())[0];
    for (Index i = fixed_ + 1; i < size; ++i) {
      const Index r = size - 1 - i;
      for (Index d = 1; d < band_.rows() && d <= i - fixed_; ++d) {
        x[i] -= factor(d, r)[0] * x[i - d];
      }
      x[i] /= factor(0, r)[0];
    }
    for (const auto& [first_row, reflector] : std::views::reverse(reflectors_)) {
      reflector.apply(x.segment(first_row, reflector.size()));
    }
    return x;
  }

 private:
  /// Several values of a are eliminated at once, one in each vector lane.
  static constexpr Index lanes = 8;
  using Lanes = Eigen::Array<double, lanes, 1>;

  struct Factor {
    Index height;
    std::vector<Lanes> values;
    const Lanes& operator()(Index d, Index r) const { return values[r * height + d]; }
  };

  BandLikelihood(Index samples, Index fixed) : samples_(samples), fixed_(fixed) {}

  [[nodiscard]] Index y_step() const { return band_.cols() - 1 - fixed_; }

  const BlockReflector& add_reflector(Index first_row, const MatrixOut& panel) {
    return reflectors_.emplace_back(first_row, BlockReflector(panel)).second;
  }

  /// A wider band makes the products more efficient and each likelihood dearer.
  static Index best_bandwidth(Index size) {
    if (size < 200) return 8;
    if (size < 600) return 16;
    return size < 1500 ? 24 : 48;
  }

  /// The first `width` coordinates, and with them X and y, are not touched.
  void reduce(Matrix& kernel, const Run& run) {
    const Index size = kernel.rows();
    const Index width = std::min(std::max(best_bandwidth(size), fixed_ + 1), size - 1);
    for (Index k = width; k + 1 < size; k += width) {
      add_reflector(k, kernel.block(k, k - width, size - k, width))
          .rotate(kernel.bottomRightCorner(size - k, size - k), run);
    }
    band_ = Matrix::Zero(width + 1, size);
    for (Index i = 0; i < size; ++i) {
      for (Index d = 0; d <= std::min(width, i); ++d) band_(d, size - 1 - i) = kernel(i, i - d);
    }
  }

  /// L D L' of I + a K, with the pivot first in each column and L D below it.
  [[nodiscard]] Factor eliminate(const Lanes& a) const {
    const Index height = band_.rows();
    Factor factor{height, {}};
    factor.values.reserve(band_.size());
    for (Index i = 0; i < band_.size(); ++i) factor.values.emplace_back(a * band_(i));
    for (Index r = 0; r < band_.cols(); ++r) {
      Lanes* column = &factor.values[r * height];
      column[0] += 1;
      const Lanes inverse = column[0].inverse();
      const Index reach = std::min(height, band_.cols() - r);
      for (Index j = 1; j < reach; ++j) {
        const Lanes multiplier = column[j] * inverse;
        Lanes* target = column + j * (height - 1);
        for (Index i = j; i < reach; ++i) target[i] -= multiplier * column[i];
      }
    }
    return factor;
  }

  Index samples_;
  Index fixed_;
  double y_ = 0;
  /// Column r holds row (size - 1 - r) of the banded kernel, from the diagonal leftwards.
  Matrix band_;
  std::vector<std::pair<Index, BlockReflector>> reflectors_;
};

}  // namespace omicast::detail
