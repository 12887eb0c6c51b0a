#pragma once

#include <boost/dynamic_bitset.hpp>
#include <concepts>
#include <functional>
#include <omicast/core/cluster.hpp>
#include <omicast/core/parallel.hpp>
#include <omicast/workflow/splits.hpp>
#include <omicast/workflow/step.hpp>
#include <vector>

namespace omicast {

/// What the model of one split makes of the samples it never saw.
struct HeldOut {
  Vector scores{};
  /// For each input column, whether the model uses it.
  boost::dynamic_bitset<> uses{};

  void carry(detail::Parcel& parcel) {
    std::size_t width = uses.size();
    std::vector<boost::dynamic_bitset<>::block_type> blocks;
    to_block_range(uses, std::back_inserter(blocks));
    parcel(scores, width, blocks);
    uses.resize(width);
    from_block_range(blocks.begin(), blocks.end(), uses);
  }
};

/// Is shown the model of each split, on any thread.
template <class Model>
using FoldInspector = std::function<void(Index fold, const Split& split, const Model& model)>;

namespace detail {

/// Runs `work` on the training rows of a split, and says in which one an error arose.
template <class Work>
auto in_fold(const Splits& splits, Index s, Index samples, const Work& work) {
  try {
    return work(complement(splits[s].test, samples));
  } catch (const InputError& error) {
    throw InputError(concat(error.what(), " (in fold ", s + 1, " of ", splits.size(),
                            ", which holds out ", splits[s].test.size(), " of ", samples,
                            " samples)"));
  }
}

/// The results of `work(fold, training rows, run)` for each split.
template <class Result>
std::vector<Result> map_folds(
    const Splits& splits, Index samples, const Run& run,
    const std::function<Result(Index, const Indices&, const Run&)>& work) {
  const auto task = [&](Index s, const Run& own) {
    return in_fold(splits, s, samples, [&](const Indices& train) { return work(s, train, own); });
  };
  return parallel_map<Result>(std::ssize(splits), run, task, "folds");
}

inline boost::dynamic_bitset<> marks_of(const Indices& inputs, Index width) {
  check_indices("cross_validate", "the model's inputs", inputs, width);
  boost::dynamic_bitset<> marks(width);
  for (const Index j : inputs) marks.set(j);
  return marks;
}

template <PredictorModel Model>
HeldOut hold_out(const Model& model, const Features& x, const Split& split) {
  boost::dynamic_bitset<> uses = marks_of(predictor_inputs(model, x.cols()), x.cols());
  return {model.predict(x.select_rows(split.test)), std::move(uses)};
}

}  // namespace detail

/// Fits the recipe afresh for each split. Every shortcut must give the same result.
template <Outcome Y, Predictor<Y> R>
std::vector<HeldOut> refit_folds(const R& recipe, const Features& x, const Y& y,
                                 const Splits& splits, const Run& run,
                                 const FoldInspector<ModelOf<R, Y>>& inspect = {}) {
  const auto refit = [&](Index s, const Indices& train, const Run& own) {
    const auto model = detail::fit_step(recipe, x.select_rows(train), y.select_rows(train), own);
    if (inspect) inspect(s, splits[s], model);
    return detail::hold_out(model, x, splits[s]);
  };
  Run folds = run;
  // Models do not travel, so a rank that is to see them all must fit them all.
  if (inspect) folds.cluster = nullptr;
  return detail::map_folds<HeldOut>(splits, y.size(), folds, refit);
}

/// A step that can be fitted to the training samples of many splits at once. For split s it uses
/// the seed that a pipeline would give it, that of `run.for_task(s).for_task(0)`.
template <class R, class Y>
concept SharesFits =
    requires(const R& recipe, const Features& x, const Y& y, const Splits& splits, const Run& run) {
      { recipe.fit_folds(x, y, splits, run) } -> std::same_as<std::vector<ModelOf<R, Y>>>;
    };

/// A predictor that can share work, such as a kernel, between folds.
template <class R, class Y>
concept SharesFolds =
    requires(const R& recipe, const Features& x, const Y& y, const Splits& splits, const Run& run) {
      { recipe.predict_folds(x, y, splits, run) } -> std::same_as<std::vector<HeldOut>>;
    };

/// `refit_folds`, by the recipe's shortcut if it has one.
template <Outcome Y, Predictor<Y> R>
std::vector<HeldOut> predict_folds(const R& recipe, const Features& x, const Y& y,
                                   const Splits& splits, const Run& run) {
  if constexpr (SharesFolds<R, Y>) {
    return recipe.predict_folds(x, y, splits, run);
  } else {
    return refit_folds(recipe, x, y, splits, run);
  }
}

}  // namespace omicast
