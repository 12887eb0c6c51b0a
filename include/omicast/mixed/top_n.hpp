#pragma once

#include <omicast/mixed/detail/curve_tracer.hpp>
#include <omicast/workflow/patient_means.hpp>
#include <omicast/workflow/selection.hpp>
#include <utility>

namespace omicast {

/// BLUP on the N features that correlate most with the trait, for every N. Element N - 1 is for N.
struct TopNCurve {
  Indices ranking{};
  /// Leave-one-out, but on the samples that ranked the features, and so optimistic.
  Vector predictability{};
  Vector lambda{};

  /// The N at the curve's peak; 0 if no feature varies.
  [[nodiscard]] Index best_size() const {
    Index best = -1;
    if (predictability.size() > 0) predictability.maxCoeff(&best);
    return best + 1;
  }
};

/// The curve of Li et al. (2021), with exact PRESS and with lambda estimated anew for each N.
inline TopNCurve top_n_curve(const Features& x, const Continuous& y, Index max_features = no_limit,
                             const Run& run = {}) {
  detail::check_at_least("top_n_curve", "max_features", max_features, 1);
  const detail::RankedFeatures ranked("top_n_curve", x, y, max_features, run);
  const detail::CurveTracer tracer(ranked, run);
  return {ranked.ranking(), tracer.predictability(), tracer.lambda()};
}

struct TopNSelection : Selection {
  TopNCurve curve{};

  [[nodiscard]] Fields details() const {
    return Fields().set("predictability", curve.predictability).set("lambda", curve.lambda);
  }
};

/// Selects the top features up to the peak of `top_n_curve`. Follow it with `Blup`.
struct TopN {
  Index max_features = no_limit;

  [[nodiscard]] TopNSelection fit(const Features& x, const Continuous& y, const Run& run) const {
    detail::check_cohort("TopN", x, y);
    const auto [own_x, own_y] = patient_means(x, y);
    TopNCurve curve = top_n_curve(own_x, own_y, max_features, run);
    Selection best(x, Indices(curve.ranking.begin(), curve.ranking.begin() + curve.best_size()));
    return {std::move(best), std::move(curve)};
  }
};

}  // namespace omicast
