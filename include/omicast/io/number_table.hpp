#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <omicast/core/features.hpp>
#include <omicast/io/detail/row_parser.hpp>
#include <omicast/io/detail/row_store.hpp>
#include <omicast/io/table_reader.hpp>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace omicast::io {

/// A table of numbers as it stands in its file, before it is known which side has the samples.
struct NumberTable {
  std::string file{};
  /// The heading of the column of names.
  std::string corner{};
  /// Its `samples()` are the file's columns and its `features()` the file's rows. Names may be
  /// empty or repeated. Missing values are NaN.
  Features values{};
  /// Where each row and column stands in the file, from 1.
  Indices lines{};
  Indices columns{};
  /// The headings of the columns that were left out.
  Names annotations{};
};

}  // namespace omicast::io

namespace omicast::detail {

/// Whether texts count the rows, as R and pandas write them.
inline bool is_counter(const Names& texts) {
  const Index first = !texts.empty() && texts.front() == "1" ? 1 : 0;
  for (Index row = 0; row < std::ssize(texts); ++row) {
    if (texts[row] != std::to_string(first + row)) return false;
  }
  return true;
}

inline bool is_annotation_heading(std::string_view heading) {
  const Names words = io::words_of(heading);
  return !words.empty() && std::ranges::none_of(heading, is_digit) &&
         is_one_of(words.back(),
                   {"id",     "geneid",      "entrez", "entrezid",   "entrezgene", "symbol",
                    "name",   "description", "chr",    "chrom",      "chromosome", "cytoband",
                    "loc",    "location",    "start",  "end",        "position",   "strand",
                    "length", "biotype",     "locus",  "annotation", "accession"});
}

/// The first column, unless it counts rows or holds measurements and a later one holds words.
inline Index find_name_column(const io::TableReader& table) {
  const Records rows = first_records(table.ahead());
  if (table.format() != io::TableFormat::delimited) return 0;
  Names first;
  for (const io::Record& row : rows) {
    std::size_t start = 0;
    first.push_back(io::take_cell(row.text, table.separator(), start).text());
    if (!io::is_missing(first.back()) && !io::resembles_number(first.back())) return 0;
  }
  const std::string corner = io::lower_case(table.header().front());
  if (is_annotation_heading(table.header().front())) return 0;
  const bool counts_rows =
      is_one_of(corner, {"", "x", "v1", "#", "no", "no.", "row", "index", "unnamed: 0", "...1"});
  const bool are_measured = std::set(first.begin(), first.end()).size() < first.size() ||
                            std::ranges::any_of(
                                first,
                                [](const std::string& text) {
                                  return text.empty() || !std::ranges::all_of(text, is_digit);
                                });
  if (!counts_rows && !are_measured && !is_counter(first)) return 0;

  std::vector<std::set<std::string_view>> words(table.columns());
  for (const io::Record& row : rows) {
    const io::Cells cells = io::split_cells(row.text, table.separator());
    for (Index j = 1; j < std::min(std::ssize(cells), table.columns()); ++j) {
      const std::string_view cell = cells[j].raw;
      if (!io::is_missing(cell) && !io::resembles_number(cell)) words[j].insert(cell);
    }
  }
  for (Index j = 1; j < table.columns(); ++j) {
    const bool is_identifier = counts_rows && j == 1 && is_annotation_heading(table.header()[j]);
    if (is_identifier || 2 * words[j].size() > rows.size()) return j;
  }
  return 0;
}

struct ParsedRows {
  std::shared_ptr<RowStore> store;
  Names names{};
  Indices lines{};
  std::map<Index, TextCells> text{};

  [[nodiscard]] Index numbers_in(Index column) const {
    Index count = 0;
    for (Index i = 0; i < std::ssize(names); ++i) {
      count += is_defined(store->row(i)[column]) ? 1 : 0;
    }
    return count;
  }
};

inline ParsedRows parse_rows(io::TableReader& table, Index name_column, const Run& run) {
  constexpr Index most_values = 2'000'000'000;
  const Index width = table.columns();
  ParsedRows all{std::make_shared<RowStore>(width)};
  std::mutex mutex;
  table.read_rows(run, [&](Records rows, Index first) {
    const Index count = std::ssize(rows);
    if (std::min(first + count, width - 1 - table.annotation_columns()) > io::most_samples ||
        (first + count) * width > most_values) {
      fail(table.name(), "the table is past the limit of ", io::most_features, " features, ",
           io::most_samples, " samples and ", most_values, " values");
    }
    // A row too short for the header is refused before memory is set aside for it.
    for (const io::Record& row : rows) {
      if (std::ssize(row.text) < width) (void)table.cells(row);
    }
    std::unique_lock lock(mutex);
    double* values = all.store->add(first, count);
    lock.unlock();

    RowParser parser(table, name_column);
    Names names(count);
    for (Index i = 0; i < count; ++i) names[i] = parser.parse(rows[i], values + i * width);

    lock.lock();
    all.names.resize(std::max(std::ssize(all.names), first + count));
    all.lines.resize(all.names.size());
    std::ranges::move(names, all.names.begin() + first);
    std::ranges::transform(rows, all.lines.begin() + first, &io::Record::line);
    for (const auto& [column, text] : parser.text()) all.text[column].add(text);
  });
  if (all.names.empty()) {
    fail(table.name(), "it has no rows of values",
         table.format() == io::TableFormat::geo_series_matrix
             ? "; for sequencing, GEO keeps them in supplementary files"
             : "");
  }
  return all;
}

/// The columns of measurements. Text in one of them is an error.
inline Indices value_columns(const io::TableReader& table, Index name_column,
                             const ParsedRows& rows) {
  const bool is_stated = table.format() != io::TableFormat::delimited;
  Indices kept;
  const std::pair<const Index, TextCells>* slip = nullptr;
  for (Index j = 1 + table.annotation_columns() - (name_column > 0 ? 1 : 0); j < table.columns();
       ++j) {
    const std::string& heading = table.header()[j];
    const auto text = rows.text.find(j);
    const bool has_text = text != rows.text.end();
    const bool is_annotation =
        (kept.empty() && is_annotation_heading(heading)) || (j == 0 && name_column == 1) ||
        (has_text && text->second.words > rows.numbers_in(j)) ||
        (heading.empty() && (j == 0 || (!has_text && rows.numbers_in(j) == 0)));
    if (j == name_column || (is_annotation && !is_stated)) continue;
    kept.push_back(j);
    if (has_text && (slip == nullptr || text->second.first_line < slip->second.first_line)) {
      slip = &*text;
    }
  }
  if (kept.empty() && !rows.text.empty()) slip = &*rows.text.rbegin();
  if (slip != nullptr) {
    io::refuse_cell(table.name(), concat("line ", slip->second.first_line),
                    table.header()[slip->first], slip->second.first,
                    io::number_with(table.decimal_mark()));
  }
  if (kept.empty()) fail(table.name(), "it has no column of values");
  return kept;
}

}  // namespace omicast::detail

namespace omicast::io {

/// Reads delimited text, GCT 1.2 or 1.3, or a GEO series matrix.
inline NumberTable read_number_table(const std::filesystem::path& path, const Run& run = {}) {
  TableReader reader(path);
  const Index name_column = detail::find_name_column(reader);
  detail::ParsedRows rows = detail::parse_rows(reader, name_column, run);
  Indices kept = detail::value_columns(reader, name_column, rows);
  Names headings = detail::pick(reader.header(), kept);
  // The GDC's file of one sample has its counts by each protocol, and its TPM and FPKM.
  if (headings.size() > 1 && headings[0] == "unstranded" && headings[1] == "stranded_first") {
    kept.resize(1);
    headings = {short_name(path)};
  }

  NumberTable table{.file = reader.name(),
                    .corner = reader.header()[name_column],
                    .values = {std::make_shared<detail::StoredRows>(rows.store, kept),
                               Axis(std::move(headings)), Axis(std::move(rows.names))},
                    .lines = std::move(rows.lines)};
  for (const Index j : kept) table.columns.push_back(j + 1);
  for (const Index j : complement(kept, reader.columns())) {
    const std::string& heading = reader.header()[j];
    if (j != name_column && !heading.empty()) table.annotations.push_back(heading);
  }
  return table;
}

}  // namespace omicast::io
