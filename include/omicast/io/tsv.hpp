#pragma once

#include <array>
#include <charconv>
#include <omicast/io/cell.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace omicast::io {

/// Builds tab-separated text that spreadsheets, R and pandas read back as it was meant.
class Tsv {
 public:
  explicit Tsv(const Names& header) {
    for (const std::string& name : header) add(name);
    end_row();
  }

  /// Text that a spreadsheet would run as a formula gets an apostrophe in front.
  Tsv& add(std::string_view text) {
    const bool formula = text.find_first_of("=+-@\t\r") == 0 && !parse_number(text);
    const bool quote = text.find_first_of("\t\r\n\"") != std::string_view::npos;
    text_.append(quote ? "\"" : "").append(formula ? "'" : "");
    for (const char c : text) text_.append(c == '"' ? 2 : 1, c);
    text_.append(quote ? "\"\t" : "\t");
    return *this;
  }

  /// In the fewest digits that read back exactly; NA if undefined.
  Tsv& add(double value) {
    if (!is_defined(value)) return add("NA");
    std::array<char, 32> digits{};
    text_.append(digits.data(),
                 std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
    text_ += '\t';
    return *this;
  }

  void end_row() {
    if (text_.ends_with('\t')) text_.pop_back();
    text_ += '\n';
  }

  [[nodiscard]] std::string text() && { return std::move(text_); }

 private:
  std::string text_;
};

}  // namespace omicast::io
