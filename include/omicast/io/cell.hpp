#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <omicast/core/types.hpp>
#include <optional>
#include <string>
#include <string_view>

/// What the text of one table cell means.
namespace omicast::io {

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

/// Whether a cell is one of the usual spellings of a missing value, in any letter case.
inline bool is_missing(std::string_view cell) {
  static constexpr auto spellings = std::to_array<std::string_view>(
      {"", "na", "n/a", "#n/a", "<na>", "nan", "null", ".", "-", "--", "?", "[unknown]",
       "[not available]", "[not applicable]", "[not evaluated]"});
  return std::ranges::find(spellings, lower_case(cell)) != spellings.end();
}

/// The cell's value, if all of it is one finite number with the given decimal mark.
inline std::optional<double> parse_number(std::string_view cell, char decimal_mark = '.') {
  std::string with_point;
  if (decimal_mark != '.') {
    if (cell.find('.') != std::string_view::npos) return std::nullopt;
    with_point = cell;
    std::ranges::replace(with_point, decimal_mark, '.');
    cell = with_point;
  }
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  double value = 0;
  const char* first = cell.data();
  const auto [end, error] = std::from_chars(first, first + cell.size(), value);
  if (error != std::errc() || end != first + cell.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

/// 1 for an event and 0 for a censoring, if the whole cell says which.
inline std::optional<double> parse_event(std::string_view cell, char decimal_mark = '.') {
  const std::optional<double> number = parse_number(cell, decimal_mark);
  if (number == 0 || number == 1) return number;
  const std::string word = lower_case(cell);
  for (const std::string_view yes : {"true", "yes", "dead", "deceased"}) {
    if (word == yes) return 1;
  }
  for (const std::string_view no : {"false", "no", "alive", "living", "censored"}) {
    if (word == no) return 0;
  }
  return std::nullopt;
}

}  // namespace omicast::io
