#pragma once

#include <omicast/io/cell.hpp>
#include <optional>
#include <string>
#include <string_view>

/// The words with which tables say whether a patient had the event.
namespace omicast::detail {

/// In lower case and without the spaces and signs between words.
inline std::string squeezed(std::string_view label) {
  std::string text = io::lower_case(label);
  std::erase_if(text, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '/'; });
  return text;
}

}  // namespace omicast::detail

namespace omicast::io {

/// 1 or 0 if the whole label names an event or its absence, as `Dead` and `0:DiseaseFree` do.
inline std::optional<double> parse_status_word(std::string_view label) {
  if (label.starts_with("0:") || label.starts_with("1:")) {
    const double code = label.front() - '0';
    const std::string_view word = label.substr(2);
    const bool contradicts =
        word.find(':') == std::string_view::npos && parse_status_word(word) == 1 - code;
    return contradicts ? std::nullopt : std::optional(code);
  }
  const std::string word = detail::squeezed(label);
  if (detail::is_one_of(word, {"dead", "deceased", "died", "death", "deadwithtumor", "event",
                               "relapse", "relapsed", "recurred", "recurrence", "progressed",
                               "progression", "recurredprogressed"})) {
    return 1;
  }
  if (detail::is_one_of(word, {"alive", "living", "censored", "aliveordeadtumorfree", "noevent",
                               "norelapse", "norecurrence", "noprogression", "diseasefree",
                               "relapsefree", "recurrencefree", "progressionfree"})) {
    return 0;
  }
  return std::nullopt;
}

/// 1 for an event and 0 for a censoring, if the whole cell says which.
inline std::optional<double> parse_event(std::string_view cell, char decimal_mark = '.') {
  const std::optional<double> number = parse_number(cell, decimal_mark);
  if (number == 0 || number == 1) return number;
  const std::string word = lower_case(cell);
  if (detail::is_one_of(word, {"true", "yes", "y", "t"})) return 1;
  if (detail::is_one_of(word, {"false", "no", "n", "f"})) return 0;
  return parse_status_word(cell);
}

}  // namespace omicast::io
