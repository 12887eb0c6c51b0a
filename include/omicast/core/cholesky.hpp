#pragma once

#include <Eigen/Cholesky>
#include <omicast/core/linalg.hpp>

namespace omicast::detail {

/// Replaces the lower triangle of `a` by L, where a = L L'. False unless `a` is positive definite.
inline bool cholesky(MatrixOut a) { return Eigen::LLT<MatrixOut>(a).info() == Eigen::Success; }

/// b = L^-1 b
inline void solve_lower(const MatrixIn& lower, MatrixOut b) {
  if (b.size() > 0) lower.triangularView<Eigen::Lower>().solveInPlace(b);
}

/// b = b L'^-1
inline void solve_lower_rows(const MatrixIn& lower, MatrixOut b) {
  if (b.size() == 0) return;
  lower.transpose().triangularView<Eigen::Upper>().solveInPlace<Eigen::OnTheRight>(b);
}

/// b = (L L')^-1 b
inline void solve_cholesky(const MatrixIn& lower, MatrixOut b) {
  solve_lower(lower, b);
  if (b.size() > 0) lower.transpose().triangularView<Eigen::Upper>().solveInPlace(b);
}

}  // namespace omicast::detail
