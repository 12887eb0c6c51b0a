#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <filesystem>
#include <functional>
#include <memory>
#include <omicast/core/run.hpp>
#include <omicast/kmer/detail/disk_file.hpp>
#include <omicast/kmer/detail/sort.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace omicast {

struct KmerCount {
  Kmer kmer = 0;
  std::uint64_t count = 0;

  bool operator==(const KmerCount&) const = default;
};

/// Room on disk for lists of k-mers. It is freed with the last of them, however the process ends.
class Scratch {
 public:
  /// By default in the system's temporary folder.
  explicit Scratch(const std::filesystem::path& folder = {})
      : folder_(folder), file_(std::make_shared<detail::DiskFile>(folder)) {}

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] detail::DiskFile& file() const { return *file_; }

 private:
  std::filesystem::path folder_;
  std::shared_ptr<detail::DiskFile> file_;
};

/// One sample's distinct k-mers in rising order, with their counts. They lie on disk, in pages of
/// about six bytes a k-mer.
class KmerList {
 public:
  explicit KmerList(Scratch scratch) : scratch_(std::move(scratch)) {}

  [[nodiscard]] Index size() const { return size_; }
  /// The sum of the counts.
  [[nodiscard]] std::uint64_t total() const { return total_; }
  [[nodiscard]] Index pages() const { return std::ssize(pages_); }

  /// The k-mers must rise, and lie above all earlier ones.
  void append(std::span<const KmerCount> counts) {
    if (counts.empty()) return;
    if (std::ranges::adjacent_find(counts, std::greater_equal(), &KmerCount::kmer) !=
            counts.end() ||
        (size_ > 0 && counts.front().kmer <= last_)) {
      detail::fail("KmerList", "the k-mers must rise");
    }
    Eigen::Array<char, Eigen::Dynamic, 1> bytes(counts.size() * longest_entry);
    const std::size_t first_page = pages_.size();
    char* out = bytes.data();
    for (std::size_t first = 0; first < counts.size(); first += page_size) {
      const auto own = counts.subspan(first, std::min(page_size, counts.size() - first));
      const char* start = std::exchange(out, encode(own, out));
      pages_.push_back({static_cast<std::uint64_t>(start - bytes.data()),
                        static_cast<std::uint32_t>(out - start),
                        static_cast<std::uint32_t>(own.size())});
    }
    const std::uint64_t place = scratch_.file().append({bytes.data(), out});
    for (Page& page : std::span(pages_).subspan(first_page)) page.start += place;
    for (const KmerCount& entry : counts) total_ += entry.count;
    size_ += std::ssize(counts);
    last_ = counts.back().kmer;
  }

  [[nodiscard]] std::vector<KmerCount> page(Index number) const {
    const Page& page = pages_.at(number);
    std::vector<char> bytes(page.bytes + sizeof(Kmer));
    scratch_.file().read(page.start, {bytes.data(), page.bytes});
    std::vector<KmerCount> counts(page.entries);
    const char* in = bytes.data();
    const auto take = [&](unsigned width) {
      std::uint64_t value = 0;
      std::memcpy(&value, std::exchange(in, in + width), sizeof value);
      return value & (~std::uint64_t{0} >> (64 - 8 * width));
    };
    Kmer kmer = 0;
    for (KmerCount& entry : counts) {
      const auto tag = static_cast<unsigned char>(*in++);
      kmer += take(1 + (tag & 7U));
      entry = {kmer, std::uint64_t{tag} >> 3U};
      if (entry.count >= small_counts) entry.count = take(1 + entry.count - small_counts);
    }
    return counts;
  }

  [[nodiscard]] std::vector<KmerCount> to_vector() const {
    std::vector<KmerCount> all;
    for (Index number = 0; number < pages(); ++number) {
      std::ranges::copy(page(number), std::back_inserter(all));
    }
    return all;
  }

 private:
  static_assert(std::endian::native == std::endian::little);
  static constexpr std::size_t page_size = 2048;
  static constexpr std::size_t longest_entry = 17;
  static constexpr std::uint64_t small_counts = 24;

  struct Page {
    std::uint64_t start = 0;
    std::uint32_t bytes = 0;
    std::uint32_t entries = 0;
  };

  /// A tag holds the width of the gap to the last k-mer, and a small count or a large one's width.
  static char* encode(std::span<const KmerCount> counts, char* out) {
    const auto put = [&](std::uint64_t value) {
      const auto extra = static_cast<unsigned>(std::bit_width(value | 1U) - 1) / 8;
      std::memcpy(std::exchange(out, out + 1 + extra), &value, sizeof value);
      return extra;
    };
    Kmer last = 0;
    for (const auto& [kmer, count] : counts) {
      char* tag = out++;
      const unsigned width = put(kmer - std::exchange(last, kmer));
      *tag = static_cast<char>(width |
                               ((count < small_counts ? count : small_counts + put(count)) << 3U));
    }
    return out;
  }

  Scratch scratch_;
  std::vector<Page> pages_;
  Index size_ = 0;
  std::uint64_t total_ = 0;
  Kmer last_ = 0;
};

struct ListedCount : KmerCount {
  /// The list that it comes from.
  Index list = 0;
};

/// Visits each k-mer of any list, in rising order, with its counts in the lists that have it. It
/// holds two pages of each.
inline void join_kmers(std::span<const KmerList> lists, const Run& run,
                       const std::function<void(std::span<const ListedCount>)>& visit) {
  struct Reader {
    std::vector<KmerCount> counts{};
    Index pages = 0;
  };
  constexpr std::size_t low_water = 1024;
  std::vector<Reader> readers(lists.size());
  std::vector<ListedCount> batch;
  std::vector<ListedCount> spare;
  do {
    run.stop_if_cancelled();
    // Up to here, no list has anything left on disk.
    Kmer safe = ~Kmer{0};
    for (std::size_t s = 0; s < lists.size(); ++s) {
      auto& [counts, pages] = readers[s];
      while (counts.size() < low_water && pages < lists[s].pages()) {
        std::ranges::copy(lists[s].page(pages++), std::back_inserter(counts));
      }
      if (pages < lists[s].pages()) safe = std::min(safe, counts.back().kmer);
    }
    batch.clear();
    for (Index s = 0; s < std::ssize(lists); ++s) {
      std::vector<KmerCount>& counts = readers[s].counts;
      const auto end = std::ranges::upper_bound(counts, safe, {}, &KmerCount::kmer);
      for (const KmerCount& entry : std::span(counts.begin(), end)) batch.push_back({entry, s});
      counts.erase(counts.begin(), end);
    }
    detail::sort_by_kmer(batch, spare);
    for (auto first = batch.begin(), end = first; first != batch.end(); first = end) {
      while (end != batch.end() && end->kmer == first->kmer) ++end;
      visit({first, end});
    }
  } while (!batch.empty());
}

/// One list of all their k-mers, with the count that `combine` makes of each one's.
inline KmerList merged_list(
    std::span<const KmerList> lists, const Scratch& scratch, const Run& run,
    const std::function<std::uint64_t(std::span<const ListedCount>)>& combine) {
  constexpr std::size_t at_once = 1U << 16U;
  KmerList merged(scratch);
  std::vector<KmerCount> waiting;
  join_kmers(lists, run, [&](std::span<const ListedCount> counts) {
    waiting.push_back({counts.front().kmer, combine(counts)});
    if (waiting.size() < at_once) return;
    merged.append(waiting);
    waiting.clear();
  });
  merged.append(waiting);
  return merged;
}

}  // namespace omicast
