#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <mutex>
#include <omicast/core/huge_pages.hpp>
#include <omicast/core/parallel.hpp>
#include <omicast/kmer/kmer_list.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace omicast {

/// Replaces its argument by the next stretch of text, and says whether there was one. Any character
/// but a base parts two reads. Stretches of up to a megabyte keep within the memory budget.
using BaseSource = std::function<bool(std::string& bases)>;

struct CountOptions {
  KmerCode code{};
  /// In bytes, for all threads together. Past it, sorted parts go to disk and are merged.
  Index memory = Index{2} << 30U;
};

namespace detail {

/// One thread's k-mers, unsorted, in bins by their first bases.
class KmerBins {
 public:
  KmerBins(const KmerCode& code, int bin_bits, Index capacity)
      : code_(code),
        shift_(2 * code.k - bin_bits),
        capacity_(capacity),
        cursors_(Index{1} << bin_bits),
        chunks_(cursors_.size()) {}

  [[nodiscard]] bool is_full() const { return used_ >= capacity_; }

  void add(std::string_view bases) {
    Cursor* cursors = cursors_.data();
    code_.for_each(bases, [this, cursors, shift = shift_](Kmer kmer) {
      Cursor& cursor = cursors[kmer >> shift];
      if (cursor.next == cursor.end) cursor = new_chunk(kmer >> shift);
      *cursor.next++ = kmer;
    });
  }

  [[nodiscard]] std::vector<std::span<const Kmer>> contents(Index bin) const {
    std::vector<std::span<const Kmer>> spans;
    spans.reserve(chunks_[bin].size());
    for (const Kmer* start : chunks_[bin]) {
      spans.emplace_back(start, start == chunks_[bin].back() ? cursors_[bin].next : start + chunk);
    }
    return spans;
  }

  /// The memory is kept.
  void clear() {
    used_ = 0;
    std::ranges::fill(cursors_, Cursor{});
    for (auto& chunks : chunks_) chunks.clear();
  }

  /// Not a power of two, which would put the ends of all bins into the same cache sets.
  static constexpr Index chunk = 504;

 private:
  struct Cursor {
    Kmer* next = nullptr;
    Kmer* end = nullptr;
  };

  Cursor new_chunk(Index bin) {
    const Index slab = chunk * std::clamp<Index>(capacity_ / (8 * chunk), 1, 8192);
    if (used_ / slab == std::ssize(slabs_)) {
      prefer_huge_pages(slabs_.emplace_back(slab).data(), slab * sizeof(Kmer));
    }
    Kmer* start = slabs_[used_ / slab].data() + used_ % slab;
    used_ += chunk;
    chunks_[bin].push_back(start);
    return {start, start + chunk};
  }

  KmerCode code_;
  int shift_;
  Index capacity_;
  Index used_ = 0;
  std::vector<Cursor> cursors_;
  std::vector<std::vector<const Kmer*>> chunks_;
  std::vector<Eigen::Matrix<Kmer, Eigen::Dynamic, 1>> slabs_;
};

/// Counts one bin after another in a hash table, which a bin is small enough to keep in cache.
class BinCounter {
 public:
  /// In rising order.
  void count(const std::vector<KmerBins>& workers, Index bin, std::vector<KmerCount>& counts) {
    std::vector<std::span<const Kmer>> spans;
    for (const KmerBins& worker : workers) {
      std::ranges::copy(worker.contents(bin), std::back_inserter(spans));
    }
    size_ = 0;
    resize(std::clamp<std::size_t>(2 * spans.size() * KmerBins::chunk, 4 * KmerBins::chunk,
                                   1U << 17U));
    for (const std::span<const Kmer> kmers : spans) {
      if (2 * (size_ + kmers.size()) > slots_.size()) resize(2 * slots_.size());
      add(kmers);
    }
    counts.assign(entries_.begin() + 1, entries_.begin() + 1 + size_);
    sort_by_kmer(counts, spare_);
  }

 private:
  void resize(std::size_t least) {
    slots_.assign(std::bit_ceil(least), 0);
    shift_ = 64 - std::countr_zero(slots_.size());
    entries_.resize(std::max(entries_.size(), slots_.size() / 2 + 2));
    for (std::uint32_t number = 1; number <= size_; ++number) {
      std::size_t slot = scrambled(entries_[number].kmer) >> shift_;
      while (slots_[slot] != 0) slot = (slot + 1) & (slots_.size() - 1);
      slots_[slot] = number;
    }
  }

  /// Whether a k-mer is new cannot be predicted, so only a collision branches.
  void add(std::span<const Kmer> kmers) {
    std::uint32_t* slots = slots_.data();
    KmerCount* entries = entries_.data();
    const std::size_t mask = slots_.size() - 1;
    const int shift = shift_;
    std::uint32_t fresh = size_ + 1;
    for (const Kmer kmer : kmers) {
      entries[fresh] = {kmer, 0};
      for (std::size_t slot = scrambled(kmer) >> shift;; slot = (slot + 1) & mask) {
        const std::uint32_t is_new = slots[slot] == 0 ? 1 : 0;
        const std::uint32_t number = slots[slot] + is_new * fresh;
        if (entries[number].kmer != kmer) continue;
        slots[slot] = number;
        ++entries[number].count;
        fresh += is_new;
        break;
      }
    }
    size_ = fresh - 1;
  }

  /// Numbers of entries, from 1; 0 is empty.
  std::vector<std::uint32_t> slots_;
  std::vector<KmerCount> entries_;
  std::vector<KmerCount> spare_;
  std::uint32_t size_ = 0;
  int shift_ = 0;
};

inline KmerList count_bins(const std::vector<KmerBins>& workers, Index bins, const Scratch& scratch,
                           const Run& run) {
  KmerList list(scratch);
  const Index group = ceil_div(bins, 512);
  Run few = run;
  few.threads = static_cast<int>(workers.size());
  parallel_in_order(bins / group, few, [&](Index number) -> std::function<void()> {
    BinCounter counter;
    std::vector<std::vector<KmerCount>> counts(group);
    for (Index k = 0; k < group; ++k) counter.count(workers, number * group + k, counts[k]);
    return [&list, counts = std::move(counts)] {
      for (const std::vector<KmerCount>& own : counts) list.append(own);
    };
  });
  return list;
}

/// Calls `work(worker, bases)` on stretches of the source, on each thread while `goes_on(worker)`.
/// Returns whether the source has ended.
inline bool share_out(const BaseSource& source, Index workers, const Run& run,
                      const std::function<bool(Index)>& goes_on,
                      const std::function<void(Index, std::string_view)>& work) {
  std::mutex mutex;
  bool ended = false;
  parallel_for(workers, run, [&](Index worker, const Run& own) {
    for (std::string bases; goes_on(worker);) {
      own.stop_if_cancelled();
      std::unique_lock lock(mutex);
      // It stays set if the source throws, which then is not read again.
      if (std::exchange(ended, true) || !source(bases)) return;
      ended = false;
      lock.unlock();
      work(worker, bases);
    }
  });
  return ended;
}

}  // namespace detail

/// Counts the k-mers of one sample exactly, into a list in `scratch`.
inline KmerList count_kmers(const BaseSource& source, const CountOptions& options,
                            const Scratch& scratch, const Run& run = {}) {
  constexpr Index least_memory = 1 << 20;
  options.code.check("count_kmers");
  detail::check_at_least("count_kmers", "memory", options.memory, least_memory);
  const Index threads =
      std::clamp<Index>(run.threads, 1, detail::ceil_div(options.memory, 32 * least_memory));
  // A quarter is left for the tables in which bins are counted.
  const Index capacity = options.memory / 4 * 3 / threads / Index{sizeof(Kmer)};
  const auto chunks = static_cast<std::uint64_t>(capacity / detail::KmerBins::chunk);
  const int bin_bits =
      std::min({static_cast<int>(std::bit_width(chunks / 8)), 11, 2 * options.code.k});
  std::vector<detail::KmerBins> workers(threads, {options.code, bin_bits, capacity});
  const auto fill = [&] {
    return detail::share_out(
        source, threads, run, [&](Index w) { return !workers[w].is_full(); },
        [&](Index w, std::string_view bases) { workers[w].add(bases); });
  };
  bool ended = fill();
  if (ended) return detail::count_bins(workers, Index{1} << bin_bits, scratch, run);
  const Scratch spill(scratch.folder());
  std::vector<KmerList> parts;
  while (true) {
    parts.push_back(detail::count_bins(workers, Index{1} << bin_bits, spill, run));
    if (ended) break;
    for (detail::KmerBins& worker : workers) worker.clear();
    ended = fill();
  }
  workers.clear();
  return merged_list(parts, scratch, run, [](std::span<const ListedCount> counts) {
    std::uint64_t sum = 0;
    for (const ListedCount& own : counts) sum += own.count;
    return sum;
  });
}

/// A source of reads that are in memory, and outlive it.
inline BaseSource bases_of(const Names& reads) {
  return [&reads, next = std::size_t{0}](std::string& bases) mutable {
    constexpr std::size_t stretch = 1U << 16U;
    for (bases.clear(); next < reads.size() && bases.size() < stretch; bases += '\n') {
      bases += reads[next++];
    }
    return !bases.empty();
  };
}

void bases_of(Names&&) = delete;

}  // namespace omicast
