#pragma once

#include <omicast/core/columns.hpp>
#include <omicast/workflow/fit.hpp>
#include <omicast/workflow/pipeline.hpp>

namespace omicast {

struct Standardization {
  Vector mean{};
  /// 0 for a column that was constant in training. Such a column becomes all zeros.
  Vector sd{};

  [[nodiscard]] Index constant_columns() const { return (sd.array() == 0).count(); }

  [[nodiscard]] Features transform(const Features& x) const {
    detail::check_size("Standardize", "columns in x", x.cols(), mean.size());
    return x.map_columns([model = *this](Index j, ColumnRef values) {
      values = (values.array() - model.mean[j]) * (model.sd[j] > 0 ? 1 / model.sd[j] : 0);
    });
  }

  [[nodiscard]] static Indices inputs(const Indices& outputs) { return outputs; }

  [[nodiscard]] Fields save() const {
    return Fields("standardize").set("mean", mean).set("sd", sd);
  }

  static Standardization load(const Fields& fields, Index width) {
    return {fields.numbers("mean", width), fields.numbers("sd", width)};
  }
};

/// Z-scores each column by its training mean and standard deviation (n - 1).
struct Standardize {
  [[nodiscard]] static Standardization fit(const Features& x, const Run& run) {
    Standardization model{.mean = Vector(x.cols()), .sd = Vector(x.cols())};
    for_each_column(x, run, [&](Index j, const ColumnRef& values) {
      const Moments moments = detail::center("Standardize", x, j, values);
      model.mean[j] = moments.mean;
      model.sd[j] = moments.sd;
    });
    return model;
  }
};

}  // namespace omicast
