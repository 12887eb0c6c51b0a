#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <numeric>
#include <omicast/core/parallel.hpp>
#include <omicast/kmer/detail/sort.hpp>
#include <omicast/kmer/kmer_counts.hpp>
#include <ranges>
#include <utility>
#include <vector>

namespace omicast::detail {

/// Twice a k-mer's row, plus 1 for the end at its last base.
using KmerEnd = std::uint32_t;

/// Joins the ends of k-mers into chains, one length of overlap at a time.
class EndLinker {
 public:
  static constexpr KmerEnd none = ~KmerEnd{0};
  /// May use up the two rows of counts.
  using Check = std::function<bool(ColumnRef, ColumnRef)>;

  /// Without a check, counts are not read.
  EndLinker(const KmerCounts& counts, Check check)
      : counts_(counts),
        check_(std::move(check)),
        partners_(2 * counts.size(), none),
        overlaps_(partners_.size()),
        far_(partners_.size()),
        open_(partners_.size()) {
    std::iota(open_.begin(), open_.end(), 0);
    for (const KmerEnd end : open_) far_[end] = end ^ 1U;
  }

  [[nodiscard]] KmerEnd partner(KmerEnd end) const { return partners_[end]; }
  [[nodiscard]] std::uint8_t overlap(KmerEnd end) const { return overlaps_[end]; }
  /// Of an open end, the other open end of its chain.
  [[nodiscard]] KmerEnd far(KmerEnd end) const { return far_[end]; }
  [[nodiscard]] const std::vector<KmerEnd>& open_ends() const { return open_; }

  /// One round is all there is to do: a join changes no other end, and rivals stay rivals at every
  /// shorter overlap.
  void link(int overlap, const Run& run) {
    constexpr std::size_t ends_per_part = 1U << 14U;
    const int bits =
        std::clamp(static_cast<int>(std::bit_width(open_.size() / ends_per_part)), 1, 12);
    std::vector<std::uint16_t> part_of(open_.size());
    parallel_chunks(std::ssize(open_), 1 << 17, run, [&](Index first, Index count) {
      for (Index k = first; k < first + count; ++k) {
        part_of[k] = static_cast<std::uint16_t>(meeting(open_[k], overlap).kmer >> (64 - bits));
      }
    });
    std::vector<std::size_t> starts((1U << bits) + 1);
    for (const std::uint16_t part : part_of) ++starts[part];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<KmerEnd> by_part(open_.size());
    for (std::size_t k = open_.size(); k-- > 0;) by_part[--starts[part_of[k]]] = open_[k];
    std::vector<Pairs> found(1U << bits);
    parallel_chunks(std::ssize(found),
                    ceil_div(std::ssize(found), open_.size() > ends_per_part ? 16 : 1), run,
                    [&](Index first, Index count) {
                      std::vector<Meeting> meetings;
                      std::vector<Meeting> spare;
                      for (Index part = first; part < first + count; ++part) {
                        meetings.clear();
                        for (std::size_t k = starts[part]; k < starts[part + 1]; ++k) {
                          meetings.push_back(meeting(by_part[k], overlap));
                        }
                        sort_by_kmer(meetings, spare);
                        found[part] = lone_pairs(meetings);
                      }
                    });
    join(found, static_cast<std::uint8_t>(overlap), run);
  }

 private:
  using Pairs = std::vector<std::pair<KmerEnd, KmerEnd>>;
  enum class Side : std::uint8_t { before, after, both };

  /// An end at an overlap, which `kmer` names scrambled.
  struct Meeting {
    Kmer kmer;
    KmerEnd end;
    Side side;
  };

  [[nodiscard]] Meeting meeting(KmerEnd end, int overlap) const {
    const Kmer kmer = counts_.kmers[end / 2];
    const bool is_last = end % 2 == 1;
    const Kmer shared =
        is_last ? kmer & last_bases(overlap) : kmer >> (2 * (counts_.code.k - overlap));
    const Kmer other = counts_.code.stranded ? ~Kmer{0} : reverse_complement(shared, overlap);
    // An overlap that is its own reverse complement leads both ways, and so is never unambiguous.
    const Side side = is_last == (shared < other) ? Side::before : Side::after;
    return {scrambled(std::min(shared, other)), end, shared == other ? Side::both : side};
  }

  static Pairs lone_pairs(const std::vector<Meeting>& sorted) {
    Pairs pairs;
    for (auto first = sorted.begin(), end = first; first != sorted.end(); first = end) {
      while (end != sorted.end() && end->kmer == first->kmer) ++end;
      if (end - first == 2 && first[0].side != first[1].side) {
        pairs.emplace_back(first[0].end, first[1].end);
      }
    }
    return pairs;
  }

  void keep_alike(Pairs& pairs) const {
    constexpr Index batch = 16;
    Matrix values(counts_.samples.size(), 2 * batch);
    Indices rows;
    std::size_t kept = 0;
    for (Index first = 0; first < std::ssize(pairs); first += batch, rows.clear()) {
      const Index count = std::min(batch, std::ssize(pairs) - first);
      for (const auto& [a, b] : std::span(pairs).subspan(first, count)) {
        rows.insert(rows.end(), {a / 2, b / 2});
      }
      counts_.read_rows(rows, values.data());
      for (Index k = 0; k < count; ++k) {
        if (check_(values.col(2 * k), values.col(2 * k + 1))) pairs[kept++] = pairs[first + k];
      }
    }
    pairs.resize(kept);
  }

  void join(std::vector<Pairs>& found, std::uint8_t overlap, const Run& run) {
    if (check_) {
      parallel_for(std::ssize(found), run,
                   [&](Index part, const Run&) { keep_alike(found[part]); });
    }
    // The order depends on the k-mers alone, and so does the place at which a cycle stays open.
    for (const auto& [a, b] : found | std::views::join) {
      const KmerEnd beyond_a = far_[a];
      const KmerEnd beyond_b = far_[b];
      if (beyond_a == b) continue;
      far_[beyond_a] = beyond_b;
      far_[beyond_b] = beyond_a;
      partners_[a] = b;
      partners_[b] = a;
      overlaps_[a] = overlap;
      overlaps_[b] = overlap;
    }
    std::erase_if(open_, [&](KmerEnd end) { return partners_[end] != none; });
  }

  const KmerCounts& counts_;
  Check check_;
  std::vector<KmerEnd> partners_;
  std::vector<std::uint8_t> overlaps_;
  std::vector<KmerEnd> far_;
  std::vector<KmerEnd> open_;
};

}  // namespace omicast::detail
