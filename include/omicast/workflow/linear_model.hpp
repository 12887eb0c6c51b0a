#pragma once

#include <omicast/core/features.hpp>
#include <omicast/core/fields.hpp>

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

  /// Adds a model of other columns.
  void add(const LinearModel& other) {
    intercept += other.intercept;
    columns.insert(columns.end(), other.columns.begin(), other.columns.end());
    coefficients.conservativeResize(std::ssize(columns));
    coefficients.tail(other.coefficients.size()) = other.coefficients;
  }

  [[nodiscard]] const Indices& inputs() const { return columns; }

  [[nodiscard]] Fields save() const {
    return Fields("linear")
        .set("intercept", intercept)
        .set("columns", columns)
        .set("coefficients", coefficients);
  }

  static LinearModel load(const Fields& fields, Index width) {
    const Indices read = fields.indices("columns", width);
    return {fields.number("intercept"), read, fields.numbers("coefficients", std::ssize(read))};
  }
};

namespace detail {

/// An intercept and the effects of the covariates of `x`, as a model.
inline LinearModel fixed_part(const Features& x, const Vector& effects) {
  return {effects[0], x.covariate_columns(), effects.tail(effects.size() - 1)};
}

}  // namespace detail
}  // namespace omicast
