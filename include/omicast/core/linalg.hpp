#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <omicast/core/types.hpp>
#include <utility>

/// Eigen's dense kernels behind fixed argument types, so that each is compiled once.
namespace omicast::detail {

using MatrixIn = Eigen::Ref<const Matrix>;
using MatrixOut = Eigen::Ref<Matrix>;

/// out += factor * a * b
inline void add_ab(MatrixOut out, const MatrixIn& a, const MatrixIn& b, double factor = 1) {
  out.noalias() += factor * a * b;
}

/// out += factor * a' * b
inline void add_atb(MatrixOut out, const MatrixIn& a, const MatrixIn& b, double factor = 1) {
  out.noalias() += factor * a.transpose() * b;
}

/// out += factor * a * b'
inline void add_abt(MatrixOut out, const MatrixIn& a, const MatrixIn& b, double factor = 1) {
  out.noalias() += factor * a * b.transpose();
}

/// out += factor * a * a', in the lower triangle only.
inline void add_aat_lower(MatrixOut out, const MatrixIn& a, double factor = 1) {
  if (a.size() > 0) out.selfadjointView<Eigen::Lower>().rankUpdate(a, factor);
}

inline Matrix ab(const MatrixIn& a, const MatrixIn& b) {
  Matrix out = Matrix::Zero(a.rows(), b.cols());
  add_ab(out, a, b);
  return out;
}

inline Matrix atb(const MatrixIn& a, const MatrixIn& b) {
  Matrix out = Matrix::Zero(a.cols(), b.cols());
  add_atb(out, a, b);
  return out;
}

inline Matrix abt(const MatrixIn& a, const MatrixIn& b) {
  Matrix out = Matrix::Zero(a.rows(), b.rows());
  add_abt(out, a, b);
  return out;
}

/// Copies the lower triangle into the upper one, in tiles that stay in cache.
inline void mirror_lower(MatrixOut a) {
  constexpr Index tile = 16;
  for (Index first = 0; first < a.cols(); first += tile) {
    for (Index i = first + 1; i < a.rows(); ++i) {
      for (Index j = first; j < std::min(first + tile, i); ++j) a(j, i) = a(i, j);
    }
  }
}

inline Matrix pick_block(const Matrix& a, const Indices& rows, const Indices& columns) {
  Matrix block(std::ssize(rows), std::ssize(columns));
  for (Index j = 0; j < block.cols(); ++j) {
    for (Index i = 0; i < block.rows(); ++i) block(i, j) = a(rows[i], columns[j]);
  }
  return block;
}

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

/// The inverse of a symmetric positive semi-definite matrix on a largest set of independent
/// variables, taken in order. The others get zero rows and columns.
struct PartialInverse {
  Matrix inverse{};
  Indices dependent{};
};

inline PartialInverse partial_inverse(Matrix a) {
  constexpr double tolerance = 1e-11;
  const Vector diagonal = a.diagonal();
  Indices dependent;
  for (Index k = 0; k < a.rows(); ++k) {
    const double pivot = a(k, k);
    const bool independent = diagonal[k] > 0 && pivot > tolerance * diagonal[k];
    const Vector column = a.col(k) * (independent ? 1 / pivot : 0);
    if (!independent) dependent.push_back(k);
    for (Index j = 0; independent && j < a.cols(); ++j) a.col(j) -= pivot * column[j] * column;
    a.col(k) = column;
    a.row(k) = column.transpose();
    a(k, k) = independent ? -1 / pivot : 0;
  }
  return {.inverse = -a, .dependent = std::move(dependent)};
}

}  // namespace omicast::detail
