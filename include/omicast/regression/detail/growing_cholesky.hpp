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

  /// From the lower triangle. If that fails by rounding, the factor is left empty.
  void reset(const Matrix& a) {
    size_ = 0;
    reserve(a.rows());
    auto corner = lower_.topLeftCorner(a.rows(), a.rows());
    corner = a;
    for (Index k = 0; k < a.rows(); ++k) corner(k, k) += sliver(a(k, k));
    if (cholesky(corner)) size_ = a.rows();
  }

  /// `column` has the new variable's entries with the others, and then its own.
  void append(Vector column) {
    reserve(size_ + 1);
    const double own = column[size_];
    column.conservativeResize(size_);
    solve_forward(column);
    for (Index j = 0; j < size_; ++j) lower_(size_, j) = column[j];
    lower_(size_, size_) = std::sqrt(std::max(own - column.squaredNorm(), 0.0) + sliver(own));
    ++size_;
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
    solve_forward(b);
    lower_.topLeftCorner(size_, size_).transpose().triangularView<Eigen::Upper>().solveInPlace(b);
    return b;
  }

 private:
  static double sliver(double diagonal) { return 1e-11 * diagonal + 1e-30; }

  void solve_forward(Vector& b) const {
    lower_.topLeftCorner(size_, size_).triangularView<Eigen::Lower>().solveInPlace(b);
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
