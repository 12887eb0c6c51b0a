#pragma once

#include <omicast/core/features.hpp>
#include <omicast/core/types.hpp>

namespace omicast {

/// A score of intercept + sum of coefficient * value, in the units of the columns it was fitted
/// to. It holds nothing about any training sample.
struct LinearModel {
  double intercept = 0;
  Indices columns{};
  Vector coefficients{};

  [[nodiscard]] Vector predict(const Features& x) const {
    Vector scores = Vector::Constant(x.rows(), intercept);
    Vector values(x.rows());
    for (Index k = 0; k < coefficients.size(); ++k) {
      x.read(columns[k], values);
      x.check_finite("predict", columns[k], values);
      scores += coefficients[k] * values;
    }
    return scores;
  }

  [[nodiscard]] const Indices& inputs() const { return columns; }
};

}  // namespace omicast
