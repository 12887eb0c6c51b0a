#pragma once

#include <algorithm>
#include <omicast/io/clinical_table.hpp>
#include <omicast/io/feature_table.hpp>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

/// Finding the clinical column, and the side of a feature table, that name the samples.
namespace omicast::io {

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

 private:
  std::unordered_map<std::string, Index> exact_;
  std::unordered_map<std::string, Index> folded_;
};

}  // namespace omicast::io

namespace omicast::detail {

/// One way to join a feature table with a clinical table.
struct SampleMatch {
  Index column = 0;
  bool in_rows = false;
  /// For each clinical row, the table's sample or `Axis::absent`.
  Indices samples{};
  /// The share of the names on that side of the table that are matched.
  double share = 0;
  int trust = 0;
};

/// Whether a column counts the rows, as R and pandas write it.
inline bool is_counter(const Names& texts) {
  const Index first = !texts.empty() && texts.front() == "1" ? 1 : 0;
  for (Index row = 0; row < std::ssize(texts); ++row) {
    if (texts[row] != std::to_string(first + row)) return false;
  }
  return true;
}

/// Numbers can match names by accident, so a numeric column needs its heading or its place to speak
/// for it. 0 rules it out.
inline int trust_in(const io::ClinicalTable& clinical, Index column) {
  if (!clinical.is_numeric(column)) return 3;
  const std::string heading = io::lower_case(clinical.header()[column]);
  for (const std::string_view word : {"id", "sample", "patient", "subject", "barcode", "name"}) {
    if (heading == word || heading == concat(word, "id") || heading.ends_with(concat("_", word))) {
      return 3;
    }
  }
  if (column == 0) return is_counter(clinical.texts(0)) ? 1 : 2;
  return column == 1 && clinical.header().front().empty() ? 2 : 0;
}

inline std::vector<SampleMatch> possible_matches(const Features& table,
                                                 const io::ClinicalTable& clinical) {
  std::vector<SampleMatch> matches;
  for (const bool in_rows : {false, true}) {
    const Axis& side = in_rows ? table.features() : table.samples();
    const io::NameIndex index(side.names());
    for (Index column = 0; column < std::ssize(clinical.header()); ++column) {
      SampleMatch match{.column = column, .in_rows = in_rows, .trust = trust_in(clinical, column)};
      if (match.trust == 0) continue;
      for (const std::string& text : clinical.texts(column)) {
        match.samples.push_back(index.find(text));
      }
      Indices found = match.samples;
      std::erase(found, Axis::absent);
      match.share =
          static_cast<double>(without_repeats(found).size()) / static_cast<double>(side.size());
      if (!found.empty()) matches.push_back(std::move(match));
    }
  }
  return matches;
}

/// Among the ways that match about as many names as the best, the most trusted. Two that are
/// equally good but pair the samples differently are an error.
inline SampleMatch match_samples(const io::FeatureTable& table, const io::ClinicalTable& clinical) {
  std::vector<SampleMatch> matches = possible_matches(table.values, clinical);
  if (matches.empty()) {
    fail(table.file, "it has no samples in common with ", clinical.file(), ": its header has ",
         list_names(table.values.samples().names(), 3), ", and the clinical table has ",
         list_names(clinical.texts(0), 3));
  }
  const double enough = std::ranges::max_element(matches, {}, &SampleMatch::share)->share / 2;
  const auto merit = [&](const SampleMatch& match) {
    return std::tuple(match.share >= enough, match.trust, match.share,
                      -std::ranges::count(match.samples, Axis::absent));
  };
  const SampleMatch& best = *std::ranges::max_element(matches, {}, merit);
  for (const SampleMatch& other : matches) {
    if (merit(other) != merit(best) ||
        (other.in_rows == best.in_rows && other.samples == best.samples)) {
      continue;
    }
    const auto describe = [&](const SampleMatch& match) {
      return concat("column '", clinical.header()[match.column], "' matches the ",
                    match.in_rows ? "rows" : "header");
    };
    fail(clinical.file(), "it is unclear how to join it with ", table.file, ": ", describe(best),
         ", and ", describe(other), " just as well; give the samples names that nothing else has");
  }
  return best;
}

}  // namespace omicast::detail
