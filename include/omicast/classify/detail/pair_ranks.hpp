#pragma once

#include <algorithm>
#include <cstdint>
#include <omicast/core/columns.hpp>
#include <omicast/stats/ranks.hpp>
#include <omicast/workflow/step.hpp>
#include <span>
#include <tuple>
#include <vector>

namespace omicast::detail {

/// Two genes, `u` before `v`, scored in whole numbers so that ties are exact.
struct PairCandidate {
  /// 2 n0 n1 times the lead of class 1 in P(u < v).
  std::int64_t lead = 0;
  /// 2 n0 n1 times the difference between the classes' mean rank gaps.
  std::int64_t gap = 0;
  std::int32_t u = 0;
  std::int32_t v = 0;

  [[nodiscard]] std::int64_t score() const { return std::abs(lead); }
  [[nodiscard]] auto merit() const { return std::tuple(score(), gap, -u, -v); }
};

inline void sort_best_first(std::vector<PairCandidate>& pairs) {
  std::ranges::sort(pairs, std::greater(), &PairCandidate::merit);
}

/// The places of the first pairs that share no gene with one taken before.
inline Indices disjoint_places(const std::vector<PairCandidate>& sorted, Index most, Index genes) {
  std::vector<bool> used(genes);
  Indices places;
  for (Index k = 0; k < std::ssize(sorted) && std::ssize(places) < most; ++k) {
    if (used[sorted[k].u] || used[sorted[k].v]) continue;
    used[sorted[k].u] = true;
    used[sorted[k].v] = true;
    places.push_back(k);
  }
  return places;
}

/// Each sample's genes as ranks, with the samples of class 0 first.
class PairRanks {
 public:
  PairRanks(std::string_view where, const Features& genes, const Binary& y, const Run& run)
      : order_(rising_order(y.labels())),
        positives_(y.positives()),
        ranks_(y.size(), genes.cols()),
        shifts_(genes.cols()) {
    // A cache line of ranks, unless the copy of so many samples would rival the input.
    const Index few = ceil_div(1 << 15, genes.cols() + 1);
    const Index block = std::max(few, std::clamp<Index>(y.size() / 8, 1, 16));
    parallel_chunks(y.size(), block, run, [&](Index first, Index count) {
      const Features own =
          genes.select_rows({order_.begin() + first, order_.begin() + first + count});
      const Matrix values = transposed(own);
      if (!std::isfinite(values.sum())) {
        for_each_column(
            own, {}, [&](Index j, const ColumnRef& column) { own.check_finite(where, j, column); });
      }
      Ranks ranks(own.cols(), count);
      Ranker ranker;
      const auto size = static_cast<std::size_t>(own.cols());
      for (Index i = 0; i < count; ++i) {
        ranker.doubled_ranks({values.col(i).data(), size}, {ranks.col(i).data(), size});
      }
      ranks_.middleRows(first, count) = ranks.transpose();
    });
    for (Index j = 0; j < genes.cols(); ++j) {
      shifts_[j] = rank_sum(j, 1) * size(0) - rank_sum(j, 0) * size(1);
    }
  }

  [[nodiscard]] Index genes() const { return ranks_.cols(); }
  [[nodiscard]] Index samples() const { return ranks_.rows(); }
  [[nodiscard]] Index size(Index label) const {
    return label == 1 ? positives_ : samples() - positives_;
  }
  [[nodiscard]] Index start(Index label) const { return label == 1 ? size(0) : 0; }
  /// The sample at each place.
  [[nodiscard]] const Indices& order() const { return order_; }
  /// By place; doubled, as `Ranker` gives them.
  [[nodiscard]] const std::int32_t* of(Index gene) const {
    return ranks_.data() + gene * samples();
  }
  /// 2 n0 n1 times the lead of class 1 in each gene's mean rank.
  [[nodiscard]] const std::vector<std::int64_t>& shifts() const { return shifts_; }
  /// The score of a pair that parts the classes without error.
  [[nodiscard]] double full_score() const { return static_cast<double>(2 * size(0) * size(1)); }

  [[nodiscard]] std::int64_t rank_sum(Index gene, Index label) const {
    return ranks_.col(gene).segment(start(label), size(label)).cast<std::int64_t>().sum();
  }

  [[nodiscard]] PairCandidate pair(Index u, Index v) const {
    const auto balance = [&](Index label) {
      const std::int32_t* a = of(u) + start(label);
      const std::int32_t* b = of(v) + start(label);
      std::int32_t sum = 0;
      for (Index i = 0, count = size(label); i < count; ++i) sum += std::clamp(b[i] - a[i], -1, 1);
      return sum;
    };
    return {balance(1) * size(0) - balance(0) * size(1), std::abs(shifts_[u] - shifts_[v]),
            static_cast<std::int32_t>(u), static_cast<std::int32_t>(v)};
  }

 private:
  using Ranks = Eigen::Matrix<std::int32_t, Eigen::Dynamic, Eigen::Dynamic>;

  Indices order_;
  Index positives_;
  Ranks ranks_;
  std::vector<std::int64_t> shifts_;
};

}  // namespace omicast::detail
