#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/figure.hpp"

namespace support {

enum class Tone : std::uint8_t { good, doubtful, neutral };

struct Table {
  oc::Names header{};
  std::vector<oc::Names> rows{};
  /// Further rows are folded away.
  oc::Index shown = oc::no_limit;
  std::string footnote{};
};

/// A part of a report: a heading, then its text, figures and tables. It is left out if it has
/// nothing to show.
struct Section {
  std::string title{};
  std::string text{};
  std::vector<Figure> figures{};
  std::vector<Table> tables{};
};

/// A self-contained HTML page. Everything that it is given is text.
class Page {
 public:
  Page(std::string title, const std::string& subtitle);

  void verdict(Tone tone, const std::string& headline, const oc::Names& sentences);
  void heading(const std::string& text);
  void paragraph(const std::string& text);
  void section(const Section& section);
  void list(const oc::Names& items);
  /// The first column is set to the left, and the others to the right.
  void table(const Table& table);
  /// Nothing, if it could not be drawn.
  void figure(const Figure& figure);
  void command(const std::string& text);

  [[nodiscard]] std::string html() const;

 private:
  std::string title_;
  std::string body_;
  int figures_ = 0;
};

}  // namespace support
