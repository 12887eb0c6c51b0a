#pragma once

#include <cmath>
#include <omicast/core/types.hpp>
#include <utility>

namespace omicast::detail {

/// The inverse of a symmetric positive semi-definite matrix on a largest set of independent
/// variables, taken in order. The others get zero rows and columns.
struct PartialInverse {
  Matrix inverse{};
  Indices dependent{};
  /// Of the independent variables.
  double log_determinant = 0;
};

inline PartialInverse partial_inverse(Matrix a) {
  constexpr double tolerance = 1e-11;
  const Vector diagonal = a.diagonal();
  Indices dependent;
  double log_determinant = 0;
  for (Index k = 0; k < a.rows(); ++k) {
    const double pivot = a(k, k);
    const bool independent = diagonal[k] > 0 && pivot > tolerance * diagonal[k];
    const Vector column = a.col(k) * (independent ? 1 / pivot : 0);
    if (!independent) dependent.push_back(k);
    log_determinant += independent ? std::log(pivot) : 0;
    for (Index j = 0; independent && j < a.cols(); ++j) a.col(j) -= pivot * column[j] * column;
    a.col(k) = column;
    a.row(k) = column.transpose();
    a(k, k) = independent ? -1 / pivot : 0;
  }
  return {-a, std::move(dependent), log_determinant};
}

}  // namespace omicast::detail
