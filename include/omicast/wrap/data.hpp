#pragma once

#include <omicast/core/columns.hpp>
#include <omicast/core/outcome.hpp>
#include <optional>
#include <string>

/// What a wrapper for another language needs, in a few functions of plain arguments.
namespace omicast::wrap {

/// A host's matrix, borrowed. Strides count elements. No names means none.
template <class Scalar>
Features view_of(const Scalar* data, Index rows, Index columns, Index row_stride,
                 Index column_stride, Names features = {}, Names samples = {}) {
  Features x(
      std::make_shared<detail::StridedColumns<Scalar>>(data, row_stride, column_stride, nullptr),
      Axis(rows), Axis(columns));
  if (!features.empty()) x = x.with_feature_names(std::move(features));
  return samples.empty() ? x : x.with_sample_names(std::move(samples));
}

/// Copies `x` into a host's column-major matrix.
inline void copy_to(const Features& x, double* out, const Run& run = {}) {
  for_each_column(x, run, [&](Index j, const ColumnRef& values) {
    std::copy_n(values.data(), x.rows(), out + j * x.rows());
  });
}

/// An outcome as a host hands it over.
struct Column {
  /// "continuous", "binary" or "survival"; empty if there is no outcome.
  std::string kind{};
  /// The trait, the class or the time.
  Vector values{};
  Vector events{};
  /// Equal numbers mark one patient. It may be empty.
  Vector groups{};

  [[nodiscard]] AnyOutcome outcome(const Features& x) const {
    const Names samples =
        x.samples().has_names() && x.rows() == values.size() ? x.samples().names() : Names();
    const auto grouped = [&](const auto& y) -> AnyOutcome {
      return groups.size() > 0 ? y.grouped_by(std::vector(groups.begin(), groups.end())) : y;
    };
    if (kind == "continuous") return grouped(Continuous(values, samples));
    if (kind == "binary") return grouped(Binary(values, samples));
    if (kind == "survival") return grouped(Survival(values, events, samples));
    detail::fail("y", "an outcome is needed");
  }
};

}  // namespace omicast::wrap
