#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <omicast/io/table_reader.hpp>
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

/// Reads a list of names, one on each line. Empty lines, comments and further columns are passed
/// over.
inline Names read_names(const std::filesystem::path& path) {
  Names names;
  detail::for_each_list(path, [&](const Cells& cells, Index /*line*/) {
    if (!cells.front().raw.empty()) names.push_back(cells.front().text());
  });
  if (names.empty()) detail::fail(path.string(), "the file holds no names");
  return names;
}

struct GeneSet {
  std::string name{};
  std::string description{};
  /// In the file's order, each once.
  Names genes{};
};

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
