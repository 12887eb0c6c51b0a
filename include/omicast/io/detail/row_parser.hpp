#pragma once

#include <algorithm>
#include <map>
#include <omicast/io/detail/number_scan.hpp>
#include <omicast/io/table_reader.hpp>
#include <string>
#include <utility>
#include <vector>

namespace omicast::detail {

/// The cells of a column that are neither numbers nor missing.
struct TextCells {
  /// Those that do not even resemble a number.
  Index words = 0;
  Index first_line = no_limit;
  std::string first{};

  void add(const TextCells& more) {
    words += more.words;
    if (more.first_line >= first_line) return;
    first_line = more.first_line;
    first = more.first;
  }
};

/// Turns rows into numbers. Text becomes NaN and is kept track of, since only the whole column
/// tells an annotation from a slip.
class RowParser {
 public:
  RowParser(const io::TableReader& table, Index name_column)
      : table_(table), name_column_(name_column) {}

  [[nodiscard]] const std::map<Index, TextCells>& text() const { return text_; }

  /// Fills a value for each column, and returns the row's name.
  std::string parse(const io::Record& row, double* values) {
    const Index columns = table_.columns();
    std::string name;
    Index column = 0;
    std::size_t start = 0;
    // Several spaces are one separator, which the quick way below would not see.
    const bool is_padded =
        table_.separator() == ' ' &&
        (row.text.ends_with(' ') || row.text.find("  ") != std::string_view::npos);
    while (start <= row.text.size() && column < columns &&
           (is_padded || start < row.unquoted_from || column <= name_column_)) {
      const io::Cell cell = io::take_cell(row.text, table_.separator(), start);
      if (column == name_column_) name = cell.text();
      values[column] = column == name_column_ ? undefined : any_cell(cell.raw, row, column);
      ++column;
    }
    Index found = 0;
    if (start <= row.text.size()) {
      found = find_cell_ends(row.text.substr(start), table_.separator(), columns, ends_);
    }
    // Empty cells may follow the last column; the reader refuses any other count.
    if (column + found != columns) (void)table_.cells(row);
    if (column == columns) return name;

    const char mark = table_.decimal_mark();
    const char* const base = row.text.data() + start;
    const std::span<const std::uint32_t> ends(ends_.data(), columns - column);
    const bool are_short = row.text.size() - start <= 9 * ends.size();
    if (are_short && parse_short_cells(base, ends, mark, values + column)) return name;
    for (const char* first = base; const std::uint32_t end : ends) {
      const char* last = base + end;
      if (!(are_short && is_defined(values[column])) &&
          !parse_plain_decimal(first, last, mark, values[column])) [[unlikely]] {
        values[column] = any_cell(io::trimmed({first, last}), row, column);
      }
      first = last + 1;
      ++column;
    }
    return name;
  }

 private:
  double any_cell(std::string_view cell, const io::Record& row, Index column) {
    constexpr std::size_t most_kept = 100;
    if (cell.empty() || cell == "NA") return undefined;
    if (const auto value = io::parse_number(cell, table_.decimal_mark())) return *value;
    if (io::is_missing(cell)) return undefined;
    TextCells& text = text_[column];
    if (text.first_line == no_limit) text = {0, row.line, std::string(cell.substr(0, most_kept))};
    text.words += io::resembles_number(cell) ? 0 : 1;
    return undefined;
  }

  const io::TableReader& table_;
  Index name_column_;
  std::vector<std::uint32_t> ends_;
  std::map<Index, TextCells> text_;
};

}  // namespace omicast::detail
