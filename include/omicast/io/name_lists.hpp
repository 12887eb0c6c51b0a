#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <omicast/io/table_reader.hpp>
#include <omicast/network/enrichment.hpp>
#include <set>
#include <string>
#include <utility>
#include <vector>

/// Files that list features: panels and gene sets.
namespace omicast::detail {

/// Visits each record but comments, split at tabs or else at its first semicolon or comma.
inline void for_each_list(const std::filesystem::path& path,
                          const std::function<void(const io::Cells&, Index line)>& visit) {
  constexpr std::size_t most_cells = 50'000'000;
  io::RecordReader reader(path);
  std::size_t cells_read = 0;
  for (io::RecordBlock block; reader.read(block);) {
    for (const auto& [text, line, unquoted_from] : block.records) {
      const std::size_t first =
          text.find_first_of(";,", text.starts_with('"') ? text.find('"', 1) : 0);
      const bool by_tabs = first == std::string_view::npos || text.find('\t') < text.size();
      const io::Cells cells = io::split_cells(text, by_tabs ? '\t' : text[first]);
      cells_read += cells.size();
      if (line > io::most_features || cells_read > most_cells) {
        fail(reader.name(), "it is past the limit of ", io::most_features, " lines and ",
             most_cells, " names");
      }
      if (!cells.front().raw.starts_with('#')) visit(cells, line);
    }
  }
}

}  // namespace omicast::detail

namespace omicast::io {

/// Reads lists of names side by side, such as symbols and identifiers: up to ten, without empty
/// cells and comments.
inline std::vector<Names> read_name_columns(const std::filesystem::path& path) {
  constexpr std::size_t most_columns = 10;
  std::vector<Names> columns(1);
  detail::for_each_list(path, [&](const Cells& cells, Index /*line*/) {
    columns.resize(std::clamp(cells.size(), columns.size(), most_columns));
    for (std::size_t k = 0; k < std::min(cells.size(), most_columns); ++k) {
      if (!cells[k].raw.empty()) columns[k].push_back(cells[k].text());
    }
  });
  if (columns.front().empty()) detail::fail(path.string(), "the file holds no names");
  return columns;
}

/// The first of them.
inline Names read_names(const std::filesystem::path& path) {
  return read_name_columns(path).front();
}

using omicast::GeneSet;

/// Reads a GMT file: on each line a name, a description and the genes. Lines without genes before
/// the first set are taken for titles.
inline std::vector<GeneSet> read_gene_sets(const std::filesystem::path& path) {
  std::vector<GeneSet> sets;
  std::map<std::string, Index> line_of;
  detail::for_each_list(path, [&](const Cells& cells, Index line) {
    GeneSet set{.name = cells.front().text()};
    std::set<std::string_view> seen{""};
    for (std::size_t k = 2; k < cells.size(); ++k) {
      if (seen.insert(cells[k].raw).second) set.genes.push_back(cells[k].text());
    }
    if (set.genes.empty() && sets.empty()) return;
    if (set.name.empty() || cells.size() < 2) {
      detail::fail(path.string(), "line ", line, " must hold a name, a description and genes");
    }
    if (const auto [other, is_new] = line_of.emplace(set.name, line); !is_new) {
      detail::fail(path.string(), "the set '", set.name, "' is on both line ", other->second,
                   " and line ", line);
    }
    set.description = cells[1].text();
    sets.push_back(std::move(set));
  });
  if (sets.empty()) {
    detail::fail(path.string(), "it holds no gene sets; each line needs a name, a description and ",
                 "genes, separated by tabs");
  }
  return sets;
}

}  // namespace omicast::io
