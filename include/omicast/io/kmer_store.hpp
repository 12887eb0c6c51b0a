#pragma once

#include <algorithm>
#include <deque>
#include <filesystem>
#include <fstream>
#include <memory>
#include <mutex>
#include <omicast/io/detail/store_format.hpp>
#include <omicast/io/pending_file.hpp>
#include <omicast/kmer/detail/disk_file.hpp>
#include <omicast/kmer/detail/sort.hpp>
#include <omicast/kmer/kmer_counts.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

/// A k-mer store: counts on disk, which the system pages in as they are read.
namespace omicast::detail {

[[noreturn]] inline void refuse_repeated_kmer(std::string_view file, const KmerCode& code,
                                              Kmer kmer, Index line, Index other_line) {
  fail(file, "the k-mer ", code.decode(kmer), " is on both line ", std::min(line, other_line),
       " and line ", std::max(line, other_line),
       code.stranded ? "" : ", perhaps as its reverse complement; if so, the counts are stranded");
}

/// Checks every size and place, so that no file can make a read go astray.
inline KmerCounts view_store(const std::string& name, const DiskFile& file, bool verify,
                             const Run& run) {
  constexpr std::size_t head = store_mark.size() + sizeof store_version;
  constexpr std::size_t tail = sizeof(StoreFooter) + store_mark.size();
  const auto require = [&](bool holds) {
    if (!holds) fail(name, "the k-mer store is unfinished, cut short or damaged");
  };
  require(file.size() >= head);
  const std::shared_ptr<const char> memory = file.map();
  const std::string_view bytes(memory.get(), file.size());
  if (!bytes.starts_with(store_mark)) fail(name, "it is not a k-mer store");
  const auto words = [&](std::size_t start, std::size_t count) {
    return std::span(reinterpret_cast<const std::uint64_t*>(&bytes[start]), count);
  };
  if (const std::uint64_t version = words(store_mark.size(), 1)[0]; version != store_version) {
    fail(name, "it is a k-mer store of version ", version, ", which needs a newer omicast");
  }
  require(bytes.size() >= head + tail && bytes.ends_with(store_mark));
  StoreFooter footer;
  const std::size_t end = bytes.size() - tail;
  std::memcpy(static_cast<void*>(&footer), &bytes[end], sizeof footer);
  require(footer.k >= 1 && footer.k <= KmerCode::longest && footer.kmers <= most_kmers &&
          footer.samples >= 1 && footer.samples < end && footer.index <= end &&
          footer.index % 8 == 0);
  const std::size_t totals = footer.index + 16 * footer.kmers;
  const std::size_t names = totals + 8 * footer.samples;
  require(names < end && bytes[end - 1] == '\0');
  require(!verify || checksum_of(bytes.substr(0, end + offsetof(StoreFooter, checksum)), run) ==
                         footer.checksum);

  const auto places = words(footer.index + 8 * footer.kmers, footer.kmers);
  KmerCounts counts{.code = {static_cast<int>(footer.k), footer.stranded != 0},
                    .kmers = words(footer.index, footer.kmers)};
  for (std::size_t at = names; at < end; at += counts.samples.back().size() + 1) {
    counts.samples.emplace_back(&bytes[at]);
  }
  require(counts.samples.size() == footer.samples &&
          std::ranges::adjacent_find(counts.kmers, std::greater_equal()) == counts.kmers.end());
  require(counts.kmers.empty() || counts.kmers.back() <= last_bases(counts.code.k));
  require(std::ranges::all_of(places, [&](std::uint64_t place) {
    return place / 4 + (footer.samples << (place % 4)) <= footer.index;
  }));
  const auto samples = static_cast<Index>(footer.samples);
  counts.totals.resize(footer.has_totals != 0 ? samples : 0);
  decode_row(&bytes[totals], 3, counts.totals.data(), counts.totals.size());
  counts.read_rows = [memory, places, samples](std::span<const Index> rows, double* out) {
    constexpr std::size_t line = 64;
    for (const Index row : rows) __builtin_prefetch(&places[row]);
    for (const Index row : rows) {
      const std::size_t size = std::min<std::size_t>(samples << (places[row] % 4), 6 * line);
      for (std::size_t at = 0; at < size + line; at += line) {
        __builtin_prefetch(memory.get() + places[row] / 4 + std::min(at, size));
      }
    }
    for (const Index row : rows) {
      decode_row(memory.get() + places[row] / 4, places[row] % 4, std::exchange(out, out + samples),
                 samples);
    }
  };
  return counts;
}

}  // namespace omicast::detail

namespace omicast::io {

inline bool is_kmer_store(const std::filesystem::path& path) {
  std::string start(detail::store_mark.size(), ' ');
  if (std::error_code absent; is_regular_file(path, absent)) {
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  }
  return start == detail::store_mark;
}

/// Reads it once to verify its checksum.
inline KmerCounts open_kmer_store(const std::filesystem::path& path, const Run& run = {}) {
  return detail::view_store(path.string(), {path, O_RDONLY, path.string()}, true, run);
}

/// Where a store is written.
struct StorePlace {
  /// If empty, the store has no name, and goes with the last copy of its counts.
  std::filesystem::path file{};
  /// The folder of one without a name; by default the system's temporary folder.
  std::filesystem::path scratch{};
};

/// Builds a store from rows in any order. Until `finish`, nothing is at its path that was not
/// there.
class KmerStoreWriter {
  static constexpr std::uint64_t nowhere = std::uint64_t{1} << 63U;

 public:
  /// Some rows, which one thread fills.
  class Batch {
   public:
    /// Counts must be finite and not negative. `line` names the row in an error.
    void add(Kmer kmer, const Eigen::Ref<const Vector>& counts, Index line = 0) {
      const std::size_t start = bytes_.size();
      rows_.push_back({kmer, 4 * start + detail::encode_row(counts, bytes_), line});
    }

    /// Leaves a k-mer out, but still sees whether it is repeated.
    void pass_over(Kmer kmer, Index line) { rows_.push_back({kmer, nowhere, line}); }

    [[nodiscard]] std::size_t bytes() const { return bytes_.size(); }

   private:
    friend KmerStoreWriter;

    struct Row {
      Kmer kmer;
      std::uint64_t place;
      Index line;
    };

    std::string bytes_;
    std::vector<Row> rows_;
  };

  /// `source` names the input in an error.
  KmerStoreWriter(const StorePlace& place, std::string source) : source_(std::move(source)) {
    if (place.file.empty()) {
      file_ = std::make_unique<detail::DiskFile>(place.scratch);
    } else {
      pending_ = std::make_unique<PendingFile>(place.file);
      file_ = std::make_unique<detail::DiskFile>(pending_->hidden(), O_RDWR | O_CREAT | O_EXCL,
                                                 place.file.string());
    }
    file_->append(detail::store_mark);
    file_->append(detail::bytes_of_one(detail::store_version));
  }

  /// From any thread. It empties the batch.
  void write(Batch& batch) {
    const std::uint64_t start = file_->append(batch.bytes_);
    const std::scoped_lock lock(mutex_);
    for (const Batch::Row& row : batch.rows_) {
      rows_.push_back({row.kmer, row.place + 4 * start, row.line});
    }
    if (std::ssize(rows_) > detail::most_kmers) {
      detail::fail(source_, "it has more k-mers than the limit of ", detail::most_kmers);
    }
    batch.bytes_.clear();
    batch.rows_.clear();
  }

  /// `totals` may be empty. A repeated k-mer is an error.
  KmerCounts finish(const KmerCode& code, const Names& samples, const Vector& totals,
                    const Run& run = {}) {
    if (totals.size() > 0) {
      detail::check_size(source_, "totals", totals.size(), std::ssize(samples));
    }
    file_->append(std::string(7 - (file_->size() + 7) % 8, '\0'));
    detail::StoreFooter footer{static_cast<std::uint64_t>(code.k),
                               code.stranded ? 1U : 0U,
                               0,
                               samples.size(),
                               totals.size() > 0 ? 1U : 0U,
                               file_->size()};
    footer.kmers = write_index(code);
    const Vector stored = totals.size() > 0 ? totals : Vector::Zero(std::ssize(samples));
    file_->append(detail::bytes_of(std::span(stored.data(), samples.size())));
    for (const std::string& name : samples) file_->append({name.c_str(), name.size() + 1});
    file_->append(detail::bytes_of_one(footer).substr(0, offsetof(detail::StoreFooter, checksum)));
    const std::uint64_t checksum =
        pending_ ? detail::checksum_of({file_->map().get(), file_->size()}, run) : 0;
    file_->append(detail::bytes_of_one(checksum));
    file_->append(detail::store_mark);
    KmerCounts counts = detail::view_store(source_, *file_, false, run);
    if (pending_) {
      file_->sync();
      pending_->commit();
    }
    return counts;
  }

 private:
  /// Returns the number of k-mers.
  std::size_t write_index(const KmerCode& code) {
    std::vector<Batch::Row> rows;
    rows.reserve(rows_.size());
    for (; !rows_.empty(); rows_.pop_front()) rows.push_back(rows_.front());
    {
      std::vector<Batch::Row> spare;
      detail::sort_by_kmer(rows, spare);
    }
    if (const auto twin = std::ranges::adjacent_find(rows, {}, &Batch::Row::kmer);
        twin != rows.end()) {
      detail::refuse_repeated_kmer(source_, code, twin->kmer, twin[0].line, twin[1].line);
    }
    std::erase_if(rows, [](const Batch::Row& row) { return row.place >= nowhere; });
    std::vector<std::uint64_t> words(rows.size());
    for (const auto member : {&Batch::Row::kmer, &Batch::Row::place}) {
      std::ranges::transform(rows, words.begin(), member);
      file_->append(detail::bytes_of(std::span<const std::uint64_t>(words)));
    }
    return rows.size();
  }

  std::string source_;
  std::unique_ptr<PendingFile> pending_;
  std::unique_ptr<detail::DiskFile> file_;
  std::mutex mutex_;
  std::deque<Batch::Row> rows_;
};

}  // namespace omicast::io
