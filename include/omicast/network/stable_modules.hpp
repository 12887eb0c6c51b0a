#pragma once

#include <algorithm>
#include <array>
#include <omicast/classify/naive_bayes.hpp>
#include <omicast/network/enrichment.hpp>
#include <omicast/network/modules.hpp>
#include <omicast/preprocess/impute.hpp>
#include <omicast/screen/moderated_t.hpp>
#include <omicast/workflow/patient_means.hpp>
#include <omicast/workflow/splits.hpp>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace omicast {

/// Candidates that fall into one module in every reference cohort.
struct StableModule {
  /// Columns of the training cohort.
  Indices genes{};
  /// Its module in each reference cohort.
  Indices labels{};
  /// The weakest of the overlaps that made it.
  Overlap overlap{};
  /// The pathway, or else the cell type, that it is most enriched in, if any is enough.
  std::optional<Enrichment> function{};
  Indices core{};
  Index representative = Axis::absent;
};

struct StableModuleSelection : Selection {
  struct Side {
    /// How many genes pass the test.
    Index significant = 0;
    /// Those of them that every reference cohort has.
    Indices candidates{};
    /// Among them, for each reference cohort; none if they are too few.
    std::vector<Modules> modules{};
    /// The most significant overlap first.
    std::vector<StableModule> stable{};

    [[nodiscard]] Indices representatives() const {
      Indices genes;
      for (const StableModule& module : stable) {
        if (module.representative != Axis::absent) genes.push_back(module.representative);
      }
      return genes;
    }
  };

  /// The genes that are higher in class 1, and those that are lower.
  std::array<Side, 2> sides{};
  /// For 1, 2, ... pairs, the leave-one-out mean squared error of naive Bayes's probabilities. The
  /// genes were chosen with those samples, so it flatters.
  Vector brier{};
  /// If nothing is selected, which step ran dry and what it saw.
  std::string why_empty{};
};

/// The selector of "A robust blood gene expression-based prognostic model for castration-resistant
/// prostate cancer": one gene for each co-expression module that the candidates form in several
/// reference cohorts, in pairs of one that rises and one that falls. Features are matched by name,
/// and may have missing values.
struct StableModules {
  /// At least two. Their outcomes play no part.
  std::vector<Features> references{};
  /// With no sets of either kind, a module's core is all of it.
  std::vector<GeneSet> pathways{};
  std::vector<GeneSet> cell_types{};
  ModeratedT test{};
  double fdr = 0.05;
  ModuleOptions modules{};
  double overlap_p = 0.01;
  double enrichment_p = 1e-4;

  [[nodiscard]] StableModuleSelection fit(const Features& x, const Binary& y,
                                          const Run& run) const {
    constexpr std::string_view where = "StableModules";
    detail::check_classes(where, x, y, 3);
    detail::check_at_least(where, "the number of reference cohorts", std::ssize(references), 2);
    for (const double share : {fdr, overlap_p, enrichment_p}) {
      detail::check_between(where, "the fdr or a limit on p", share, 0, 1);
    }
    const auto [own_x, own_y] = patient_means(x, y);
    const ModeratedFit tested = test.test(own_x, own_y, run);
    const Vector rates = benjamini_hochberg(tested.p_values);
    const Names background = x.features().select(x.omics_columns()).names();
    const std::array sets{GeneSets(pathways, background), GeneSets(cell_types, background)};
    check_names(sets, background);
    StableModuleSelection result{Selection(x, {})};
    const Indices shared = shared_columns(x);
    for (const int side : {0, 1}) {
      Side& own = result.sides.at(side);
      std::ranges::copy_if(shared, std::back_inserter(own.candidates), [&](Index j) {
        return rates[j] < fdr && (tested.t[j] > 0) == (side == 0);
      });
      own.significant =
          (rates.array() < fdr && (side == 0 ? 1.0 : -1.0) * tested.t.array() > 0).count();
      find_stable(own, x, run);
      for (StableModule& module : own.stable) represent(module, x, sets, tested);
    }
    result.why_empty = explain(result.sides, rates);
    if (result.why_empty.empty()) choose_pairs(result, x, y, run);
    return result;
  }

 private:
  using Side = StableModuleSelection::Side;

  [[nodiscard]] Indices shared_columns(const Features& x) const {
    Indices columns = x.omics_columns();
    for (const Features& reference : references) {
      const Indices found = reference.features().find(x.features().names());
      std::erase_if(columns, [&](Index j) { return found[j] == Axis::absent; });
      if (columns.empty()) {
        detail::fail("StableModules", "the reference cohorts share no feature with x: it has ",
                     detail::list_names(x.features().names(), 3), ", and one of them ",
                     detail::list_names(reference.features().names(), 3));
      }
    }
    return columns;
  }

  void check_names(const std::array<GeneSets, 2>& sets, const Names& background) const {
    for (const int kind : {0, 1}) {
      const std::vector<GeneSet>& given = kind == 0 ? pathways : cell_types;
      if (given.empty() || sets.at(kind).matched() > 0) continue;
      detail::fail("enrichment", "no gene of the ", given.size(),
                   kind == 0 ? " pathways" : " cell types", " is among the features: they name ",
                   detail::list_names(given.front().genes, 3), ", and the features are ",
                   detail::list_names(background, 3));
    }
  }

  /// Cuts the first cohort's modules down by those of each further one.
  void find_stable(Side& side, const Features& x, const Run& run) const {
    if (std::ssize(side.candidates) < modules.cut.min_size) return;
    const Names names = x.features().select(side.candidates).names();
    for (const Features& reference : references) {
      side.modules.push_back(find_modules(reference.select_named(names), modules, run));
    }
    Indices labels = side.modules.front().labels;
    for (Index m = 1; m <= side.modules.front().count(); ++m) {
      side.stable.push_back({.labels = {m}, .overlap = {.log10_p = -infinity}});
    }
    for (const Modules& next : std::span(side.modules).subspan(1)) {
      std::vector<StableModule> kept;
      Indices narrowed(labels.size());
      for (const auto& [first, second, overlap] : module_overlaps(labels, next.labels)) {
        if (overlap.p_value() >= overlap_p) break;
        StableModule& module = kept.emplace_back(side.stable[first - 1]);
        module.labels.push_back(second);
        module.overlap = std::ranges::max(module.overlap, overlap, {}, &Overlap::log10_p);
        module.genes.clear();
        for (std::size_t k = 0; k < labels.size(); ++k) {
          if (labels[k] != first || next.labels[k] != second) continue;
          narrowed[k] = std::ssize(kept);
          module.genes.push_back(side.candidates[k]);
        }
      }
      labels = std::move(narrowed);
      side.stable = std::move(kept);
    }
    detail::sort_by(side.stable, [](const StableModule& module) { return module.overlap.log10_p; });
  }

  void represent(StableModule& module, const Features& x, const std::array<GeneSets, 2>& sets,
                 const ModeratedFit& tested) const {
    const Axis genes = x.features().select(module.genes);
    for (const GeneSets& kind : sets) {
      const std::vector<Enrichment> found =
          module.function ? std::vector<Enrichment>() : kind.enriched_in(genes.names());
      if (!found.empty() && found.front().overlap.p_value() < enrichment_p) {
        module.function = found.front();
      }
    }
    if (!module.function && !(pathways.empty() && cell_types.empty())) return;
    Indices core = module.function ? detail::pick(module.genes, genes.find(module.function->shared))
                                   : module.genes;
    module.core = core;
    const double middle = median(defined_values(tested.mean));
    std::erase_if(core, [&](Index j) { return tested.mean[j] <= middle; });
    if (!core.empty()) {
      module.representative = std::ranges::min(
          core, {}, [&](Index j) { return std::pair(tested.p_values[j], -std::abs(tested.t[j])); });
    }
  }

  [[nodiscard]] std::string explain(const std::array<Side, 2>& sides, const Vector& rates) const {
    using detail::concat;
    for (const int side : {0, 1}) {
      const Side& own = sides.at(side);
      if (!own.representatives().empty()) continue;
      const std::string genes =
          concat(own.candidates.size(), " genes that are ", side == 0 ? "higher" : "lower",
                 " in the positive class at an FDR of ", fdr);
      if (own.modules.empty()) {
        const Vector known = defined_values(rates);
        return concat("too few candidates: of the ", own.significant,
                      " in training, every reference cohort has only ", genes,
                      ", and a module takes ", modules.cut.min_size,
                      ". The lowest FDR of any gene is ",
                      known.size() > 0 ? known.minCoeff() : undefined);
      }
      if (own.stable.empty()) {
        std::string counts;
        for (const Modules& found : own.modules) {
          counts += concat(counts.empty() ? "" : " and ", found.count());
        }
        return concat("no stable module: the ", genes, " form ", counts,
                      " modules in the reference cohorts, in their order, and none overlap in all "
                      "of them at p below ",
                      overlap_p);
      }
      const auto cores = std::ranges::count_if(
          own.stable, [](const StableModule& module) { return module.function.has_value(); });
      const bool lacks_core = cores == 0 && !(pathways.empty() && cell_types.empty());
      return concat(lacks_core ? "no functional core" : "no representative", ": the ", genes,
                    " form ", own.stable.size(), " stable modules, and ",
                    lacks_core ? concat("none is enriched in a gene set at p below ", enrichment_p)
                               : "no gene of their cores is expressed above the median gene");
    }
    return {};
  }

  static void choose_pairs(StableModuleSelection& result, const Features& x, const Binary& y,
                           const Run& run) {
    const Indices up = result.sides[0].representatives();
    const Indices down = result.sides[1].representatives();
    const Splits splits = LeaveOneOut::split(y, 0);
    Indices genes;
    result.brier.resize(std::min(std::ssize(up), std::ssize(down)));
    for (Index k = 0; k < result.brier.size(); ++k) {
      genes.insert(genes.end(), {up[k], down[k]});
      const std::vector<HeldOut> folds =
          refit_folds(ImputeMean{} | NaiveBayes{}, Selection(x, genes).transform(x).in_memory(), y,
                      splits, run.serial().quiet());
      result.brier[k] = 0;
      for (std::size_t s = 0; s < splits.size(); ++s) {
        result.brier[k] +=
            (detail::pick(y.labels(), splits[s].test).array() - logistic(folds[s].scores).array())
                .square()
                .sum() /
            static_cast<double>(y.size());
      }
    }
    genes.resize(2 * (rising_order(result.brier).front() + 1));
    static_cast<Selection&>(result) = Selection(x, genes);
  }
};

}  // namespace omicast
