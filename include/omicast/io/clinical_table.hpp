#pragma once

#include <filesystem>
#include <memory>
#include <omicast/io/delimited_file.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace omicast::io {

/// A table with a row for each sample. Cells stay text until a column is asked for.
class ClinicalTable {
 public:
  explicit ClinicalTable(const std::filesystem::path& path)
      : file_(path), rows_(index_range(0, file_.rows())) {
    auto cells = std::make_shared<std::vector<Cells>>(file_.rows());
    for (const Index row : rows_) file_.read_row(row, (*cells)[row]);
    cells_ = std::move(cells);
  }

  [[nodiscard]] const std::string& file() const { return file_.name(); }
  [[nodiscard]] const Names& header() const { return file_.header(); }
  [[nodiscard]] Index rows() const { return std::ssize(rows_); }
  [[nodiscard]] Index line(Index row) const { return file_.line(rows_[row]); }

  [[nodiscard]] ClinicalTable select_rows(const Indices& rows) const {
    detail::check_indices("ClinicalTable::select_rows", "rows", rows, this->rows());
    ClinicalTable selected = *this;
    selected.rows_ = detail::pick(rows_, rows);
    return selected;
  }

  /// The column of that name, or failing that, of that name in another letter case.
  [[nodiscard]] Index column(std::string_view name) const {
    Indices exact;
    Indices alike;
    for (Index j = 0; j < file_.columns(); ++j) {
      if (header()[j] == name) exact.push_back(j);
      if (lower_case(header()[j]) == lower_case(name)) alike.push_back(j);
    }
    const Indices& found = exact.empty() ? alike : exact;
    if (found.size() == 1) return found.front();
    detail::fail(file(), found.empty() ? "there is no column '" : "there are several columns '",
                 name, "'; the columns are ", detail::list_names(header(), 40));
  }

  [[nodiscard]] Names texts(Index column) const {
    Names values;
    for (Index row = 0; row < rows(); ++row) values.push_back(cell(row, column).text());
    return values;
  }

  /// NaN where a value is missing.
  [[nodiscard]] Vector numbers(Index column) const {
    Vector values(rows());
    for (Index row = 0; row < rows(); ++row) {
      values[row] = file_.number(cell(row, column).raw, rows_[row], column);
    }
    return values;
  }

  /// 1 for an event, 0 for a censoring, NaN where the status is missing.
  [[nodiscard]] Vector events(Index column) const {
    Vector values(rows());
    for (Index row = 0; row < rows(); ++row) {
      const std::string_view text = cell(row, column).raw;
      values[row] = parse_event(text, file_.decimal_mark()).value_or(undefined);
      if (is_defined(values[row]) || is_missing(text)) continue;
      file_.refuse(text, rows_[row], column,
                   "a status; write 1 for an event and 0 for a censoring");
    }
    return values;
  }

  /// Whether most of the values that are present are numbers.
  [[nodiscard]] bool is_numeric(Index column) const {
    Index lead = 0;
    for (Index row = 0; row < rows(); ++row) {
      const std::string_view text = cell(row, column).raw;
      if (!is_missing(text)) lead += parse_number(text, '.') || parse_number(text, ',') ? 1 : -1;
    }
    return lead > 0;
  }

  [[nodiscard]] bool is_present(Index row, Index column) const {
    return !is_missing(cell(row, column).raw);
  }

 private:
  [[nodiscard]] const Cell& cell(Index row, Index column) const {
    return (*cells_)[rows_.at(row)].at(column);
  }

  DelimitedFile file_;
  Indices rows_;
  std::shared_ptr<const std::vector<Cells>> cells_;
};

}  // namespace omicast::io
