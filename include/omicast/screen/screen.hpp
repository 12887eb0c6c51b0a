#pragma once

#include <concepts>
#include <omicast/screen/correlation.hpp>
#include <omicast/stats/descriptive.hpp>
#include <omicast/workflow/fit.hpp>
#include <omicast/workflow/held_out.hpp>
#include <omicast/workflow/pipeline.hpp>
#include <omicast/workflow/selection.hpp>
#include <queue>
#include <utility>

namespace omicast {

/// Gives each column a score, higher for a more promising one and undefined for one to skip.
template <class S, class Y>
concept FeatureScore = requires(const S& score, const Features& x, const Y& y, const Run& run) {
  { score(x, y, run) } -> std::convertible_to<Vector>;
};

/// The best `most` omics columns that have a score, best first. Ties go to the earlier column.
inline Indices rank_features(const Features& x, Vector scores, Index most) {
  detail::check_at_least("rank_features", "most", most, 0);
  detail::check_size("rank_features", "scores", scores.size(), x.cols());
  for (const Index j : x.covariate_columns()) scores[j] = undefined;
  if (Vector known = defined_values(scores); most > 0 && most < known.size() / 4) {
    // Only those that can be among the best need sorting.
    detail::select_nth(known.data(), known.data() + known.size() - most,
                       known.data() + known.size());
    const double bar = known[known.size() - most];
    for (double& score : scores) score = score >= bar ? score : undefined;
  }
  Indices ranking = rising_order(-scores);
  if (std::ssize(ranking) > most) ranking.resize(most);
  return ranking;
}

namespace detail {

/// The columns that may be among the best, in rising order. Estimates are right to six digits, or
/// else infinite, and undefined for columns to skip.
inline Indices shortlist(const Vector& estimates, Index keep) {
  std::priority_queue<double, std::vector<double>, std::greater<>> best;
  double bar = keep > 0 ? -infinity : infinity;
  for (const double estimate : estimates) {
    if (!(estimate > bar) || estimate == infinity) continue;
    best.push(estimate);
    if (std::ssize(best) > keep) best.pop();
    if (std::ssize(best) == keep) bar = best.top();
  }
  bar = bar * (1 - 1e-5) - 1e-9;
  Indices columns;
  for (Index j = 0; j < estimates.size(); ++j) {
    if (estimates[j] >= bar) columns.push_back(j);
  }
  return columns;
}

}  // namespace detail

struct Screening : Selection {
  Vector scores{};
  /// The omics columns without a score, such as constant ones.
  Index skipped = 0;

  [[nodiscard]] Fields details() const { return Fields().set("scores", scores); }
};

/// Keeps the features that score best one at a time.
template <class Score = Correlation>
struct Screen {
  Score score{};
  Index keep = 100;

  template <Outcome Y>
    requires FeatureScore<Score, Y>
  [[nodiscard]] Screening fit(const Features& x, const Y& y, const Run& run) const {
    detail::check_at_least("Screen", "keep", keep, 0);
    Vector scores = score(x, y, run);
    Selection best(x, rank_features(x, scores, keep));
    const Index skipped = detail::pick(scores, x.omics_columns()).array().isNaN().count();
    return {std::move(best), std::move(scores), skipped};
  }

  /// For a score that can estimate itself in many folds at once. Only the features that may be
  /// among the best are then scored exactly, so these models hold no `scores`.
  template <Outcome Y>
    requires requires(const Score& own, const Features& x, const Y& y, const Run& run) {
      own.estimates(x, y, Splits(), run);
    }
  [[nodiscard]] std::vector<Screening> fit_folds(const Features& x, const Y& y,
                                                 const Splits& splits, const Run& run) const {
    detail::check_at_least("Screen", "keep", keep, 0);
    // A batch holds a number for each feature and fold, which must stay small beside x.
    const Index batch = std::clamp<Index>(x.rows() / 5, 1, 50);
    const Indices covariates = x.covariate_columns();
    std::vector<Screening> models(splits.size(), {Selection(x, {})});
    for (Index first = 0; first < std::ssize(splits); first += batch) {
      const Splits some(splits.begin() + first,
                        splits.begin() + std::min(first + batch, std::ssize(splits)));
      Matrix estimates = score.estimates(x, y, some, run);
      for (const Index j : covariates) estimates.row(j).setConstant(undefined);
      parallel_for(std::ssize(some), run, [&](Index s, const Run& own) {
        const Indices columns = detail::shortlist(estimates.col(s), keep);
        const Indices best = detail::in_fold(splits, first + s, y.size(), [&](const Indices& rows) {
          return fit(x.select_columns(columns).select_rows(rows), y.select_rows(rows), own)
              .selected();
        });
        models[first + s] = {Selection(x, detail::pick(columns, best), covariates)};
      });
    }
    return models;
  }
};

}  // namespace omicast
