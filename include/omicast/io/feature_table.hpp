#pragma once

#include <algorithm>
#include <filesystem>
#include <omicast/core/features.hpp>
#include <omicast/core/parallel.hpp>
#include <omicast/io/delimited_file.hpp>
#include <string>
#include <unordered_map>
#include <utility>

namespace omicast::io {

struct FeatureTable {
  std::string file;
  Features values;
  /// The heading of the column of names.
  std::string corner;
};

/// Reads a table of numbers with names in its header and its first column. Rows are taken as
/// features; `join_samples` turns the table if the samples prove to be there. Missing values are
/// NaN.
inline FeatureTable read_feature_table(const std::filesystem::path& path, const Run& run = {}) {
  constexpr Index longest_side = 1'000'000;
  constexpr Index shortest_side = 100'000;
  constexpr Index values_per_task = 1 << 16;
  const DelimitedFile file(path);
  const Index samples = file.columns() - 1;
  if (std::max(samples, file.rows()) > longest_side ||
      std::min(samples, file.rows()) > shortest_side) {
    detail::fail(file.name(), "the table is ", file.rows(), " x ", samples, "; the limit is ",
                 longest_side, " features by ", shortest_side, " samples");
  }
  const Names header(file.header().begin() + 1, file.header().end());
  std::unordered_map<std::string_view, Index> seen;
  for (Index j = 0; j < samples; ++j) {
    if (header[j].empty()) detail::fail(file.name(), "column ", j + 2, " has no name");
    if (!seen.emplace(header[j], j).second) {
      detail::fail(file.name(), "the header has '", header[j], "' twice");
    }
  }

  file.check_row_lengths();
  Matrix values(samples, file.rows());
  Names names(file.rows());
  parallel_chunks(file.rows(), detail::ceil_div(values_per_task, samples), run,
                  [&](Index first, Index count) {
                    Cells cells;
                    for (Index row = first; row < first + count; ++row) {
                      file.read_row(row, cells);
                      names[row] = cells.front().text();
                      for (Index j = 0; j < samples; ++j) {
                        values(j, row) = file.number(cells[j + 1].raw, row, j + 1);
                      }
                    }
                  });
  seen.clear();
  seen.reserve(names.size());
  for (Index row = 0; row < file.rows(); ++row) {
    if (names[row].empty()) detail::fail(file.name(), "line ", file.line(row), " has no name");
    if (const auto [other, is_new] = seen.emplace(names[row], row); !is_new) {
      detail::fail(file.name(), "'", names[row], "' is on both line ", file.line(other->second),
                   " and line ", file.line(row), "; names must be unique");
    }
  }
  return {
      file.name(),
      Features(std::move(values)).with_sample_names(header).with_feature_names(std::move(names)),
      file.header().front()};
}

/// Reads a list of names, one on each line. Empty lines, comments and further columns are passed
/// over.
inline Names read_names(const std::filesystem::path& path) {
  const std::string text = read_text(path);
  Names names;
  Cells cells;
  for (const Record& record : split_records(path.string(), text)) {
    const std::size_t separator = record.text.find_first_of("\t,;");
    split_cells(record.text, separator == std::string_view::npos ? '\t' : record.text[separator],
                cells);
    const std::string name = cells.front().text();
    if (!name.empty() && !name.starts_with('#')) names.push_back(name);
  }
  if (names.empty()) detail::fail(path.string(), "the file holds no names");
  return names;
}

}  // namespace omicast::io
