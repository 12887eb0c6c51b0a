#pragma once

#include <cmath>
#include <cstdint>
#include <omicast/preprocess/expressed.hpp>
#include <omicast/preprocess/log.hpp>
#include <omicast/preprocess/per_million.hpp>
#include <omicast/workflow/any.hpp>
#include <utility>
#include <vector>

namespace omicast {

/// What a table's values are.
enum class Scale : std::uint8_t {
  /// Fit to be modelled as they are: logs, ratios, z-scores, genotypes.
  log,
  /// Amounts that are already normalised, such as TPM or intensities.
  linear,
  counts,
};

/// Values of which none is negative and whose largest is at least 1,000, and twenty times the mean,
/// have not been logged. They are counts if most are whole and there are genes enough for TMM.
inline Scale guess_scale(const Features& x, const Run& run = {}) {
  constexpr double unlogged = 1000;
  constexpr double skewed = 20;
  constexpr Index fewest_genes = 100;
  Vector largest = Vector::Zero(x.cols());
  Vector means = largest;
  Vector whole_lead = largest;
  for_each_column(x, run, [&](Index j, const ColumnRef& values) {
    double most = 0;
    double sum = 0;
    Index lead = 0;
    for (const double value : values) {
      most = std::max(most, value);
      sum += value > 0 ? value : 0;
      lead += value > 0 ? 2 * static_cast<int>(value == std::floor(value)) - 1 : 0;
    }
    largest[j] = (values.array() < 0).any() ? undefined : most;
    means[j] = sum / static_cast<double>(values.size());
    whole_lead[j] = static_cast<double>(lead);
  });
  if (x.cols() == 0 || largest.hasNaN()) return Scale::log;
  if (largest.maxCoeff() < std::max(unlogged, skewed * median(means))) return Scale::log;
  return x.cols() >= fewest_genes && whole_lead.sum() > 0 ? Scale::counts : Scale::linear;
}

/// Brings an omics block to a log scale: counts by `KeepExpressed | Tmm`, linear values by `Log2`.
/// For several blocks, put it in `each_block`.
struct ToLogScale {
  /// Of each block, by its number.
  std::vector<Scale> scales{};
  /// Features that stay however few counts they have.
  Names keep{};

  [[nodiscard]] AnyTransformerModel fit(const Features& x, const Run& run) const {
    const Indices omics = x.omics_columns();
    const int block = omics.empty() ? 0 : x.block(omics.front());
    if (block >= std::ssize(scales) || x.block_columns(block).size() != omics.size()) {
      detail::fail("ToLogScale", "it takes one block at a time, and needs a scale for each");
    }
    if (scales[block] == Scale::log) return {Unchanged{}, x.cols()};
    if (scales[block] == Scale::linear) return {Log2{}.fit(x, run), x.cols()};

    Indices genes = KeepExpressed{}.fit(x, run).selected();
    if (genes.empty()) {
      detail::fail("ToLogScale", "no feature has 10 counts in most samples; are these counts?");
    }
    for (const Index j : x.features().find(keep)) {
      if (j != Axis::absent) genes.push_back(j);
    }
    Selection expressed(x, detail::without_repeats(std::move(genes)));
    const Features counts = expressed.transform(x);
    return {PipelineModel(std::move(expressed), Tmm{}.fit(counts, run), x.cols(), counts.cols()),
            x.cols()};
  }
};

}  // namespace omicast
