#pragma once

#include <chrono>
#include <mutex>
#include <omicast/workflow/choose.hpp>
#include <omicast/workflow/pipeline.hpp>
#include <optional>
#include <set>
#include <vector>

namespace omicast {

/// How one method did.
struct Compared {
  std::string name{};
  /// Empty if it failed.
  CrossValidation result{};
  /// The message of the first fold in which it failed, or nothing.
  std::string failure{};
  /// The mean time of one fit and its predictions. For a choice, that of all the fits it takes.
  double seconds = undefined;
  /// For a choice, the share of folds in which each method took part in it.
  Vector chosen{};
};

struct Comparison {
  /// In the order in which they were given.
  std::vector<Compared> methods{};
  /// The nested results of `Choose`, if they were asked for. The best of the `methods` won on these
  /// very folds and looks too good; these do not.
  Compared best{};
  Compared good{};

  /// The methods that have a value, the highest first.
  [[nodiscard]] Indices ranking() const {
    Vector losses(methods.size());
    for (Index m = 0; m < losses.size(); ++m) losses[m] = -methods[m].result.estimate.value;
    return rising_order(losses);
  }

  /// By how much one of the `methods` leads another, by `paired_difference`. The interval is
  /// corrected for all pairs of methods, so it holds even for a pair that the ranking suggested.
  [[nodiscard]] Estimate lead(Index a, Index b) const {
    detail::check_indices("Comparison::lead", "methods", {a, b}, std::ssize(methods));
    if (!methods[a].failure.empty() || !methods[b].failure.empty()) return {};
    const Index count = std::ssize(ranking());
    return paired_difference(methods[a].result, methods[b].result,
                             std::max<Index>(count * (count - 1) / 2, 1));
  }
};

template <Outcome Y>
struct CompareOptions {
  /// Whether to validate the choices among the methods too, which takes an inner cross-validation
  /// of each in each fold.
  bool choose = true;
  KFold inner_folds{.folds = 5};
  /// A step that precedes every method and choice, and is fitted once in each fold. Inner folds
  /// share it, so it should not look at the outcome.
  std::optional<AnyTransformer<Y>> preparation{};
};

namespace detail {

/// One method in one fold.
struct Attempt {
  HeldOut held_out{};
  std::string failure{};
  double seconds = 0;
  /// Empty if it cannot be chosen here.
  std::vector<HeldOut> inner{};
  double inner_seconds = 0;
  Moments refit{};

  void carry(Parcel& parcel) { parcel(held_out, failure, seconds, inner, inner_seconds, refit); }
};

inline double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <Outcome Y>
class Contest {
 public:
  Contest(const std::vector<Method<Y>>& methods, const Features& x, const Y& y,
          const std::pair<Splits, Run>& plan, const CompareOptions<Y>& options)
      : methods_(methods),
        x_(x),
        y_(y),
        splits_(plan.first),
        run_(plan.second),
        options_(options),
        folds_(std::ssize(splits_)),
        prepared_(folds_) {
    // The folds of a method are neighbours, so that threads and ranks get equal shares of each.
    attempts_ = parallel_map<Attempt>(
        std::ssize(methods) * folds_, run_,
        [&](Index task, const Run& own) { return attempt(task / folds_, task % folds_, own); },
        "fits");
  }

  [[nodiscard]] Compared method(Index m) const {
    Compared compared{.name = methods_[m].name, .seconds = 0};
    std::vector<HeldOut> folds;
    for (const Attempt& own : std::span(attempts_).subspan(m * folds_, folds_)) {
      if (!own.failure.empty()) return {.name = compared.name, .failure = own.failure};
      folds.push_back(own.held_out);
      compared.seconds += own.seconds / static_cast<double>(folds_);
    }
    compared.result = judge_folds(y_, splits_, std::move(folds), default_metric(y_));
    return compared;
  }

  /// What `Choose` would give in each fold, from the fits that are there.
  [[nodiscard]] Compared choice(const std::string& name, Choice choice) const {
    Compared compared{.name = name, .seconds = 0, .chosen = Vector::Zero(std::ssize(methods_))};
    const std::string failure = failure_of([&] {
      std::vector<HeldOut> folds(folds_);
      for (Index s = 0; s < folds_; ++s) {
        folds[s] = in_fold(splits_, s, y_.size(), [&](const Indices& train) {
          return blended(s, y_.select_rows(train), choice, compared);
        });
      }
      compared.result = judge_folds(y_, splits_, std::move(folds), default_metric(y_));
    });
    compared.seconds /= static_cast<double>(folds_);
    compared.chosen /= static_cast<double>(folds_);
    return failure.empty() ? compared : Compared{.name = name, .failure = failure};
  }

 private:
  struct Prepared {
    std::mutex mutex;
    std::optional<AnyTransformerModel> model;
  };

  /// The seed that `cross_validate` would give a method in this fold.
  [[nodiscard]] std::uint64_t seed_of(Index s) const {
    return options_.preparation ? run_.for_task(s).for_task(1).seed : run_.for_task(s).seed;
  }

  [[nodiscard]] std::pair<Splits, Run> inner_plan(Index s, const Y& y, Run run) const {
    run.seed = seed_of(s);
    return {fillable(options_.inner_folds, y).split(y, run.seed), run_of_fits(run)};
  }

  AnyTransformerModel preparation(Index s, const Indices& train, Run run) {
    const std::scoped_lock lock(prepared_[s].mutex);
    std::optional<AnyTransformerModel>& model = prepared_[s].model;
    if (model) return *model;
    run.seed = run_.for_task(s).for_task(0).seed;
    return options_.preparation ? model.emplace(options_.preparation->fit(
                                      x_.select_rows(train), y_.select_rows(train), run))
                                : AnyTransformerModel(Unchanged{}, x_.cols());
  }

  Attempt attempt(Index m, Index s, Run run) {
    const Indices train = complement(splits_[s].test, y_.size());
    const AnyTransformerModel start =
        in_fold(splits_, s, y_.size(), [&](const Indices&) { return preparation(s, train, run); });
    const Features x = apply(start, x_.select_rows(train));
    const Y y = y_.select_rows(train);
    const AnyPredictor<Y>& recipe = methods_[m].recipe;
    run.seed = seed_of(s);

    Attempt result;
    const bool is_tried = options_.choose && methods_[m].may_be_chosen;
    const auto fit_and_score = [&](const Indices&) {
      const AnyPredictorModel model = recipe.fit(x, y, run);
      if (is_tried) result.refit = moments_of(model.predict(x));
      result.held_out = hold_out(PipelineModel(start, model, x_.cols(), x.cols()), x_, splits_[s]);
      check_size("compare", "scores returned", result.held_out.scores.size(),
                 std::ssize(splits_[s].test));
      check_finite("compare", "the model's scores", result.held_out.scores);
    };
    result.seconds = seconds_of([&] {
      result.failure = failure_of([&] { in_fold(splits_, s, y_.size(), fit_and_score); });
    });
    if (!is_tried || !result.failure.empty()) return result;

    const auto validate = [&] {
      const auto [splits, fits] = inner_plan(s, y, run);
      result.inner = recipe.predict_folds(x, y, splits, fits);
      for (HeldOut& fold : result.inner) fold.uses.clear();
    };
    result.inner_seconds = seconds_of([&] { failure_of(validate); });
    return result;
  }

  HeldOut blended(Index s, const Y& y, Choice choice, Compared& tally) const {
    const Splits inner = inner_plan(s, y, {}).first;
    std::vector<Trial> trials(methods_.size());
    for (Index m = 0; m < std::ssize(methods_); ++m) {
      const Attempt& own = attempts_[m * folds_ + s];
      tally.seconds += own.inner_seconds;
      trials[m].refit = own.refit;
      trials[m].failure = own.inner.empty() ? own.failure : failure_of([&] {
        trials[m].inner = judge_folds(y, inner, own.inner, default_metric(y));
      });
    }
    const Blend blend = blend_of(trials, members_of(trials, choice), y);
    HeldOut sum{Vector::Constant(std::ssize(splits_[s].test), blend.intercept),
                boost::dynamic_bitset<>(x_.cols())};
    for (Index k = 0; k < blend.weights.size(); ++k) {
      const Attempt& own = attempts_[blend.members[k] * folds_ + s];
      sum.scores += blend.weights[k] * own.held_out.scores;
      sum.uses |= own.held_out.uses;
      tally.seconds += own.seconds;
      ++tally.chosen[blend.members[k]];
    }
    return sum;
  }

  const std::vector<Method<Y>>& methods_;
  const Features& x_;
  const Y& y_;
  Splits splits_;
  Run run_;
  const CompareOptions<Y>& options_;
  Index folds_;
  std::vector<Prepared> prepared_;
  std::vector<Attempt> attempts_;
};

}  // namespace detail

/// Cross-validates each method on the same folds, with the result that `cross_validate` gives it
/// alone. One that fails is recorded, and spares the others.
template <Outcome Y, Splitter<Y> S = KFold>
Comparison compare(const std::vector<Method<std::type_identity_t<Y>>>& methods, const Features& x,
                   const Y& y, const S& splitter = {},
                   const CompareOptions<std::type_identity_t<Y>>& options = {},
                   const Run& run = {}) {
  detail::check_at_least("compare", "the number of methods", std::ssize(methods), 1);
  std::set<std::string> names;
  for (const Method<Y>& method : methods) {
    if (!names.insert(method.name).second) {
      detail::fail("compare", "two methods are named '", method.name, "'");
    }
  }
  const detail::Contest<Y> contest(methods, x, y, detail::plan_folds(x, y, splitter, run), options);
  Comparison comparison;
  for (Index m = 0; m < std::ssize(methods); ++m) comparison.methods.push_back(contest.method(m));
  if (options.choose) {
    comparison.best = contest.choice("pick_best", Choice::best);
    comparison.good = contest.choice("average_good", Choice::good);
  }
  return comparison;
}

}  // namespace omicast
