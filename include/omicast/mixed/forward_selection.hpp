#pragma once

#include <algorithm>
#include <atomic>
#include <omicast/mixed/detail/growing_panel.hpp>
#include <omicast/mixed/detail/ranked_features.hpp>
#include <omicast/workflow/patient_means.hpp>
#include <omicast/workflow/selection.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace omicast {

/// A feature that forward selection kept, and the panel's state once it was in.
struct SelectionStep {
  Index feature = 0;
  /// Its place in the ranking, from 0.
  Index rank = 0;
  /// Leave-one-out, but on the samples that chose the panel, and so optimistic.
  double predictability = undefined;
  double lambda = undefined;
};

struct SelectionPath : Selection {
  std::vector<SelectionStep> steps{};
};

namespace detail {

/// The first of `count` candidates, from rank `first` on, that beats `to_beat`.
inline std::optional<SelectionStep> first_gain_in_batch(const GrowingPanel& panel,
                                                        const RankedFeatures& ranked, Index first,
                                                        Index count, double to_beat) {
  const auto [predictability, lambda] = panel.score(ranked.read(first, count));
  for (Index j = 0; j < count; ++j) {
    if (predictability[j] > to_beat) {
      return SelectionStep{ranked.ranking()[first + j], first + j, predictability[j], lambda[j]};
    }
  }
  return std::nullopt;
}

/// Work past a gain is wasted, so batches start small and threads join only in a long dry spell.
inline std::optional<SelectionStep> first_gain(const GrowingPanel& panel,
                                               const RankedFeatures& ranked, Index first,
                                               double to_beat, const Run& run) {
  constexpr Index batch = 64;
  for (const Index size : {8, 16, 32}) {
    const Index count = std::min(size, ranked.size() - first);
    if (count == 0) return std::nullopt;
    if (auto gain = first_gain_in_batch(panel, ranked, first, count, to_beat)) return gain;
    first += count;
  }
  const Index batches = ceil_div(ranked.size() - first, batch);
  std::vector<std::optional<SelectionStep>> gains(batches);
  std::atomic<Index> next = 0;
  std::atomic<bool> found = false;
  parallel_for(std::min<Index>(run.threads, batches), run, [&](Index, const Run& own) {
    while (!found) {
      const Index b = next++;
      if (b >= batches) return;
      own.stop_if_cancelled();
      const Index start = first + b * batch;
      gains[b] = first_gain_in_batch(panel, ranked, start, std::min(batch, ranked.size() - start),
                                     to_beat);
      if (gains[b]) found = true;
    }
  });
  const auto earliest =
      std::ranges::find_if(gains, [](const auto& gain) { return gain.has_value(); });
  return earliest != gains.end() ? *earliest : std::nullopt;
}

}  // namespace detail

/// The forward selection of Li et al. (2021). It starts with the two features that correlate most
/// with the trait, takes the others in rank order, and keeps one only if the exact leave-one-out
/// predictability of BLUP, with lambda estimated anew, rises.
inline std::vector<SelectionStep> forward_selection(const Features& x, const Continuous& y,
                                                    Index max_features = no_limit,
                                                    const Run& run = {}) {
  constexpr Index kept_regardless = 2;
  constexpr double rounding = 1e-10;
  detail::check_at_least("forward_selection", "max_features", max_features, 1);
  const detail::RankedFeatures ranked("forward_selection", x, y, no_limit, run);
  detail::GrowingPanel panel(ranked.trait());
  std::vector<SelectionStep> steps;
  for (Index next = 0; next < ranked.size() && std::ssize(steps) < max_features;) {
    const double to_beat =
        next < kept_regardless ? -infinity : steps.back().predictability + rounding;
    const std::optional<SelectionStep> gain = detail::first_gain(panel, ranked, next, to_beat, run);
    if (!gain) break;
    steps.push_back(*gain);
    panel.add(ranked.read(gain->rank, 1), run);
    next = gain->rank + 1;
    run.report("features", next, ranked.size());
  }
  run.report("features", ranked.size(), ranked.size());
  return steps;
}

/// `forward_selection` as a selector. Follow it with `Blup`.
struct ForwardSelection {
  Index max_features = no_limit;

  [[nodiscard]] SelectionPath fit(const Features& x, const Continuous& y, const Run& run) const {
    detail::check_cohort("ForwardSelection", x, y);
    const auto [own_x, own_y] = patient_means(x, y);
    std::vector<SelectionStep> steps = forward_selection(own_x, own_y, max_features, run);
    Indices selected;
    for (const SelectionStep& step : steps) selected.push_back(step.feature);
    return {Selection(x, std::move(selected)), std::move(steps)};
  }
};

}  // namespace omicast
