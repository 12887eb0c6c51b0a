#pragma once

#include <algorithm>
#include <omicast/io/barcode.hpp>
#include <omicast/io/clinical_table.hpp>
#include <omicast/io/feature_table.hpp>
#include <omicast/io/name_index.hpp>
#include <string>
#include <tuple>
#include <vector>

/// Finding the clinical column, and the side of a feature table, that name the samples.
namespace omicast::detail {

/// One way to join a feature table with a clinical table.
struct SampleMatch {
  Index column = 0;
  io::SamplesIn side = io::SamplesIn::columns;
  /// For each clinical row, the table's sample or `Axis::absent`.
  Indices samples{};
  /// The share of the names on that side of the table that are matched.
  double share = 0;
  /// Whether two rows find the same sample.
  bool repeats = false;
  int trust = 0;
};

/// Numbers can match names by accident, so a numeric column needs its heading or its place to speak
/// for it. At 0 it can only cast doubt on a row counter, which has 1.
inline int trust_in(const io::ClinicalTable& clinical, Index column) {
  if (!clinical.is_numeric(column)) return 3;
  for (const std::string& word : io::words_of(clinical.header()[column])) {
    for (const std::string_view name :
         {"id", "sample", "patient", "subject", "barcode", "name", "case", "mrn"}) {
      if (word == name || word == concat(name, "id")) return 3;
    }
  }
  if (column == 0) return is_counter(clinical.texts(0)) ? 1 : 2;
  return column == 1 && clinical.header().front().empty() ? 2 : 0;
}

inline std::vector<SampleMatch> possible_matches(const Features& table,
                                                 const io::ClinicalTable& clinical,
                                                 io::Normals normals) {
  std::vector<int> trust(clinical.header().size());
  for (Index j = 0; j < std::ssize(trust); ++j) trust[j] = trust_in(clinical, j);
  std::vector<SampleMatch> matches;
  for (const io::SamplesIn side : {io::SamplesIn::columns, io::SamplesIn::rows}) {
    const Names names = (side == io::SamplesIn::rows ? table.features() : table.samples()).names();
    const io::NameIndex index(names);
    const BarcodeIndex barcodes(names, normals);
    for (Index column = 0; column < std::ssize(trust); ++column) {
      if (trust[column] == 0 && trust[0] != 1) continue;
      SampleMatch match{.column = column, .side = side, .trust = trust[column]};
      const Names identifiers = clinical.texts(column);
      for (const std::string& text : identifiers) match.samples.push_back(index.find(text));
      barcodes.match(identifiers, match.samples);
      Indices found = match.samples;
      std::erase(found, Axis::absent);
      const std::size_t distinct = without_repeats(found).size();
      match.share = static_cast<double>(distinct) / static_cast<double>(names.size());
      match.repeats = distinct < found.size();
      if (!found.empty()) matches.push_back(std::move(match));
    }
  }
  return matches;
}

/// Among the ways that match about as many names as the best, the most trusted. Two that are
/// equally good but pair the samples differently are an error.
inline SampleMatch match_samples(const io::NumberTable& table, const io::ClinicalTable& clinical,
                                 io::Normals normals = io::Normals::leave_out) {
  std::vector<SampleMatch> matches = possible_matches(table.values, clinical, normals);
  if (std::ranges::none_of(matches, [](const SampleMatch& match) { return match.trust > 0; })) {
    fail(table.file, "it has no samples in common with ", clinical.file(), ": its header has ",
         list_names(table.values.samples().names(), 3), ", its rows have ",
         list_names(table.values.features().names(), 3), ", and the clinical table has ",
         list_names(clinical.texts(0), 3));
  }
  double enough = 0;
  for (const SampleMatch& match : matches) {
    enough = std::max(enough, match.trust > 0 ? match.share / 2 : 0);
  }
  const auto merit = [&](const SampleMatch& match) {
    return std::tuple(match.share >= enough, match.trust, !match.repeats, match.share);
  };
  const SampleMatch& best = *std::ranges::max_element(matches, {}, merit);
  for (const SampleMatch& other : matches) {
    const bool rivals_a_counter = best.trust == 1 && !other.repeats && other.share >= best.share;
    if ((merit(other) != merit(best) && !rivals_a_counter) ||
        (other.side == best.side && other.samples == best.samples)) {
      continue;
    }
    const auto describe = [&](const SampleMatch& match) {
      return concat("column '", clinical.header()[match.column], "' matches the ",
                    match.side == io::SamplesIn::rows ? "rows" : "header");
    };
    fail(clinical.file(), "it is unclear how to join it with ", table.file, ": ", describe(best),
         ", and ", describe(other),
         " just as well; remove the wrong column, or head the right one 'sample'");
  }
  return best;
}

}  // namespace omicast::detail
