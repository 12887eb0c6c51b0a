#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <omicast/core/columns.hpp>
#include <omicast/kmer/count.hpp>
#include <omicast/kmer/kmer_counts.hpp>
#include <omicast/stats/descriptive.hpp>
#include <utility>
#include <vector>

/// Measuring known contigs in a new cohort.
namespace omicast {

struct ContigCounts {
  struct Coverage {
    Index kmers = 0;
    /// Those that the cohort has.
    Index found = 0;
  };

  /// A column for each contig, named by its sequence: the median count of its k-mers, or 0 if none
  /// is found.
  Features counts{};
  std::vector<Coverage> coverage{};
  /// Of the samples, if known.
  Vector totals{};
};

namespace detail {

/// A column for each of the contig's `kmers` that the cohort lists.
inline Matrix listed_counts(const std::string& contig, const KmerCounts& cohort,
                            const KmerCode& code, Index& kmers) {
  Matrix counts = Matrix::Zero(std::ssize(cohort.samples), std::ssize(contig));
  Vector row(counts.rows());
  Index listed = 0;
  code.for_each(contig, [&](Kmer kmer) {
    const bool adds_strands = cohort.code.stranded && !code.stranded && code.opposite(kmer) != kmer;
    const std::array rows{cohort.find(kmer),
                          adds_strands ? cohort.find(code.opposite(kmer)) : Axis::absent};
    for (const Index j : rows) {
      if (j == Axis::absent) continue;
      cohort.read(j, row);
      counts.col(listed) += row;
    }
    listed += std::ranges::max(rows) != Axis::absent ? 1 : 0;
    ++kmers;
  });
  if (kmers == 0) {
    fail("look_up", "'", contig.substr(0, 60), "' is not a sequence of at least ", code.k,
         " bases");
  }
  return counts.leftCols(listed);
}

/// `is_found(counts)` says whether a k-mer that the cohort lists counts as found.
inline ContigCounts contig_medians(const Names& contigs, const KmerCounts& cohort, bool stranded,
                                   const Run& run,
                                   const std::function<bool(const Vector&)>& is_found) {
  const KmerCode code{cohort.code.k, stranded && cohort.code.stranded};
  code.check("look_up");
  Matrix medians = Matrix::Zero(std::ssize(cohort.samples), std::ssize(contigs));
  std::vector<ContigCounts::Coverage> coverage(contigs.size());
  parallel_chunks(std::ssize(contigs), 64, run, [&](Index first, Index count) {
    for (Index c = first; c < first + count; ++c) {
      const Matrix counts = listed_counts(contigs[c], cohort, code, coverage[c].kmers);
      for (Index k = 0; k < counts.cols(); ++k) {
        coverage[c].found += is_found(counts.col(k)) ? 1 : 0;
      }
      for (Index i = 0; counts.cols() > 0 && i < medians.rows(); ++i) {
        medians(i, c) = median(counts.row(i));
      }
    }
  });
  return {
      Features(std::move(medians)).with_feature_names(contigs).with_sample_names(cohort.samples),
      std::move(coverage), cohort.totals};
}

/// Finds a few k-mers among many reads. Most are turned away by one bit.
class KmerSet {
 public:
  KmerSet(const Names& contigs, const KmerCode& code) {
    for (const std::string& contig : contigs) {
      code.for_each(contig, [&](Kmer kmer) { kmers_.push_back(kmer); });
    }
    std::ranges::sort(kmers_);
    kmers_.erase(std::ranges::unique(kmers_).begin(), kmers_.end());
    filter_.resize(std::bit_ceil(kmers_.size() + 4096));
    shift_ = 64 - std::countr_zero(filter_.size());
    for (const Kmer kmer : kmers_) filter_[scrambled(kmer) >> shift_] |= bit_of(kmer);
  }

  [[nodiscard]] const std::vector<Kmer>& kmers() const { return kmers_; }

  /// Adds to the count of each of them, and returns the number of all k-mers in the text.
  [[nodiscard]] Index count(std::string_view bases, const KmerCode& code, ColumnRef counts) const {
    Index total = 0;
    code.for_each(bases, [&](Kmer kmer) {
      ++total;
      if ((filter_[scrambled(kmer) >> shift_] & bit_of(kmer)) == 0) return;
      const auto found = std::ranges::lower_bound(kmers_, kmer);
      if (found != kmers_.end() && *found == kmer) ++counts[found - kmers_.begin()];
    });
    return total;
  }

 private:
  static std::uint64_t bit_of(Kmer kmer) {
    return std::uint64_t{1} << ((scrambled(kmer) >> 26U) & 63U);
  }

  std::vector<Kmer> kmers_;
  std::vector<std::uint64_t> filter_;
  int shift_ = 0;
};

}  // namespace detail

/// From a table, the median is over those of a contig's k-mers that the table lists (Nguyen et al.
/// 2021). Unless the contigs are `stranded`, a stranded table's two strands are added up.
inline ContigCounts look_up(const Names& contigs, const KmerCounts& cohort, bool stranded = false,
                            const Run& run = {}) {
  return detail::contig_medians(contigs, cohort, stranded, run, [](const Vector&) { return true; });
}

/// The same from each sample's reads, which `open` gives. There a count of 0 is a measurement, so
/// the median is over all k-mers, and no sample's value depends on another sample.
inline ContigCounts look_up(const Names& contigs, const Names& samples,
                            const std::function<BaseSource(Index sample)>& open,
                            const KmerCode& code = {}, const Run& run = {}) {
  code.check("look_up");
  const detail::KmerSet wanted(contigs, code);
  Matrix counts = Matrix::Zero(std::ssize(wanted.kmers()), std::ssize(samples));
  Vector totals(counts.cols());
  const auto count_sample = [&](Index i, const Run& own) {
    Matrix parts = Matrix::Zero(counts.rows(), own.threads);
    Indices seen(own.threads);
    detail::share_out(
        open(i), own.threads, own, [](Index) { return true; },
        [&](Index w, std::string_view bases) {
          seen[w] += wanted.count(bases, code, parts.col(w));
        });
    counts.col(i) = parts.rowwise().sum();
    totals[i] = static_cast<double>(std::reduce(seen.begin(), seen.end()));
  };
  parallel_for(counts.cols(), run, count_sample, "samples");
  const KmerCounts cohort =
      detail::counts_in_memory(code, samples, totals, wanted.kmers(), counts.transpose());
  return detail::contig_medians(contigs, cohort, code.stranded, run,
                                [](const Vector& own) { return own.sum() > 0; });
}

}  // namespace omicast
