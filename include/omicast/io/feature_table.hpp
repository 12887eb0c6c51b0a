#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <omicast/core/columns.hpp>
#include <omicast/io/number_table.hpp>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace omicast::io {

/// A table of numbers with its samples in rows, in which each sample and feature has its own name.
struct FeatureTable {
  std::string file{};
  Features values{};
  /// What was left out or merged, in sentences.
  Names notes{};
};

/// Where a file has its samples.
enum class SamplesIn : std::uint8_t { columns, rows };

}  // namespace omicast::io

namespace omicast::detail {

/// Whether a name is a day and a month, as a spreadsheet makes of SEPT2 or MARCH1: 2-Sep, Sep-02,
/// 02. Sep, 9/2/2021 or 2021-09-02.
inline bool is_date(std::string_view name) {
  constexpr std::size_t longest = 19;
  if (name.size() > longest || name.find_first_of("-/.") == std::string_view::npos) return false;
  const Names words = io::words_of(name.substr(0, name.find(" 00:00")));
  Index months = 0;
  Index years = 0;
  for (const std::string& word : words) {
    const bool is_month =
        is_one_of(word, {"jan", "feb", "mar", "mrz", "apr", "may", "jun", "jul", "aug", "sep",
                         "sept", "oct", "okt", "nov", "dec", "dez"});
    const bool is_number = std::ranges::all_of(word, is_digit);
    const bool is_year = is_number && word.size() == 4 && word.starts_with("20");
    if (!is_month && !is_year && (!is_number || word.size() > 2)) return false;
    months += is_month ? 1 : 0;
    years += is_year ? 1 : 0;
  }
  return months == 1 ? words.size() == 2 || words.size() == 3 : years == 1 && words.size() == 3;
}

/// The names along one side of a file, and their places in it.
struct TableSide {
  Names names;
  const Indices& places;
  std::string_view unit;

  [[nodiscard]] std::string place(Index i) const { return concat(unit, " ", places[i]); }

  /// Names in quotes, each with its place.
  [[nodiscard]] std::string list(const Indices& which, Index most) const {
    std::string text;
    for (Index k = 0; k < std::min(most, std::ssize(which)); ++k) {
      text += concat(k > 0 ? ", '" : "'", names[which[k]], "' (", place(which[k]), ")");
    }
    return std::ssize(which) > most ? concat(text, " and ", std::ssize(which) - most, " more")
                                    : text;
  }

  /// For the first entry of each name that recurs, the later ones.
  [[nodiscard]] std::map<Index, Indices> repeats(std::string_view file) const {
    std::map<Index, Indices> later;
    std::unordered_map<std::string_view, Index> first(names.size());
    for (Index i = 0; i < std::ssize(names); ++i) {
      if (!io::is_utf8(names[i])) {
        fail(file, "the name at ", place(i), " is not UTF-8 text; save the file in UTF-8");
      }
      const auto [entry, is_new] = first.emplace(names[i], i);
      if (!is_new) later[entry->second].push_back(i);
    }
    return later;
  }
};

inline void check_samples(std::string_view file, const TableSide& samples) {
  if (std::ssize(samples.names) > io::most_samples) {
    fail(file, "it has ", samples.names.size(), " samples; the limit is ", io::most_samples);
  }
  for (Index i = 0; i < std::ssize(samples.names); ++i) {
    if (samples.names[i].empty()) fail(file, "the sample at ", samples.place(i), " has no name");
  }
  for (const auto& [first, later] : samples.repeats(file)) {
    fail(file, "it has the sample '", samples.names[first], "' twice, at ", samples.place(first),
         " and ", samples.place(later.front()));
  }
}

/// Each sample's largest value among some columns. Unlike the row with the largest mean, that does
/// not depend on the other samples, so one patient scores alone as in a cohort.
inline Vector largest_of(const Features& x, Index first, const Indices& others) {
  Vector largest = x.column(first);
  for (const Index j : others) {
    largest = largest.binaryExpr(x.column(j), [](double a, double b) { return std::fmax(a, b); });
  }
  return largest;
}

/// Leaves out features without a name or with the same date, and merges others of one name.
inline void make_features_unique(io::FeatureTable& table, const TableSide& features) {
  const auto note = [&](const Indices& which, Index most, const auto&... words) {
    if (which.empty()) return;
    table.notes.push_back(
        concat(table.file, ": ", words..., ": ", features.list(which, most), "."));
  };
  const Features x = table.values;
  Indices columns = index_range(0, x.cols());
  Indices unnamed;
  Indices dates;
  Indices tallies;
  for (Index j = 0; j < x.cols(); ++j) {
    const std::string& name = features.names[j];
    if (name.empty() || name == "NA" || name == "#N/A") unnamed.push_back(j);
    if (is_date(name)) dates.push_back(j);
    if (is_one_of(name, {"__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned",
                         "__alignment_not_unique", "N_unmapped", "N_multimapping", "N_noFeature",
                         "N_ambiguous"})) {
      tallies.push_back(j);
      columns[j] = Axis::absent;
    }
  }
  for (const Index j : unnamed) columns[j] = Axis::absent;

  const std::map<Index, Indices> repeats = features.repeats(table.file);
  Matrix merged(x.rows(), repeats.size());
  Names merged_names;
  Indices repeated;
  for (const auto& [first, later] : repeats) {
    for (const Index j : later) columns[j] = Axis::absent;
    if (is_date(features.names[first])) columns[first] = Axis::absent;
    if (columns[first] == Axis::absent) continue;
    merged.col(std::ssize(merged_names)) = largest_of(x, first, later);
    columns[first] = x.cols() + std::ssize(merged_names);
    merged_names.push_back(features.names[first]);
    repeated.push_back(first);
    repeated.insert(repeated.end(), later.begin(), later.end());
  }
  note(unnamed, 3, "left out ", unnamed.size(), " features without a name");
  note(tallies, 5, "left out the tallies of reads that belong to no gene");
  note(dates, 40, dates.size(), " feature names look like gene symbols that a spreadsheet turned ",
       "into dates. They are not corrected, and any that occurs twice is left out");
  note(repeated, 6, merged_names.size(),
       " feature names occur more than once, and each sample keeps its largest value");
  if (repeats.empty() && unnamed.empty() && tallies.empty()) return;

  std::erase(columns, Axis::absent);
  if (columns.empty()) fail(table.file, "none of its features has a name of its own");
  const Features extra = Features::owning(merged.leftCols(std::ssize(merged_names)));
  table.values =
      Features::join({x, extra.with_feature_names(merged_names)}).select_columns(columns);
}

}  // namespace omicast::detail

namespace omicast::io {

/// The table turned the right way. A sample twice is an error; a feature twice is merged.
inline FeatureTable to_feature_table(const NumberTable& table, SamplesIn side,
                                     const Run& run = {}) {
  const detail::TableSide columns{table.values.samples().names(), table.columns, "column"};
  const detail::TableSide rows{table.values.features().names(), table.lines, "line"};
  const bool turn = side == SamplesIn::rows;
  detail::check_samples(table.file, turn ? rows : columns);
  FeatureTable result{table.file, table.values};
  if (turn) {
    result.values = Features(transposed(table.values, run))
                        .with_sample_names(rows.names)
                        .with_feature_names(columns.names);
  }
  if (!table.annotations.empty()) {
    result.notes.push_back(detail::concat(table.file, ": left out the annotation columns ",
                                          detail::list_names(table.annotations, 20), "."));
  }
  detail::make_features_unique(result, turn ? columns : rows);
  return result;
}

/// Reads a table with its samples in columns. If they may be in rows, give `read_number_table` to
/// `join_samples`.
inline FeatureTable read_feature_table(const std::filesystem::path& path, const Run& run = {}) {
  return to_feature_table(read_number_table(path, run), SamplesIn::columns, run);
}

}  // namespace omicast::io
