#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <omicast/survival/forest_importance.hpp>
#include <omicast/workflow/selection.hpp>
#include <vector>

namespace omicast {

struct Hunt : Selection {
  /// For each column, the share of the repeats that kept it.
  Vector frequency{};
  double mean_size = 0;
};

/// The variable hunting of Ishwaran et al. (2010). Each repeat grows a forest on some patients and
/// some features, and keeps features in order of minimal depth while their joint importance rises.
/// The panel is the most frequent ones, as many as a repeat keeps on average.
struct VariableHunting {
  Index repeats = 100;
  SurvivalForest forest{.trees = 100, .node_size = 3};
  /// Of the features, drawn with their importance in a first forest as weights. At least five are.
  double feature_share = 0.2;
  /// Of the patients with an event, and of those without.
  double patient_share = 0.8;
  /// Limits the panel, since a regression on more would hardly be determined.
  Index events_per_feature = 5;

  [[nodiscard]] Hunt fit(const Features& x, const Survival& y, const Run& run) const {
    constexpr std::string_view where = "VariableHunting";
    detail::check_cohort(where, x, y);
    detail::check_between(where, "repeats", static_cast<double>(repeats), 1, 1e6);
    detail::check_between(where, "feature_share", feature_share, 0.001, 1);
    detail::check_between(where, "patient_share", patient_share, 0.1, 1);
    const Indices omics = x.omics_columns();
    Vector frequency = Vector::Zero(x.cols());
    if (omics.empty()) return {Selection(x, {}), frequency};

    const Features genes = x.select_columns(omics);
    const Vector importance =
        permutation_importance(SurvivalForest{}.fit(genes, y, run.for_task(0)), genes, y, run);
    std::vector<Indices> kept(repeats);
    const auto repeat = [&](Index r, const Run& own) {
      kept[r] = hunt_once(genes, y, importance, own);
    };
    parallel_for(repeats, run.for_task(1), repeat, "hunts");

    Index total = 0;
    for (const Indices& features : kept) {
      for (const Index k : features) ++frequency[omics[k]];
      total += std::ssize(features);
    }
    // Equally frequent features go by their importance.
    const Indices by_importance =
        detail::pick(omics, rising_order(-importance.array().isNaN().select(0, importance)));
    Indices panel =
        detail::pick(by_importance, rising_order(-detail::pick(frequency, by_importance)));
    panel.resize(std::min(detail::ceil_div(total, repeats),
                          std::max<Index>(y.events() / std::max<Index>(events_per_feature, 1), 1)));
    const auto count = static_cast<double>(repeats);
    return {Selection(x, std::move(panel)), frequency / count, static_cast<double>(total) / count};
  }

 private:
  [[nodiscard]] Indices hunt_once(const Features& genes, const Survival& y,
                                  const Vector& importance, const Run& run) const {
    Random random(run.seed);
    const Indices rows = draw_patients(y, random);
    const Indices drawn = draw_features(importance, random);
    const Features x = genes.select_columns(drawn).select_rows(rows);
    const Survival outcome = y.select_rows(rows);
    const ForestModel model = forest.fit(x, outcome, run.for_task(0));
    if (model.columns.empty()) return {};

    const MinimalDepth depth = minimal_depth(model);
    const Indices order = rising_order(depth.depths);
    Indices kept(
        order.begin(),
        order.begin() + std::max<Index>((depth.depths.array() < depth.threshold).count(), 1));
    const detail::Permuter permuter("VariableHunting", model, x, outcome);
    for (double best = permuter.importance(kept); kept.size() < order.size();) {
      kept.push_back(order[kept.size()]);
      const double joint = permuter.importance(kept);
      if (joint > std::exchange(best, joint)) continue;
      kept.pop_back();
      break;
    }
    return detail::pick(drawn, kept);
  }

  [[nodiscard]] Indices draw_patients(const Survival& y, Random& random) const {
    const Indices groups = y.groups();
    std::vector<int> has_event(std::ranges::max(groups) + 1);
    for (Index i = 0; i < y.size(); ++i) has_event[groups[i]] |= y.event()[i] == 1 ? 1 : 0;
    std::array<double, 2> wanted{};
    for (const int event : has_event) wanted.at(event) += patient_share;
    std::vector<bool> is_drawn(has_event.size());
    for (const Index patient : random.permutation(std::ssize(has_event))) {
      is_drawn[patient] = wanted.at(has_event[patient])-- > 1e-6;
    }
    Indices rows = index_range(0, y.size());
    std::erase_if(rows, [&](Index i) { return !is_drawn[groups[i]]; });
    return rows;
  }

  /// Without replacement, by the first to arrive when each has its weight as its rate.
  [[nodiscard]] Indices draw_features(const Vector& importance, Random& random) const {
    constexpr Index fewest = 5;
    constexpr double least_weight = 1e-9;
    Vector arrivals(importance.size());
    for (Index j = 0; j < arrivals.size(); ++j) {
      arrivals[j] = random.exponential() / std::fmax(importance[j], least_weight);
    }
    Indices drawn = rising_order(arrivals);
    const auto share =
        static_cast<Index>(std::ceil(feature_share * static_cast<double>(drawn.size()) - 1e-9));
    drawn.resize(std::min(std::max(share, fewest), arrivals.size()));
    return drawn;
  }
};

}  // namespace omicast
