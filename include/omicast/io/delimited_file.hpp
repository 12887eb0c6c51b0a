#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <omicast/io/cell.hpp>
#include <omicast/io/record.hpp>
#include <omicast/io/text_file.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace omicast::io {

/// A table with a header, separated by tabs, semicolons or commas. Titles, comments and empty rows
/// are passed over. Copies share the text.
class DelimitedFile {
 public:
  explicit DelimitedFile(const std::filesystem::path& path)
      : name_(path.string()),
        text_(std::make_shared<const std::string>(read_text(path))),
        rows_(split_records(name_, *text_)) {
    if (rows_.empty()) detail::fail(name_, "the file is empty");
    const Index width = find_separator();
    take_header(width);
    find_decimal_mark();
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Names& header() const { return header_; }
  [[nodiscard]] Index rows() const { return std::ssize(rows_); }
  [[nodiscard]] Index columns() const { return std::ssize(header_); }
  [[nodiscard]] Index line(Index row) const { return rows_[row].line; }
  [[nodiscard]] char decimal_mark() const { return decimal_mark_; }

  /// Exactly one cell for each column of the header.
  void read_row(Index row, Cells& cells) const {
    split_cells(rows_[row].text, separator_, cells);
    while (std::ssize(cells) > columns() && cells.back().raw.empty()) cells.pop_back();
    if (std::ssize(cells) == columns()) return;
    detail::fail(name_, "line ", line(row), " has ", cells.size(), " cells, but the header has ",
                 columns());
  }

  /// Finds a row too short for the header, before memory is set aside for a table of that size.
  void check_row_lengths() const {
    Cells cells;
    for (Index row = 0; row < rows(); ++row) {
      if (std::ssize(rows_[row].text) < columns()) read_row(row, cells);
    }
  }

  /// A cell's number, or NaN if it is missing. Other text is an error.
  [[nodiscard]] double number(std::string_view cell, Index row, Index column) const {
    if (const std::optional<double> value = parse_number(cell, decimal_mark_)) return *value;
    if (is_missing(cell)) return undefined;
    refuse(cell, row, column,
           decimal_mark_ == ',' ? "a finite number with a decimal comma" : "a finite number");
  }

  [[noreturn]] void refuse(std::string_view cell, Index row, Index column,
                           std::string_view expected) const {
    constexpr std::size_t most_shown = 60;
    detail::fail(name_, "line ", line(row), ", column '", header_[column], "': '",
                 cell.substr(0, most_shown), "' is not ", expected);
  }

 private:
  [[nodiscard]] std::span<const Record> first_rows() const {
    constexpr std::size_t enough = 40;
    return {rows_.data(), std::min(enough, rows_.size())};
  }

  /// Takes the first separator that most rows have, and returns their usual number of cells.
  Index find_separator() {
    Cells cells;
    for (const char separator : {'\t', ';', ','}) {
      std::map<Index, Index> rows_of_width;
      Index separated = 0;
      Index others = 0;
      for (const Record& record : first_rows()) {
        split_cells(record.text, separator, cells);
        if (cells.size() > 1) ++rows_of_width[std::ssize(cells)];
        if (!record.text.starts_with('#')) ++(cells.size() > 1 ? separated : others);
      }
      if (rows_of_width.empty() || separated < others) continue;
      separator_ = separator;
      const auto commonest_then_widest = [](const auto& entry) {
        return std::pair(entry.second, entry.first);
      };
      return std::ranges::max_element(rows_of_width, {}, commonest_then_widest)->first;
    }
    detail::fail(name_, "no columns found; they must be separated by tabs, commas or semicolons");
  }

  [[nodiscard]] bool has_number(Index row) const {
    Cells cells;
    split_cells(rows_[row].text, separator_, cells);
    return std::ranges::any_of(cells, [](const Cell& cell) {
      return parse_number(cell.raw, '.') || parse_number(cell.raw, ',');
    });
  }

  /// The most cells that a row fills, up to its last one that is not empty.
  [[nodiscard]] Index filled_width(Index width) const {
    Cells cells;
    Index filled = 0;
    for (const Record& record : first_rows()) {
      split_cells(record.text, separator_, cells);
      if (std::ssize(cells) != width) continue;
      while (!cells.empty() && cells.back().raw.empty()) cells.pop_back();
      filled = std::max(filled, std::ssize(cells));
    }
    return filled;
  }

  /// The header is the first row that names most columns. R leaves out the first name.
  void take_header(Index width) {
    const Index filled = filled_width(width);
    Cells cells;
    for (Index row = 0; row + 1 < rows(); ++row) {
      split_cells(rows_[row].text, separator_, cells);
      const bool is_short = std::ssize(cells) == width - 1 && filled == width;
      // A comment or a title has the header below it, where a header has data.
      const bool is_comment = cells.front().raw.starts_with('#');
      if (is_comment && (std::ssize(cells) != width || rows_[row + 1].text.starts_with('#'))) {
        continue;
      }
      if ((is_comment || is_short) && !has_number(row + 1)) continue;
      if (is_short) cells.insert(cells.begin(), Cell{});
      const Index named = std::count_if(cells.begin() + 1, cells.end(),
                                        [](const Cell& c) { return !c.raw.empty(); });
      if (2 * named < std::max<Index>(filled, 2)) continue;
      while (cells.back().raw.empty()) cells.pop_back();
      for (const Cell& cell : cells) header_.push_back(cell.text());
      rows_.erase(rows_.begin(), rows_.begin() + row + 1);
      std::erase_if(rows_, [&](const Record& record) {
        return record.text.starts_with('#') &&
               record.text.find(separator_) == std::string_view::npos;
      });
      return;
    }
    detail::fail(name_, "no header with rows below it was found");
  }

  /// Beside tabs, 1,234 may be a thousand, so it takes a number such as 1,5 to show decimal commas.
  void find_decimal_mark() {
    Cells cells;
    for (const Record& record : first_rows()) {
      if (separator_ == ',' || record.text.find(',') == std::string_view::npos) continue;
      split_cells(record.text, separator_, cells);
      for (const Cell& cell : std::span(cells).subspan(1)) {
        const std::size_t comma = cell.raw.find(',');
        if (comma == std::string_view::npos || !parse_number(cell.raw, ',')) continue;
        const bool may_be_thousands = cell.raw.size() - comma == 4 && !cell.raw.starts_with('0');
        if (separator_ == ';' || !may_be_thousands) decimal_mark_ = ',';
      }
    }
  }

  std::string name_;
  std::shared_ptr<const std::string> text_;
  std::vector<Record> rows_;
  char separator_ = '\t';
  char decimal_mark_ = '.';
  Names header_;
};

}  // namespace omicast::io
