#pragma once

#include <algorithm>
#include <array>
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

namespace detail {

/// What a table's values look like. NaN is passed over.
struct ValueSurvey {
  bool has_negatives = false;
  double largest = 0;
  /// The median over the features of their means.
  double typical = 0;
  double mean_total = 0;
  /// Of all values, and of those above 0.
  double zero_share = 0;
  double whole_share = 0;
};

inline ValueSurvey survey_values(const Features& x, const Run& run) {
  enum Row : std::uint8_t { lowest, largest, sum, positive, whole, rows };
  if (x.cols() == 0 || x.rows() == 0) return {};
  Matrix facts = Matrix::Zero(rows, x.cols());
  for_each_column(x, run, [&](Index j, const ColumnRef& values) {
    std::array<double, rows> own{};
    for (const double value : values) {
      own[lowest] = std::min(own[lowest], value);
      own[largest] = std::max(own[largest], value);
      own[sum] += value > 0 ? value : 0;
      own[positive] += value > 0 ? 1 : 0;
      own[whole] += value > 0 && value == std::floor(value) ? 1 : 0;
    }
    std::ranges::copy(own, facts.col(j).data());
  });
  const auto samples = static_cast<double>(x.rows());
  return {.has_negatives = facts.row(lowest).minCoeff() < 0,
          .largest = facts.row(largest).maxCoeff(),
          .typical = median(facts.row(sum)) / samples,
          .mean_total = facts.row(sum).sum() / samples,
          .zero_share = 1 - facts.row(positive).mean() / samples,
          .whole_share = facts.row(whole).sum() / std::max(facts.row(positive).sum(), 1.0)};
}

}  // namespace detail

/// Values of which none is negative and whose largest is at least 1,000, and twenty times a typical
/// one, have not been logged. With genes enough for TMM, they are counts if most are whole, or if
/// there are zeros and the totals are too large for anything per million.
inline Scale guess_scale(const Features& x, const Run& run = {}) {
  constexpr Index fewest_genes = 100;
  const detail::ValueSurvey values = detail::survey_values(x, run);
  if (values.has_negatives || values.largest < std::max(1000.0, 20 * values.typical)) {
    return Scale::log;
  }
  const bool are_counts =
      values.whole_share > 0.5 || (values.zero_share > 0.01 && values.mean_total > 3e6);
  return x.cols() >= fewest_genes && are_counts ? Scale::counts : Scale::linear;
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
