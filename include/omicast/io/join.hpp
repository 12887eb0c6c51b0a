#pragma once

#include <algorithm>
#include <map>
#include <omicast/io/clinical_table.hpp>
#include <omicast/io/feature_table.hpp>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace omicast::io {

/// Tables cut to the samples that they all have. The samples are in order of name, so the order of
/// rows and columns in the files changes no result.
struct JoinedSamples {
  std::vector<Features> blocks;
  ClinicalTable clinical;
  /// What was left out and why, in sentences.
  Names notes;
};

/// Finds names exactly, or else in another letter case if only one such name exists.
class NameIndex {
 public:
  explicit NameIndex(const Names& names) {
    for (Index i = 0; i < std::ssize(names); ++i) {
      exact_.emplace(names[i], i);
      const auto [entry, is_new] = folded_.emplace(lower_case(names[i]), i);
      if (!is_new) entry->second = Axis::absent;
    }
  }

  [[nodiscard]] Index find(const std::string& name) const {
    if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
    const auto found = folded_.find(lower_case(name));
    return found != folded_.end() ? found->second : Axis::absent;
  }

  /// How many of the indexed names occur among `names`.
  [[nodiscard]] Index matches(const Names& names) const {
    Indices found;
    for (const std::string& name : names) found.push_back(find(name));
    std::erase(found, Axis::absent);
    return std::ssize(detail::without_repeats(found));
  }

 private:
  std::unordered_map<std::string, Index> exact_;
  std::unordered_map<std::string, Index> folded_;
};

}  // namespace omicast::io

namespace omicast::detail {

struct SampleMatch {
  io::FeatureTable table;
  /// For each clinical row, the table's sample or `Axis::absent`.
  Indices samples;
};

inline Features transposed(const Features& x) {
  return Features(Matrix(x.to_matrix().transpose()))
      .with_sample_names(x.features().names())
      .with_feature_names(x.samples().names());
}

/// The identifiers are in the clinical column that matches most names, on either side of the table.
inline SampleMatch match_samples(io::FeatureTable table, const io::ClinicalTable& clinical) {
  const io::NameIndex in_header(table.values.samples().names());
  const io::NameIndex in_rows(table.values.features().names());
  Index most = 0;
  Names identifiers;
  const io::NameIndex* side = nullptr;
  for (const io::NameIndex* index : {&in_header, &in_rows}) {
    for (Index column = 0; column < std::ssize(clinical.header()); ++column) {
      // Beyond the first column, numbers are measurements that could match by accident.
      if (column > 0 && !clinical.header().front().empty() && clinical.is_numeric(column)) continue;
      Names texts = clinical.texts(column);
      const Index count = index->matches(texts);
      if (count <= most) continue;
      most = count;
      identifiers = std::move(texts);
      side = index;
    }
  }
  if (side == nullptr) {
    fail(table.file, "it has no samples in common with ", clinical.file(), ": its header has ",
         list_names(table.values.samples().names(), 3), ", and the clinical table has ",
         list_names(clinical.texts(0), 3));
  }
  if (!table.corner.empty() && std::ranges::count(identifiers, table.corner) > 0) {
    fail(table.file, "its first column is the sample '", table.corner,
         "'; it must hold the names of the features");
  }
  if (side == &in_rows) table.values = transposed(table.values);
  Indices samples;
  Indices row_of(table.values.rows(), Axis::absent);
  for (Index row = 0; row < clinical.rows(); ++row) {
    samples.push_back(side->find(identifiers[row]));
    if (samples.back() == Axis::absent) continue;
    if (const Index other = std::exchange(row_of[samples.back()], row); other != Axis::absent) {
      fail(clinical.file(), "sample '", identifiers[row], "' is on both line ",
           clinical.line(other), " and line ", clinical.line(row));
    }
  }
  return {std::move(table), std::move(samples)};
}

}  // namespace omicast::detail

namespace omicast::io {

/// Joins feature tables with a clinical table by sample name.
inline JoinedSamples join_samples(const std::vector<FeatureTable>& tables,
                                  const ClinicalTable& clinical) {
  detail::check_at_least("join_samples", "the number of tables", std::ssize(tables), 1);
  std::vector<detail::SampleMatch> matches;
  matches.reserve(tables.size());
  for (const FeatureTable& table : tables) {
    matches.push_back(detail::match_samples(table, clinical));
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

  JoinedSamples joined{{}, clinical.select_rows(rows), {}};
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
