#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <omicast/core/columns.hpp>
#include <omicast/preprocess/log.hpp>
#include <omicast/stats/descriptive.hpp>
#include <optional>
#include <utility>
#include <vector>

/// The trimmed mean of M-values (Robinson and Oshlack 2010).
namespace omicast {

/// The shares of genes that are set aside at each end, by their log-ratio to the reference and by
/// their abundance.
struct TmmTrim {
  double log_ratio = 0.3;
  double abundance = 0.05;
};

namespace detail {

using SampleRef = Eigen::Ref<const Vector>;

/// Hands `visit` the counts of a few samples at a time, each sample in a column.
inline void for_sample_panels(std::string_view where, const Features& x, const Run& run,
                              const std::function<void(Index first, const Matrix&)>& visit) {
  constexpr Index values_per_panel = 1 << 19;
  const Index panel = std::clamp<Index>(values_per_panel / (x.cols() + 1) / 8 * 8, 8, 64);
  parallel_chunks(x.rows(), panel, run, [&](Index first, Index count) {
    const Features part = x.select_rows(index_range(first, count));
    const Matrix samples = transposed(part);
    if ((samples.array() < 0).any() || (samples.array() == infinity).any()) {
      check_amounts(where, part, {});
    }
    visit(first, samples);
  });
}

/// The sum of the counts that are present. It is as good as exact, so that their order is of no
/// account.
inline double library_size(const SampleRef& counts) {
  long double sum = 0;
  for (const double count : counts) sum += count > 0 ? count : 0;
  return static_cast<double>(sum);
}

inline void check_library(std::string_view where, const Features& x, Index sample, double size) {
  if (size > 0 && size < infinity) return;
  fail(where, "the counts of sample ", x.samples().describe(sample), " sum to ", size);
}

/// Marks the values whose rank, with ties averaged, is not among the `share` at either end.
///
/// The ranks are those of `exact(i)`, a logarithm that is slow to compute. `keys` rise with it but
/// for rounding, so only the few values within rounding of a cut need it. Rounding decides which of
/// them tie, and so is reproduced.
class RankTrimmer {
 public:
  /// Returns the key of the middle ranks, if they differ only by rounding.
  std::optional<double> trim(const SampleRef& keys, double share,
                             const std::function<double(Index)>& exact, Vector& weights) {
    constexpr double rounding = 1e-11;
    const Index n = keys.size();
    const auto cut = static_cast<Index>(std::floor(static_cast<double>(n) * share));
    ordered_ = keys;
    double* const first = ordered_.data();
    select_nth(first, first + cut, first + n);
    const double low = first[cut];
    select_nth(first + cut, first + n - 1 - cut, first + n);
    const double high = first[n - 1 - cut];

    const double* key = keys.data();
    double* weight = weights.data();
    for (const double edge : {low, high}) {
      const double from = edge * (1 - rounding);
      const double to = edge * (1 + rounding);
      Index below = 0;
      for (Index i = 0; i < n; ++i) below += key[i] < from ? 1 : 0;
      near_.clear();
      for (Index i = 0; i < n; ++i) {
        if (std::abs(key[i] - edge) > 2 * rounding * edge) continue;
        if (key[i] >= from && key[i] <= to) near_.emplace_back(exact(i), i);
      }
      drop_outer_ranks(below, cut, n, weights);
    }
    const double from = low * (1 - rounding);
    const double to = high * (1 + rounding);
    for (Index i = 0; i < n; ++i) weight[i] = key[i] < from || key[i] > to ? 0 : weight[i];
    return high <= low * (1 + rounding) ? std::optional(low) : std::nullopt;
  }

 private:
  void drop_outer_ranks(Index below, Index cut, Index n, Vector& weights) {
    std::ranges::sort(near_);
    for (Index first = 0, end = 0; first < std::ssize(near_); first = end) {
      while (end < std::ssize(near_) && near_[end].first == near_[first].first) ++end;
      const Index twice_rank = 2 * below + first + end - 1;
      if (twice_rank >= 2 * cut && twice_rank <= 2 * (n - 1 - cut)) continue;
      for (Index k = first; k < end; ++k) weights[near_[k].second] = 0;
    }
  }

  Vector ordered_;
  std::vector<std::pair<double, Index>> near_;
};

/// Compares samples with one reference, on the genes that both express.
class TmmComparison {
 public:
  TmmComparison(const Vector& reference, TmmTrim trim)
      : size_(library_size(reference)),
        reference_(reference),
        trim_(trim),
        own_(reference.size() + 1),
        other_(reference.size() + 1) {}

  /// The factor by which the sample's library size is to be multiplied.
  double factor(const SampleRef& counts, double size) {
    Index n = 0;
    for (Index j = 0; j < counts.size(); ++j) {
      own_[n] = counts[j];
      other_[n] = reference_[j];
      n += std::min(counts[j], reference_[j]) > 0 ? 1 : 0;
    }
    if (n == 0) return 1;
    const auto own = own_.head(n).array();
    const auto other = other_.head(n).array();
    // The inverse of the log-ratio's binomial variance.
    weights_ = own * other / (own + other - own * other * (1 / size + 1 / size_));
    ratios_ = own / other * (size_ / size);
    products_ = own * other;
    if (!weights_.allFinite() || !ratios_.allFinite() || (products_.array() == 0).any()) return 1;

    const auto log_ratio = [&](Index i) { return std::log2(own[i] / size / (other[i] / size_)); };
    const auto abundance = [&](Index i) {
      return std::log2(own[i] / size) + std::log2(other[i] / size_);
    };
    // Rounding can split one ratio into two ties, of which neither has a middle rank.
    if (const auto only = trimmer_.trim(ratios_, trim_.log_ratio, log_ratio, weights_)) {
      return *only;
    }
    trimmer_.trim(products_, trim_.abundance, abundance, weights_);
    const double total = weights_.sum();
    return total > 0 ? std::exp((ratios_.array().log() * weights_.array()).sum() / total) : 1;
  }

 private:
  double size_;
  const Vector& reference_;
  TmmTrim trim_;
  Vector own_;
  Vector other_;
  Vector weights_;
  Vector ratios_;
  Vector products_;
  RankTrimmer trimmer_;
};

inline void check_trim(std::string_view where, TmmTrim trim) {
  check_between(where, "the trim of log-ratios", trim.log_ratio, 0, 0.49);
  check_between(where, "the trim of abundances", trim.abundance, 0, 0.49);
}

}  // namespace detail

struct LibrarySizes {
  /// The sum of each sample's counts.
  Vector totals{};
  /// Times the total, this is the effective library size.
  Vector factors{};
};

/// Each sample's TMM factor against given reference counts, or 1 if the reference is empty. Genes
/// that a sample lacks (NaN) are left out.
inline LibrarySizes library_sizes(const Features& counts, const Vector& reference = {},
                                  TmmTrim trim = {}, const Run& run = {}) {
  constexpr std::string_view where = "library_sizes";
  detail::check_trim(where, trim);
  if (reference.size() > 0) detail::check_size(where, "columns", counts.cols(), reference.size());
  LibrarySizes sizes{Vector(counts.rows()), Vector::Ones(counts.rows())};
  detail::for_sample_panels(where, counts, run, [&](Index first, const Matrix& samples) {
    detail::TmmComparison comparison(reference, trim);
    for (Index k = 0; k < samples.cols(); ++k) {
      const double total = sizes.totals[first + k] = detail::library_size(samples.col(k));
      detail::check_library(where, counts, first + k, total);
      if (reference.size() > 0) sizes.factors[first + k] = comparison.factor(samples.col(k), total);
    }
  });
  return sizes;
}

/// The sample that edgeR compares the others with: the one whose upper quartile, as a share of its
/// total, is nearest the mean. If most of those are 0, the one with the largest sum of square
/// roots.
inline Index tmm_reference_sample(const Features& counts, const Run& run = {}) {
  constexpr std::string_view where = "tmm_reference_sample";
  detail::check_at_least(where, "the number of samples", counts.rows(), 1);
  std::vector<char> expressed(counts.cols());
  for_each_column(counts, run, [&](Index j, const ColumnRef& values) {
    counts.check_finite(where, j, values);
    expressed[j] = (values.array() != 0).any() ? 1 : 0;
  });
  Indices genes = index_range(0, counts.cols());
  std::erase_if(genes, [&](Index j) { return expressed[j] == 0; });

  Vector quartiles(counts.rows());
  Vector roots(counts.rows());
  const Features used = counts.select_columns(genes);
  detail::for_sample_panels(where, used, run, [&](Index first, const Matrix& samples) {
    for (Index k = 0; k < samples.cols(); ++k) {
      Vector values = samples.col(k);
      const double total = detail::library_size(values);
      detail::check_library(where, counts, first + k, total);
      roots[first + k] = values.array().sqrt().sum();
      quartiles[first + k] = quantile(std::move(values), 0.75) / total;
    }
  });
  const Vector distances = median(quartiles) == 0
                               ? Vector(-roots)
                               : Vector((quartiles.array() - quartiles.mean()).abs());
  return rising_order(distances).front();
}

/// edgeR's `calcNormFactors`: factors against one of the samples, scaled to multiply to 1.
inline LibrarySizes tmm(const Features& counts, TmmTrim trim = {}, const Run& run = {}) {
  const Vector reference = transposed(counts.select_rows({tmm_reference_sample(counts, run)}));
  LibrarySizes sizes = library_sizes(counts, reference, trim, run);
  sizes.factors /= std::exp(sizes.factors.array().log().mean());
  return sizes;
}

}  // namespace omicast
