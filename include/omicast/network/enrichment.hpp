#pragma once

#include <algorithm>
#include <map>
#include <omicast/stats/fdr.hpp>
#include <omicast/stats/fisher.hpp>
#include <set>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

namespace omicast {

struct GeneSet {
  std::string name{};
  std::string description{};
  /// In the file's order, each once.
  Names genes{};
};

struct Enrichment {
  /// The set's position, and its name.
  Index set = 0;
  std::string name{};
  /// The genes are the first set, and both count only within the background.
  Overlap overlap{};
  /// Over the sets that have any gene in the background.
  double fdr = undefined;
  Names shared{};
};

/// Gene sets over a stated background: the genes that could have been found. Names match exactly.
class GeneSets {
 public:
  GeneSets(const std::vector<GeneSet>& sets, const Names& background) {
    for (const std::string& gene : background) sets_of_.try_emplace(gene);
    for (const GeneSet& set : sets) {
      Index size = 0;
      for (const std::string& gene : set.genes) {
        const auto own = sets_of_.find(gene);
        if (own == sets_of_.end() ||
            (!own->second.empty() && own->second.back() == std::ssize(names_))) {
          continue;
        }
        own->second.push_back(std::ssize(names_));
        ++size;
      }
      names_.push_back(set.name);
      sizes_.push_back(size);
    }
  }

  /// How many sets have a gene in the background.
  [[nodiscard]] Index matched() const { return std::ssize(sizes_) - std::ranges::count(sizes_, 0); }

  /// The sets that share any of the genes, the most significant first.
  [[nodiscard]] std::vector<Enrichment> enriched_in(const Names& genes) const {
    std::map<Index, Names> shared;
    std::set<std::string_view> counted;
    for (const std::string& gene : genes) {
      const auto own = sets_of_.find(gene);
      if (own == sets_of_.end() || !counted.insert(gene).second) continue;
      for (const Index set : own->second) shared[set].push_back(gene);
    }
    std::vector<Enrichment> found;
    Vector p_values = Vector::Ones(matched());
    for (const auto& [set, names] : shared) {
      const Overlap overlap =
          fisher_overlap(std::ssize(names), std::ssize(counted), sizes_[set], std::ssize(sets_of_));
      p_values[std::ssize(found)] = overlap.p_value();
      found.push_back({set, names_[set], overlap, undefined, names});
    }
    const Vector rates = benjamini_hochberg(p_values);
    for (Index k = 0; k < std::ssize(found); ++k) found[k].fdr = rates[k];
    detail::sort_by(found, [](const Enrichment& own) { return own.overlap.log10_p; });
    return found;
  }

 private:
  std::unordered_map<std::string, Indices> sets_of_;
  Names names_;
  Indices sizes_;
};

struct ModuleOverlap {
  Index first = 0;
  Index second = 0;
  Overlap overlap{};
};

/// Each two modules, from two labellings of the same features, that share any; the most significant
/// first. Label 0 is no module.
inline std::vector<ModuleOverlap> module_overlaps(const Indices& first, const Indices& second) {
  detail::check_size("module_overlaps", "labels in the second", std::ssize(second),
                     std::ssize(first));
  std::map<std::pair<Index, Index>, Index> shared;
  std::map<Index, Index> first_sizes;
  std::map<Index, Index> second_sizes;
  for (std::size_t j = 0; j < first.size(); ++j) {
    ++first_sizes[first[j]];
    ++second_sizes[second[j]];
    if (first[j] != 0 && second[j] != 0) ++shared[{first[j], second[j]}];
  }
  std::vector<ModuleOverlap> overlaps;
  overlaps.reserve(shared.size());
  for (const auto& [labels, count] : shared) {
    overlaps.push_back({labels.first, labels.second,
                        fisher_overlap(count, first_sizes[labels.first],
                                       second_sizes[labels.second], std::ssize(first))});
  }
  detail::sort_by(overlaps, [](const ModuleOverlap& own) { return own.overlap.log10_p; });
  return overlaps;
}

}  // namespace omicast
