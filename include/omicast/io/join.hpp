#pragma once

#include <algorithm>
#include <map>
#include <omicast/io/detail/sample_match.hpp>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace omicast::detail {

struct MatchedTable {
  io::FeatureTable table;
  /// For each clinical row, the table's sample or `Axis::absent`.
  Indices samples;
  std::string where;
};

inline MatchedTable matched_table(const io::NumberTable& table, const io::ClinicalTable& clinical,
                                  const Run& run, io::Normals normals) {
  SampleMatch match = match_samples(table, clinical, normals);
  const Names identifiers = clinical.texts(match.column);
  const std::set<std::string> known(identifiers.begin(), identifiers.end());
  if (!table.corner.empty() && known.contains(table.corner)) {
    fail(table.file, "its first column is the sample '", table.corner,
         "'; it must hold the names of the features");
  }
  for (const std::string& heading : table.annotations) {
    if (!known.contains(heading)) continue;
    fail(table.file, "the column of sample '", heading,
         "' holds text, or is headed like an annotation; it must hold numbers");
  }
  io::FeatureTable turned = io::to_feature_table(table, match.side, run);
  Indices row_of(turned.values.rows(), Axis::absent);
  for (Index row = 0; row < clinical.rows(); ++row) {
    if (match.samples[row] == Axis::absent) continue;
    if (const Index other = std::exchange(row_of[match.samples[row]], row); other != Axis::absent) {
      fail(clinical.file(), "sample '", identifiers[row], "' is on both ", clinical.place(other),
           " and ", clinical.place(row));
    }
  }
  const std::string& heading = clinical.header()[match.column];
  return {
      std::move(turned), std::move(match.samples),
      concat(match.side == io::SamplesIn::rows ? "rows" : "header", " to ",
             heading.empty() ? "the names in " : "column '" + heading + "' of ", clinical.file())};
}

/// Says which of a table's samples are used, and why the others are not.
inline void report_match(const MatchedTable& match, const Indices& kept,
                         const std::string& clinical, Names& notes) {
  const Axis& samples = match.table.values.samples();
  std::set<std::string> patients;
  for (const Index i : kept) {
    if (const auto barcode = io::parse_barcode(samples.name(i))) {
      patients.insert(barcode->patient());
    }
  }
  const std::set<Index> matched(match.samples.begin(), match.samples.end());
  std::map<std::string, Names> left_out;
  for (const Index i : complement(kept, samples.size())) {
    const std::optional<io::Barcode> barcode = io::parse_barcode(samples.name(i));
    std::string reason = "which " + clinical + " lacks";
    if (matched.contains(i)) {
      reason = "which another feature table lacks";
    } else if (barcode && barcode->is_normal()) {
      reason = "which are normal tissue by their TCGA barcodes";
    } else if (barcode && patients.contains(barcode->patient())) {
      reason =
          "which are further tumours of a patient (the lowest sample type is kept, and then "
          "the first barcode)";
    }
    left_out[reason].push_back(samples.name(i));
  }
  notes.push_back(concat(match.table.file, ": matched ", kept.size(), " of ", samples.size(),
                         " samples in its ", match.where, "."));
  for (const auto& [reason, names] : left_out) {
    notes.push_back(concat(match.table.file, ": left out ", names.size(), " of ", samples.size(),
                           " samples, ", reason, ": ", list_names(names, 3), "."));
  }
}

}  // namespace omicast::detail

namespace omicast::io {

/// Tables cut to the samples that they all have. The samples are in order of name, so the order of
/// rows and columns in the files changes no result.
struct JoinedSamples {
  std::vector<Features> blocks;
  ClinicalTable clinical;
  /// What was matched, and what was left out and why, in sentences.
  Names notes;
};

/// Joins tables with a clinical table by sample name, on whichever side they have their samples.
inline JoinedSamples join_samples(const std::vector<NumberTable>& tables,
                                  const ClinicalTable& clinical, const Run& run = {},
                                  Normals normals = Normals::leave_out) {
  detail::check_at_least("join_samples", "the number of tables", std::ssize(tables), 1);
  std::vector<detail::MatchedTable> matches;
  matches.reserve(tables.size());
  for (const NumberTable& table : tables) {
    matches.push_back(detail::matched_table(table, clinical, run, normals));
  }
  const Axis& names = matches.front().table.values.samples();
  std::map<std::pair<std::string, std::string>, Index> by_name;
  for (Index row = 0; row < clinical.rows(); ++row) {
    const auto has_row = [&](const auto& match) { return match.samples[row] != Axis::absent; };
    if (!std::ranges::all_of(matches, has_row)) continue;
    const std::string name = names.name(matches.front().samples[row]);
    by_name[{name_key(name), name}] = row;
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

  JoinedSamples joined{{}, clinical.select_rows(rows), {}};
  for (const detail::MatchedTable& match : matches) {
    const Indices kept = detail::pick(match.samples, rows);
    joined.blocks.push_back(match.table.values.select_rows(kept).with_sample_names(samples));
    detail::report_match(match, kept, clinical.file(), joined.notes);
    joined.notes.insert(joined.notes.end(), match.table.notes.begin(), match.table.notes.end());
  }
  if (const Index unused = clinical.rows() - std::ssize(rows); unused > 0) {
    joined.notes.push_back(detail::concat(clinical.file(), ": left out ", unused, " of ",
                                          clinical.rows(), " rows, for want of a sample to use."));
  }
  return joined;
}

}  // namespace omicast::io
