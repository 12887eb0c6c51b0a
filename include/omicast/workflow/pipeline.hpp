#pragma once

#include <concepts>
#include <cstddef>
#include <omicast/workflow/held_out.hpp>
#include <omicast/workflow/step.hpp>
#include <utility>
#include <vector>

namespace omicast {

/// The model of a training step: new samples pass unchanged.
struct Unchanged {
  [[nodiscard]] static Features transform(const Features& x) { return x; }
  [[nodiscard]] static Indices inputs(const Indices& outputs) { return outputs; }
  [[nodiscard]] static Fields save() { return Fields("unchanged"); }
  static Unchanged load(const Fields& /*fields*/, Index /*width*/) { return {}; }
};

template <class First, class Rest>
class PipelineModel {
 public:
  PipelineModel(First first, Rest rest, Index width, Index middle_width)
      : first_(std::move(first)), rest_(std::move(rest)), width_(width), middle_(middle_width) {}

  [[nodiscard]] Vector predict(const Features& x) const
    requires PredictorModel<Rest>
  {
    return rest_.predict(first_.transform(x));
  }

  [[nodiscard]] Indices inputs() const
    requires PredictorModel<Rest>
  {
    return detail::transformer_inputs(first_, width_, detail::predictor_inputs(rest_, middle_));
  }

  [[nodiscard]] Features transform(const Features& x) const
    requires TransformerModel<Rest>
  {
    return rest_.transform(first_.transform(x));
  }

  [[nodiscard]] Indices inputs(const Indices& outputs) const
    requires TransformerModel<Rest>
  {
    return detail::transformer_inputs(first_, width_,
                                      detail::transformer_inputs(rest_, middle_, outputs));
  }

  [[nodiscard]] Indices background() const {
    Indices columns = detail::background_of(first_);
    const Indices later = detail::background_of(rest_);
    for (const Index j : detail::transformer_inputs(first_, width_, later)) columns.push_back(j);
    return columns;
  }

  /// As one list, however the steps are nested.
  [[nodiscard]] Fields save() const {
    std::vector<Fields> steps;
    for (const Fields& step : {detail::saved(first_), detail::saved(rest_)}) {
      const bool is_list = step.text("type") == "pipeline";
      for (const Fields& own : is_list ? step.parts("steps") : std::vector{step}) {
        steps.push_back(own);
      }
    }
    return Fields("pipeline").set("steps", std::move(steps));
  }

  /// Of all steps; where two use one name, the later one's.
  [[nodiscard]] Fields details() const {
    Fields all = detail::details_of(rest_);
    const Fields own = detail::details_of(first_);
    for (const Fields::Field& field : own.all()) {
      if (!all.has(field.name)) all.add(field);
    }
    return all;
  }

  /// The model of the step at `Position`, counted from 0.
  template <std::size_t Position>
  [[nodiscard]] const auto& step() const {
    if constexpr (Position == 0) {
      return first_;
    } else if constexpr (Position == 1 && !requires { rest_.last(); }) {
      return rest_;
    } else {
      return rest_.template step<Position - 1>();
    }
  }

  [[nodiscard]] const auto& last() const {
    if constexpr (requires { rest_.last(); }) {
      return rest_.last();
    } else {
      return rest_;
    }
  }

 private:
  First first_;
  Rest rest_;
  Index width_;
  Index middle_;
};

namespace detail {

template <class Step, class Y>
using TrainedOutcome = decltype(std::declval<const Step&>()
                                    .training_set(std::declval<const Y&>(), std::declval<Run>())
                                    .outcome);

/// Transforms `x`, keeping its sample names even if the step returns a bare matrix.
template <TransformerModel M>
Features apply(const M& model, const Features& x) {
  const Features result = model.transform(x);
  check_size("transform", "rows returned", result.rows(), x.rows());
  const bool lost_names = x.samples().has_names() && !result.samples().has_names();
  return lost_names ? result.with_sample_names(x.samples().names()) : result;
}

}  // namespace detail

/// One step feeding the rest, as made by `first | rest`. It is a step itself.
template <class First, class Rest>
struct Pipeline {
  First first;
  Rest rest;

  template <Outcome Y>
    requires Transformer<First, Y> && Recipe<Rest, Y>
  [[nodiscard]] auto fit(const Features& x, const Y& y, const Run& run) const {
    auto model = detail::fit_step(first, x, y, run.for_task(0));
    const Features middle = detail::apply(model, x);
    return PipelineModel(std::move(model), detail::fit_step(rest, middle, y, run.for_task(1)),
                         x.cols(), middle.cols());
  }

  [[nodiscard]] auto fit(const Features& x, const Run& run) const
    requires OutcomeBlind<First> && OutcomeBlind<Rest>
  {
    auto model = first.fit(x, run.for_task(0));
    const Features middle = detail::apply(model, x);
    return PipelineModel(std::move(model), rest.fit(middle, run.for_task(1)), x.cols(),
                         middle.cols());
  }

  template <Outcome Y>
    requires TrainingStep<First, Y> && Recipe<Rest, detail::TrainedOutcome<First, Y>>
  [[nodiscard]] auto fit(const Features& x, const Y& y, const Run& run) const {
    const auto [rows, outcome] = omicast::training_set(first, y, run.for_task(0));
    auto model = detail::fit_step(rest, x.select_rows(rows), outcome, run.for_task(1));
    return PipelineModel(Unchanged{}, std::move(model), x.cols(), x.cols());
  }

  template <Outcome Y>
    requires SharesFits<First, Y> && Predictor<Rest, Y>
  [[nodiscard]] std::vector<HeldOut> predict_folds(const Features& x, const Y& y,
                                                   const Splits& splits, const Run& run) const {
    const auto firsts = first.fit_folds(x, y, splits, run);
    const auto finish = [&](Index s, const Indices& train, const Run& own) {
      const Features middle = detail::apply(firsts[s], x.select_rows(train));
      auto model = detail::fit_step(rest, middle, y.select_rows(train), own.for_task(1));
      return detail::hold_out(PipelineModel(firsts[s], std::move(model), x.cols(), middle.cols()),
                              x, splits[s]);
    };
    return detail::map_folds<HeldOut>(splits, y.size(), run, finish);
  }
};

namespace detail {

template <class R>
inline constexpr bool is_pipeline = false;
template <class First, class Rest>
inline constexpr bool is_pipeline<Pipeline<First, Rest>> = true;

template <class R, class Y>
concept StepFor = Recipe<R, Y> || TrainingStep<R, Y>;

}  // namespace detail

/// Anything that can stand in a pipeline.
template <class R>
concept Step = detail::is_pipeline<R> || detail::StepFor<R, Continuous> ||
               detail::StepFor<R, Binary> || detail::StepFor<R, Survival>;

/// Chains two steps. To chain two steps of your own, say `using omicast::operator|`.
template <Step First, Step Rest>
auto operator|(First first, Rest rest) {
  if constexpr (detail::is_pipeline<First>) {
    // Nesting to the right lets a training step reach every step after it.
    return std::move(first.first) | (std::move(first.rest) | std::move(rest));
  } else {
    return Pipeline<First, Rest>{std::move(first), std::move(rest)};
  }
}

}  // namespace omicast
