#pragma once

#include <algorithm>
#include <mutex>
#include <omicast/core/cluster.hpp>
#include <omicast/screen/screen.hpp>
#include <omicast/workflow/splits.hpp>
#include <utility>
#include <vector>

namespace omicast {

namespace detail {

/// The best few of many columns, in memory for a few. Ties go to the earlier column.
class Leaders {
 public:
  explicit Leaders(Index most = 0) : most_(most) {}

  void offer(Index column, double score) {
    if (!is_defined(score) || score < bar_) return;
    entries_.emplace_back(-score, column);
    if (std::ssize(entries_) / 2 > most_) trim();
  }

  void merge(const Leaders& other) {
    for (const auto& [loss, column] : other.entries_) offer(column, -loss);
  }

  void carry(Parcel& parcel) { parcel(most_, bar_, entries_); }

  /// Best first.
  Indices columns() {
    trim();
    Indices best(entries_.size());
    std::ranges::transform(entries_, best.begin(), &std::pair<double, Index>::second);
    return best;
  }

 private:
  void trim() {
    std::ranges::sort(entries_);
    if (std::ssize(entries_) <= most_) return;
    bar_ = -entries_[most_].first;
    entries_.resize(most_);
  }

  Index most_;
  double bar_ = -infinity;
  std::vector<std::pair<double, Index>> entries_;
};

}  // namespace detail

/// `Screen` for features that are costly to read, such as those of a k-mer store. It reads each
/// once, even for all folds of a cross-validation, and keeps no score but the best. The score of a
/// feature must not depend on the other features.
template <class Score = Correlation>
struct StreamScreen {
  Score score{};
  Index keep = 100;

  template <Outcome Y>
    requires FeatureScore<Score, Y>
  [[nodiscard]] Selection fit(const Features& x, const Y& y, const Run& run) const {
    return {x, rank(x, y, {{}}, {run.seed}, run).front()};
  }

  template <Outcome Y>
    requires FeatureScore<Score, Y>
  [[nodiscard]] std::vector<Selection> fit_folds(const Features& x, const Y& y,
                                                 const Splits& splits, const Run& run) const {
    std::vector<std::uint64_t> seeds(splits.size());
    for (std::size_t s = 0; s < seeds.size(); ++s) seeds[s] = run.for_task(s).for_task(0).seed;
    std::vector<Selection> models;
    for (Indices& best : rank(x, y, splits, seeds, run)) models.emplace_back(x, std::move(best));
    return models;
  }

  /// The best columns in the training samples of each split, each scored with its own seed. A split
  /// may hold out nothing.
  template <Outcome Y>
    requires FeatureScore<Score, Y>
  [[nodiscard]] std::vector<Indices> rank(const Features& x, const Y& y, const Splits& splits,
                                          const std::vector<std::uint64_t>& seeds,
                                          const Run& run) const {
    constexpr Index values_per_block = 1 << 20;
    detail::check_cohort("StreamScreen", x, y);
    detail::check_at_least("StreamScreen", "keep", keep, 0);
    detail::check_size("StreamScreen", "seeds", std::ssize(seeds), std::ssize(splits));
    for (const Split& split : splits) {
      detail::check_indices("StreamScreen", "test", split.test, y.size());
    }
    const Features covariates = x.select_columns(x.covariate_columns());
    const Index width = detail::ceil_div(values_per_block, x.rows());
    const Index blocks = detail::ceil_div(x.cols(), width);
    std::vector leaders(splits.size(), detail::Leaders(keep));
    std::mutex mutex;
    const auto score_block = [&](Index block, const Run& own) {
      Indices columns = index_range(block * width, std::min(width, x.cols() - block * width));
      std::erase_if(columns, [&](Index j) { return x.block(j) == Features::covariate_block; });
      const Features values = with_covariates(x.select_columns(columns).in_memory(), covariates);
      for (std::size_t s = 0; s < splits.size(); ++s) {
        const Indices rows = complement(splits[s].test, y.size());
        Run fold = own;
        fold.seed = seeds[s];
        const Vector scores = score(values.select_rows(rows), y.select_rows(rows), fold);
        detail::check_size("StreamScreen", "scores", scores.size(), values.cols());
        const std::scoped_lock lock(mutex);
        for (Index k = 0; k < std::ssize(columns); ++k) leaders[s].offer(columns[k], scores[k]);
      }
    };
    // Each rank of a cluster reads one range of the features, and only the best of it travel.
    const Index ranges = run.cluster ? run.cluster->size() : 1;
    const auto score_range = [&](Index range, const Run& own) {
      Run within = own;
      within.progress = run.progress;
      const Index first = blocks * range / ranges;
      parallel_for(
          blocks * (range + 1) / ranges - first, within,
          [&](Index k, const Run& part) { score_block(first + k, part); }, "blocks of features");
      return std::exchange(leaders, std::vector(splits.size(), detail::Leaders(keep)));
    };
    for (const auto& of_range :
         parallel_map<std::vector<detail::Leaders>>(ranges, run, score_range)) {
      for (std::size_t s = 0; s < splits.size(); ++s) leaders[s].merge(of_range[s]);
    }
    std::vector<Indices> best(splits.size());
    std::ranges::transform(leaders, best.begin(), &detail::Leaders::columns);
    return best;
  }
};

}  // namespace omicast
