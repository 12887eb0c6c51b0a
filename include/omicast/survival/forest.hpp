#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/stats/concordance.hpp>
#include <omicast/survival/detail/tree_grower.hpp>
#include <omicast/workflow/fit.hpp>
#include <omicast/workflow/pipeline.hpp>
#include <utility>
#include <vector>

namespace omicast {
namespace detail {

/// 1 - the concordance, over the samples that have a score.
inline double prediction_error(const Survival& y, const Vector& scores) {
  if (!scores.hasNaN()) return 1 - plain_concordance(y, scores);
  Indices rows = index_range(0, y.size());
  std::erase_if(rows, [&](Index i) { return !is_defined(scores[i]); });
  return 1 - plain_concordance(y.select_rows(rows), pick(scores, rows));
}

}  // namespace detail

/// Its score is the mortality: the number of events expected if all training patients were like
/// this one. A model file keeps the trees and their scores, and not the curves.
struct ForestModel : TreeEnsemble {
  /// Each training sample's score by the trees that did not see its patient, and 1 - their
  /// concordance.
  Vector out_of_bag_scores{};
  double out_of_bag_error = undefined;
  /// The number of columns that it could choose from.
  Index width = 0;
  /// Of the training cohort: the times with events, earliest first, and the end of follow-up.
  std::vector<double> times{};
  double end = 0;
  std::vector<detail::TreeHistory> histories{};

  [[nodiscard]] Fields details() const {
    return Fields().set("out_of_bag_error", out_of_bag_error);
  }

  /// The mean of the leaves' Kaplan-Meier curves, with a row for each sample and a column for each
  /// time. Undefined past the end of follow-up.
  [[nodiscard]] Matrix survival(const Features& x, const Numbers& at) const {
    return mean_curves(x, at.values, 1,
                       [](double level, double share) { return level * (1 - share); });
  }

  /// The same for their Nelson-Aalen hazards.
  [[nodiscard]] Matrix cumulative_hazard(const Features& x, const Numbers& at) const {
    return mean_curves(x, at.values, 0, [](double level, double share) { return level + share; });
  }

 private:
  [[nodiscard]] Matrix mean_curves(const Features& x, const Vector& at, double start,
                                   double (*next)(double, double)) const {
    detail::check_finite("ForestModel", "times", at);
    const Indices order = rising_order(at);
    // An event counts at a time if more event times are at or after it than after that time.
    Indices after;
    for (const double time : at) {
      after.push_back(
          std::ranges::count_if(times, [&](double own) { return detail::is_later(own, time); }));
    }
    const Matrix values = values_of(x);
    Matrix sums = Matrix::Zero(at.size(), x.rows());
    for (std::size_t t = 0; t < trees.size(); ++t) {
      const detail::TreeHistory& history = histories[t];
      Matrix curves(at.size(), history.ranges.size());
      for (Index node = 0; node < curves.cols(); ++node) {
        auto [first, last] = history.ranges[node];
        double level = start;
        for (const Index k : order) {
          for (; last > first && history.hazards[last - 1].later_times > after[k]; --last) {
            level = next(level, history.hazards[last - 1].share);
          }
          curves(k, node) = detail::is_later(at[k], end) ? undefined : level;
        }
      }
      const Indices leaves = trees[t].leaves(x.rows(), values);
      for (Index i = 0; i < x.rows(); ++i) sums.col(i) += curves.col(leaves[i]);
    }
    return sums.transpose() / static_cast<double>(trees.size());
  }
};

/// A random survival forest (Ishwaran et al. 2008) with log-rank splits. The defaults are those of
/// R's randomForestSRC.
struct SurvivalForest {
  static constexpr Index all_cuts = 0;

  Index trees = 500;
  /// The features tried at each node. By default the square root of their number.
  std::optional<Index> candidates{};
  /// A node of less than twice this many samples is a leaf. By default 15, or a third of a tree's
  /// patients if that is less, so that small cohorts split too.
  std::optional<Index> node_size{};
  /// The random cuts tried for each feature, or `all_cuts`.
  Index cuts = 10;
  /// The share of the patients that each tree sees.
  double bag_share = 0.632;

  [[nodiscard]] ForestModel fit(const Features& x, const Survival& y, const Run& run) const {
    constexpr Index trees_per_task = 10;
    check(x, y);
    const detail::ForestCohort cohort(where, x, y, run);
    const auto patients = static_cast<double>(cohort.patients.size());
    const Index in_bag = std::max<Index>(std::lround(bag_share * patients), 1);
    const detail::GrowthRules rules{
        .candidates = candidates.value_or(static_cast<Index>(std::ceil(std::sqrt(x.cols())))),
        .node_size = node_size.value_or(std::clamp<Index>(in_bag / 3, 1, 15)),
        .cuts = cuts,
        .patients = in_bag};
    ForestModel model;
    model.trees.resize(trees);
    model.histories.resize(trees);
    parallel_chunks(trees, trees_per_task, run, [&](Index first, Index count) {
      detail::TreeGrower grower(cohort, rules);
      for (Index t = first; t < first + count; ++t) {
        std::tie(model.trees[t], model.histories[t]) = grower.grow(Random(run.seed, t));
      }
    });
    look_up_cuts(model, x.select_rows(cohort.samples));
    summarize(model, y);
    return model;
  }

 private:
  static constexpr std::string_view where = "SurvivalForest";

  void check(const Features& x, const Survival& y) const {
    constexpr double most_samples = 1 << 23;
    detail::check_events(where, x, y);
    detail::check_between(where, "the number of samples", static_cast<double>(y.size()), 2,
                          most_samples);
    detail::check_between(where, "trees", static_cast<double>(trees), 1, 1e6);
    detail::check_between(where, "candidates", static_cast<double>(candidates.value_or(1)), 1, 1e9);
    detail::check_between(where, "node_size", static_cast<double>(node_size.value_or(1)), 1, 1e9);
    detail::check_at_least(where, "cuts", cuts, 0);
    detail::check_between(where, "bag_share", bag_share, 0.001, 1);
  }

  /// Turns each split's place into its value, and its column into an index of those in use.
  static void look_up_cuts(ForestModel& model, const Features& by_place) {
    std::vector<std::vector<Tree::Node*>> splits(by_place.cols());
    for (Tree& tree : model.trees) {
      for (Tree::Node& node : tree.nodes) {
        if (!node.is_leaf()) splits[node.feature].push_back(&node);
      }
    }
    Vector values(by_place.rows());
    model.width = by_place.cols();
    for (Index j = 0; j < model.width; ++j) {
      if (splits[j].empty()) continue;
      by_place.read(j, values);
      for (Tree::Node* node : splits[j]) {
        node->feature = static_cast<std::int32_t>(model.columns.size());
        node->value = values[static_cast<Index>(node->value)];
      }
      model.columns.push_back(j);
    }
  }

  static void summarize(ForestModel& model, const Survival& y) {
    for (const Survival::Tie& tie : y.ties()) {
      if (tie.events > 0) model.times.push_back(tie.time);
      model.end = tie.time;
    }
    Vector sums = Vector::Zero(y.size());
    Vector counts = sums;
    for (const detail::TreeHistory& history : model.histories) history.add_out_of_bag(sums, counts);
    model.out_of_bag_scores = sums.cwiseQuotient(counts);
    model.out_of_bag_error = detail::prediction_error(y, model.out_of_bag_scores);
  }
};

}  // namespace omicast
