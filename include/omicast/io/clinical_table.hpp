#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <omicast/io/detail/text_grid.hpp>
#include <omicast/io/name_index.hpp>
#include <omicast/io/status.hpp>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace omicast::io {

/// A status column that does not say which of its labels is the event.
class UnclearStatus : public InputError {
 public:
  using InputError::InputError;
};

/// A table with a row for each sample, or what a GEO series matrix or a GCT 1.3 file says of its
/// samples. Cells stay text until a column is asked for.
class ClinicalTable {
 public:
  explicit ClinicalTable(const std::filesystem::path& path)
      : grid_(std::make_shared<const detail::TextGrid>(detail::read_text_grid(path))),
        rows_(index_range(0, grid_->rows())) {}

  /// A table of nothing but these samples' names, said to come from `file`.
  ClinicalTable(const std::string& file, const Names& samples)
      : grid_(std::make_shared<const detail::TextGrid>(file, samples)),
        rows_(index_range(0, grid_->rows())) {}

  [[nodiscard]] const std::string& file() const { return grid_->file(); }
  [[nodiscard]] const Names& header() const { return grid_->header(); }
  [[nodiscard]] Index rows() const { return std::ssize(rows_); }

  /// Where a row stands in the file, as "line 3".
  [[nodiscard]] const std::string& place(Index row) const { return grid_->place(rows_.at(row)); }

  [[nodiscard]] std::string_view cell(Index row, Index column) const {
    if (column < 0 || column >= std::ssize(header())) detail::fail(file(), "no column ", column);
    return grid_->cell(rows_.at(row), column);
  }

  [[nodiscard]] ClinicalTable select_rows(const Indices& rows) const {
    detail::check_indices("ClinicalTable::select_rows", "rows", rows, this->rows());
    ClinicalTable selected = *this;
    selected.rows_ = detail::pick(rows_, rows);
    return selected;
  }

  /// The columns of that name, or failing that, of that name spelled otherwise: `OS time` finds
  /// `os.time`.
  [[nodiscard]] Indices columns_named(std::string_view name) const {
    Indices exact;
    Indices alike;
    const std::string key = name_key(name);
    for (Index j = 0; j < std::ssize(header()); ++j) {
      if (header()[j] == name) exact.push_back(j);
      if (name_key(header()[j]) == key) alike.push_back(j);
    }
    return exact.empty() ? alike : exact;
  }

  /// The one column of that name.
  [[nodiscard]] Index column(std::string_view name) const {
    const Indices found = columns_named(name);
    if (found.size() == 1) return found.front();
    detail::fail(file(), found.empty() ? "there is no column '" : "there are several columns '",
                 name, "'; the columns are ", detail::list_names(header(), 150));
  }

  [[nodiscard]] Names texts(Index column) const {
    Names values;
    for (Index row = 0; row < rows(); ++row) values.emplace_back(cell(row, column));
    return values;
  }

  /// NaN where a value is missing.
  [[nodiscard]] Vector numbers(Index column) const {
    const char mark = decimal_mark(column);
    Vector values(rows());
    for (Index row = 0; row < rows(); ++row) {
      const std::string_view text = cell(row, column);
      values[row] = parse_number(text, mark).value_or(undefined);
      if (is_defined(values[row]) || is_missing(text)) continue;
      refuse_cell(file(), place(row), header()[column], text, number_with(mark));
    }
    return values;
  }

  /// 1 for an event, 0 for a censoring, NaN where the status is missing. If the column has any of
  /// the `event_labels`, they alone are events. Throws `UnclearStatus` rather than guess.
  [[nodiscard]] Vector events(Index column, const Names& event_labels = {}) const {
    const char mark = decimal_mark(column);
    const auto is_named = [&](std::string_view text) {
      return std::ranges::any_of(event_labels, [&](const std::string& label) {
        return lower_case(label) == lower_case(text) ||
               (parse_number(label) && parse_number(label) == parse_number(text, mark));
      });
    };
    const Names labels = texts(column);
    const bool by_name = std::ranges::any_of(labels, is_named);
    const bool may_be_reversed =
        std::ranges::any_of(words_of(header()[column]), [](const std::string& word) {
          return word.find("censor") != std::string::npos ||
                 detail::is_one_of(word, {"cens", "cnsr", "alive", "living", "survived"});
        });
    Vector values = Vector::Constant(rows(), undefined);
    for (Index row = 0; row < rows(); ++row) {
      const std::string& label = labels[row];
      if (!is_present(row, column) || lower_case(label) == "unknown") continue;
      const std::optional<double> status =
          may_be_reversed ? parse_status_word(label) : parse_event(label, mark);
      if (!by_name && !status) ask_for_event(row, column, labels);
      values[row] = by_name ? static_cast<double>(is_named(label)) : status.value_or(undefined);
    }
    return values;
  }

  /// Whether most of the values that are present are numbers.
  [[nodiscard]] bool is_numeric(Index column) const {
    Index lead = 0;
    for (Index row = 0; std::abs(lead) <= rows() - row && row < rows(); ++row) {
      const std::string_view text = cell(row, column);
      if (!is_missing(text)) lead += detail::is_number({text}) ? 1 : -1;
    }
    return lead > 0;
  }

  [[nodiscard]] bool is_present(Index row, Index column) const {
    return grid_->is_present(rows_.at(row), column);
  }

 private:
  /// The file's, unless this column shows only the other.
  [[nodiscard]] char decimal_mark(Index column) const {
    const auto shows = [&](char mark) {
      return std::ranges::any_of(index_range(0, grid_->rows()), [&](Index row) {
        return detail::shows_decimal_mark(grid_->cell(row, column), mark);
      });
    };
    const char own = grid_->decimal_mark();
    const char other = own == '.' ? ',' : '.';
    return shows(other) && !shows(own) ? other : own;
  }

  [[noreturn]] void ask_for_event(Index row, Index column, const Names& labels) const {
    std::set<std::string> distinct;
    for (Index i = 0; i < rows(); ++i) {
      if (is_present(i, column)) distinct.insert(labels[i]);
    }
    throw UnclearStatus(detail::concat(
        file(), ": ", place(row), ", column '", header()[column], "': it is unclear whether '",
        labels[row], "' is an event. The labels are ",
        detail::list_names({distinct.begin(), distinct.end()}), "; which of them is the event?"));
  }

  std::shared_ptr<const detail::TextGrid> grid_;
  Indices rows_;
};

/// Whether a column's numbers, if it has any, are these.
inline bool has_values(const ClinicalTable& table, Index column, const Vector& values) {
  Index equal = 0;
  for (Index row = 0; row < std::min(table.rows(), values.size()); ++row) {
    const std::string_view text = table.cell(row, column);
    const double own = parse_number(text).value_or(parse_number(text, ',').value_or(undefined));
    if (std::abs(own - values[row]) > 1e-3 * std::abs(own)) return false;
    equal += is_defined(own + values[row]) ? 1 : 0;
  }
  return equal > 0;
}

}  // namespace omicast::io

namespace omicast::detail {

inline std::string missing_note(const io::ClinicalTable& table, std::string_view column,
                                const Names& samples) {
  return concat(table.file(), ": left out ", samples.size(), " of ", table.rows(),
                " samples, whose '", column, "' is missing: ", list_names(samples, 3), ".");
}

}  // namespace omicast::detail
