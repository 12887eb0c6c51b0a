#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/core/cholesky.hpp>

namespace omicast::detail {

/// The Cholesky factor of a matrix that gains and loses variables, each in O(size^2). A sliver is
/// added to the diagonal, so that dependent variables give long steps in place of no answer.
class GrowingCholesky {
 public:
  [[nodiscard]] Index size() const { return size_; }
  void clear() { size_ = 0; }

  /// Each column has a new variable's entries with those before it, and then its own.
  void append(Matrix& columns) {
    constexpr Index few = 4;
    constexpr Index panel = 48;
    reserve(columns.rows());
    for (Index first = 0; first < columns.cols(); first += panel) {
      const Index width = std::min(panel, columns.cols() - first);
      // A matrix solve packs the factor, which few columns do not repay.
      const Index solved = width > few ? size_ : 0;
      solve_lower(lower_.topLeftCorner(solved, solved), columns.block(0, first, solved, width));
      for (Index k = first; k < first + width; ++k) {
        append_one(columns.col(k).head(size_ + 1), solved);
      }
    }
  }

  void remove(Index gone) {
    const Index after = --size_ - gone;
    Vector spill = lower_.col(gone).segment(gone + 1, after);
    for (Index j = 0; j < gone; ++j) {
      double* column = &lower_(gone, j);
      std::copy(column + 1, column + 1 + after, column);
    }
    // Rotations fold the lost column into the later ones as these move up and left.
    for (Index k = 0; k < after; ++k) {
      const double* __restrict from = &lower_(gone + k + 1, gone + k + 1);
      double* __restrict to = &lower_(gone + k, gone + k);
      double* __restrict rest = &spill[k];
      const double length = std::sqrt(from[0] * from[0] + rest[0] * rest[0]);
      const double cosine = from[0] / length;
      const double sine = rest[0] / length;
      for (Index i = 0; i < after - k; ++i) {
        to[i] = cosine * from[i] + sine * rest[i];
        rest[i] = cosine * rest[i] - sine * from[i];
      }
    }
  }

  [[nodiscard]] Vector solve(Vector b) const {
    lower_.topLeftCorner(size_, size_).triangularView<Eigen::Lower>().solveInPlace(b);
    lower_.topLeftCorner(size_, size_).transpose().triangularView<Eigen::Upper>().solveInPlace(b);
    return b;
  }

 private:
  /// Curvatures are near 1. That of a coefficient which runs off to infinity sinks to mere
  /// rounding, and without a floor its steps would be wild.
  static double sliver(double diagonal) { return 1e-11 * std::abs(diagonal) + 1e-10; }

  /// The first `solved` entries are already those of the factor.
  void append_one(Vector column, Index solved) {
    const double own = column[size_];
    const Index rest = size_ - solved;
    Vector tail = column.segment(solved, rest);
    if (solved > 0) tail.noalias() -= lower_.block(solved, 0, rest, solved) * column.head(solved);
    lower_.block(solved, solved, rest, rest).triangularView<Eigen::Lower>().solveInPlace(tail);
    column.segment(solved, rest) = tail;
    for (Index j = 0; j < size_; ++j) lower_(size_, j) = column[j];
    lower_(size_, size_) =
        std::sqrt(std::max(own - column.head(size_).squaredNorm(), 0.0) + sliver(own));
    ++size_;
  }

  void reserve(Index size) {
    if (size <= lower_.rows()) return;
    // An odd multiple of a cache line keeps a row from falling into few cache sets.
    const Index room = (size + size / 2) / 16 * 16 + 24;
    Matrix larger(room, room);
    larger.topLeftCorner(size_, size_) = lower_.topLeftCorner(size_, size_);
    lower_ = std::move(larger);
  }

  Matrix lower_;
  Index size_ = 0;
};

}  // namespace omicast::detail
