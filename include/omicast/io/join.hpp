#pragma once

#include <algorithm>
#include <map>
#include <omicast/io/clinical_table.hpp>
#include <omicast/io/feature_table.hpp>
#include <omicast/io/identifiers.hpp>
#include <string>
#include <utility>
#include <vector>

namespace omicast::detail {

struct MatchedTable {
  io::FeatureTable table;
  /// For each clinical row, the table's sample or `Axis::absent`.
  Indices samples;
};

inline MatchedTable matched_table(io::FeatureTable table, const io::ClinicalTable& clinical,
                                  Names& notes) {
  SampleMatch match = match_samples(table, clinical);
  const Names identifiers = clinical.texts(match.column);
  if (!table.corner.empty() && std::ranges::count(identifiers, table.corner) > 0) {
    fail(table.file, "its first column is the sample '", table.corner,
         "'; it must hold the names of the features");
  }
  if (match.in_rows) {
    table.values = Features(Matrix(table.values.to_matrix().transpose()))
                       .with_sample_names(table.values.features().names())
                       .with_feature_names(table.values.samples().names());
  }
  if (match.in_rows || match.column > 0) {
    notes.push_back(concat(table.file, ": the samples are in its ",
                           match.in_rows ? "rows" : "header", ", and in column '",
                           clinical.header()[match.column], "' of ", clinical.file(), "."));
  }
  Indices row_of(table.values.rows(), Axis::absent);
  for (Index row = 0; row < clinical.rows(); ++row) {
    if (match.samples[row] == Axis::absent) continue;
    if (const Index other = std::exchange(row_of[match.samples[row]], row); other != Axis::absent) {
      fail(clinical.file(), "sample '", identifiers[row], "' is on both line ",
           clinical.line(other), " and line ", clinical.line(row));
    }
  }
  return {std::move(table), std::move(match.samples)};
}

}  // namespace omicast::detail

namespace omicast::io {

/// Tables cut to the samples that they all have. The samples are in order of name, so the order of
/// rows and columns in the files changes no result.
struct JoinedSamples {
  std::vector<Features> blocks;
  ClinicalTable clinical;
  /// What was left out and why, in sentences.
  Names notes;
};

/// Joins feature tables with a clinical table by sample name.
inline JoinedSamples join_samples(const std::vector<FeatureTable>& tables,
                                  const ClinicalTable& clinical) {
  detail::check_at_least("join_samples", "the number of tables", std::ssize(tables), 1);
  Names notes;
  std::vector<detail::MatchedTable> matches;
  matches.reserve(tables.size());
  for (const FeatureTable& table : tables) {
    matches.push_back(detail::matched_table(table, clinical, notes));
  }
  const Axis& names = matches.front().table.values.samples();
  std::map<std::pair<std::string, std::string>, Index> by_name;
  for (Index row = 0; row < clinical.rows(); ++row) {
    const auto has_row = [&](const auto& match) { return match.samples[row] != Axis::absent; };
    if (!std::ranges::all_of(matches, has_row)) continue;
    const std::string name = names.name(matches.front().samples[row]);
    by_name[{lower_case(name), name}] = row;
  }
  if (by_name.empty()) {
    detail::fail(clinical.file(), "the feature tables have no samples in common");
  }
  Indices rows;
  Names samples;
  for (const auto& [name, row] : by_name) {
    rows.push_back(row);
    samples.push_back(name.second);
  }

  JoinedSamples joined{{}, clinical.select_rows(rows), std::move(notes)};
  for (const auto& [table, sample_of] : matches) {
    const Indices kept = detail::pick(sample_of, rows);
    joined.blocks.push_back(table.values.select_rows(kept).with_sample_names(samples));
    const Names others =
        table.values.samples().select(complement(kept, table.values.rows())).names();
    if (others.empty()) continue;
    joined.notes.push_back(detail::concat(
        table.file, ": left out ", others.size(), " of ", table.values.rows(),
        " samples, which are not in every table: ", detail::list_names(others, 3), "."));
  }
  if (const Index unused = clinical.rows() - std::ssize(rows); unused > 0) {
    joined.notes.push_back(detail::concat(clinical.file(), ": left out ", unused, " of ",
                                          clinical.rows(),
                                          " rows, whose samples are not in every table."));
  }
  return joined;
}

}  // namespace omicast::io
