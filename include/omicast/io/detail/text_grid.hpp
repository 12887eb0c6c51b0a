#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <omicast/io/table_reader.hpp>
#include <set>
#include <string>
#include <utility>
#include <vector>

/// The text that describes samples, from each format that has such text.
namespace omicast::detail {

/// Rows of cells, held in one string.
class TextGrid {
 public:
  TextGrid(const io::TableReader& table, Names header)
      : file_(table.name()), decimal_mark_(table.decimal_mark()), header_(std::move(header)) {}

  TextGrid(std::string file, const Names& samples) : file_(std::move(file)), header_{""} {
    for (const std::string& name : samples) {
      add_row(concat("sample '", name, "'"));
      add_cell(name);
    }
  }

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] char decimal_mark() const { return decimal_mark_; }
  [[nodiscard]] const Names& header() const { return header_; }
  [[nodiscard]] Index rows() const { return std::ssize(places_); }

  /// Where a row stands in the file, as "line 3".
  [[nodiscard]] const std::string& place(Index row) const { return places_[row]; }

  [[nodiscard]] std::string_view cell(Index row, Index column) const {
    const std::size_t at = row * header_.size() + column;
    return std::string_view(text_).substr(starts_.at(at), starts_.at(at + 1) - starts_[at]);
  }

  /// Beside plus signs, a minus is a value and not a dash for "missing".
  [[nodiscard]] bool is_present(Index row, Index column) const {
    const std::string_view text = cell(row, column);
    return !io::is_missing(text) || (text == "-" && signed_columns_.contains(column));
  }

  void add_row(std::string place) { places_.push_back(std::move(place)); }

  void add_cell(std::string_view text) {
    constexpr std::size_t most_cells = 100'000'000;
    constexpr std::size_t most_bytes = 1U << 30U;
    if (starts_.size() > most_cells || text_.size() > most_bytes) {
      fail(file_, "it is past the limit for a clinical table, ", most_cells, " cells and 1 GiB");
    }
    if (text == "+") signed_columns_.insert((starts_.size() - 1) % header_.size());
    text_ += text;
    starts_.push_back(text_.size());
  }

 private:
  std::string file_;
  char decimal_mark_ = '.';
  Names header_;
  Names places_;
  std::string text_;
  std::vector<std::uint32_t> starts_{0};
  std::set<std::size_t> signed_columns_;
};

inline TextGrid grid_of_rows(io::TableReader& table) {
  TextGrid grid(table, table.header());
  table.read_rows({}, [&](Records rows, Index /*first*/) {
    for (const io::Record& row : rows) {
      grid.add_row("line " + std::to_string(row.line));
      for (const io::Cell& cell : table.cells(row)) grid.add_cell(cell.text());
    }
  });
  return grid;
}

/// Facts by key about the samples in a table's header. A sample may lack any of them.
class SampleFacts {
 public:
  explicit SampleFacts(const io::TableReader& table)
      : table_(table), first_(1 + table.annotation_columns()), facts_(table.columns() - first_) {
    for (Index i = 0; i < samples(); ++i) add(i, "sample", table.header()[first_ + i]);
  }

  [[nodiscard]] Index samples() const { return std::ssize(facts_); }

  /// A record's cell for each sample.
  [[nodiscard]] Names cells(const io::Record& record) const {
    Names texts;
    const io::Cells all = table_.cells(record);
    for (Index i = 0; i < samples(); ++i) texts.push_back(all[first_ + i].text());
    return texts;
  }

  /// A key that the sample already has is numbered, as `key.2`.
  void add(Index sample, const std::string& key, std::string_view value) {
    const Index repeat = ++repeats_[{sample, key}];
    const std::string name = repeat > 1 ? concat(key, ".", repeat) : key;
    const auto [entry, is_new] = columns_.emplace(name, std::ssize(header_));
    if (is_new) header_.push_back(name);
    facts_[sample].emplace(entry->second, value);
  }

  [[nodiscard]] TextGrid grid() const {
    TextGrid grid(table_, header_);
    for (Index i = 0; i < samples(); ++i) {
      grid.add_row(concat("sample '", table_.header()[first_ + i], "'"));
      for (Index j = 0; j < std::ssize(header_); ++j) {
        const auto fact = facts_[i].find(j);
        grid.add_cell(fact != facts_[i].end() ? std::string_view(fact->second) : "");
      }
    }
    return grid;
  }

 private:
  const io::TableReader& table_;
  Index first_;
  std::vector<std::map<Index, std::string>> facts_;
  std::map<std::pair<Index, std::string>, Index> repeats_;
  std::map<std::string, Index> columns_;
  Names header_;
};

inline std::string first_cell(const io::Record& record, char separator) {
  std::size_t start = 0;
  return io::take_cell(record.text, separator, start).text();
}

inline TextGrid grid_of_gct(const io::TableReader& table) {
  SampleFacts facts(table);
  for (const io::Record& record : table.sample_records()) {
    const std::string key = first_cell(record, table.separator());
    const Names cells = facts.cells(record);
    // -666 is this format's missing value.
    for (Index i = 0; i < facts.samples(); ++i) {
      facts.add(i, key, cells[i] == "-666" ? "" : cells[i]);
    }
  }
  return facts.grid();
}

/// The `key: value` pairs of a GEO cell. Some submitters put several in one, between semicolons.
inline std::vector<std::pair<std::string, std::string>> characteristics(std::string_view cell) {
  if (cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"')) {
    cell = cell.substr(1, cell.size() - 2);
  }
  io::Cells parts = io::filled_cells(cell, ';');
  const auto lacks_key = [](const io::Cell& part) { return part.raw.find(':') > part.raw.size(); };
  if (std::ranges::any_of(parts, lacks_key)) parts = {{cell}};
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const io::Cell& part : parts) {
    const std::size_t colon = std::min(part.raw.find(": "), part.raw.rfind(':'));
    pairs.emplace_back(lacks_key(part) ? "characteristics" : io::trimmed(part.raw.substr(0, colon)),
                       io::trimmed(part.raw.substr(colon + 1)));
  }
  return pairs;
}

/// GEO packs each sample's characteristics upwards, so a row of the file may mix several keys.
inline TextGrid grid_of_series_matrix(const io::TableReader& table) {
  SampleFacts facts(table);
  const auto for_each_cell = [&](const std::string& field, const auto& visit) {
    for (const io::Record& record : table.sample_records()) {
      if (first_cell(record, table.separator()) != "!Sample_" + field) continue;
      const Names cells = facts.cells(record);
      for (Index i = 0; i < facts.samples(); ++i) visit(i, cells[i]);
    }
  };
  for_each_cell("geo_accession", [&](Index i, const std::string& cell) {
    if (cell == table.header()[i + 1]) return;
    fail(table.name(), "it describes '", cell, "' where its table has '", table.header()[i + 1],
         "'");
  });
  for (const std::string channel : {"ch1", "ch2"}) {
    for_each_cell("characteristics_" + channel, [&](Index i, const std::string& cell) {
      for (const auto& [key, value] : characteristics(cell)) {
        facts.add(i, channel == "ch1" ? key : key + ":ch2", value);
      }
    });
  }
  for (const std::string field : {"title", "source_name_ch1", "description", "platform_id"}) {
    for_each_cell(field, [&](Index i, const std::string& cell) { facts.add(i, field, cell); });
  }
  return facts.grid();
}

inline TextGrid read_text_grid(const std::filesystem::path& path) {
  io::TableReader table(path);
  if (table.format() == io::TableFormat::delimited) return grid_of_rows(table);
  return table.format() == io::TableFormat::gct ? grid_of_gct(table) : grid_of_series_matrix(table);
}

}  // namespace omicast::detail
