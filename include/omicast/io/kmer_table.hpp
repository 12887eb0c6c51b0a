#pragma once

#include <algorithm>
#include <filesystem>
#include <omicast/core/outcome.hpp>
#include <omicast/io/clinical_table.hpp>
#include <omicast/io/kmer_store.hpp>
#include <omicast/io/number_table.hpp>
#include <set>
#include <string>
#include <vector>

/// Tables with a k-mer and its counts on each line, as DE-kupl writes them.
namespace omicast::io {

/// The file beside a table in which `kmer-table` keeps each sample's total.
inline std::filesystem::path totals_file(std::filesystem::path table) {
  return table += ".totals.tsv";
}

/// Keeps a k-mer if it has at least `min_count` in at least `min_samples` samples.
struct Recurrence {
  double min_count = 0;
  Index min_samples = 1;

  [[nodiscard]] bool passes(const Eigen::Ref<const Vector>& counts) const {
    if (min_count <= 0 && min_samples <= 1) return true;
    return (counts.array() >= min_count && counts.array() > 0).count() >= min_samples;
  }
};

struct KmerTableOptions {
  /// Whether a k-mer and its reverse complement are two. A store knows this itself.
  bool stranded = false;
  Recurrence recurrence{};
  StorePlace place{};
};

}  // namespace omicast::io

namespace omicast::detail {

inline void check_sample_names(std::string_view where, const Names& samples) {
  check_at_least(where, "the number of samples", std::ssize(samples), 1);
  std::set<std::string> seen;
  for (const std::string& name : samples) {
    if (name.empty()) fail(where, "sample ", seen.size() + 1, " has no name");
    if (!seen.insert(name).second) fail(where, "two samples are named '", name, "'");
  }
}

/// Empty unless the table has its file of totals.
inline Vector kept_totals(const std::filesystem::path& table, const Names& samples) {
  if (std::error_code absent; !exists(io::totals_file(table), absent)) return {};
  const io::ClinicalTable kept(io::totals_file(table));
  const Indices rows = io::match_names(samples, kept.texts(0));
  if (const auto lacking = std::ranges::find(rows, Axis::absent); lacking != rows.end()) {
    fail(kept.file(), "it lacks the sample '", samples[lacking - rows.begin()], "' of ",
         table.string(), "; remove it if it belongs to another table");
  }
  const Vector totals = pick(kept.numbers(kept.column("total_kmers")), rows);
  check_samples(
      kept.file(), "the total", totals, samples, [](double total) { return total > 0; }, "above 0");
  return totals;
}

/// The length that most of the first k-mers have.
inline int usual_length(const io::TableReader& table, Index name_column) {
  std::map<std::size_t, Index> lengths;
  for (const io::Record& row : first_records(table.ahead())) {
    ++lengths[table.cells(row)[name_column].raw.size()];
  }
  if (lengths.empty()) fail(table.name(), "it has no rows of counts");
  const std::size_t length =
      std::ranges::max_element(lengths, {}, [](const auto& entry) { return entry.second; })->first;
  if (length == 0 || length > KmerCode::longest) {
    fail(table.name(), "line ", table.ahead().front().line, ": its rows have names of ", length,
         " letters, and a k-mer has 1 to ", KmerCode::longest);
  }
  return static_cast<int>(length);
}

inline std::string not_a_kmer(std::string_view text, const KmerCode& code) {
  return concat("'", text.substr(0, 40),
                is_dna(text) ? concat("' has ", text.size(), " bases, and k is ", code.k)
                             : "' is not a k-mer of A, C, G and T");
}

}  // namespace omicast::detail

namespace omicast::io {

/// Streams a table into a store. Its first column has the k-mers, and every later one is a sample.
inline KmerCounts read_kmer_table(const std::filesystem::path& path,
                                  const KmerTableOptions& options = {}, const Run& run = {}) {
  TableReader table(path, detail::most_kmers);
  const Index name_column = detail::find_name_column(table);
  const Names samples(table.header().begin() + name_column + 1, table.header().end());
  if (samples.empty()) {
    detail::fail(table.name(),
                 "the k-mers must stand in the first column, with the samples after them");
  }
  const KmerCode code{detail::usual_length(table, name_column), options.stranded};
  if (table.columns() > 2 && code.encode(table.header()[name_column]) &&
      detail::is_number({samples.front()})) {
    detail::fail(table.name(), "it starts with a k-mer, and needs a header that names the samples");
  }
  detail::check_sample_names(table.name(), samples);
  for (const std::string& name : samples) {
    if (!detail::is_one_of(lower_case(name),
                           {"pvalue", "meana", "meanb", "log2fc", "nb_merged_kmers"})) {
      continue;
    }
    detail::fail(table.name(), "the column '", name,
                 "' is no sample; the table must hold only k-mers and their counts");
  }
  KmerStoreWriter store(options.place, table.name());
  table.read_rows(run, [&](TableReader::Rows rows, Index /*first*/) {
    detail::RowParser parser(table, name_column);
    Vector values(table.columns());
    const auto counts = values.tail(std::ssize(samples));
    KmerStoreWriter::Batch batch;
    for (const Record& row : rows) {
      const std::string name = parser.parse(row, values.data());
      const std::optional<Kmer> kmer = code.encode(name);
      if (!kmer) {
        detail::fail(table.name(), "line ", row.line, ": ", detail::not_a_kmer(name, code));
      }
      if (!std::isfinite(counts.sum()) || counts.minCoeff() < 0) {
        const Index j = std::ranges::find_if_not(
                            counts, [](double count) { return count >= 0 && count < 1e290; }) -
                        counts.begin();
        refuse_cell(table.name(), detail::concat("line ", row.line), samples[j],
                    table.cells(row)[name_column + 1 + j].raw, "a count of 0 or more");
      }
      if (options.recurrence.passes(counts)) {
        batch.add(*kmer, counts, row.line);
      } else {
        batch.pass_over(*kmer, row.line);
      }
    }
    store.write(batch);
  });
  return store.finish(code, samples, detail::kept_totals(path, samples), run);
}

/// A store, or a table, which is first turned into a store without a name.
inline KmerCounts open_kmers(const std::filesystem::path& path,
                             const KmerTableOptions& options = {}, const Run& run = {}) {
  return is_kmer_store(path) ? open_kmer_store(path, run) : read_kmer_table(path, options, run);
}

/// Writes those of the k-mers that pass the filter into a new store.
inline KmerCounts copy_kmers(const KmerCounts& counts, const Recurrence& recurrence,
                             const StorePlace& place, const Run& run = {}) {
  KmerStoreWriter store(place, "copy_kmers");
  parallel_chunks(counts.size(), detail::ceil_div(1 << 20, std::ssize(counts.samples)), run,
                  [&](Index first, Index count) {
                    Vector row(counts.samples.size());
                    KmerStoreWriter::Batch batch;
                    for (Index j = first; j < first + count; ++j) {
                      counts.read(j, row);
                      if (recurrence.passes(row)) batch.add(counts.kmers[j], row);
                    }
                    store.write(batch);
                  });
  return store.finish(counts.code, counts.samples, counts.totals, run);
}

}  // namespace omicast::io
