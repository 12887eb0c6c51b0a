#pragma once

#include <map>
#include <omicast/core/types.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace support {

namespace oc = omicast;

/// A figure that gnuplot is to draw. Its script holds numbers and the program's own words; all
/// other text goes through `text`.
struct Figure {
  static constexpr int width = 720;

  /// Of its files in `figures/`.
  std::string name{};
  std::string title{};
  std::string caption{};
  /// Tab-separated, with a header and with any text in the last columns. The script finds it in the
  /// variable `data`.
  std::string data{};
  std::string script{};
  int height = 380;
  /// Empty until it is drawn.
  std::string svg{};
  oc::Names texts{};

  /// A quoted stand-in of the same length, which is replaced in the finished SVG.
  std::string text(std::string_view given);
};

/// Draws the figures in one run of gnuplot. Returns why it could not, or nothing.
std::string draw(const std::vector<Figure*>& figures);

/// Each figure's SVG and data, by their paths in the output folder.
std::map<std::string, std::string> figure_files(const std::vector<Figure*>& figures);

/// A number for a script.
std::string real(double value);

/// Text for a figure's data, on one line.
std::string one_line(std::string text);

/// Text for HTML or SVG.
std::string escaped(const std::string& text);

}  // namespace support
