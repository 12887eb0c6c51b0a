#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <initializer_list>
#include <omicast/core/types.hpp>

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

inline Matrix side_by_side(std::initializer_list<MatrixIn> parts) {
  Index width = 0;
  for (const MatrixIn& part : parts) width += part.cols();
  Matrix joined(parts.begin()->rows(), width);
  double* out = joined.data();
  for (const MatrixIn& part : parts) {
    for (Index j = 0; j < part.cols(); ++j) {
      out = std::copy_n(part.data() + j * part.outerStride(), part.rows(), out);
    }
  }
  return joined;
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

}  // namespace omicast::detail
