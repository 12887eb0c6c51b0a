#pragma once

#include <algorithm>
#include <cstdint>
#include <omicast/core/features.hpp>
#include <omicast/core/fields.hpp>
#include <span>
#include <utility>
#include <vector>

namespace omicast {

struct Tree {
  struct Node {
    /// Values up to `value` go to the node `left`, and others to the one after it. A leaf has no
    /// `left`, and its score as `value`.
    std::int32_t feature = 0;
    std::int32_t left = 0;
    double value = 0;

    [[nodiscard]] bool is_leaf() const { return left == 0; }
  };

  /// The root comes first, and children after their parent.
  std::vector<Node> nodes{};

  /// The leaf of each of `count` samples, whose values `value_of(sample, feature)` gives. They go
  /// down level by level, so that none waits for the memory or the branches of another.
  template <class ValueOf>
  [[nodiscard]] Indices leaves(Index count, const ValueOf& value_of) const {
    Indices reached(count);
    Indices moving = index_range(0, nodes.front().is_leaf() ? 0 : count);
    for (std::size_t left = moving.size(); left > 0;) {
      for (const Index i : std::span(moving).first(std::exchange(left, 0))) {
        const Node& node = nodes[reached[i]];
        const Index next = node.left + (value_of(i, node.feature) > node.value ? 1 : 0);
        reached[i] = next;
        moving[left] = i;
        left += nodes[next].is_leaf() ? 0 : 1;
      }
    }
    return reached;
  }
};

/// Trees whose scores are averaged. A node's feature is an index into `columns`.
struct TreeEnsemble {
  Indices columns{};
  std::vector<Tree> trees{};

  /// The values of `columns`, checked.
  [[nodiscard]] Matrix values_of(const Features& x) const {
    Matrix values(x.rows(), columns.size());
    for (Index k = 0; k < values.cols(); ++k) {
      x.read(columns[k], values.col(k));
      x.check_finite("predict", columns[k], values.col(k));
    }
    return values;
  }

  [[nodiscard]] Vector predict(const Features& x) const {
    const Matrix values = values_of(x);
    Vector sums = Vector::Zero(x.rows());
    for (const Tree& tree : trees) {
      const Indices leaves = tree.leaves(x.rows(), values);
      for (Index i = 0; i < x.rows(); ++i) sums[i] += tree.nodes[leaves[i]].value;
    }
    return sums / static_cast<double>(trees.size());
  }

  [[nodiscard]] const Indices& inputs() const { return columns; }

  [[nodiscard]] Fields save() const {
    std::vector<Fields> saved;
    for (const Tree& tree : trees) {
      Indices features;
      Indices lefts;
      Vector values(tree.nodes.size());
      for (const Tree::Node& node : tree.nodes) {
        values[std::ssize(lefts)] = node.value;
        features.push_back(node.feature);
        lefts.push_back(node.left);
      }
      saved.push_back(Fields().set("feature", features).set("left", lefts).set("value", values));
    }
    return Fields("trees").set("columns", columns).set("trees", std::move(saved));
  }

  static TreeEnsemble load(const Fields& fields, Index width) {
    TreeEnsemble ensemble{fields.indices("columns", width)};
    for (const Fields& saved : fields.parts("trees")) {
      const Indices features =
          saved.indices("feature", std::max<Index>(std::ssize(ensemble.columns), 1));
      const Index size = std::ssize(features);
      const Indices lefts = saved.indices("left", std::max<Index>(size - 1, 1));
      const Vector values = saved.numbers("value", size);
      if (size == 0 || std::ssize(lefts) != size) {
        Fields::refuse("left", "must have a number for each node");
      }
      Tree& tree = ensemble.trees.emplace_back();
      for (Index k = 0; k < size; ++k) {
        if (lefts[k] != 0 && (lefts[k] <= k || ensemble.columns.empty())) {
          Fields::refuse("left", "does not describe a tree");
        }
        tree.nodes.push_back({static_cast<std::int32_t>(features[k]),
                              static_cast<std::int32_t>(lefts[k]), values[k]});
      }
    }
    if (ensemble.trees.empty()) Fields::refuse("trees", "is empty");
    return ensemble;
  }
};

}  // namespace omicast
