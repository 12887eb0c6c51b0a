#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <omicast/classify/detail/pair_scanner.hpp>
#include <omicast/workflow/splits.hpp>
#include <optional>
#include <utility>
#include <vector>

/// The best pairs of many folds from one scan. Holding out a share q of each class lifts a score s
/// to at most (s + q) / (1 - q), so few pairs can win in any fold, and bit masks score those.
namespace omicast::detail {

/// Pairs, each with a bit for every sample in which u < v, and one for u > v.
class PairMasks {
 public:
  PairMasks(const PairRanks& ranks, std::vector<PairCandidate> pairs, const Run& run)
      : pairs_(std::move(pairs)), words_(words_of(ranks)), bits_(pairs_.size() * 2 * words_) {
    parallel_chunks(std::ssize(pairs_), 4096, run, [&](Index first, Index count) {
      for (Index k = first; k < first + count; ++k) {
        const std::int32_t* u = ranks.of(pairs_[k].u);
        const std::int32_t* v = ranks.of(pairs_[k].v);
        std::uint64_t* bits = &bits_[k * 2 * words_];
        for (Index word = 0; word < words_; ++word) {
          const auto [start, end] = places_of(ranks, word);
          std::uint64_t below = 0;
          std::uint64_t above = 0;
          for (Index i = start; i < end; ++i) {
            below |= static_cast<std::uint64_t>(u[i] < v[i]) << (i - start);
            above |= static_cast<std::uint64_t>(u[i] > v[i]) << (i - start);
          }
          bits[2 * word] = below;
          bits[2 * word + 1] = above;
        }
      }
    });
  }

  /// Each class starts a word of its own.
  static Index words_of(const PairRanks& ranks) {
    return ceil_div(ranks.size(0), 64) + ceil_div(ranks.size(1), 64);
  }

  static std::pair<Index, Index> places_of(const PairRanks& ranks, Index word) {
    const Index negative_words = ceil_div(ranks.size(0), 64);
    const Index start =
        word < negative_words ? 64 * word : ranks.start(1) + 64 * (word - negative_words);
    return {start, std::min(start + 64, word < negative_words ? ranks.size(0) : ranks.samples())};
  }

  [[nodiscard]] const std::vector<PairCandidate>& pairs() const { return pairs_; }
  [[nodiscard]] const std::uint64_t* bits(Index pair) const { return &bits_[pair * 2 * words_]; }

 private:
  std::vector<PairCandidate> pairs_;
  Index words_;
  std::vector<std::uint64_t> bits_;
};

/// The training samples of one split.
class PairFold {
 public:
  PairFold(const PairRanks& ranks, const Split& split)
      : ranks_(&ranks), sizes_{ranks.size(0), ranks.size(1)} {
    std::vector<bool> is_held(ranks.samples());
    for (const Index i : split.test) is_held[i] = true;
    for (Index word = 0; word < PairMasks::words_of(ranks); ++word) {
      const auto [start, end] = PairMasks::places_of(ranks, word);
      words_.push_back({.label = start < ranks.size(0) ? 0 : 1});
      for (Index place = start; place < end; ++place) {
        if (is_held[ranks.order()[place]]) {
          --sizes_[words_.back().label];
        } else {
          words_.back().bits |= std::uint64_t{1} << (place - start);
        }
      }
    }
  }

  [[nodiscard]] double full_score() const { return static_cast<double>(2 * sizes_[0] * sizes_[1]); }

  /// Takes a score that `count` disjoint winners must reach from pairs that share no gene.
  void set_bar(const PairMasks& disjoint, Index count) {
    std::vector<std::int64_t> scores(std::max(std::ssize(disjoint.pairs()), 2 * count - 1));
    for (Index k = 0; k < std::ssize(disjoint.pairs()); ++k) {
      scores[k] = std::abs(lead(disjoint.bits(k)));
    }
    std::ranges::sort(scores, std::greater());
    bar_ = std::max<std::int64_t>(scores[2 * count - 2], 1);
  }

  /// The score on all samples below which a pair cannot reach the bar.
  [[nodiscard]] std::int64_t least_overall() const {
    const auto kept = [&](Index label) {
      return static_cast<double>(sizes_[label]) / static_cast<double>(ranks_->size(label));
    };
    const double share = std::min(kept(0), kept(1));
    return std::llround((static_cast<double>(bar_) / full_score() * share - (1 - share)) *
                        ranks_->full_score()) -
           1;
  }

  /// `masks` holds all pairs from `least_overall` up, best first.
  [[nodiscard]] std::vector<PairCandidate> best(const PairMasks& masks, Index count) const {
    const std::int64_t least = least_overall();
    std::vector<PairCandidate> found;
    for (Index k = 0; k < std::ssize(masks.pairs()) && masks.pairs()[k].score() >= least; ++k) {
      if (const std::int64_t own = lead(masks.bits(k)); std::abs(own) >= bar_) {
        found.push_back({own, 0, masks.pairs()[k].u, masks.pairs()[k].v});
      }
    }
    sort_best_first(found);
    const Indices places = disjoint_places(found, 2 * count - 1, ranks_->genes());
    // Gaps are costly, and matter only among pairs that can still win.
    if (std::ssize(places) == 2 * count - 1) {
      std::erase_if(found, [bar = found[places.back()].score()](const PairCandidate& pair) {
        return pair.score() < bar;
      });
    }
    for (PairCandidate& pair : found) pair.gap = gap(pair);
    sort_best_first(found);
    return pick(found, disjoint_places(found, count, ranks_->genes()));
  }

 private:
  struct Word {
    std::uint64_t bits = 0;
    int label = 0;
  };

  /// What a sample of the class adds to a lead or a gap.
  [[nodiscard]] std::int64_t weight(int label) const { return label == 1 ? sizes_[0] : -sizes_[1]; }

  [[nodiscard]] std::int64_t lead(const std::uint64_t* bits) const {
    std::int64_t sum = 0;
    for (const Word& word : words_) {
      sum += weight(word.label) *
             (std::popcount(bits[0] & word.bits) - std::popcount(bits[1] & word.bits));
      bits += 2;
    }
    return sum;
  }

  [[nodiscard]] std::int64_t gap(const PairCandidate& pair) const {
    const std::int32_t* u = ranks_->of(pair.u);
    const std::int32_t* v = ranks_->of(pair.v);
    std::int64_t sum = 0;
    for (Index w = 0; w < std::ssize(words_); ++w) {
      const auto [start, end] = PairMasks::places_of(*ranks_, w);
      std::int64_t own = 0;
      for (Index i = start; i < end; ++i) {
        own += (u[i] - v[i]) * static_cast<std::int64_t>((words_[w].bits >> (i - start)) & 1U);
      }
      sum += weight(words_[w].label) * own;
    }
    return std::abs(sum);
  }

  const PairRanks* ranks_;
  std::array<Index, 2> sizes_;
  std::vector<Word> words_;
  std::int64_t bar_ = 1;
};

/// The pairs that can win in any of the folds, whose bars it sets. Nothing if the folds hold out
/// too much for a bound to help.
inline std::optional<PairMasks> contenders(const PairRanks& ranks, std::vector<PairFold>& folds,
                                           Index count, const Run& run) {
  constexpr Index spares = 16;
  constexpr Index most_words = 1 << 23;
  const PairScanner scanner(ranks);
  const PairMasks good(ranks, scanner.best(2 * count + spares, run), run);
  std::int64_t least = no_limit;
  for (PairFold& fold : folds) {
    if (fold.full_score() == 0) return {};
    fold.set_bar(good, count);
    least = std::min(least, fold.least_overall());
  }
  auto pairs = scanner.reaching(std::max<std::int64_t>(least, 0),
                                most_words / (3 + 2 * PairMasks::words_of(ranks)), run);
  if (!pairs) return {};
  return PairMasks(ranks, std::move(*pairs), run);
}

}  // namespace omicast::detail
