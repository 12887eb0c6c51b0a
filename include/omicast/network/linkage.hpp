#pragma once

#include <algorithm>
#include <numeric>
#include <omicast/network/adjacency.hpp>
#include <utility>
#include <vector>

namespace omicast {

/// Nodes below the number of leaves are leaves, and merge m makes the node `leaves() + m`.
struct Dendrogram {
  struct Merge {
    /// The lower node first.
    Index first = 0;
    Index second = 0;
    /// 1 less the mean similarity between the two.
    double height = 0;
  };

  /// From the lowest up.
  std::vector<Merge> merges{};

  [[nodiscard]] Index leaves() const { return std::ssize(merges) + 1; }

  /// The leaves in an order in which no branches cross.
  [[nodiscard]] Indices order() const {
    Indices sorted;
    for (Indices open{2 * leaves() - 2}; !open.empty();) {
      const Index node = open.back();
      open.pop_back();
      if (node < leaves()) {
        sorted.push_back(node);
      } else {
        open.insert(open.end(), {merges[node - leaves()].second, merges[node - leaves()].first});
      }
    }
    return sorted;
  }

  /// For each leaf, the highest node above it that is no higher than `height`.
  [[nodiscard]] Indices cut(double height) const {
    Indices top = index_range(0, 2 * leaves() - 1);
    for (Index m = std::ssize(merges); m-- > 0;) {
      if (merges[m].height <= height) {
        top[merges[m].first] = top[merges[m].second] = top[leaves() + m];
      }
    }
    top.resize(leaves());
    return top;
  }
};

namespace detail {

/// The similarities between clusters. A merge rewrites one column. The other columns learn of it
/// when they are next needed, which spares most of the writes across the matrix.
class ClusterLinks {
 public:
  explicit ClusterLinks(Similarity links)
      : links_(std::move(links)),
        sizes_(links_.cols(), 1),
        seen_(links_.cols()),
        closed_(Eigen::VectorXf::Zero(links_.cols())) {}

  [[nodiscard]] bool is_open(Index a) const { return sizes_[a] > 0; }
  /// After `nearest(a)`.
  [[nodiscard]] float between(Index a, Index b) const { return links_(b, a); }

  /// Ties go to `favourite`, if that is not `a`, so that a chain of nearest neighbours ends.
  Index nearest(Index a, Index favourite) {
    catch_up(a);
    links_(a, a) = gone;
    const auto open = links_.col(a) + closed_;
    const float best = open.maxCoeff();
    if (favourite != a && open[favourite] == best) return favourite;
    Index first = 0;
    constexpr Index stride = 128;
    while (first + stride < open.size() && open.segment(first, stride).maxCoeff() < best) {
      first += stride;
    }
    while (open[first] < best) ++first;
    return first;
  }

  /// Into `a`.
  void merge(Index a, Index b) {
    catch_up(a);
    catch_up(b);
    const auto share = static_cast<float>(static_cast<double>(sizes_[b]) /
                                          static_cast<double>(sizes_[a] + sizes_[b]));
    links_(a, a) = links_(b, b) = 0;
    links_.col(a) += share * (links_.col(b) - links_.col(a));
    sizes_[a] += std::exchange(sizes_[b], 0);
    closed_[b] = gone;
    std::erase_if(rewritten_, [&](Index c) { return c == a || c == b; });
    rewritten_.push_back(a);
    seen_[a] = ++clock_;
    made_.resize(links_.cols());
    made_[a] = clock_;
  }

 private:
  static constexpr float gone = -1e30F;

  void catch_up(Index a) {
    for (auto c = rewritten_.rbegin(); c != rewritten_.rend() && made_[*c] > seen_[a]; ++c) {
      links_(*c, a) = links_(a, *c);
    }
    seen_[a] = clock_;
  }

  Similarity links_;
  Indices sizes_;
  /// When each column last caught up, and when its cluster was made.
  Indices seen_;
  Indices made_;
  Index clock_ = 0;
  /// The open clusters of more than one leaf, oldest first.
  Indices rewritten_;
  Eigen::VectorXf closed_;
};

}  // namespace detail

/// Average linkage in O(p^2), by following chains of nearest neighbours. It uses up its copy.
inline Dendrogram average_linkage(Similarity similarity, const Run& run = {}) {
  const Index size = similarity.cols();
  detail::check_at_least("average_linkage", "the number of features", size, 1);
  detail::check_size("average_linkage", "rows", similarity.rows(), size);
  if (!std::isfinite(similarity.sum())) {
    detail::fail("average_linkage", "a similarity is not finite");
  }
  detail::ClusterLinks links(std::move(similarity));
  std::vector<Dendrogram::Merge> found;
  Vector heights = Vector::Constant(size, -infinity);
  Indices chain;
  for (Index start = 0; std::ssize(found) < size - 1;) {
    while (!links.is_open(start)) ++start;
    if (chain.empty()) chain.push_back(start);
    const Index a = chain.back();
    const Index before = chain[chain.size() - std::min<std::size_t>(chain.size(), 2)];
    const Index b = links.nearest(a, before);
    if (b != before) {
      chain.push_back(b);
      continue;
    }
    if (found.size() % 256 == 0) run.stop_if_cancelled();
    // Rounding must not put a merge below its parts.
    heights[a] = std::max({1.0 - links.between(a, b), heights[a], heights[b]});
    found.push_back({a, b, heights[a]});
    links.merge(a, b);
    chain.resize(chain.size() - 2);
  }
  detail::sort_by(found, [](const Dendrogram::Merge& merge) { return merge.height; });
  Indices node = index_range(0, size);
  for (Index m = 0; m < size - 1; ++m) {
    const Index kept = found[m].first;
    found[m] = {std::min(node[kept], node[found[m].second]),
                std::max(node[kept], node[found[m].second]), found[m].height};
    node[kept] = size + m;
  }
  return {std::move(found)};
}

}  // namespace omicast
