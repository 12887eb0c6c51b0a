#pragma once

#include <concepts>
#include <functional>
#include <omicast/core/parallel.hpp>
#include <omicast/workflow/splits.hpp>
#include <omicast/workflow/step.hpp>
#include <vector>

namespace omicast {

/// What the model of one split makes of the samples it never saw.
struct HeldOut {
  Vector scores{};
  /// For each input column, whether the model uses it.
  std::vector<bool> uses{};
};

/// Is shown the model of each split, on any thread.
template <class Model>
using FoldInspector = std::function<void(Index fold, const Split& split, const Model& model)>;

/// Fits the recipe afresh for each split. Every shortcut must give the same result.
template <Outcome Y, Predictor<Y> R>
std::vector<HeldOut> refit_folds(const R& recipe, const Features& x, const Y& y,
                                 const Splits& splits, const Run& run,
                                 const FoldInspector<ModelOf<R, Y>>& inspect = {}) {
  std::vector<HeldOut> folds(splits.size());
  const auto refit = [&](Index s, const Run& fold_run) {
    const Indices train = complement(splits[s].test, y.size());
    const auto model =
        detail::fit_step(recipe, x.select_rows(train), y.select_rows(train), fold_run);
    const Indices inputs = detail::predictor_inputs(model, x.cols());
    detail::check_indices("cross_validate", "the model's inputs", inputs, x.cols());
    folds[s] = {model.predict(x.select_rows(splits[s].test)), std::vector<bool>(x.cols())};
    for (const Index j : inputs) folds[s].uses[j] = true;
    if (inspect) inspect(s, splits[s], model);
  };
  const auto refit_or_explain = [&](Index s, const Run& fold_run) {
    try {
      refit(s, fold_run);
    } catch (const InputError& error) {
      throw InputError(detail::concat(error.what(), " (in fold ", s + 1, " of ", splits.size(),
                                      ", which holds out ", splits[s].test.size(), " of ", y.size(),
                                      " samples)"));
    }
  };
  parallel_for(std::ssize(splits), run, refit_or_explain, "folds");
  return folds;
}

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
