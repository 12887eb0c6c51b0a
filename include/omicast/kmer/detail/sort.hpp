#pragma once

#include <algorithm>
#include <bit>
#include <numeric>
#include <omicast/kmer/code.hpp>
#include <span>
#include <vector>

namespace omicast::detail {

/// Bins entries by the leading bits in which they differ, until each is near its place.
template <class Entry>
void sort_roughly(std::span<Entry> entries, Entry* spare) {
  constexpr std::size_t few = 24;
  if (entries.size() <= few) return;
  const auto [lowest, highest] = std::ranges::minmax(entries, {}, &Entry::kmer);
  const int range = static_cast<int>(std::bit_width(highest.kmer - lowest.kmer));
  if (range == 0) return;
  const int bits = std::min({static_cast<int>(std::bit_width(entries.size())), range,
                             entries.size() > (1U << 19U) ? 10 : 16});
  const auto bin = [low = lowest.kmer, shift = range - bits](const Entry& entry) {
    return (entry.kmer - low) >> shift;
  };
  std::vector<std::uint32_t> ends(std::size_t{1} << bits);
  for (const Entry& entry : entries) ++ends[bin(entry)];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  for (const Entry& entry : entries) spare[ends[bin(entry)]++] = entry;
  std::copy_n(spare, entries.size(), entries.begin());
  std::uint32_t first = 0;
  for (const std::uint32_t end : ends) {
    if (end - first > few) sort_roughly(entries.subspan(first, end - first), spare);
    first = end;
  }
}

/// A stable sort of fewer than 2^32 entries by their `kmer`, several times as fast as `std::sort`.
template <class Entry>
void sort_by_kmer(std::vector<Entry>& entries, std::vector<Entry>& spare) {
  if (std::ranges::is_sorted(entries, {}, &Entry::kmer)) return;
  spare.resize(std::max(spare.size(), entries.size()));
  sort_roughly(std::span(entries), spare.data());
  for (std::size_t next = 1; next < entries.size(); ++next) {
    const Entry entry = entries[next];
    std::size_t place = next;
    for (; place > 0 && entries[place - 1].kmer > entry.kmer; --place) {
      entries[place] = entries[place - 1];
    }
    entries[place] = entry;
  }
}

}  // namespace omicast::detail
