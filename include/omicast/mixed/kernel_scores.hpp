#pragma once

#include <cmath>
#include <omicast/workflow/linear_model.hpp>

namespace omicast {
namespace detail {

inline Indices kernel_rows(const Features& x, Index size) {
  const Vector numbers = x.column(0);
  Indices rows(x.rows());
  for (Index i = 0; i < x.rows(); ++i) {
    const double number = numbers[i];
    if (number != std::floor(number) || number < 0 || number >= static_cast<double>(size)) {
      fail("KernelBlup", "x is ", number, " at sample ", x.samples().describe(i),
           "; its first column must number samples of the kernel, below ", size);
    }
    rows[i] = static_cast<Index>(number);
  }
  return rows;
}

}  // namespace detail

/// A score for each sample of a kernel, plus the effects of covariates.
struct KernelScores {
  Vector random_effects;
  LinearModel fixed;

  [[nodiscard]] Vector predict(const Features& x) const {
    return fixed.predict(x) +
           detail::pick(random_effects, detail::kernel_rows(x, random_effects.size()));
  }

  [[nodiscard]] Indices inputs() const {
    Indices columns = fixed.columns;
    columns.insert(columns.begin(), 0);
    return columns;
  }

  [[nodiscard]] Fields save() const {
    return Fields("kernel_scores").set("random_effects", random_effects).set("fixed", fixed.save());
  }

  static KernelScores load(const Fields& fields, Index width) {
    return {fields.numbers("random_effects", fields.numbers("random_effects").size()),
            LinearModel::load(fields.part("fixed"), width)};
  }
};

}  // namespace omicast
