#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <omicast/core/columns.hpp>
#include <omicast/core/outcome.hpp>
#include <omicast/core/random.hpp>
#include <omicast/survival/trees.hpp>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

namespace omicast::detail {

/// A cohort as trees grow on it: by place, latest time first, with features as ranks.
struct ForestCohort {
  Indices samples;
  std::vector<float> events;
  /// How many times with events are at or after each place's.
  std::vector<std::int32_t> later_times;
  std::vector<std::int32_t> tie;
  /// Equal values have equal ranks, and others are at least 1 apart.
  Eigen::MatrixXf ranks;
  /// The places of each patient.
  std::vector<Indices> patients;

  ForestCohort(std::string_view where, const Features& x, const Survival& y, const Run& run)
      : ranks(x.rows(), x.cols()), patients(std::ranges::max(y.groups()) + 1) {
    const std::vector<Survival::Tie> ties = y.ties();
    const Indices groups = y.groups();
    std::int32_t times = 0;
    for (const Survival::Tie& own : std::views::reverse(ties)) {
      times += own.events > 0 ? 1 : 0;
      for (const Index i : own.samples) {
        patients[groups[i]].push_back(std::ssize(samples));
        samples.push_back(i);
        events.push_back(static_cast<float>(y.event()[i]));
        later_times.push_back(times);
        tie.push_back(static_cast<std::int32_t>(own.at_risk));
      }
    }
    const Features ordered = x.select_rows(samples);
    for_each_column(ordered, run, [&](Index j, const ColumnRef& values) {
      ordered.check_finite(where, j, values);
      float rank = 0;
      double last = undefined;
      for (const Index place : rising_order(values)) {
        if (values[place] != std::exchange(last, values[place])) ++rank;
        ranks(place, j) = rank;
      }
    });
  }
};

/// What a tree knows beyond its scores.
struct TreeHistory {
  /// The share of a leaf's patients at risk who fail at the time with so many later ones.
  struct Hazard {
    std::int32_t later_times = 0;
    double share = 0;
  };

  /// For each node, its range of `hazards`, latest first.
  std::vector<std::pair<std::int32_t, std::int32_t>> ranges{};
  std::vector<Hazard> hazards{};
  /// The samples that the tree did not see, in random order, and its scores of them.
  Indices out_of_bag{};
  std::vector<double> out_of_bag_scores{};

  void add_out_of_bag(Vector& sums, Vector& counts) const {
    for (std::size_t k = 0; k < out_of_bag.size(); ++k) {
      sums[out_of_bag[k]] += out_of_bag_scores[k];
      ++counts[out_of_bag[k]];
    }
  }
};

struct GrowthRules {
  Index candidates = 0;
  Index node_size = 0;
  /// 0 for all.
  Index cuts = 0;
  Index patients = 0;
};

/// Grows trees by log-rank splits. A node's places stay in order of time, so one sweep over them
/// scores a vector of cuts. Until the forest is whole, a split's `value` is a place that has it.
class TreeGrower {
 public:
  TreeGrower(const ForestCohort& cohort, GrowthRules rules)
      : cohort_(cohort),
        rules_(rules),
        terms_(cohort.samples.size()),
        spare_(cohort.samples.size() + 1) {}

  std::pair<Tree, TreeHistory> grow(Random random) {
    random_ = random;
    features_ = index_range(0, cohort_.ranks.cols());
    Tree tree{{{}}};
    TreeHistory history{.out_of_bag = draw_bag()};
    std::vector<std::span<Place>> members{places_};
    for (std::size_t node = 0; node < members.size(); ++node) {
      const std::span<Place> places = members[node];
      const Split split = best_split(places);
      const auto first = static_cast<std::int32_t>(history.hazards.size());
      if (split.statistic > 0) {
        tree.nodes[node] = {split.feature, static_cast<std::int32_t>(members.size()),
                            static_cast<double>(split.cut)};
        const std::size_t left = partition(places, split);
        members.insert(members.end(), {places.first(left), places.subspan(left)});
        tree.nodes.resize(members.size());
      } else {
        tree.nodes[node].value = mortality(places, history.hazards);
      }
      history.ranges.emplace_back(first, history.hazards.size());
    }
    score_out_of_bag(tree, history);
    return {std::move(tree), std::move(history)};
  }

 private:
  using Place = std::int32_t;
  static constexpr Index lane_count = 16;
  using Lanes = Eigen::Array<float, lane_count, 1>;

  struct Split {
    float statistic = 0;
    std::int32_t feature = 0;
    Place cut = 0;
  };

  /// A place's part in the log-rank test of any split of its node.
  struct Term {
    float martingale = 0;
    float variance = 0;
    float at_risk = 0;
  };

  /// Without a division. The bias is below count / 2^32.
  static Index scaled(std::uint64_t bits, Index count) {
    return static_cast<Index>((bits & 0xFFFFFFFFU) * static_cast<std::uint64_t>(count) >> 32U);
  }

  /// Fills `places_`, and returns the others.
  Indices draw_bag() {
    const Index all = std::ssize(cohort_.patients);
    Indices patients = index_range(0, all);
    Indices others;
    std::vector<char> is_left_out(cohort_.samples.size());
    for (Index k = 0; k < all - rules_.patients; ++k) {
      std::swap(patients[k], patients[k + scaled(random_.bits(), all - k)]);
      for (const Index place : cohort_.patients[patients[k]]) {
        is_left_out[place] = 1;
        others.push_back(place);
      }
    }
    places_.resize(is_left_out.size());
    Index size = 0;
    for (Place place = 0; place < std::ssize(is_left_out); ++place) {
      places_[size] = place;
      size += 1 - is_left_out[place];
    }
    places_.resize(size);
    return others;
  }

  /// Calls `visit` at the last place of each time, with the number of its events.
  template <class Visit>
  void for_each_time(std::span<const Place> places, const Visit& visit) const {
    float events = 0;
    for (std::size_t k = 0; k < places.size(); ++k) {
      events += cohort_.events[places[k]];
      if (k + 1 < places.size() && cohort_.tie[places[k + 1]] == cohort_.tie[places[k]]) continue;
      visit(k, std::exchange(events, 0.0F));
    }
  }

  /// False if no split could have a log-rank test.
  bool prepare_terms(std::span<const Place> places) {
    std::fill_n(terms_.begin(), places.size(), Term{});
    float variance = 0;
    for_each_time(places, [&](std::size_t k, float events) {
      const auto all = static_cast<float>(k + 1);
      const float share = events / all;
      terms_[k] = {share, share * (1 - share) / std::max(all - 1, 1.0F), all};
      variance += terms_[k].variance;
    });
    float hazard = 0;
    for (std::size_t k = places.size(); k-- > 0;) {
      hazard += terms_[k].martingale;
      terms_[k].martingale = cohort_.events[places[k]] - hazard;
    }
    return variance > 0;
  }

  Split best_split(std::span<const Place> places) {
    const Index size = std::ssize(places);
    Split best;
    if (size < 2 * rules_.node_size || !prepare_terms(places)) return best;
    const Index cuts = rules_.cuts == 0 ? size : std::min(rules_.cuts, size);
    const Index all = std::ssize(features_);
    // Features that are constant here do not end the tree, so long as others are soon found.
    for (Index k = 0; k < std::min(all, rules_.candidates * (best.statistic > 0 ? 1 : 4)); ++k) {
      std::swap(features_[k], features_[k + scaled(random_.bits(), all - k)]);
      for (Index first = 0; first < cuts; first += lane_count) {
        std::array<Place, lane_count> tried{};
        const Index count = std::min(lane_count, cuts - first);
        std::uint64_t bits = 0;
        for (Index c = 0; c < count; ++c) {
          bits = cuts == size || c % 2 == 1 ? bits >> 32U : random_.bits();
          tried[c] = places[cuts == size ? first + c : scaled(bits, size)];
        }
        try_cuts(places, static_cast<std::int32_t>(features_[k]), std::span(tried).first(count),
                 best);
      }
    }
    return best;
  }

  void try_cuts(std::span<const Place> places, std::int32_t feature, std::span<const Place> cuts,
                Split& best) const {
    const float* ranks = &cohort_.ranks(0, feature);
    Lanes above = Lanes::Zero();
    for (Index c = 0; c < std::ssize(cuts); ++c) above[c] = ranks[cuts[c]] + 1;
    Lanes left = Lanes::Zero();
    Lanes excess = Lanes::Zero();
    Lanes variance = Lanes::Zero();
    for (std::size_t k = 0; k < places.size(); ++k) {
      const Lanes goes_left = (above - ranks[places[k]]).max(0).min(1);
      left += goes_left;
      excess += terms_[k].martingale * goes_left;
      variance += terms_[k].variance * left * (terms_[k].at_risk - left);
    }
    // A cut that parts nobody has no variance, and an excess that is only rounding.
    constexpr float tiny = 1e-12F;
    const Lanes statistics = excess.square() * variance / (variance.square() + tiny);
    if (statistics.maxCoeff() <= best.statistic) return;
    Index lane = 0;
    best = {statistics.maxCoeff(&lane), feature, 0};
    best.cut = cuts[lane];
  }

  /// Keeps the order on both sides, and returns the size of the left.
  std::size_t partition(std::span<Place> places, const Split& split) {
    const float* ranks = &cohort_.ranks(0, split.feature);
    const float cut = ranks[split.cut];
    std::size_t left = 0;
    std::size_t right = 0;
    for (const Place place : places) {
      const std::size_t goes_left = ranks[place] <= cut ? 1 : 0;
      places[left] = spare_[right] = place;
      left += goes_left;
      right += 1 - goes_left;
    }
    std::copy_n(spare_.begin(), right, places.begin() + static_cast<Index>(left));
    return left;
  }

  /// The leaf's Nelson-Aalen hazard, summed over the cohort's event times.
  double mortality(std::span<const Place> places, std::vector<TreeHistory::Hazard>& hazards) const {
    double sum = 0;
    for_each_time(places, [&](std::size_t k, float events) {
      if (events == 0) return;
      hazards.push_back({cohort_.later_times[places[k]], events / static_cast<double>(k + 1)});
      sum += hazards.back().share * hazards.back().later_times;
    });
    return sum;
  }

  void score_out_of_bag(const Tree& tree, TreeHistory& history) {
    by_rank_ = tree;
    for (Tree::Node& node : by_rank_.nodes) {
      if (!node.is_leaf()) node.value = cohort_.ranks(static_cast<Index>(node.value), node.feature);
    }
    Indices& others = history.out_of_bag;
    history.out_of_bag_scores.reserve(others.size());
    for (const Index leaf : by_rank_.leaves(
             std::ssize(others), [&](Index k, Index j) { return cohort_.ranks(others[k], j); })) {
      history.out_of_bag_scores.push_back(tree.nodes[leaf].value);
    }
    others = pick(cohort_.samples, others);
  }

  const ForestCohort& cohort_;
  GrowthRules rules_;
  Random random_{0};
  Indices features_;
  std::vector<Place> places_;
  std::vector<Term> terms_;
  std::vector<Place> spare_;
  Tree by_rank_;
};

}  // namespace omicast::detail
