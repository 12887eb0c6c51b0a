#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <omicast/core/features.hpp>
#include <omicast/kmer/code.hpp>
#include <omicast/preprocess/log.hpp>
#include <span>
#include <utility>
#include <vector>

namespace omicast {

/// The counts of k-mers in some samples, in memory or in a store on disk. Copies share them.
struct KmerCounts {
  KmerCode code{};
  Names samples{};
  /// Each sample's number of k-mers before any filter. Empty if that is not known.
  Vector totals{};
  /// In rising order. It lives as long as `read_rows`.
  std::span<const Kmer> kmers{};
  /// Writes each row's count in every sample, one row after the other. Any thread may call it. Rows
  /// that are asked for together are fetched together, which is faster.
  std::function<void(std::span<const Index> rows, double* out)> read_rows{};

  void read(Index row, ColumnRef out) const {
    if (row < 0 || row >= size() || out.size() != std::ssize(samples)) {
      detail::fail("KmerCounts", "it has no row ", row, " of ", out.size(), " samples");
    }
    read_rows({&row, 1}, out.data());
  }

  [[nodiscard]] Index size() const { return std::ssize(kmers); }

  /// Its row, or `Axis::absent`.
  [[nodiscard]] Index find(Kmer kmer) const {
    const auto found = std::ranges::lower_bound(kmers, kmer);
    return found != kmers.end() && *found == kmer ? found - kmers.begin() : Axis::absent;
  }

  /// A view with a column for each k-mer, which reads counts only as they are asked for.
  [[nodiscard]] Features features() const {
    return computed_columns(
        Axis(samples), Axis(size()),
        [counts = *this](Index row, const ColumnRef& out) { counts.read(row, out); });
  }

  /// Each sample's sum over these k-mers.
  [[nodiscard]] Vector sums() const {
    Vector sum = Vector::Zero(std::ssize(samples));
    Vector row(sum.size());
    for (Index j = 0; j < size(); ++j) {
      read(j, row);
      sum += row;
    }
    return sum;
  }
};

namespace detail {

/// `values` has a column for each of the rising k-mers.
inline KmerCounts counts_in_memory(KmerCode code, Names samples, Vector totals,
                                   std::vector<Kmer> kmers, Matrix values) {
  const auto data = std::make_shared<const std::pair<std::vector<Kmer>, Matrix>>(std::move(kmers),
                                                                                 std::move(values));
  return {code, std::move(samples), std::move(totals), data->first,
          [data](std::span<const Index> rows, double* out) {
            for (const Index row : rows) {
              out = std::copy_n(data->second.col(row).data(), data->second.rows(), out);
            }
          }};
}

}  // namespace detail

/// From counts in memory, whose columns are named by their k-mers, in any order.
inline KmerCounts kmer_counts(const Features& counts, bool stranded = false, Vector totals = {}) {
  constexpr std::string_view where = "kmer_counts";
  detail::check_at_least(where, "the number of k-mers", counts.cols(), 1);
  if (totals.size() > 0) detail::check_size(where, "totals", totals.size(), counts.rows());
  const KmerCode code{static_cast<int>(counts.features().name(0).size()), stranded};
  code.check(where);
  std::vector<std::pair<Kmer, Index>> rows;
  for (Index j = 0; j < counts.cols(); ++j) {
    const std::optional<Kmer> kmer = code.encode(counts.features().name(j));
    if (!kmer) {
      detail::fail(where, "the name ", counts.features().describe(j), " is not ", code.k, " bases");
    }
    rows.emplace_back(*kmer, j);
  }
  std::ranges::sort(rows);
  std::vector<Kmer> kmers;
  Matrix values(counts.rows(), counts.cols());
  for (const auto& [kmer, j] : rows) {
    if (!kmers.empty() && kmers.back() == kmer) {
      detail::fail(where, "the k-mer ", counts.features().describe(j), " is there twice");
    }
    auto own = values.col(std::ssize(kmers));
    counts.read(j, own);
    if (!own.allFinite() || (own.array() < 0).any()) {
      detail::fail(where, "a count of ", counts.features().describe(j),
                   " is negative or not finite");
    }
    kmers.push_back(kmer);
  }
  return detail::counts_in_memory(code, counts.samples().names(), std::move(totals),
                                  std::move(kmers), std::move(values));
}

/// A view of ln(1 + counts per billion of each sample's total), as in Nguyen et al. (2021).
inline Features log_per_billion(const Features& counts, const Vector& totals) {
  detail::check_size("log_per_billion", "totals", totals.size(), counts.rows());
  for (Index i = 0; i < totals.size(); ++i) {
    detail::check_positive("log_per_billion", "the total of sample " + counts.samples().describe(i),
                           totals[i]);
  }
  return detail::logged(counts.scale_rows(1e9 / totals.array()), 1, 0, 1);
}

}  // namespace omicast
