#pragma once

#include <omicast/workflow/pipeline.hpp>
#include <omicast/workflow/tune.hpp>
#include <utility>
#include <vector>

/// Pipelines that share their first step, which is then fitted once in each fold.
namespace omicast {

namespace detail {

inline Features settled(const Features& x) {
  constexpr Index few = 64;
  return x.cols() <= few ? x.in_memory() : x;
}

}  // namespace detail

/// What `cross_validate(first | rest, ...)` gives for each of the `rests`.
template <Outcome Y, Transformer<Y> First, Predictor<Y> Rest, Splitter<Y> S = KFold>
std::vector<CrossValidation> cross_validate_after(const First& first,
                                                  const std::vector<Rest>& rests, const Features& x,
                                                  const Y& y, const S& splitter = {},
                                                  const Run& run = {}) {
  const std::pair<Splits, Run> plan = detail::plan_folds(x, y, splitter, run);
  const Splits& splits = plan.first;
  std::vector<ModelOf<First, Y>> shared;
  if constexpr (SharesFits<First, Y>) shared = first.fit_folds(x, y, splits, plan.second);
  const auto fit_all = [&](Index s, const Indices& train, const Run& own) {
    const Y outcome = y.select_rows(train);
    const auto start = shared.empty()
                           ? detail::fit_step(first, x.select_rows(train), outcome, own.for_task(0))
                           : shared[s];
    const Features middle = detail::settled(detail::apply(start, x.select_rows(train)));
    const Features tested = detail::settled(detail::apply(start, x.select_rows(splits[s].test)));
    std::vector<HeldOut> of_rests;
    for (const Rest& rest : rests) {
      const auto model = detail::fit_step(rest, middle, outcome, own.for_task(1));
      const Indices inputs = detail::transformer_inputs(
          start, x.cols(), detail::predictor_inputs(model, middle.cols()));
      of_rests.push_back({model.predict(tested), detail::marks_of(inputs, x.cols())});
    }
    return of_rests;
  };
  auto folds = detail::map_folds<std::vector<HeldOut>>(splits, y.size(), plan.second, fit_all);

  std::vector<CrossValidation> results(rests.size());
  parallel_for(std::ssize(rests), run, [&](Index r, const Run&) {
    std::vector<HeldOut> held_out(folds.size());
    for (std::size_t s = 0; s < folds.size(); ++s) held_out[s] = std::move(folds[s][r]);
    results[r] = detail::judge_folds(y, splits, std::move(held_out), default_metric(y));
  });
  return results;
}

/// `Tune` over `first | candidate` for each candidate. It uses fewer folds if it must.
template <class First, class Candidate>
struct TuneAfter {
  First first{};
  std::vector<Candidate> candidates{};
  KFold folds{};

  template <Outcome Y>
    requires Transformer<First, Y> && Predictor<Candidate, Y>
  [[nodiscard]] std::vector<CrossValidation> compare(const Features& x, const Y& y,
                                                     const Run& run) const {
    detail::check_at_least("TuneAfter", "the number of candidates", std::ssize(candidates), 1);
    return cross_validate_after(first, candidates, x, y, detail::fillable(folds, y), run);
  }

  /// Refits the winner of a comparison.
  template <Outcome Y>
    requires Transformer<First, Y> && Predictor<Candidate, Y>
  [[nodiscard]] auto fit_best(const std::vector<CrossValidation>& compared, const Features& x,
                              const Y& y, const Run& run) const {
    detail::check_size("TuneAfter", "results", std::ssize(compared), std::ssize(candidates));
    std::vector<Estimate> estimates(compared.size());
    std::ranges::transform(compared, estimates.begin(), &CrossValidation::estimate);
    const Index chosen = detail::best_of(estimates);
    auto model = Pipeline<First, Candidate>{first, candidates[chosen]}.fit(x, y, run);
    Indices columns = model.inputs();
    return TunedModel<decltype(model)>{std::move(model), chosen, std::move(estimates),
                                       std::move(columns)};
  }

  template <Outcome Y>
    requires Transformer<First, Y> && Predictor<Candidate, Y>
  [[nodiscard]] auto fit(const Features& x, const Y& y, const Run& run) const {
    return fit_best(compare(x, y, run), x, y, run);
  }
};

}  // namespace omicast
