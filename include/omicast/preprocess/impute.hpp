#pragma once

#include <omicast/core/columns.hpp>
#include <omicast/workflow/fit.hpp>
#include <omicast/workflow/pipeline.hpp>

namespace omicast {

struct Imputation {
  /// Undefined for a column with no value in training. Such a column becomes all zeros, so that
  /// later steps skip it as constant.
  Vector mean{};

  [[nodiscard]] Features transform(const Features& x) const {
    detail::check_size("ImputeMean", "columns in x", x.cols(), mean.size());
    return x.map_columns([means = mean](Index j, ColumnRef values) {
      const double fill = means[j];
      if (!is_defined(fill)) values.setZero();
      for (double& value : values) value = is_defined(value) ? value : fill;
    });
  }

  [[nodiscard]] static Indices inputs(const Indices& outputs) { return outputs; }
  [[nodiscard]] Fields save() const { return Fields("impute").set("mean", mean); }
  static Imputation load(const Fields& fields, Index /*width*/) { return {fields.numbers("mean")}; }
};

/// Replaces each NaN by its column's training mean. Infinite values remain an error.
struct ImputeMean {
  [[nodiscard]] static Imputation fit(const Features& x, const Run& run) {
    Imputation model{.mean = Vector(x.cols())};
    for_each_column(x, run, [&](Index j, ColumnRef values) {
      double present = 0;
      for (double& value : values) {
        present += is_defined(value) ? 1 : 0;
        value = is_defined(value) ? value : 0;
      }
      x.check_finite("ImputeMean", j, values);
      model.mean[j] = present > 0 ? values.sum() / present : undefined;
    });
    return model;
  }
};

}  // namespace omicast
