#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <omicast/kmer/detail/end_linker.hpp>
#include <omicast/stats/descriptive.hpp>
#include <string>
#include <utility>
#include <vector>

namespace omicast {

/// How alike the counts of two end k-mers must be for their contigs to join.
enum class MergeCheck : std::uint8_t {
  /// The mean over samples of |a - b| / (a + b), with 0 where both are 0, is at most
  /// `max_contrast`.
  contrast,
  /// Pearson's r, of shares of the totals where those are known, is at least `min_correlation`.
  correlation,
  none,
};

struct MergeOptions {
  /// Overlaps run from k - 1 down to this. Shorter k-mers overlap by k - 1 alone.
  int min_overlap = 15;
  MergeCheck check = MergeCheck::contrast;
  double max_contrast = 0.25;
  double min_correlation = 0.6;
};

/// Chains of overlapping k-mers, in which each k-mer stands once. It holds about five bytes for
/// each, and makes sequences and counts when asked. Copies share all.
class Contigs {
 public:
  Contigs(KmerCounts counts, const detail::EndLinker& linker)
      : data_(walk(std::move(counts), linker)) {}

  [[nodiscard]] Index size() const { return std::ssize(data_->starts) - 1; }
  [[nodiscard]] const KmerCounts& counts() const { return data_->counts; }
  /// How many of the k-mers it was merged from.
  [[nodiscard]] Index members(Index contig) const {
    return data_->starts.at(contig + 1) - data_->starts.at(contig);
  }

  /// The rows of those k-mers, along the sequence.
  [[nodiscard]] Indices rows(Index contig) const {
    Indices rows(members(contig));
    for (Index k = 0; k < std::ssize(rows); ++k) {
      rows[k] = data_->entrances[data_->starts[contig] + k] / 2;
    }
    return rows;
  }

  [[nodiscard]] std::string sequence(Index contig) const {
    const KmerCode& code = counts().code;
    std::string text;
    for (std::size_t k = data_->starts.at(contig); k < data_->starts.at(contig + 1); ++k) {
      const Kmer kmer = counts().kmers[data_->entrances[k] / 2];
      const Kmer along = data_->entrances[k] % 2 == 0 ? kmer : code.opposite(kmer);
      text += KmerCode{code.k - data_->overlaps[k]}.decode(along);
    }
    return text;
  }

  /// A view with a column for each contig: the mean count of its k-mers.
  [[nodiscard]] Features features() const {
    return computed_columns(
        Axis(counts().samples), Axis(size()), [contigs = *this](Index contig, ColumnRef mean) {
          constexpr Index batch = 32;
          const Indices rows = contigs.rows(contig);
          Matrix values(mean.size(), std::min(batch, std::ssize(rows)));
          mean.setZero();
          for (Index first = 0; first < std::ssize(rows); first += batch) {
            const Index count = std::min(batch, std::ssize(rows) - first);
            contigs.counts().read_rows(std::span(rows).subspan(first, count), values.data());
            for (Index k = 0; k < count; ++k) mean += values.col(k);
          }
          mean /= static_cast<double>(rows.size());
        });
  }

 private:
  struct Data {
    KmerCounts counts{};
    /// For each k-mer, the end by which its contig enters it, and its overlap with the one before.
    std::vector<detail::KmerEnd> entrances{};
    std::vector<std::uint8_t> overlaps{};
    std::vector<std::uint32_t> starts{0};
  };

  static std::shared_ptr<const Data> walk(KmerCounts counts, const detail::EndLinker& linker) {
    auto data = std::make_shared<Data>(Data{std::move(counts)});
    data->entrances.reserve(data->counts.size());
    data->overlaps.reserve(data->counts.size());
    data->starts.reserve(linker.open_ends().size() / 2 + 1);
    for (const detail::KmerEnd start : linker.open_ends()) {
      if (data->counts.code.stranded ? start % 2 == 1 : start > linker.far(start)) continue;
      for (detail::KmerEnd end = start; end != detail::EndLinker::none;
           end = linker.partner(end ^ 1U)) {
        data->entrances.push_back(end);
        data->overlaps.push_back(linker.overlap(end));
      }
      data->starts.push_back(static_cast<std::uint32_t>(data->entrances.size()));
    }
    return data;
  }

  std::shared_ptr<const Data> data_;
};

namespace detail {

inline EndLinker::Check merge_check(const MergeOptions& options, const Vector& totals) {
  if (options.check == MergeCheck::none) return {};
  if (options.check == MergeCheck::contrast) {
    // A mean that is at the limit but for rounding passes, in any order of the samples.
    return [limit = options.max_contrast + 1e-12](const ColumnRef& a, const ColumnRef& b) {
      return ((a - b).array().abs() / (a + b).array().max(std::numeric_limits<double>::min()))
                 .mean() <= limit;
    };
  }
  return [least = options.min_correlation, scale = Vector(totals.cwiseMax(1).cwiseInverse())](
             ColumnRef a, ColumnRef b) {
    if (a == b) return true;
    if (scale.size() > 0) {
      a.array() *= scale.array();
      b.array() *= scale.array();
    }
    return correlation(a, b) >= least;
  };
}

}  // namespace detail

/// Merges k-mers into contigs (Nguyen et al. 2021). From the longest overlap down, two ends join if
/// no other end shares their overlap, on either strand, and their k-mers' counts are alike. It
/// never sees an outcome.
inline Contigs merge_kmers(const KmerCounts& counts, const MergeOptions& options = {},
                           const Run& run = {}) {
  constexpr std::string_view where = "merge_kmers";
  counts.code.check(where);
  detail::check_between(where, "the number of k-mers", static_cast<double>(counts.size()), 0, 2e9);
  detail::check_at_least(where, "the number of samples", std::ssize(counts.samples), 1);
  detail::check_at_least(where, "min_overlap", options.min_overlap, 1);
  detail::check_between(where, "max_contrast", options.max_contrast, 0, 1);
  detail::check_between(where, "min_correlation", options.min_correlation, -1, 1);
  detail::EndLinker linker(counts, detail::merge_check(options, counts.totals));
  const int longest = counts.code.k - 1;
  const int shortest = std::max(std::min(options.min_overlap, longest), 1);
  for (int overlap = longest; overlap >= shortest; --overlap) {
    linker.link(overlap, run.quiet());
    run.report("overlaps", longest - overlap + 1, longest - shortest + 1);
  }
  return {counts, linker};
}

}  // namespace omicast
