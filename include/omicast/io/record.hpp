#pragma once

#include <algorithm>
#include <omicast/core/error.hpp>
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
    std::string result;
    for (std::size_t i = 0; i < raw.size(); i += quoted && raw[i] == '"' ? 2 : 1) result += raw[i];
    return result;
  }
};

using Cells = std::vector<Cell>;

struct Record {
  std::string_view text;
  Index line = 0;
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

inline void split_cells(std::string_view record, char separator, Cells& cells) {
  cells.clear();
  for (std::size_t start = 0; start <= record.size();) {
    while (start < record.size() && record[start] == ' ') ++start;
    const bool opens = start < record.size() && record[start] == '"';
    const std::size_t close = opens ? closing_quote(record, start) : std::string_view::npos;
    std::size_t end = close == std::string_view::npos ? start : close;
    while (end < record.size() && record[end] != separator) ++end;
    const std::string_view cell = trimmed(record.substr(start, end - start));
    const bool quoted = close == start + cell.size() - 1 && opens;
    cells.push_back({quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell, quoted});
    start = end + 1;
  }
}

/// The records that hold anything but separators. A quoted cell may span lines.
inline std::vector<Record> split_records(std::string_view where, std::string_view text) {
  constexpr std::size_t none = std::string_view::npos;
  constexpr std::string_view before_a_cell = "\t,;\r\n";
  const char line_end = text.find('\n') == none ? '\r' : '\n';
  std::vector<Record> records;
  Index line = 1;
  for (std::size_t start = 0; start < text.size(); ++line) {
    const Index first_line = line;
    std::size_t end = std::min(text.find(line_end, start), text.size());
    for (std::size_t quote = text.substr(0, end).find('"', start); quote != none;) {
      const std::string_view before = trimmed(text.substr(start, quote - start));
      if (before.empty() || before_a_cell.find(before.back()) != none) {
        const std::size_t close = closing_quote(text, quote);
        if (close == none) {
          detail::fail(where, "line ", line, ": a quote is opened and never closed");
        }
        line += std::ranges::count(text.substr(quote, close - quote), line_end);
        if (close > end) end = std::min(text.find(line_end, close), text.size());
        quote = close;
      }
      quote = text.substr(0, end).find('"', quote + 1);
    }
    std::string_view record = text.substr(start, end - start);
    while (record.ends_with('\r')) record.remove_suffix(1);
    if (record.find_first_not_of("\t,; \"") != none) records.push_back({record, first_line});
    start = end + 1;
  }
  return records;
}

}  // namespace omicast::io
