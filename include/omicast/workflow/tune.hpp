#pragma once

#include <initializer_list>
#include <omicast/workflow/cross_validate.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace omicast {

template <PredictorModel Model>
struct TunedModel {
  /// The winning candidate, refitted to all training samples.
  Model model;
  Index chosen = 0;
  /// Of each candidate. The winner's is optimistic: it won on these very folds.
  std::vector<Estimate> inner_estimates{};
  Indices columns{};

  [[nodiscard]] Vector predict(const Features& x) const { return model.predict(x); }
  [[nodiscard]] const Indices& inputs() const { return columns; }
  [[nodiscard]] Indices background() const { return detail::background_of(model); }
  [[nodiscard]] Fields save() const { return detail::saved(model); }
  [[nodiscard]] Fields details() const {
    return detail::details_of(model).set("candidate", static_cast<double>(chosen));
  }
};

namespace detail {

template <class Folds>
Folds inner_folds() {
  Folds folds{};
  if constexpr (std::same_as<Folds, KFold>) folds.folds = 5;
  return folds;
}

inline Index best_of(const std::vector<Estimate>& estimates) {
  Vector losses(estimates.size());
  std::ranges::transform(estimates, losses.data(), [](const Estimate& own) { return -own.value; });
  const Indices ranking = rising_order(losses);
  if (ranking.empty()) fail("Tune", "the metric is undefined in every inner fold");
  return ranking.front();
}

}  // namespace detail

/// Picks one of several predictors by cross-validation within the training samples. It is a recipe,
/// so an outer `cross_validate` repeats the choice in each of its folds. Ties go to the earlier.
template <class Candidate, class Folds = KFold>
struct Tune {
  std::vector<Candidate> candidates{};
  /// A `KFold` takes fewer folds if it must.
  Folds folds = detail::inner_folds<Folds>();

  template <Outcome Y>
    requires Predictor<Candidate, Y>
  [[nodiscard]] TunedModel<ModelOf<Candidate, Y>> fit(const Features& x, const Y& y,
                                                      const Run& run) const {
    detail::check_at_least("Tune", "the number of candidates", std::ssize(candidates), 1);
    Folds inner = folds;
    if constexpr (std::same_as<Folds, KFold>) inner = detail::fillable(folds, y);
    std::vector<Estimate> estimates;
    for (const Candidate& candidate : candidates) {
      estimates.push_back(cross_validate(candidate, x, y, inner, run.quiet()).estimate);
      run.report("candidates", std::ssize(estimates), std::ssize(candidates));
    }
    const Index chosen = detail::best_of(estimates);
    auto model = detail::fit_step(candidates[chosen], x, y, run);
    Indices columns = detail::predictor_inputs(model, x.cols());
    return {std::move(model), chosen, std::move(estimates), std::move(columns)};
  }
};

/// Tunes over `make(value)` for each of the values.
template <class Value, std::invocable<const Value&> Make, class Folds = KFold>
auto tune(const std::vector<Value>& values, const Make& make, Folds folds = KFold{.folds = 5}) {
  Tune<std::invoke_result_t<const Make&, const Value&>, Folds> recipe{.folds = std::move(folds)};
  for (const Value& value : values) recipe.candidates.push_back(make(value));
  return recipe;
}

template <class Value, std::invocable<const Value&> Make, class Folds = KFold>
auto tune(std::initializer_list<Value> values, const Make& make, Folds folds = KFold{.folds = 5}) {
  return tune(std::vector(values), make, std::move(folds));
}

}  // namespace omicast
