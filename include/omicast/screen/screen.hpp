#pragma once

#include <concepts>
#include <omicast/screen/correlation.hpp>
#include <omicast/stats/descriptive.hpp>
#include <omicast/workflow/fit.hpp>
#include <omicast/workflow/pipeline.hpp>
#include <omicast/workflow/selection.hpp>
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
};

}  // namespace omicast
