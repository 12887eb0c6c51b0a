#pragma once

#include <algorithm>
#include <filesystem>
#include <omicast/io/text_file.hpp>
#include <string>
#include <string_view>
#include <vector>

/// Cutting delimited text into records and cells, with quotes as RFC 4180 has them.
namespace omicast::io {

/// A cell as it stands in the file, without the spaces and quotes around it.
struct Cell {
  std::string_view raw;
  bool quoted = false;

  [[nodiscard]] std::string text() const {
    if (!quoted) return std::string(raw);
    std::string result;
    for (std::size_t i = 0; i < raw.size(); i += raw[i] == '"' ? 2 : 1) result += raw[i];
    return result;
  }
};

using Cells = std::vector<Cell>;

/// A line, or several if a quoted cell spans them.
struct Record {
  std::string_view text;
  Index line = 0;
  /// No quote stands at or after this position.
  std::size_t unquoted_from = 0;
};

/// The position of the quote that closes the one at `open`, or npos.
inline std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t at = text.find('"', open + 1);
  while (at < text.size() - 1 && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

inline std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

/// The cell at `start`, which moves on to the next cell, or beyond the size of the record.
inline Cell take_cell(std::string_view record, char separator, std::size_t& start) {
  while (start < record.size() && record[start] == ' ') ++start;
  const bool opens = start < record.size() && record[start] == '"';
  const std::size_t close = opens ? closing_quote(record, start) : std::string_view::npos;
  std::size_t end = close == std::string_view::npos ? start : close;
  while (end < record.size() && record[end] != separator) ++end;
  const std::string_view cell = trimmed(record.substr(start, end - start));
  const bool quoted = opens && close == start + cell.size() - 1;
  start = end + 1;
  // Where spaces are the separator, those at the end of a record open no cell.
  if (separator == ' ' && record.find_first_not_of(' ', end) == std::string_view::npos) {
    start = record.size() + 1;
  }
  return {quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell, quoted};
}

inline Cells split_cells(std::string_view record, char separator) {
  Cells cells;
  for (std::size_t start = 0; start <= record.size();) {
    cells.push_back(take_cell(record, separator, start));
  }
  return cells;
}

/// The cells up to the last that is not empty.
inline Cells filled_cells(std::string_view record, char separator) {
  Cells cells = split_cells(record, separator);
  while (!cells.empty() && cells.back().raw.empty()) cells.pop_back();
  return cells;
}

/// Some records and the text that they point into.
struct RecordBlock {
  /// This many bytes may be read beyond any record, so that parsers can load whole words.
  static constexpr std::size_t padding = 64;

  std::string text;
  std::vector<Record> records;
};

/// Reads a file in blocks that fit the cache. Records of nothing but separators are passed over.
class RecordReader {
 public:
  explicit RecordReader(const std::filesystem::path& path) : stream_(path) {}

  [[nodiscard]] const std::string& name() const { return stream_.name(); }

  /// Replaces `block` by the next one. False at the end of the file.
  bool read(RecordBlock& block) {
    constexpr std::size_t block_bytes = 1U << 18U;
    constexpr std::size_t longest_record = 1U << 26U;
    block.records.clear();
    while (block.records.empty() && !stream_.ended()) {
      if (rest_.size() >= longest_record) {
        detail::fail(name(), "line ", line_,
                     " is longer than the limit of 64 MiB, or opens a quote that is never closed");
      }
      block.text = rest_;
      stream_.read(block.text, std::max(block_bytes, rest_.size()), line_);
      const std::size_t size = block.text.size();
      block.text.append(RecordBlock::padding, ' ');
      rest_ = cut(std::string_view(block.text).substr(0, size), block.records);
    }
    return !block.records.empty();
  }

 private:
  static constexpr std::size_t none = std::string_view::npos;

  /// Returns the text after the last whole record.
  std::string_view cut(std::string_view text, std::vector<Record>& records) {
    if (line_ == 1) line_end_ = text.find('\n') == none && !text.empty() ? '\r' : '\n';
    while (!text.empty()) {
      Record record{.text = {}, .line = line_};
      const std::size_t end = end_of_record(text, record.unquoted_from);
      if (end + 1 >= text.size() && !stream_.ended()) break;
      record.text = text.substr(0, end);
      line_ += 1 + (end > text.find(line_end_) ? std::ranges::count(record.text, line_end_) : 0);
      while (record.text.ends_with('\r')) record.text.remove_suffix(1);
      if (record.text.find_first_not_of("\t,; \"") != none) records.push_back(record);
      text.remove_prefix(std::min(end + 1, text.size()));
    }
    return text;
  }

  /// The separator is not known yet, so a quote opens a cell after any that is possible.
  std::size_t end_of_record(std::string_view text, std::size_t& unquoted_from) const {
    constexpr std::string_view separators = "\t,;";
    // Comments and GEO's descriptions are free text, whose quotes need not pair up.
    const bool may_span_lines = !text.starts_with('#') && !text.starts_with('!');
    std::size_t end = std::min(text.find(line_end_), text.size());
    for (std::size_t quote = text.substr(0, end).find('"'); quote != none;) {
      const std::size_t before = text.substr(0, quote).find_last_not_of(' ');
      if (may_span_lines && (before == none || separators.find(text[before]) != none)) {
        quote = closing_quote(text, quote);
        if (quote == none && !stream_.ended()) return text.size();
        if (quote == none) {
          detail::fail(name(), "line ", line_, ": a quote is opened and never closed");
        }
        if (quote > end) end = std::min(text.find(line_end_, quote), text.size());
      }
      unquoted_from = quote + 1;
      quote = text.substr(0, end).find('"', quote + 1);
    }
    return end;
  }

  TextStream stream_;
  std::string rest_;
  Index line_ = 1;
  char line_end_ = '\n';
};

}  // namespace omicast::io
