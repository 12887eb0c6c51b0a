#pragma once

#include <Eigen/Householder>
#include <algorithm>
#include <omicast/core/linalg.hpp>
#include <omicast/core/parallel.hpp>

namespace omicast::detail {

/// A product of Householder reflections, Q = I - V T V', that is applied by matrix products
/// (Schreiber and Van Loan 1989).
class BlockReflector {
 public:
  /// The Q that makes `panel` upper triangular. `panel` becomes Q' * panel.
  explicit BlockReflector(MatrixOut panel) {
    const Index count = std::min(panel.rows(), panel.cols());
    v_ = Matrix::Identity(panel.rows(), count);
    t_ = Matrix::Zero(count, count);
    for (Index k = 0; k < count; ++k) {
      const Index length = panel.rows() - k;
      auto below = v_.col(k).tail(length - 1);
      double diagonal = 0;
      panel.col(k).tail(length).makeHouseholder(below, t_(k, k), diagonal);
      panel.col(k).tail(length).setZero();
      panel(k, k) = diagonal;
      const auto v = v_.col(k).tail(length);
      for (Index j = k + 1; j < panel.cols(); ++j) {
        auto column = panel.col(j).tail(length);
        column -= (t_(k, k) * v.dot(column)) * v;
      }
    }
    const Matrix overlaps = atb(v_, v_);
    for (Index k = 1; k < count; ++k) {
      add_ab(t_.col(k).head(k), t_.topLeftCorner(k, k), overlaps.col(k).head(k), -t_(k, k));
    }
  }

  [[nodiscard]] Index size() const { return v_.rows(); }

  /// b = Q b
  void apply(const MatrixOut& b) const { add_ab(b, v_, ab(t_, atb(v_, b)), -1); }

  /// b = Q' b
  void apply_transposed(const MatrixOut& b) const { add_ab(b, v_, atb(t_, atb(v_, b)), -1); }

  /// a = Q' a Q for symmetric a. Only the tiles on and below the diagonal are read and written.
  /// Tiles are counted from the end, so that they stay in place from one trailing block to the
  /// next.
  void rotate(MatrixOut a, const Run& run) const {
    const Index n = size();
    Matrix w = Matrix::Zero(n, v_.cols());
    const Matrix vt = ab(v_, t_);
    for_each_tile(run, [&](Index first, Index end) {
      const MatrixOut out = w.block(first, 0, end - first, w.cols());
      add_ab(out, a.block(first, 0, end - first, end), vt.topRows(end));
      add_atb(out, a.block(end, first, n - end, end - first), vt.bottomRows(n - end));
    });
    add_ab(w, v_, atb(vt, w), -0.5);
    const Matrix left = side_by_side({v_, w});
    const Matrix right = side_by_side({w, v_});
    for_each_tile(run, [&](Index first, Index end) {
      add_abt(a.block(first, first, n - first, end - first), left.bottomRows(n - first),
              right.middleRows(first, end - first), -1);
    });
  }

 private:
  template <class Action>
  void for_each_tile(const Run& run, const Action& action) const {
    constexpr Index tile = 96;
    const Index tiles = ceil_div(size(), tile);
    parallel_for(tiles, tiles > 4 ? run : run.serial(), [&](Index i, const Run&) {
      const Index end = size() - (tiles - 1 - i) * tile;
      action(std::max<Index>(end - tile, 0), end);
    });
  }

  Matrix v_;
  Matrix t_;
};

}  // namespace omicast::detail
