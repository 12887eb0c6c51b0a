#pragma once

#include <algorithm>
#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <omicast/core/types.hpp>
#include <optional>
#include <string>
#include <string_view>

/// What the text of one table cell means.
namespace omicast::detail {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
inline bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
inline bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace omicast::detail

namespace omicast::io {

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = detail::is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

inline bool is_utf8(const std::string& text) {
  return std::ranges::all_of(text, detail::is_ascii) ||
         boost::locale::conv::utf_to_utf<char>(text) == text;
}

/// The words of a heading such as `Entrez_Gene_Id` or `StartPosition`, in lower case.
inline Names words_of(std::string_view heading) {
  Names words;
  char last = ' ';
  const auto in_word = [](char c) {
    return detail::is_lower(c) || detail::is_upper(c) || detail::is_digit(c);
  };
  for (const char c : heading) {
    if (in_word(c) && (!in_word(last) || (detail::is_lower(last) && detail::is_upper(c)))) {
      words.emplace_back();
    }
    if (in_word(c)) words.back() += lower_case({&c, 1});
    last = c;
  }
  return words;
}

/// Whether a cell is one of the usual spellings of a missing value, in any letter case.
inline bool is_missing(std::string_view cell) {
  constexpr std::size_t longest = 16;
  if (cell.empty() || cell == "NA") return true;
  return cell.size() <= longest && !detail::is_digit(cell.front()) &&
         detail::is_one_of(lower_case(cell), {"na",
                                              "n/a",
                                              "n.a.",
                                              "#n/a",
                                              "#nv",
                                              "<na>",
                                              "nan",
                                              "null",
                                              ".",
                                              "-",
                                              "--",
                                              "'--",
                                              "?",
                                              "not reported",
                                              "not available",
                                              "[unknown]",
                                              "[not available]",
                                              "[not applicable]",
                                              "[not evaluated]",
                                              "[discrepancy]"});
}

/// The cell's value, if all of it is one finite number with the given decimal mark.
inline std::optional<double> parse_number(std::string_view cell, char decimal_mark = '.') {
  std::array<char, 64> with_point;
  if (decimal_mark != '.') {
    if (cell.size() > with_point.size() || cell.find('.') != std::string_view::npos) return {};
    std::ranges::replace_copy(cell, with_point.begin(), decimal_mark, '.');
    cell = {with_point.data(), cell.size()};
  }
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  double value = 0;
  const char* first = cell.data();
  const auto [end, error] = std::from_chars(first, first + cell.size(), value);
  if (error != std::errc() || end != first + cell.size() || !std::isfinite(value)) return {};
  return value;
}

/// Whether a cell is meant as a number, if perhaps as one that is refused: 1,234.5 or Inf.
inline bool resembles_number(std::string_view cell) {
  const std::string text = lower_case(cell.substr(cell.find_first_of("+-") == 0 ? 1 : 0));
  return parse_number(cell, '.') || parse_number(cell, ',') || text == "inf" ||
         text == "infinity" ||
         (!text.empty() && text.find_first_not_of("0123456789.,'% ") == std::string::npos);
}

}  // namespace omicast::io
