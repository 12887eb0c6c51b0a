#pragma once

#include <functional>
#include <map>
#include <omicast/workflow/any.hpp>
#include <omicast/workflow/fit.hpp>
#include <omicast/workflow/on_columns.hpp>
#include <omicast/workflow/pipeline.hpp>
#include <omicast/workflow/weighted_sum.hpp>
#include <string>
#include <utility>
#include <vector>

namespace omicast {

/// Turns saved fields back into models, by their `type`. It knows pipelines; steps are added to it.
/// Every step is checked against the width that it is given, so a loaded model is safe to apply.
class StepTypes {
 public:
  /// `Model::load(fields, width)` must undo `save()`, whose fields have this `type`.
  template <class Model>
  StepTypes& add(const std::string& type) {
    if constexpr (PredictorModel<Model>) {
      predictors_[type] = erasing_loader<AnyPredictorModel, Model>;
    } else {
      transformers_[type] = erasing_loader<AnyTransformerModel, Model>;
    }
    return *this;
  }

  /// Whether a saved step, or the last of a pipeline, gives scores.
  [[nodiscard]] bool is_predictor(const Fields& step) const {
    const std::string& type = step.text("type");
    if (type == "pipeline" && !step.parts("steps").empty()) {
      return is_predictor(step.parts("steps").back());
    }
    return type == "weighted_sum" || predictors_.contains(type);
  }

  /// Undoes `Fitted::save`.
  [[nodiscard]] Fitted<AnyPredictorModel> load_predictor(const Fields& saved) const {
    const Axis features = features_of(saved);
    AnyPredictorModel model = predictor(saved.part("model"), features.size());
    (void)model.predict(no_samples(Axis(features.size())));
    return {std::move(model), no_samples(features)};
  }

  [[nodiscard]] Fitted<AnyTransformerModel> load_transformer(const Fields& saved) const {
    const Axis features = features_of(saved);
    return {transformer(saved.part("model"), features.size()), no_samples(features)};
  }

 private:
  template <class Any>
  using Loaders = std::map<std::string, Any (*)(const Fields&, Index width)>;

  template <class Any, class Model>
  static Any erasing_loader(const Fields& fields, Index width) {
    return Any(Model::load(fields, width), width);
  }

  static Axis features_of(const Fields& saved) {
    constexpr Index most_unnamed = 10'000'000;
    return saved.has("features") ? Axis(saved.texts("features"))
                                 : Axis(saved.index("unnamed_features", most_unnamed + 1));
  }

  static Features no_samples(const Axis& features) {
    return {std::make_shared<detail::StridedColumns<double>>(nullptr, 0, 0, nullptr), Axis(0),
            features};
  }

  static Index outputs_of(const AnyTransformerModel& model, Index width) {
    return model.transform(no_samples(Axis(width))).cols();
  }

  template <class Any>
  static Any load_step(const Loaders<Any>& loaders, const Fields& fields, Index width) {
    const auto loader = loaders.find(fields.text("type"));
    if (loader != loaders.end()) return loader->second(fields, width);
    throw InputError(detail::concat(
        "it has a step '", fields.text("type"), "' that is not known as a ",
        PredictorModel<Any> ? "predictor" : "transformer",
        "; it may come from a newer omicast, or from a program with steps of its own"));
  }

  [[nodiscard]] AnyPredictorModel predictor(const Fields& fields, Index width) const {
    if (fields.text("type") == "pipeline") return pipeline(fields, width, &StepTypes::predictor);
    if (fields.text("type") == "weighted_sum") return weighted_sum(fields, width);
    return load_step(predictors_, fields, width);
  }

  [[nodiscard]] AnyPredictorModel weighted_sum(const Fields& fields, Index width) const {
    const std::vector<Fields>& parts = fields.parts("models");
    WeightedSum sum{fields.number("intercept"), {}, fields.numbers("weights", std::ssize(parts))};
    for (const Fields& part : parts) sum.models.push_back(predictor(part, width));
    return {std::move(sum), width};
  }

  [[nodiscard]] AnyTransformerModel transformer(const Fields& fields, Index width) const {
    if (fields.text("type") == "pipeline") return pipeline(fields, width, &StepTypes::transformer);
    if (fields.text("type") == "side_by_side") return side_by_side(fields, width);
    return load_step(transformers_, fields, width);
  }

  template <class Any>
  [[nodiscard]] Any pipeline(const Fields& fields, Index width,
                             Any (StepTypes::*load_last)(const Fields&, Index) const) const {
    constexpr std::size_t most_steps = 100;
    const std::vector<Fields>& steps = fields.parts("steps");
    if (steps.empty() || steps.size() > most_steps) {
      Fields::refuse("steps", detail::concat("must hold 1 to ", most_steps, " steps"));
    }
    std::vector<AnyTransformerModel> models;
    Indices widths{width};
    for (std::size_t k = 0; k + 1 < steps.size(); ++k) {
      models.push_back(transformer(steps[k], widths.back()));
      widths.push_back(outputs_of(models.back(), widths.back()));
    }
    Any rest = (this->*load_last)(steps.back(), widths.back());
    for (std::size_t k = models.size(); k-- > 0;) {
      rest = Any(PipelineModel(std::move(models[k]), rest, widths[k], widths[k + 1]), widths[k]);
    }
    return rest;
  }

  [[nodiscard]] AnyTransformerModel side_by_side(const Fields& fields, Index width) const {
    constexpr Index most_blocks = 1'000'000;
    std::vector<SideBySide<AnyTransformerModel>::Part> parts;
    for (const Fields& part : fields.parts("parts")) {
      const Indices columns = part.indices("columns", width);
      const AnyTransformerModel model = transformer(part.part("model"), std::ssize(columns));
      parts.push_back(
          {columns, model, part.indices("outputs", outputs_of(model, std::ssize(columns))), {}});
      if (part.has("block")) parts.back().block = part.index("block", most_blocks);
    }
    return {SideBySide<AnyTransformerModel>(std::move(parts), fields.indices("covariates", width)),
            width};
  }

  Loaders<AnyPredictorModel> predictors_;
  Loaders<AnyTransformerModel> transformers_;
};

}  // namespace omicast
