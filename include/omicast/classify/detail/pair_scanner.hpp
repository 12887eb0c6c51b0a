#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <mutex>
#include <omicast/classify/detail/pair_ranks.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace omicast::detail {

/// Goes through all pairs. Ranks cut to one byte give each pair an upper bound, many pairs to an
/// instruction, and only those whose bound is high enough are scored exactly.
class PairScanner {
 public:
  explicit PairScanner(const PairRanks& ranks)
      : ranks_(ranks), blocks_(ceil_div(ranks.genes(), width)), rows_(blocks_ * ranks.samples()) {
    const float scale = 127.9F / static_cast<float>(std::max<Index>(ranks.genes(), 1));
    for (Index j = 0; j < ranks.genes(); ++j) {
      Row* rows = &rows_[j / width * ranks.samples()];
      const std::int32_t* own = ranks.of(j);
      for (Index i = 0, samples = ranks.samples(); i < samples; ++i) {
        rows[i].genes[j % width] =
            static_cast<std::int8_t>(static_cast<int>(static_cast<float>(own[i]) * scale) - 128);
      }
    }
    count_floors();
  }

  /// The best pairs that share no gene, best first. Pairs that score 0 are never among them.
  [[nodiscard]] std::vector<PairCandidate> best(Index count, const Run& run) const {
    std::vector<PairCandidate> kept = likely_pairs();
    std::atomic<std::int64_t> least = 1;
    std::size_t room = 0;
    const auto compact = [&] {
      sort_best_first(kept);
      // A pair that is taken spoils at most two, so whatever comes, the last winner is no worse.
      const Indices places = disjoint_places(kept, 2 * count - 1, ranks_.genes());
      if (std::ssize(places) == 2 * count - 1) {
        kept.resize(places.back() + 1);
        least = std::max(least.load(), kept.back().score());
      }
      room = 2 * kept.size() + 256;
    };
    compact();
    kept.clear();
    scan(least, run, [&](const std::vector<PairCandidate>& found) {
      kept.insert(kept.end(), found.begin(), found.end());
      if (kept.size() > room) compact();
    });
    sort_best_first(kept);
    return pick(kept, disjoint_places(kept, count, ranks_.genes()));
  }

  /// All pairs that reach the score, best first; nothing if they are more than `most`.
  [[nodiscard]] std::optional<std::vector<PairCandidate>> reaching(std::int64_t score,
                                                                   std::size_t most,
                                                                   const Run& run) const {
    std::vector<PairCandidate> kept;
    std::atomic<std::int64_t> least = score;
    scan(least, run, [&](const std::vector<PairCandidate>& found) {
      kept.insert(kept.end(), found.begin(), found.end());
      if (kept.size() > most) least = no_limit;
    });
    if (kept.size() > most) return {};
    sort_best_first(kept);
    return kept;
  }

 private:
  static constexpr Index width = 128;
  static constexpr std::int32_t whole = 1 << 29;

  /// One sample's values of a block of genes.
  struct alignas(64) Row {
    std::array<std::int8_t, width> genes{};
  };

  using Counts = std::array<std::uint8_t, width>;

  /// For each gene v of a block, the classes' shares that surely speak against u < v marking class
  /// 1, and against it marking class 0, in units of 1 / `whole`.
  using Doubts = std::array<std::array<std::int32_t, width>, 2>;

  void count_floors() {
    using Ranks = Eigen::Array<std::int32_t, Eigen::Dynamic, 1>;
    const auto ranks_of = [&](Index j) {
      return Eigen::Map<const Ranks>(ranks_.of(j), ranks_.samples());
    };
    Ranks lowest = Ranks::Constant(ranks_.samples(), std::numeric_limits<std::int32_t>::max());
    for (Index j = 0; j < ranks_.genes(); ++j) lowest = lowest.min(ranks_of(j));
    for (const Index label : {0, 1}) {
      floors_[label].resize(blocks_ * width);
      for (Index j = 0; j < ranks_.genes(); ++j) {
        floors_[label][j] =
            static_cast<std::int32_t>(ranks_.size(label)) -
            (ranks_of(j) - lowest).min(1).segment(ranks_.start(label), ranks_.size(label)).sum();
      }
    }
  }

  /// Two genes that are mostly 0 must mostly tie, and each tie is half a doubt either way.
  void add_sure_ties(Index u, Index block, Doubts& doubts) const {
    for (const Index label : {0, 1}) {
      const auto half = static_cast<std::int32_t>(whole / ranks_.size(label) / 2);
      const auto above_floor = static_cast<std::int32_t>(ranks_.size(label)) - floors_[label][u];
      if (floors_[label][u] == 0) continue;
      const std::int32_t* others = &floors_[label][block * width];
      for (Index k = 0; k < width; ++k) {
        const std::int32_t doubt = half * std::max(others[k] - above_floor, 0);
        doubts[0][k] += doubt;
        doubts[1][k] += doubt;
      }
    }
  }

  /// Among the genes whose ranks shift most, to start with a high bar.
  [[nodiscard]] std::vector<PairCandidate> likely_pairs() const {
    const Index most = std::min<Index>(40, ranks_.genes() / 2);
    const Index each_way = std::min(2 + ranks_.genes() / 20, most);
    const Indices order =
        rising_order(Eigen::Map<const Eigen::Matrix<std::int64_t, Eigen::Dynamic, 1>>(
                         ranks_.shifts().data(), ranks_.genes())
                         .cast<double>());
    std::vector<PairCandidate> pairs;
    for (const Index u : std::span(order).first(each_way)) {
      for (const Index v : std::span(order).last(each_way)) pairs.push_back(ranks_.pair(u, v));
    }
    return pairs;
  }

  [[nodiscard]] Doubts doubts_of(const Row* own, Index lane, const Row* others) const {
    constexpr Index most_counted = 255;
    Doubts doubts{};
    for (const Index label : {0, 1}) {
      const auto weight = static_cast<std::int32_t>(whole / ranks_.size(label));
      const Index end = ranks_.start(label) + ranks_.size(label);
      for (Index first = ranks_.start(label); first < end; first += most_counted) {
        const auto [below, above] =
            count_sides(own + first, lane, others + first, std::min(end - first, most_counted));
        for (Index k = 0; k < width; ++k) doubts[label][k] += weight * below[k];
        for (Index k = 0; k < width; ++k) doubts[1 - label][k] += weight * above[k];
      }
    }
    return doubts;
  }

  /// In how many samples one gene lies below, and above, each gene of a block.
  static std::array<Counts, 2> count_sides(const Row* own, Index lane, const Row* others,
                                           Index samples) {
    // Compilers do not vectorise the plain loop, so it is written in their portable vector types.
    constexpr Index bytes = std::max(16, EIGEN_MAX_ALIGN_BYTES);
    constexpr Index registers = width / bytes;
    using Signed [[gnu::vector_size(bytes)]] = std::int8_t;
    using Unsigned [[gnu::vector_size(bytes)]] = std::uint8_t;
    struct Counter {
      Unsigned count;
    };
    std::array<Counter, registers> below{};
    std::array<Counter, registers> above{};
    for (Index i = 0; i < samples; ++i) {
      const std::int8_t value = own[i].genes[lane];
      for (Index r = 0; r < registers; ++r) {
        Signed other;
        std::memcpy(&other, &others[i].genes[r * bytes], bytes);
        below[r].count = value < other ? below[r].count + 1 : below[r].count;
        above[r].count = value > other ? above[r].count + 1 : above[r].count;
      }
    }
    return {std::bit_cast<Counts>(below), std::bit_cast<Counts>(above)};
  }

  void scan_tile(Index own, Index other, std::int64_t least,
                 std::vector<PairCandidate>& found) const {
    const double share = static_cast<double>(least) / ranks_.full_score();
    if (share > 1) return;
    const auto limit = static_cast<std::int32_t>((1 - share) * whole) + 1;
    const Index samples = ranks_.samples();
    for (Index u = own * width; u < std::min(ranks_.genes(), (own + 1) * width); ++u) {
      Doubts doubts = doubts_of(&rows_[own * samples], u % width, &rows_[other * samples]);
      add_sure_ties(u, other, doubts);
      std::int32_t fewest = 2 * whole;
      for (Index k = 0; k < width; ++k) fewest = std::min({fewest, doubts[0][k], doubts[1][k]});
      if (fewest > limit) continue;
      for (Index v = std::max(u + 1, other * width);
           v < std::min(ranks_.genes(), (other + 1) * width); ++v) {
        if (std::min(doubts[0][v % width], doubts[1][v % width]) > limit) continue;
        if (const PairCandidate pair = ranks_.pair(u, v); pair.score() >= least) {
          found.push_back(pair);
        }
      }
    }
  }

  /// `collect` gets the pairs that reach `least`, on one thread at a time, and may raise it.
  void scan(const std::atomic<std::int64_t>& least, const Run& run,
            const std::function<void(const std::vector<PairCandidate>&)>& collect) const {
    std::mutex mutex;
    parallel_for(blocks_, run, [&](Index own, const Run& task) {
      std::vector<PairCandidate> found;
      for (Index other = own; other < blocks_; ++other, found.clear()) {
        task.stop_if_cancelled();
        scan_tile(own, other, least, found);
        const std::scoped_lock lock(mutex);
        collect(found);
      }
    });
  }

  const PairRanks& ranks_;
  Index blocks_;
  /// By block, and within it by sample.
  std::vector<Row> rows_;
  /// For each class and gene, in how many samples it has the sample's lowest value.
  std::array<std::vector<std::int32_t>, 2> floors_;
};

}  // namespace omicast::detail
