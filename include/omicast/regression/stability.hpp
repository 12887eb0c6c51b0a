#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/regression/elastic_net.hpp>
#include <omicast/stats/descriptive.hpp>
#include <omicast/workflow/selection.hpp>
#include <ranges>
#include <utility>
#include <vector>

/// Stability selection (Meinshausen and Buehlmann 2010): keep what most subsamples choose.
namespace omicast {

struct StableSet : Selection {
  /// For each column, the share of subsamples that chose it; 0 for covariates.
  Vector frequency{};
  /// The frequency that was needed. Infinite if none would keep the error bound.
  double threshold = undefined;
  /// With `BoundedStability`, at most how many of the kept features are expected to be noise.
  double false_selections = undefined;

  [[nodiscard]] Fields details() const {
    return Fields().set("frequency", frequency).set("threshold", threshold);
  }
};

/// Selects the first features to enter the elastic net's path.
struct FirstToEnter {
  Index keep = 10;
  double alpha = 1;
  bool standardize = true;

  template <Outcome Y>
  [[nodiscard]] Selection fit(const Features& x, const Y& y, const Run& run) const {
    const detail::NetProblem problem(x, y, options(), run);
    return {x, choose(x, problem, problem.whole(run), run)};
  }

  [[nodiscard]] NetOptions options() const {
    detail::check_at_least("FirstToEnter", "keep", keep, 1);
    detail::check_positive("FirstToEnter", "alpha", alpha);
    return {.alpha = alpha, .standardize = standardize, .min_penalty_share = 0.01};
  }

  /// Of features that enter at the same penalty, the strongest come first.
  [[nodiscard]] Indices choose(const Features& x, const detail::NetProblem& problem,
                               const detail::NetProblem::Sample& sample, const Run& run) const {
    Indices chosen;
    (void)problem.path(
        sample, problem.penalties(sample, run), run, [&](const detail::NetSolver& solver) {
          const LinearModel model = solver.model();
          const Vector effects =
              model.coefficients.cwiseProduct(detail::pick(sample.spreads, model.columns));
          for (const Index j : detail::pick(model.columns, rising_order(-effects.cwiseAbs()))) {
            const bool is_new =
                x.block(j) != Features::covariate_block && std::ranges::count(chosen, j) == 0;
            if (is_new && std::ssize(chosen) < keep) chosen.push_back(j);
          }
          return std::ssize(chosen) < keep;
        });
    return chosen;
  }
};

namespace detail {

/// What a step chooses from the training samples of each split.
using Chooser = std::function<std::vector<Indices>(const Splits& splits, const Run& run)>;

template <Outcome Y, Recipe<Y> R>
Chooser refitting_chooser(const R& step, const Features& x, const Y& y) {
  return [&](const Splits& splits, const Run& run) {
    std::vector<Indices> chosen;
    for (const Split& split : splits) {
      const Indices rows = complement(split.test, y.size());
      chosen.push_back(
          fit(step, x.select_rows(rows), y.select_rows(rows), run.for_task(chosen.size()))
              .features());
    }
    return chosen;
  };
}

template <Outcome Y, Recipe<Y> R>
Chooser chooser_of(const R& step, const Features& x, const Y& y, const Run& /*run*/) {
  return refitting_chooser(step, x, y);
}

/// At a fixed penalty, subsamples share the sketch and start from the whole cohort's solution.
template <Outcome Y>
Chooser chooser_of(const ElasticNet& net, const Features& x, const Y& y, const Run& run) {
  if (!net.penalty || net.alpha == 0) return refitting_chooser(net, x, y);
  const auto problem = std::make_shared<const NetProblem>(x, y, net.options(), run);
  const NetPath whole = problem->path(problem->whole(run), net.options().penalties, run);
  return [problem, whole](const Splits& splits, const Run& own) {
    std::vector<Indices> chosen;
    for (const NetProblem::Sample& sample : problem->without(splits, own)) {
      NetSolver solver = problem->solver(sample, own);
      solver.start_from(whole.models.front());
      solver.solve(whole.penalties[0]);
      chosen.push_back(solver.model().columns);
    }
    return chosen;
  };
}

template <Outcome Y>
Chooser chooser_of(const FirstToEnter& first, const Features& x, const Y& y, const Run& run) {
  const auto problem = std::make_shared<const NetProblem>(x, y, first.options(), run);
  return [problem, &first, &x](const Splits& splits, const Run& own) {
    std::vector<Indices> chosen;
    for (const NetProblem::Sample& sample : problem->without(splits, own)) {
      chosen.push_back(first.choose(x, *problem, sample, own));
    }
    return chosen;
  };
}

/// How often each column is chosen over the splits that `draw(repeats, seed)` makes.
inline Vector choice_frequencies(const Features& x, const Chooser& choose, Index repeats,
                                 const std::function<Splits(Index, std::uint64_t)>& draw,
                                 const Run& run) {
  // A batch holds a number for each feature and subsample, which must stay small beside x.
  const Index batch = std::clamp<Index>(x.rows() / 12, 1, 24);
  std::vector<std::vector<Indices>> chosen(ceil_div(repeats, batch));
  const auto work = [&](Index b, const Run& own) {
    chosen[b] = choose(draw(std::min(batch, repeats - b * batch), own.seed), own.for_task(0));
  };
  parallel_for(std::ssize(chosen), run, work, "batches of subsamples");
  Vector counts = Vector::Zero(x.cols());
  double total = 0;
  for (const Indices& columns : chosen | std::views::join) {
    ++total;
    for (const Index j : columns) counts[j] += x.block(j) == Features::covariate_block ? 0 : 1;
  }
  return counts / total;
}

/// A penalty for standardised features suits raw ones only if they spread about as logs of
/// expression do. This is the factor by which the wider features miss that range.
inline double unit_against_logs(const Features& x, const Run& run) {
  Vector sds = Vector::Constant(x.cols(), undefined);
  for_each_column(x, run, [&](Index j, const ColumnRef& values) {
    const double sd = standard_deviation(values);
    if (sd > 0 && x.block(j) != Features::covariate_block) sds[j] = sd;
  });
  const double wide = quantile(defined_values(sds), 0.9);
  return is_defined(wide) ? wide / std::clamp(wide, 0.6, 1.4) : 1;
}

inline StableSet stable_set(const Features& x, Vector frequency, double threshold) {
  Indices kept = rising_order(-frequency);
  std::erase_if(kept, [&](Index j) { return frequency[j] < threshold; });
  return {Selection(x, std::move(kept)), std::move(frequency), threshold};
}

}  // namespace detail

/// Keeps the features that `step` uses in enough subsamples, the most frequent first. The step is
/// any selector or predictor. Subsamples are stratified and hold whole patients.
template <class Inner>
struct Stability {
  Inner step{};
  Index subsamples = 2000;
  /// Of the patients, in each subsample.
  double patient_share = 0.75;
  double threshold = 0.5;

  template <Outcome Y>
    requires Recipe<Inner, Y>
  [[nodiscard]] StableSet fit(const Features& x, const Y& y, const Run& run) const {
    detail::check_cohort("Stability", x, y);
    detail::check_between("Stability", "subsamples", static_cast<double>(subsamples), 1, 1e6);
    detail::check_between("Stability", "patient_share", patient_share, 0, 1);
    detail::check_between("Stability", "threshold", threshold, 1e-6, 1);
    const auto draw = [&](Index repeats, std::uint64_t seed) {
      return HoldOut{1 - patient_share, repeats}.split(y, seed);
    };
    return detail::stable_set(
        x,
        detail::choice_frequencies(x, detail::chooser_of(step, x, y, run), subsamples, draw, run),
        threshold);
  }
};

/// `Stability` around the lasso, at the one penalty that cross-validation chooses on all training
/// samples (Nguyen et al. 2021).
struct StableLasso {
  /// One draw of the folds would leave the size of the panel to chance, so there are five.
  ElasticNet lasso{
      .rule = PenaltyRule::one_standard_error, .error = NetError::squared, .folds = {.repeats = 5}};
  Index subsamples = 2000;
  double patient_share = 0.75;
  double threshold = 0.5;
  /// If set, it overrules `lasso.standardize` in the subsamples alone. The paper has `false`, which
  /// favours features of wide spread.
  std::optional<bool> standardize_subsamples{};

  template <Outcome Y>
  [[nodiscard]] StableSet fit(const Features& x, const Y& y, const Run& run) const {
    ElasticNet fixed = lasso;
    fixed.penalty = lasso.fit(x, y, run.for_task(0)).penalty;
    fixed.standardize = standardize_subsamples.value_or(lasso.standardize);
    if (lasso.standardize && !fixed.standardize) {
      fixed.penalty = fixed.penalty.value_or(1) * detail::unit_against_logs(x, run);
    }
    return Stability<ElasticNet>{fixed, subsamples, patient_share, threshold}.fit(x, y,
                                                                                  run.for_task(1));
  }
};

enum class StabilityBound : std::uint8_t {
  /// Meinshausen and Buehlmann's, which with complementary pairs needs no assumption.
  general,
  /// Shah and Samworth's (2013) tighter one, for frequencies with a single mode.
  unimodal,
};

/// At most how many features of no more than average appeal are expected to reach `threshold`, when
/// each half of `pairs` splits chooses `chosen` of the `features`. Infinite where nothing is known.
inline double stability_bound(StabilityBound bound, double threshold, double chosen, Index features,
                              Index pairs) {
  const double share = chosen / static_cast<double>(features);
  const double sliver = 0.5 / static_cast<double>(pairs);
  if (threshold <= 0.5) return infinity;
  const double general = chosen * share / (2 * threshold - 1);
  const double lowest = 0.5 + std::min(share * share, sliver + 0.75 * share * share);
  if (bound == StabilityBound::general || 3 * share * share > 1 || threshold <= lowest ||
      threshold < 0.5 + 1.5 * sliver) {
    return general;
  }
  return chosen * share *
         (threshold <= 0.75 ? 1 / (2 * (2 * threshold - 1 - sliver))
                            : 4 * (1 - threshold + sliver) / (1 + 2 * sliver));
}

/// Stability selection over complementary halves, at the lowest threshold that bounds the expected
/// number of false selections. The fewer features the step chooses, the lower that is.
template <class Inner = FirstToEnter>
struct BoundedStability {
  Inner step{};
  double false_selections = 1;
  Index pairs = 50;
  StabilityBound bound = StabilityBound::general;

  template <Outcome Y>
    requires Recipe<Inner, Y>
  [[nodiscard]] StableSet fit(const Features& x, const Y& y, const Run& run) const {
    detail::check_cohort("BoundedStability", x, y);
    detail::check_positive("BoundedStability", "false_selections", false_selections);
    detail::check_between("BoundedStability", "pairs", static_cast<double>(pairs), 1, 1e6);
    const auto draw = [&](Index repeats, std::uint64_t seed) {
      return KFold{2, repeats}.split(y, seed);
    };
    const Vector frequency =
        detail::choice_frequencies(x, detail::chooser_of(step, x, y, run), pairs, draw, run);
    for (Index needed = pairs + 1; needed <= 2 * pairs; ++needed) {
      const double threshold = static_cast<double>(needed) / static_cast<double>(2 * pairs);
      const double expected =
          stability_bound(bound, threshold, frequency.sum(), std::ssize(x.omics_columns()), pairs);
      if (expected > false_selections) continue;
      StableSet set = detail::stable_set(x, frequency, threshold);
      set.false_selections = expected;
      return set;
    }
    return detail::stable_set(x, frequency, infinity);
  }
};

}  // namespace omicast
