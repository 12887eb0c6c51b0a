#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <omicast/core/outcome.hpp>
#include <omicast/stats/strata.hpp>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

namespace omicast {

/// How events at the same time enter Cox's likelihood.
enum class Ties : std::uint8_t { efron, breslow };

namespace detail {

/// Who is at risk at each time with events, held so that sums over risk sets need no subtraction.
///
/// A risk set is a node with its members and all its ancestors' members. Without delayed entry the
/// nodes are a chain from the last time back. With it they are a segment tree, in which a sample
/// belongs to O(log n) nodes.
class RiskSets {
 public:
  static constexpr Index none = -1;

  struct Step {
    double time = 0;
    Index stratum = 0;
    /// The failing samples are the `events` places of `order()` before `end`.
    Index end = 0;
    Index events = 0;
  };

  /// Risks relative to the highest of their risk set, so that none overflows or vanishes.
  struct Risks {
    /// For each node, the highest log risk, and what brings its parent's sums to that level.
    Vector level{};
    Vector rescale{};
    Vector of_members{};
    /// For each failing sample, in order.
    Vector of_failing{};
  };

  /// `entry` may be empty. A sample is at risk after its entry.
  RiskSets(const Survival& y, const Strata& strata, const Vector& entry) {
    std::vector<std::pair<Index, Index>> spans;
    const std::vector<Survival::Tie> ties = y.ties();
    std::vector<Indices> members(strata.count());
    for (const Survival::Tie& tie : std::views::reverse(ties)) {
      for (const double event : {0.0, 1.0}) {
        for (const Index i : tie.samples) {
          if (y.event()[i] == event) members[strata.of(i)].push_back(i);
        }
      }
    }
    for (Index s = 0; s < strata.count(); ++s) add_stratum(y, s, members[s], entry, spans);
    if (entry.size() == 0) {
      link_chain(spans);
    } else {
      link_tree(spans);
    }
  }

  /// The samples that are ever at risk at an event: by stratum, latest first, and within a time the
  /// events last.
  [[nodiscard]] const Indices& order() const { return order_; }
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] Index nodes() const { return std::ssize(parents_); }
  [[nodiscard]] Index node_of(Index step) const { return first_leaf_ + step; }

  [[nodiscard]] Risks risks(const Vector& log_risk) const {
    Risks risks{Vector(nodes()), Vector::Ones(nodes()), Vector(members_.size()), Vector(events_)};
    for (Index node = 0; node < nodes(); ++node) {
      const double above = parents_[node] == none ? -infinity : risks.level[parents_[node]];
      double level = above;
      for (Index k = starts_[node]; k < starts_[node + 1]; ++k) {
        level = std::max(level, log_risk[members_[k]]);
      }
      for (Index k = starts_[node]; k < starts_[node + 1]; ++k) {
        risks.of_members[k] = log_risk[members_[k]] - level;
      }
      if (level > above) risks.rescale[node] = std::exp(above - level);
      risks.level[node] = level;
    }
    for (Index s = 0, event = 0; s < std::ssize(steps_); ++s) {
      for (Index i = steps_[s].end - steps_[s].events; i < steps_[s].end; ++i) {
        risks.of_failing[event++] = log_risk[i] - risks.level[node_of(s)];
      }
    }
    risks.of_members = risks.of_members.array().exp();
    risks.of_failing = risks.of_failing.array().exp();
    return risks;
  }

  /// For each node, the sum of risk times value over its risk set. Both have `width` numbers for
  /// each sample or node.
  template <class Width>
  void sum_over_samples(const Risks& risks, const double* values, Width width, double* sums) const {
    for (Index node = 0; node < nodes(); ++node) {
      double* sum = sums + node * width;
      std::fill_n(sum, Index{width}, 0.0);
      if (parents_[node] != none) {
        add_multiple(sum, risks.rescale[node], sums + parents_[node] * width, width);
      }
      for (Index k = starts_[node]; k < starts_[node + 1]; ++k) {
        add_multiple(sum, risks.of_members[k], values + members_[k] * width, width);
      }
    }
  }

  /// The transpose: adds to each sample its risk times the values of the nodes whose risk sets it
  /// is in. It uses up `values`.
  template <class Width>
  void sum_over_steps(const Risks& risks, double* values, Width width, double* sums) const {
    for (Index node = nodes() - 1; node >= 0; --node) {
      const double* value = values + node * width;
      if (parents_[node] != none) {
        add_multiple(values + parents_[node] * width, risks.rescale[node], value, width);
      }
      for (Index k = starts_[node]; k < starts_[node + 1]; ++k) {
        add_multiple(sums + members_[k] * width, risks.of_members[k], value, width);
      }
    }
  }

  /// A `Width` that the compiler knows.
  static constexpr std::integral_constant<Index, 1> scalar{};

 private:
  template <class Width>
  static void add_multiple(double* __restrict to, double factor, const double* __restrict from,
                           Width width) {
    for (Index j = 0; j < width; ++j) to[j] += factor * from[j];
  }

  /// Appends to `spans` the steps at which each sample is at risk.
  void add_stratum(const Survival& y, Index stratum, const Indices& samples, const Vector& entry,
                   std::vector<std::pair<Index, Index>>& spans) {
    const Index first_step = std::ssize(steps_);
    Indices own_step;
    for (const Index i : samples) {
      const bool is_tied = std::ssize(steps_) > first_step && steps_.back().time == y.time()[i];
      own_step.push_back(std::ssize(steps_) - (is_tied ? 1 : 0));
      if (y.event()[i] == 0) continue;
      if (!is_tied) steps_.push_back({.time = y.time()[i], .stratum = stratum});
      ++steps_.back().events;
      ++events_;
    }
    for (Index k = 0; k < std::ssize(samples); ++k) {
      const Index i = samples[k];
      Index end = std::ssize(steps_);
      if (entry.size() > 0) {
        const auto has_entered = [&](const Step& step) { return is_later(step.time, entry[i]); };
        end = std::partition_point(steps_.begin() + first_step, steps_.end(), has_entered) -
              steps_.begin();
      }
      if (own_step[k] >= end) continue;
      order_.push_back(i);
      spans.emplace_back(own_step[k], end);
      if (y.event()[i] == 1) steps_[own_step[k]].end = std::ssize(order_);
    }
  }

  void link_chain(const std::vector<std::pair<Index, Index>>& spans) {
    starts_ = {0};
    for (Index s = 0; s < std::ssize(steps_); ++s) {
      parents_.push_back(s > 0 && steps_[s - 1].stratum == steps_[s].stratum ? s - 1 : none);
      starts_.push_back(steps_[s].end);
    }
    members_ = index_range(0, std::ssize(spans));
  }

  void link_tree(const std::vector<std::pair<Index, Index>>& spans) {
    first_leaf_ = std::ssize(steps_);
    for (Index node = 0; node < 2 * first_leaf_; ++node) {
      parents_.push_back(node < 2 ? none : node / 2);
    }
    const auto for_each_membership = [&](const auto& visit) {
      for (Index k = 0; k < std::ssize(spans); ++k) {
        for (Index from = node_of(spans[k].first), to = node_of(spans[k].second); from < to;
             from /= 2, to /= 2) {
          if (from % 2 == 1) visit(from++, k);
          if (to % 2 == 1) visit(--to, k);
        }
      }
    };
    starts_.assign(nodes() + 1, 0);
    for_each_membership([&](Index node, Index /*sample*/) { ++starts_[node]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    members_.resize(starts_.back());
    for_each_membership([&](Index node, Index sample) { members_[--starts_[node]] = sample; });
  }

  Indices order_;
  std::vector<Step> steps_;
  Index events_ = 0;
  Index first_leaf_ = 0;
  /// A parent comes before its children.
  Indices parents_;
  Indices starts_;
  Indices members_;
};

}  // namespace detail
}  // namespace omicast
