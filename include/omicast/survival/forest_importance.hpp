#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <omicast/survival/forest.hpp>
#include <vector>

/// Which features a forest relies on. `x` and `y` must be those that it was grown on.
namespace omicast {
namespace detail {

/// Scores each tree's out-of-bag samples with some features taken from another such sample. That
/// sample is always the same, so two sets of features differ by no more noise than they must.
///
/// Errors are those of blocks of ten trees, as in randomForestSRC. In a whole forest, a strong
/// feature with a close copy would seem to be of no account.
class Permuter {
 public:
  Permuter(std::string_view where, const ForestModel& forest, const Features& x, const Survival& y)
      : forest_(forest),
        y_(y),
        feature_of_(x.cols(), Axis::absent),
        trees_of_(forest.columns.size()) {
    check_cohort(where, x, y);
    check_size(where, "samples", y.size(), forest.out_of_bag_scores.size());
    check_size(where, "columns in x", x.cols(), forest.width);
    values_ = forest.values_of(x);
    for (Index k = 0; k < std::ssize(forest.columns); ++k) feature_of_[forest.columns[k]] = k;
    for (Index t = 0; t < std::ssize(forest.trees); ++t) {
      if (t % block_size == 0) blocks_.push_back(block_from(t));
      for (const Tree::Node& node : forest.trees[t].nodes) {
        if (node.is_leaf()) continue;
        Indices& trees = trees_of_[node.feature];
        if (trees.empty() || trees.back() != t) trees.push_back(t);
      }
    }
  }

  /// By how much the out-of-bag error rises.
  [[nodiscard]] double importance(const Indices& columns) const {
    std::vector<char> is_permuted(forest_.columns.size());
    std::map<Index, Indices> trees_by_block;
    for (const Index j : columns) {
      if (feature_of_[j] == Axis::absent) continue;
      is_permuted[feature_of_[j]] = 1;
      for (const Index t : trees_of_[feature_of_[j]]) trees_by_block[t / block_size].push_back(t);
    }
    double rise = 0;
    for (const auto& [b, trees] : trees_by_block) {
      Vector scores = blocks_[b].scores;
      for (const Index t : without_repeats(trees)) {
        permute(t, is_permuted, blocks_[b].counts, scores);
      }
      rise += prediction_error(y_, scores) - blocks_[b].error;
    }
    return rise / static_cast<double>(blocks_.size());
  }

 private:
  static constexpr Index block_size = 10;

  struct Block {
    Vector counts;
    Vector scores;
    double error = undefined;
  };

  [[nodiscard]] Block block_from(Index first) const {
    Block block{Vector::Zero(y_.size()), Vector::Zero(y_.size())};
    for (Index t = first; t < std::min(first + block_size, std::ssize(forest_.trees)); ++t) {
      forest_.histories[t].add_out_of_bag(block.scores, block.counts);
    }
    // The few samples that all ten trees saw keep the forest's score.
    block.scores = (block.counts.array() > 0)
                       .select(block.scores.cwiseQuotient(block.counts), forest_.out_of_bag_scores);
    block.error = prediction_error(y_, block.scores);
    return block;
  }

  void permute(Index t, const std::vector<char>& is_permuted, const Vector& counts,
               Vector& scores) const {
    const Tree& tree = forest_.trees[t];
    const TreeHistory& history = forest_.histories[t];
    const Indices& own = history.out_of_bag;
    const Index size = std::ssize(own);
    Indices sources(2 * size);
    std::ranges::copy(own, sources.begin());
    std::ranges::rotate_copy(own, own.begin() + size / 2, sources.begin() + size);
    const Indices leaves = tree.leaves(
        size, [&](Index k, Index j) { return values_(sources[k + is_permuted[j] * size], j); });
    for (Index k = 0; k < size; ++k) {
      scores[own[k]] +=
          (tree.nodes[leaves[k]].value - history.out_of_bag_scores[k]) / counts[own[k]];
    }
  }

  const ForestModel& forest_;
  const Survival& y_;
  Matrix values_;
  Indices feature_of_;
  std::vector<Indices> trees_of_;
  std::vector<Block> blocks_;
};

}  // namespace detail

/// For each column, by how much the out-of-bag error rises when it is shuffled.
inline Vector permutation_importance(const ForestModel& forest, const Features& x,
                                     const Survival& y, const Run& run = {}) {
  const detail::Permuter permuter("permutation_importance", forest, x, y);
  Vector importance(x.cols());
  parallel_chunks(x.cols(), 4, run, [&](Index first, Index count) {
    for (Index j = first; j < first + count; ++j) importance[j] = permuter.importance({j});
  });
  return importance;
}

/// The same for several columns shuffled together, which none can then stand in for.
inline double joint_importance(const ForestModel& forest, const Features& x, const Survival& y,
                               const Indices& columns) {
  detail::check_indices("joint_importance", "columns", columns, x.cols());
  return detail::Permuter("joint_importance", forest, x, y).importance(columns);
}

struct MinimalDepth {
  /// For each column, the mean depth of its first split, or of the tree where it has none. The root
  /// is at 0, so lower is stronger.
  Vector depths{};
  /// The mean depth of a column that splits as if by lot (Ishwaran et al. 2010).
  double threshold = 0;
};

inline MinimalDepth minimal_depth(const ForestModel& forest) {
  MinimalDepth result{Vector::Zero(forest.width)};
  const double passed_over = 1 - 1 / static_cast<double>(std::max<Index>(forest.width, 1));
  double whole_depths = 0;
  Indices last_tree(forest.columns.size(), -1);
  for (Index t = 0; t < std::ssize(forest.trees); ++t) {
    // Nodes are in order of depth.
    const std::vector<Tree::Node>& nodes = forest.trees[t].nodes;
    Indices depths(nodes.size());
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      if (!nodes[k].is_leaf()) depths[nodes[k].left] = depths[nodes[k].left + 1] = depths[k] + 1;
    }
    whole_depths += static_cast<double>(depths.back());
    double unchosen = 1;
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      if (k > 0 && depths[k] > depths[k - 1]) result.threshold += unchosen;
      if (nodes[k].is_leaf()) continue;
      unchosen *= passed_over;
      if (std::exchange(last_tree[nodes[k].feature], t) == t) continue;
      result.depths[forest.columns[nodes[k].feature]] -=
          static_cast<double>(depths.back() - depths[k]);
    }
  }
  const auto trees = static_cast<double>(forest.trees.size());
  return {(result.depths.array() + whole_depths) / trees, result.threshold / trees};
}

}  // namespace omicast
