#pragma once

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <omicast/io/kmer_table.hpp>
#include <omicast/io/sequences.hpp>
#include <omicast/kmer/look_up.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

/// From each sample's reads, or its dump of another counter, to a store of all.
namespace omicast::io {

struct SampleFiles {
  std::string name{};
  std::vector<std::filesystem::path> files{};
};

/// From `FILE`, `FILE,FILE` or `NAME=FILE,FILE`. Without a name it is named after its first file,
/// and for several files without a last `_1` or `_R1`.
inline SampleFiles sample_files(const std::string& word) {
  if (std::error_code absent; std::filesystem::exists(word, absent)) {
    return {short_name(word), {word}};
  }
  const std::size_t equals = word.substr(0, word.find('/')).find('=');
  SampleFiles sample{.name = equals == std::string::npos ? "" : word.substr(0, equals)};
  for (const Cell& cell : split_cells(std::string_view(word).substr(equals + 1), ',')) {
    sample.files.emplace_back(cell.text());
  }
  if (!sample.name.empty()) return sample;
  sample.name = short_name(sample.files.front());
  for (const std::string_view mate : {"_R1_001", "_R1", "_1", ".R1", ".1"}) {
    if (sample.files.size() == 1 || !sample.name.ends_with(mate)) continue;
    sample.name.resize(sample.name.size() - mate.size());
    break;
  }
  return sample;
}

enum class KmerFile : std::uint8_t {
  reads,
  /// A k-mer and its count on each line, as from KMC or `jellyfish dump -c`.
  dump,
  /// Each k-mer under a header of its count, as from `jellyfish dump`.
  fasta_dump,
  table,
  store,
};

}  // namespace omicast::io

namespace omicast::detail {

inline std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return value;
}

inline std::pair<std::string_view, std::string_view> dump_cells(std::string_view line) {
  const std::size_t gap = std::min(line.find_first_of(" \t"), line.size());
  return {line.substr(0, gap),
          line.substr(std::min(line.find_first_not_of(" \t", gap), line.size()))};
}

/// Reads that are numbered count upwards, and a dump's counts do not.
inline bool is_fasta_dump(io::LineReader& lines, std::string_view header) {
  constexpr int enough = 100;
  std::optional<std::uint64_t> last;
  bool counts_up = true;
  for (int record = 0; record < enough && !header.empty(); ++record) {
    const auto number = header.starts_with('>') ? whole_number(header.substr(1)) : std::nullopt;
    const std::string_view kmer = lines.next_filled().value_or("");
    if (!number || !is_dna(kmer) || kmer.size() > KmerCode::longest) return false;
    counts_up = counts_up && (!last || number > last);
    last = number;
    header = lines.next_filled().value_or("");
  }
  return !counts_up;
}

/// Visits each k-mer of a dump, with the reader at its line.
inline void for_each_dumped(
    const std::filesystem::path& path, io::KmerFile kind, const KmerCode& code,
    const std::function<void(const KmerCount&, const io::LineReader&)>& visit) {
  io::LineReader lines(path);
  while (const auto line = lines.next_filled()) {
    auto [text, number] = dump_cells(*line);
    if (kind == io::KmerFile::fasta_dump) number = line->substr(line->starts_with('>') ? 1 : 0);
    const auto count = whole_number(number);
    if (!count || *count >> 53U != 0) {
      lines.refuse("'", number.substr(0, 40), "' is not a whole count of 0 or more");
    }
    if (kind == io::KmerFile::fasta_dump) text = lines.next_filled().value_or("");
    const auto kmer = code.encode(text);
    if (!kmer) lines.refuse(not_a_kmer(text, code));
    visit({kmer.value_or(0), count.value_or(0)}, lines);
  }
}

inline KmerList read_dump(const std::filesystem::path& path, io::KmerFile kind,
                          const CountOptions& options, const Scratch& scratch, const Run& run) {
  const auto refuse_repeat = [&](Kmer kmer) {
    Indices places;
    for_each_dumped(path, kind, options.code,
                    [&](const KmerCount& own, const io::LineReader& lines) {
                      if (own.kmer == kmer && places.size() < 2) places.push_back(lines.line());
                    });
    refuse_repeated_kmer(path.string(), options.code, kmer, places.at(0), places.at(1));
  };
  const Scratch spill(scratch.folder());
  std::vector<KmerList> parts;
  std::vector<KmerCount> counts;
  std::vector<KmerCount> spare;
  const auto flush = [&] {
    run.stop_if_cancelled();
    sort_by_kmer(counts, spare);
    if (const auto twin = std::ranges::adjacent_find(counts, {}, &KmerCount::kmer);
        twin != counts.end()) {
      refuse_repeat(twin->kmer);
    }
    parts.emplace_back(spill).append(counts);
    counts.clear();
  };
  for_each_dumped(path, kind, options.code, [&](const KmerCount& own, const io::LineReader&) {
    counts.push_back(own);
    if (std::ssize(counts) >= options.memory / 80) flush();
  });
  flush();
  return merged_list(parts, scratch, run, [&](std::span<const ListedCount> found) {
    if (found.size() > 1) refuse_repeat(found.front().kmer);
    return found.front().count;
  });
}

inline Names checked_names(const std::vector<io::SampleFiles>& samples) {
  Names names;
  std::set<std::filesystem::path> seen;
  for (const auto& [name, files] : samples) {
    names.push_back(name);
    check_at_least(name, "the number of files", std::ssize(files), 1);
    for (const std::filesystem::path& file : files) {
      if (std::error_code absent; !exists(file, absent)) {
        fail(file.string(), "there is no such file");
      }
      if (!seen.insert(is_regular_file(file) ? canonical(file) : file).second) {
        fail(file.string(), "it is given twice");
      }
    }
  }
  check_sample_names("the samples", names);
  return names;
}

}  // namespace omicast::detail

namespace omicast::io {

/// What a file holds, by its first lines. A pipe, which can be read only once, is taken for reads.
inline KmerFile kind_of_kmer_file(const std::filesystem::path& path) {
  if (std::error_code absent; is_fifo(path, absent)) return KmerFile::reads;
  if (is_kmer_store(path)) return KmerFile::store;
  if (detail::is_one_of(path.extension().string(), {".bz2", ".xz", ".zst", ".bam", ".cram", ".sra",
                                                    ".jf", ".kmc_pre", ".kmc_suf"})) {
    detail::fail(
        path.string(),
        "this format is not read; turn it into FASTQ, plain or gzipped, or into a text dump");
  }
  LineReader lines(path);
  const std::string_view first = lines.next_filled().value_or("@");
  if (first.starts_with('@')) return KmerFile::reads;
  if (first.starts_with('>')) {
    return detail::is_fasta_dump(lines, first) ? KmerFile::fasta_dump : KmerFile::reads;
  }
  const auto [kmer, count] = detail::dump_cells(first);
  return is_dna(kmer) && parse_number(count) ? KmerFile::dump : KmerFile::table;
}

/// Counts a sample's reads, or reads its one dump.
inline KmerList count_sample(const SampleFiles& sample, const CountOptions& options,
                             const Scratch& scratch, const Run& run = {}) {
  options.code.check("count_sample");
  for (const std::filesystem::path& file : sample.files) {
    const KmerFile kind = kind_of_kmer_file(file);
    if (kind == KmerFile::reads) continue;
    if (kind == KmerFile::table || kind == KmerFile::store) {
      detail::fail(
          file.string(),
          "line 1: it holds neither FASTQ or FASTA reads nor a dump of k-mers with their counts");
    }
    if (sample.files.size() > 1) {
      detail::fail(file.string(), "a dump must be its sample's only file");
    }
    return detail::read_dump(file, kind, options, scratch, run);
  }
  KmerList list = count_kmers(read_bases(sample.files, options.code.k), options, scratch, run);
  if (list.size() == 0) {
    detail::fail(sample.files.at(0).string(), "no read has ", options.code.k, " bases in a row");
  }
  return list;
}

/// Counts each sample, and joins them into a store with the k-mers that recur.
inline KmerCounts build_kmer_store(const std::vector<SampleFiles>& samples, CountOptions options,
                                   const Recurrence& recurrence, const StorePlace& place,
                                   const Run& run = {}) {
  constexpr Index memory_for_a_sample = 1 << 28;
  constexpr std::size_t batch_bytes = 1U << 20U;
  const Names names = detail::checked_names(samples);
  if (recurrence.min_samples > std::ssize(samples)) {
    detail::fail("the filter", "it asks for ", recurrence.min_samples, " samples, and there are ",
                 samples.size());
  }
  KmerStoreWriter store(place, "the samples");
  const Scratch scratch(place.scratch);
  std::vector lists(samples.size(), KmerList(scratch));
  // Unzipping takes one thread for each file, so samples go side by side as far as memory allows.
  Run outer = run;
  const Index room =
      std::clamp<Index>(options.memory / memory_for_a_sample, 1, std::ssize(samples));
  outer.threads = static_cast<int>(std::min<Index>(run.threads, room));
  options.memory /= std::max(outer.threads, 1);
  const auto count = [&](Index s, Run own) {
    own.threads = run.threads / outer.threads;
    lists[s] = count_sample(samples[s], options, scratch, own);
  };
  parallel_for(std::ssize(samples), outer, count, "samples");

  Vector row = Vector::Zero(std::ssize(samples));
  KmerStoreWriter::Batch batch;
  join_kmers(lists, run, [&](std::span<const ListedCount> counts) {
    const auto is_enough = [&](const ListedCount& own) {
      return static_cast<double>(own.count) >= recurrence.min_count;
    };
    if (std::ranges::count_if(counts, is_enough) < recurrence.min_samples) return;
    for (const ListedCount& own : counts) row[own.list] = static_cast<double>(own.count);
    batch.add(counts.front().kmer, row);
    row.setZero();
    if (batch.bytes() > batch_bytes) store.write(batch);
  });
  store.write(batch);
  std::ranges::transform(lists, row.data(), &KmerList::total);
  return store.finish(options.code, names, row, run);
}

/// `look_up` straight from each sample's files.
inline ContigCounts look_up_in_reads(const Names& contigs, const std::vector<SampleFiles>& samples,
                                     const KmerCode& code = {}, const Run& run = {}) {
  const Names names = detail::checked_names(samples);
  for (const SampleFiles& sample : samples) {
    for (const std::filesystem::path& file : sample.files) {
      if (kind_of_kmer_file(file) != KmerFile::reads) {
        detail::fail(file.string(), "it holds no reads; kmer-table makes a table of dumps");
      }
    }
  }
  ContigCounts found = look_up(
      contigs, names, [&](Index s) { return read_bases(samples[s].files, code.k); }, code, run);
  if (Index s = 0; found.totals.minCoeff(&s) == 0) {
    detail::fail(samples[s].files.front().string(), "no read has ", code.k, " bases in a row");
  }
  return found;
}

}  // namespace omicast::io
