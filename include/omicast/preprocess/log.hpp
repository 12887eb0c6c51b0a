#pragma once

#include <numbers>
#include <omicast/core/columns.hpp>
#include <omicast/workflow/fit.hpp>
#include <omicast/workflow/pipeline.hpp>

namespace omicast {
namespace detail {

/// Refuses values that cannot be amounts of anything. NaN passes.
inline void check_amounts(std::string_view where, const Features& x, Index column,
                          const ColumnRef& values) {
  if (!(values.array() < 0 || values.array() == infinity).any()) return;
  Index i = 0;
  while (std::isnan(values[i]) || (values[i] >= 0 && values[i] < infinity)) ++i;
  fail(where, "x is ", values[i], " at sample ", x.samples().describe(i), ", feature ",
       x.features().describe(column), "; amounts must be finite and at least 0",
       values[i] < 0 ? ", so these values seem to be already logged or centred" : "");
}

inline void check_amounts(std::string_view where, const Features& x, const Run& run) {
  for_each_column(x, run,
                  [&](Index j, const ColumnRef& values) { check_amounts(where, x, j, values); });
}

/// A view of factor * ln(x + offset) + shift.
inline Features logged(const Features& x, double offset, double shift = 0,
                       double factor = std::numbers::log2e) {
  return x.map_columns([=](Index, ColumnRef values) {
    // In whole packets, so that a value's last bit does not depend on its place in the column.
    using Packet = Eigen::Array<double, 16, 1>;
    for (Index first = 0; first < values.size(); first += Packet::SizeAtCompileTime) {
      const Index count = std::min<Index>(Packet::SizeAtCompileTime, values.size() - first);
      Packet packet = Packet::Ones();
      std::copy_n(&values[first], count, packet.data());
      packet = (packet + offset).log() * factor + shift;
      std::copy_n(packet.data(), count, &values[first]);
    }
  });
}

}  // namespace detail

struct Logarithm {
  Indices columns{};
  double offset = 1;

  [[nodiscard]] Features transform(const Features& x) const {
    const Features amounts = x.select_columns(columns);
    detail::check_amounts("Log2", amounts, {});
    return x.with_columns(columns, detail::logged(amounts, offset));
  }

  [[nodiscard]] static Indices inputs(const Indices& outputs) { return outputs; }
  [[nodiscard]] Fields save() const {
    return Fields("log2").set("columns", columns).set("offset", offset);
  }

  static Logarithm load(const Fields& fields, Index width) {
    detail::check_positive("Log2", "offset", fields.number("offset"));
    return {fields.indices("columns", width), fields.number("offset")};
  }
};

/// log2(x + offset) of the omics features, for TPM, FPKM or intensities.
struct Log2 {
  double offset = 1;

  [[nodiscard]] Logarithm fit(const Features& x, const Run& run) const {
    detail::check_positive("Log2", "offset", offset);
    detail::check_amounts("Log2", x.select_columns(x.omics_columns()), run);
    return {x.omics_columns(), offset};
  }
};

}  // namespace omicast
