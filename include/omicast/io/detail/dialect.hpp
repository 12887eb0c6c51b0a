#pragma once

#include <algorithm>
#include <map>
#include <omicast/io/cell.hpp>
#include <omicast/io/record.hpp>
#include <span>
#include <utility>

/// Telling from a table's first records how it is written.
namespace omicast::detail {

using Records = std::span<const io::Record>;

/// Enough records to outnumber any titles, and not many more if they are long.
inline Records first_records(Records records) {
  std::size_t count = 0;
  for (std::size_t bytes = 0; count < std::min<std::size_t>(records.size(), 40); ++count) {
    bytes += records[count].text.size();
    if (count >= 4 && bytes > 100'000) break;
  }
  return records.first(count);
}

struct Columns {
  char separator = '\t';
  /// The usual number of cells, and the most that such a row fills.
  Index width = 0;
  Index filled = 0;
  /// How many of the first rows have that number.
  Index rows = 0;
};

/// It has no rows unless most of them have the separator.
inline Columns columns_between(char separator, Records records) {
  std::map<Index, Columns> by_width;
  Index lead = 0;
  for (const io::Record& record : first_records(records)) {
    const bool may_be_split = record.text.find(separator) != std::string_view::npos;
    io::Cells cells = may_be_split ? io::split_cells(record.text, separator) : io::Cells(1);
    const Index width = std::ssize(cells);
    if (!record.text.starts_with('#')) lead += width > 1 ? 1 : -1;
    if (width == 1) continue;
    while (!cells.empty() && cells.back().raw.empty()) cells.pop_back();
    Columns& own = by_width[width];
    own = {separator, width, std::max(own.filled, std::ssize(cells)), own.rows + 1};
  }
  Columns commonest;
  for (const auto& [width, own] : by_width) {
    if (lead >= 0 && own.rows >= commonest.rows) commonest = own;
  }
  return commonest;
}

/// As R writes a row by default. Commas further on are then text, or decimal marks.
inline bool has_space_after_quoted_name(std::string_view row) {
  const std::size_t close =
      row.starts_with('"') ? io::closing_quote(row, 0) : std::string_view::npos;
  if (close == std::string_view::npos || close + 2 >= row.size()) return false;
  return row[close + 1] == ' ' &&
         std::string_view(" ,;").find(row[close + 2]) == std::string_view::npos;
}

inline bool is_number(const io::Cell& cell) {
  return io::parse_number(cell.raw, '.') || io::parse_number(cell.raw, ',');
}

/// Whether every comma is a decimal mark between spaces, as in TP53 1,5 2,25.
inline bool has_only_decimal_commas(const io::Record& record) {
  return record.text.starts_with('#') ||
         std::ranges::all_of(io::split_cells(record.text, ' '), [](const io::Cell& cell) {
           return cell.raw.find_first_of(",;") == std::string_view::npos ||
                  (is_number(cell) && !cell.raw.starts_with(',') && !cell.raw.ends_with(','));
         });
}

/// Tabs if most rows have them, else spaces if nothing else parts cells, else whichever of
/// semicolon and comma makes more rows alike, and else spaces after all.
inline Columns find_columns(std::string_view file, Records records) {
  if (const Columns tabs = columns_between('\t', records); tabs.rows > 0) return tabs;
  if (const Columns spaces = columns_between(' ', records);
      spaces.rows > 0 && (has_space_after_quoted_name(first_records(records).back().text) ||
                          std::ranges::all_of(first_records(records), has_only_decimal_commas))) {
    return spaces;
  }
  const Columns semicolons = columns_between(';', records);
  const Columns commas = columns_between(',', records);
  if (semicolons.rows + commas.rows > 0) {
    return semicolons.rows >= commas.rows ? semicolons : commas;
  }
  if (const Columns spaces = columns_between(' ', records); spaces.rows > 0) return spaces;
  fail(file, "no columns found; they must be separated by tabs, commas, semicolons or spaces");
}

/// Whether a heading is one that stands above the names of features.
inline bool is_corner_word(std::string_view heading) {
  const Names words = io::words_of(heading);
  return !words.empty() &&
         is_one_of(words.back(), {"gene", "genes", "feature", "features", "id", "ref", "symbol",
                                  "name", "probe", "sample", "geneid"});
}

/// A short header that has its corner has lost another name, and would shift samples onto their
/// neighbours' values.
inline void check_is_from_r(std::string_view file, Index line, const io::Cell& first,
                            const io::Cells& below) {
  if (!is_corner_word(first.raw) || below.size() < 2 || is_number(below[0]) ||
      !is_number(below[1])) {
    return;
  }
  fail(file, "line ", line, ": the header starts with '", first.raw,
       "' but has one name fewer than the rows have cells");
}

/// A cell of two words, such as Stage II, would make the header look short too, and shift all
/// columns. That is ruled out by quotes, by a counter of rows, or by rows of numbers.
inline void check_has_no_split_cell(std::string_view file, Index line, std::string_view row,
                                    char separator) {
  if (separator != ' ') return;
  const io::Cells below = io::split_cells(row, separator);
  const auto is_value = [](const io::Cell& cell) {
    return is_number(cell) || io::is_missing(cell.raw);
  };
  const bool counts_rows = below.size() > 1 && below[0].raw == "1" && !is_number(below[1]);
  if (below[0].quoted || counts_rows || std::all_of(below.begin() + 1, below.end(), is_value)) {
    return;
  }
  fail(file, "line ", line,
       ": the columns are separated by spaces, and the rows have one cell more than the header; "
       "quote text that holds a space, or save the table with tabs");
}

struct Header {
  Names names;
  /// How many records it and the titles above it take.
  Index records = 0;
};

/// The header is the first row that names most columns. R leaves out the first name.
inline Header find_header(std::string_view file, Records records, const Columns& columns) {
  for (Index row = 0; row + 1 < std::ssize(records); ++row) {
    io::Cells cells = io::split_cells(records[row].text, columns.separator);
    const std::string_view below = records[row + 1].text;
    const bool is_short = std::ssize(cells) == columns.width - 1 && columns.filled == columns.width;
    // Every title has spaces.
    if (columns.separator == ' ' && !is_short && std::ssize(cells) != columns.width) continue;
    // A comment or a title has the header below it, where a header has data.
    const bool is_comment = cells.front().raw.starts_with('#');
    if (is_comment && (std::ssize(cells) != columns.width || below.starts_with('#'))) continue;
    if (is_comment && std::ranges::all_of(cells.begin() + 1, cells.end(), is_number) &&
        is_number({cells.front().raw.substr(1)})) {
      continue;
    }
    if ((is_comment || is_short) &&
        std::ranges::none_of(io::split_cells(below, columns.separator), is_number)) {
      continue;
    }
    if (is_short) {
      check_is_from_r(file, records[row].line, cells.front(),
                      io::split_cells(below, columns.separator));
      check_has_no_split_cell(file, records[row].line, below, columns.separator);
      cells.insert(cells.begin(), io::Cell{});
    }
    const Index named = std::count_if(cells.begin() + 1, cells.end(),
                                      [](const io::Cell& cell) { return !cell.raw.empty(); });
    if (2 * named < std::max<Index>(columns.filled, 2)) continue;
    while (cells.back().raw.empty()) cells.pop_back();
    Header header{{}, row + 1};
    for (const io::Cell& cell : cells) header.names.push_back(cell.text());
    return header;
  }
  fail(file, "no header with rows below it was found");
}

/// 1,234 and 1.234 may be a thousand, so it takes a number such as 1,5 to show a decimal mark.
inline bool shows_decimal_mark(std::string_view cell, char mark) {
  const std::size_t at = cell.find(mark);
  if (at == std::string_view::npos || !io::parse_number(cell, mark)) return false;
  const std::string_view whole = cell.substr(0, at).substr(cell.starts_with('-') ? 1 : 0);
  return cell.size() - at != 4 || whole == "0" || whole.size() > 3;
}

/// Whether a column holds numbers such as 76.213 beside whole ones such as 812.
inline bool has_grouped_thousands(Records records, char separator) {
  std::map<std::size_t, std::pair<bool, bool>> grouped_and_whole;
  for (const io::Record& record : records) {
    const io::Cells cells = io::split_cells(record.text, separator);
    for (std::size_t j = 1; j < cells.size(); ++j) {
      if (io::parse_number(cells[j].raw).value_or(0) == 0) continue;
      auto& [grouped, whole] = grouped_and_whole[j];
      (cells[j].raw.find('.') != std::string_view::npos ? grouped : whole) = true;
      if (grouped && whole) return true;
    }
  }
  return false;
}

/// The mark that more numbers show, so that a list such as 12,13 in an annotation is outvoted. If
/// none shows it, a semicolon speaks for the comma that it leaves free.
inline char find_decimal_mark(Records records, char separator) {
  constexpr Index decisive = 1000;
  Index commas_lead = 0;
  bool has_comma = false;
  bool has_point = false;
  for (const io::Record& record : records) {
    if (std::abs(commas_lead) > decisive) break;
    has_point = has_point || record.text.find('.') != std::string_view::npos;
    has_comma = has_comma || (separator == ',' ? record.unquoted_from > 0
                                               : record.text.find(',') != std::string_view::npos);
    if (!has_comma && !has_point) continue;
    const io::Cells cells = io::split_cells(record.text, separator);
    for (const io::Cell& cell : std::span(cells).subspan(1)) {
      commas_lead += shows_decimal_mark(cell.raw, ',') ? 1 : 0;
      commas_lead -= shows_decimal_mark(cell.raw, '.') ? 1 : 0;
    }
  }
  if (commas_lead != 0) return commas_lead > 0 ? ',' : '.';
  return separator == ';' && (has_comma || !has_point || has_grouped_thousands(records, separator))
             ? ','
             : '.';
}

}  // namespace omicast::detail
