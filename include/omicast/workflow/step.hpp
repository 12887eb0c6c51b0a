#pragma once

#include <concepts>
#include <omicast/core/features.hpp>
#include <omicast/core/fields.hpp>
#include <omicast/core/outcome.hpp>
#include <omicast/core/run.hpp>
#include <utility>

/// What a step is. A recipe is a value with `fit(x, y, run)`, or `fit(x, run)` if it does not look
/// at the outcome; the model that `fit` returns decides which kind of step it is.
namespace omicast {

template <class M>
concept TransformerModel = requires(const M& model, const Features& x) {
  { model.transform(x) } -> std::convertible_to<Features>;
};

template <class M>
concept PredictorModel = requires(const M& model, const Features& x) {
  { model.predict(x) } -> std::convertible_to<Vector>;
};

/// A recipe that never sees the outcome.
template <class R>
concept OutcomeBlind =
    requires(const R& recipe, const Features& x, const Run& run) { recipe.fit(x, run); };

/// A recipe that can be fitted to outcomes of type Y.
template <class R, class Y>
concept Recipe =
    Outcome<Y> && (OutcomeBlind<R> || requires(const R& recipe, const Features& x, const Y& y,
                                               const Run& run) { recipe.fit(x, y, run); });

namespace detail {

template <class Y, Recipe<Y> R>
auto fit_step(const R& recipe, const Features& x, const Y& y, const Run& run) {
  run.stop_if_cancelled();
  if constexpr (OutcomeBlind<R>) {
    return recipe.fit(x, run);
  } else {
    return recipe.fit(x, y, run);
  }
}

}  // namespace detail

template <class R, class Y>
using ModelOf = decltype(detail::fit_step(std::declval<const R&>(), std::declval<const Features&>(),
                                          std::declval<const Y&>(), std::declval<const Run&>()));

/// Its model turns features into features.
template <class R, class Y>
concept Transformer = Recipe<R, Y> && TransformerModel<ModelOf<R, Y>>;

/// Its model turns features into one score per sample.
template <class R, class Y>
concept Predictor = Recipe<R, Y> && PredictorModel<ModelOf<R, Y>>;

/// A transformer that only keeps some of the columns.
template <class R, class Y>
concept Selector = Transformer<R, Y> && requires(const ModelOf<R, Y>& model) {
  { model.selected() } -> std::convertible_to<Indices>;
};

/// The samples that later steps train on, and the outcome that they train on.
template <Outcome Y>
struct TrainingSet {
  Indices rows;
  Y outcome;
};

/// A step that changes what later steps are trained on, and leaves new samples alone.
template <class R, class Y>
concept TrainingStep = Outcome<Y> && requires(const R& recipe, const Y& y, const Run& run) {
  { recipe.training_set(y, run).rows } -> std::convertible_to<Indices>;
};

/// The step's training set, with the patient groups of `y`. A sample drawn twice is one patient.
template <Outcome Y, TrainingStep<Y> R>
auto training_set(const R& step, const Y& y, const Run& run = {}) {
  auto set = step.training_set(y, run);
  detail::check_indices("training_set", "rows", set.rows, y.size());
  set.outcome = set.outcome.grouped_by(detail::pick(y.groups(), set.rows));
  return set;
}

namespace detail {

/// The input columns that a predictor reads: those it declares with `inputs()`, or else all.
template <class M>
Indices predictor_inputs(const M& model, Index width) {
  if constexpr (requires { model.inputs(); }) {
    return model.inputs();
  } else {
    return index_range(0, width);
  }
}

/// The input columns behind some outputs of a transformer: `inputs(outputs)`, or else all.
template <class M>
Indices transformer_inputs(const M& model, Index width, const Indices& outputs) {
  if constexpr (requires { model.inputs(outputs); }) {
    return model.inputs(outputs);
  } else {
    return index_range(0, outputs.empty() ? 0 : width);
  }
}

/// Columns that a model reads beside its inputs, only to put those on a common scale, as a library
/// size does: `background()`, or else none. They are not part of a signature.
template <class M>
Indices background_of(const M& model) {
  if constexpr (requires { model.background(); }) {
    return model.background();
  } else {
    return {};
  }
}

/// What a fit found beside its scores, such as its status: `details()`, or else nothing.
template <class M>
Fields details_of(const M& model) {
  if constexpr (requires { model.details(); }) {
    return model.details();
  } else {
    return {};
  }
}

template <class M>
Fields saved(const M& model) {
  if constexpr (requires { model.save(); }) {
    return model.save();
  } else {
    fail("saving a model", "one of its steps has no save()");
  }
}

inline void check_cohort(std::string_view where, const Features& x, Index samples) {
  if (x.rows() != samples) {
    fail(where, "x has ", x.rows(), " rows and y has ", samples,
         " samples; they must agree, with samples in the rows of x");
  }
  check_at_least(where, "the number of samples", samples, 2);
}

template <Outcome Y>
void check_cohort(std::string_view where, const Features& x, const Y& y) {
  check_cohort(where, x, y.size());
}

inline void check_events(std::string_view where, const Survival& y) {
  if (y.events() == 0) fail(where, "there are no events among ", y.size(), " samples");
}

inline void check_events(std::string_view where, const Features& x, const Survival& y) {
  check_cohort(where, x, y);
  check_events(where, y);
}

inline void check_classes(std::string_view where, const Features& x, const Binary& y, Index least) {
  check_cohort(where, x, y);
  if (std::min(y.positives(), y.size() - y.positives()) >= least) return;
  fail(where, "the classes have ", y.size() - y.positives(), " and ", y.positives(),
       " samples; each needs at least ", least);
}

}  // namespace detail
}  // namespace omicast
