#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <omicast/network/linkage.hpp>
#include <optional>
#include <utility>
#include <vector>

/// The dynamic hybrid tree cut (Langfelder, Zhang and Horvath 2008). A branch is a module if it is
/// large, has a tight core, and stands clear of its surroundings. Then what is left over goes to
/// the module that it is nearest to.
namespace omicast {

/// Which modules a left-over feature may go to.
enum class Leftovers : std::uint8_t { stay_out, own_branch, any_module };

struct TreeCutOptions {
  Index min_size = 20;
  /// From 0 to 4; a deeper split gives more and smaller modules.
  int depth = 2;
  /// No module reaches higher. If not given, it is 99% of the way from the lowest merges to the
  /// top.
  std::optional<double> height = 0.995;
  Leftovers leftovers = Leftovers::own_branch;
};

/// The same groups, numbered from 1 by falling size; 0 stays 0.
inline Indices numbered_by_size(Indices labels) {
  std::map<Index, Index> sizes;
  for (const Index label : labels) sizes[label] += label != 0 ? 1 : 0;
  sizes.erase(0);
  std::vector<std::pair<Index, Index>> groups(sizes.begin(), sizes.end());
  detail::sort_by(groups, [](const auto& group) { return -group.second; });
  for (Index k = 0; k < std::ssize(groups); ++k) sizes[groups[k].first] = k + 1;
  for (Index& label : labels) label = label != 0 ? sizes[label] : 0;
  return labels;
}

/// The features of each module, from module 1 on.
inline std::vector<Indices> module_members(const Indices& labels) {
  detail::check_indices("module_members", "labels", labels, std::ssize(labels) + 1);
  std::vector<Indices> members(labels.empty() ? 0 : std::ranges::max(labels));
  for (Index j = 0; j < std::ssize(labels); ++j) {
    if (labels[j] > 0) members[labels[j] - 1].push_back(j);
  }
  return members;
}

namespace detail {

/// Climbs the tree, deciding at each merge whether its two sides stay apart.
class BranchFinder {
 public:
  struct Branch {
    /// Of a plain branch, its features in the order in which they joined.
    Indices features{};
    /// Of a fork, the plain branches that stayed apart below it.
    Indices parts{};
    Index size = 0;
    /// Where it met another.
    double top = undefined;
    bool is_absorbed = false;
    /// Whether it was absorbed only for being small.
    bool is_sound = false;

    [[nodiscard]] bool is_plain() const { return parts.empty(); }
  };

  BranchFinder(const Dendrogram& tree, const Similarity& similarity, const TreeCutOptions& options)
      : similarity_(similarity), least_size_(options.min_size), fork_of_(tree.leaves(), none) {
    constexpr std::array scatters{0.64, 0.73, 0.82, 0.91, 0.95};
    const auto merges = static_cast<double>(tree.merges.size());
    floor_ = tree.merges[std::max<Index>(std::lrint(0.05 * merges), 1) - 1].height;
    const double highest = tree.merges.back().height;
    ceiling_ = std::min(options.height.value_or(floor_ + 0.99 * (highest - floor_)), highest);
    most_scatter_ = floor_ + scatters.at(options.depth) * (ceiling_ - floor_);
    least_gap_ = 0.75 * (1 - scatters.at(options.depth)) * (ceiling_ - floor_);
    Indices branch_at;
    for (const auto& [first, second, height] : tree.merges) {
      if (height > ceiling_) break;
      if (first >= tree.leaves()) {
        branch_at.push_back(
            meet(branch_at[first - tree.leaves()], branch_at[second - tree.leaves()], height));
        continue;
      }
      if (second < tree.leaves()) branches_.push_back({.features = {second}, .size = 1});
      branch_at.push_back(second < tree.leaves() ? std::ssize(branches_) - 1
                                                 : branch_at[second - tree.leaves()]);
      take_in(branch_at.back(), {first});
    }
  }

  [[nodiscard]] const std::vector<Branch>& branches() const { return branches_; }
  [[nodiscard]] double ceiling() const { return ceiling_; }

  [[nodiscard]] bool is_module(const Branch& branch) const {
    if (!branch.is_plain() || branch.is_absorbed || branch.size < least_size_) return false;
    const double scatter = core_scatter(branch);
    return scatter < most_scatter_ &&
           (is_defined(branch.top) ? branch.top : ceiling_) - scatter > least_gap_;
  }

  /// The plain branches below the fork that a left-over feature hangs from.
  [[nodiscard]] Indices branches_near(Index feature) const {
    return fork_of_[feature] == none ? Indices() : branches_[fork_of_[feature]].parts;
  }

 private:
  static constexpr Index none = -1;

  /// The mean distance between the first features to have joined.
  [[nodiscard]] double core_scatter(const Branch& branch) const {
    const double base = static_cast<double>(least_size_) / 2 + 1;
    const auto all = static_cast<double>(branch.features.size());
    const auto core = static_cast<Index>(base < all ? base + std::sqrt(all - base) : all);
    double sum = 0;
    for (Index a = 0; a < core; ++a) {
      for (Index b = 0; b < a; ++b) sum += similarity_(branch.features[b], branch.features[a]);
    }
    return 1 - 2 * sum / static_cast<double>(std::max<Index>(core * (core - 1), 1));
  }

  void take_in(Index host, const Indices& features) {
    Branch& branch = branches_[host];
    branch.size += std::ssize(features);
    for (const Index j : features) {
      if (branch.is_plain()) {
        branch.features.push_back(j);
      } else {
        fork_of_[j] = host;
      }
    }
  }

  /// Absorbs a plain branch that is too small, too loose or too near, and says whether it did.
  bool absorb(Index guest, Index host, double height) {
    Branch& branch = branches_[guest];
    if (!branch.is_plain()) return false;
    const double scatter = core_scatter(branch);
    const bool is_sound = scatter <= most_scatter_ && height - scatter >= least_gap_;
    if (is_sound && branch.size >= least_size_ && height >= floor_) return false;
    branch.is_absorbed = true;
    branch.is_sound = is_sound;
    take_in(host, branch.features);
    if (!is_sound) branch.features = Indices();
    return true;
  }

  /// Returns the branch that they become.
  Index meet(Index small, Index large, double height) {
    if (branches_[small].size > branches_[large].size) std::swap(small, large);
    if (absorb(small, large, height)) return large;
    if (absorb(large, small, height)) return small;
    Branch fork;
    for (const Index side : {small, large}) {
      Branch& branch = branches_[side];
      branch.top = height;
      fork.size += branch.size;
      if (branch.is_plain()) fork.parts.push_back(side);
      fork.parts.insert(fork.parts.end(), branch.parts.begin(), branch.parts.end());
    }
    branches_.push_back(std::move(fork));
    return std::ssize(branches_) - 1;
  }

  const Similarity& similarity_;
  Index least_size_;
  double floor_ = 0;
  double ceiling_ = 0;
  double most_scatter_ = 0;
  double least_gap_ = 0;
  std::vector<Branch> branches_;
  Indices fork_of_;
};

/// Features without a module, each alone or with those of its small, sound branch.
inline std::vector<Indices> leftover_groups(const Indices& labels,
                                            const std::vector<BranchFinder::Branch>& branches) {
  Indices group_of = index_range(std::ssize(branches), std::ssize(labels));
  for (Index b = 0; b < std::ssize(branches); ++b) {
    for (const Index j : branches[b].is_sound ? branches[b].features : Indices()) group_of[j] = b;
  }
  std::vector<Indices> groups(branches.size() + labels.size());
  for (Index j = 0; j < std::ssize(labels); ++j) {
    if (labels[j] == 0) groups[group_of[j]].push_back(j);
  }
  std::erase(groups, Indices());
  return groups;
}

/// Gives left-over features, and small sound branches as a whole, to the nearest module. `labels`
/// are 1 more than the modules' branches.
inline Indices with_leftovers(const Indices& labels, const BranchFinder& finder,
                              const Similarity& similarity, Leftovers rule, const Run& run) {
  const auto& branches = finder.branches();
  Indices modules = index_range(0, std::ssize(branches));
  std::erase_if(modules, [&](Index b) { return !finder.is_module(branches[b]); });
  const auto distance = [&](const Indices& group, Index module) {
    double sum = 0;
    for (const Index j : group) {
      for (const Index member : branches[module].features) sum += similarity(member, j);
    }
    return 1 - sum / static_cast<double>(group.size() * branches[module].features.size());
  };
  // A module reaches as far as its farthest member lies from the rest, or as the cut.
  Vector reach = Vector::Constant(std::ssize(branches), finder.ceiling());
  parallel_for(std::ssize(modules), run, [&](Index k, const Run&) {
    const auto count = static_cast<double>(branches[modules[k]].size);
    for (const Index j : branches[modules[k]].features) {
      reach[modules[k]] =
          std::max(reach[modules[k]], distance({j}, modules[k]) * count / (count - 1));
    }
  });
  const std::vector<Indices> groups = leftover_groups(labels, branches);
  Indices result = labels;
  parallel_for(std::ssize(groups), run, [&](Index g, const Run&) {
    std::pair<double, Index> nearest{infinity, 0};
    for (const Index b :
         rule == Leftovers::any_module ? modules : finder.branches_near(groups[g].front())) {
      if (std::ranges::binary_search(modules, b)) {
        nearest = std::min(nearest, {distance(groups[g], b), b});
      }
    }
    if (nearest.first == infinity || nearest.first >= reach[nearest.second]) return;
    for (const Index j : groups[g]) result[j] = nearest.second + 1;
  });
  return result;
}

}  // namespace detail

/// Each feature's module, numbered from 1 by falling size, or 0. `similarity` is what the tree was
/// made from, with 1 on its diagonal.
inline Indices cut_tree(const Dendrogram& tree, const Similarity& similarity,
                        const TreeCutOptions& options = {}, const Run& run = {}) {
  constexpr std::string_view where = "cut_tree";
  detail::check_size(where, "rows", similarity.rows(), tree.leaves());
  detail::check_size(where, "columns", similarity.cols(), tree.leaves());
  detail::check_at_least(where, "min_size", options.min_size, 2);
  detail::check_between(where, "depth", options.depth, 0, 4);
  detail::check_between(where, "height", options.height.value_or(0), 0, infinity);
  Indices labels(tree.leaves());
  if (tree.merges.empty()) return labels;
  const detail::BranchFinder finder(tree, similarity, options);
  for (Index b = 0; b < std::ssize(finder.branches()); ++b) {
    if (!finder.is_module(finder.branches()[b])) continue;
    for (const Index j : finder.branches()[b].features) labels[j] = b + 1;
  }
  if (options.leftovers != Leftovers::stay_out) {
    labels = detail::with_leftovers(labels, finder, similarity, options.leftovers, run.quiet());
  }
  return numbered_by_size(std::move(labels));
}

}  // namespace omicast
