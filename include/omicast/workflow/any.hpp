#pragma once

#include <any>
#include <concepts>
#include <functional>
#include <memory>
#include <omicast/workflow/held_out.hpp>
#include <omicast/workflow/step.hpp>
#include <utility>
#include <vector>

/// Recipes and models with their type erased, for lists of methods and for wrappers.
namespace omicast {
namespace detail {

class ErasedModel {
 public:
  /// The model inside, or null if it is of another type.
  template <class Model>
  [[nodiscard]] const Model* as() const {
    const auto* held = std::any_cast<std::shared_ptr<const Model>>(&model_);
    return held != nullptr ? held->get() : nullptr;
  }

  [[nodiscard]] const Indices& background() const { return *background_; }
  [[nodiscard]] Fields save() const { return save_(); }
  [[nodiscard]] Fields details() const { return details_(); }

 protected:
  template <class Model>
  std::shared_ptr<const Model> hold(Model model) {
    std::shared_ptr<const Model> held = std::make_shared<Model>(std::move(model));
    model_ = held;
    background_ = std::make_shared<const Indices>(background_of(*held));
    save_ = [held] { return saved(*held); };
    details_ = [held] { return details_of(*held); };
    return held;
  }

 private:
  std::any model_;
  std::shared_ptr<const Indices> background_;
  std::function<Fields()> save_;
  std::function<Fields()> details_;
};

}  // namespace detail

class AnyPredictorModel : public detail::ErasedModel {
 public:
  template <PredictorModel Model>
  AnyPredictorModel(Model model, Index width) : inputs_(detail::predictor_inputs(model, width)) {
    predict_ = [held = hold(std::move(model))](const Features& x) {
      return Vector(held->predict(x));
    };
  }

  [[nodiscard]] Vector predict(const Features& x) const { return predict_(x); }
  [[nodiscard]] const Indices& inputs() const { return inputs_; }

 private:
  Indices inputs_;
  std::function<Vector(const Features&)> predict_;
};

class AnyTransformerModel : public detail::ErasedModel {
 public:
  template <TransformerModel Model>
  AnyTransformerModel(Model model, Index width) {
    const auto held = hold(std::move(model));
    transform_ = [held](const Features& x) { return Features(held->transform(x)); };
    inputs_ = [held, width](const Indices& outputs) {
      return detail::transformer_inputs(*held, width, outputs);
    };
  }

  [[nodiscard]] Features transform(const Features& x) const { return transform_(x); }
  [[nodiscard]] Indices inputs(const Indices& outputs) const { return inputs_(outputs); }

 private:
  std::function<Features(const Features&)> transform_;
  std::function<Indices(const Indices&)> inputs_;
};

/// Any predictor for outcomes of type Y. It keeps the recipe's shortcuts.
template <Outcome Y>
class AnyPredictor {
 public:
  template <class R>
    requires(!std::same_as<R, AnyPredictor> && Predictor<R, Y>)
  AnyPredictor(R recipe) {
    const auto held = std::make_shared<const R>(std::move(recipe));
    fit_ = [held](const Features& x, const Y& y, const Run& run) {
      return AnyPredictorModel(detail::fit_step(*held, x, y, run), x.cols());
    };
    if constexpr (SharesFolds<R, Y>) {
      shortcut_ = [held](const Features& x, const Y& y, const Splits& splits, const Run& run) {
        return held->predict_folds(x, y, splits, run);
      };
    }
  }

  [[nodiscard]] AnyPredictorModel fit(const Features& x, const Y& y, const Run& run) const {
    return fit_(x, y, run);
  }

  [[nodiscard]] std::vector<HeldOut> predict_folds(const Features& x, const Y& y,
                                                   const Splits& splits, const Run& run) const {
    return shortcut_ ? shortcut_(x, y, splits, run) : refit_folds(*this, x, y, splits, run);
  }

 private:
  std::function<AnyPredictorModel(const Features&, const Y&, const Run&)> fit_;
  std::function<std::vector<HeldOut>(const Features&, const Y&, const Splits&, const Run&)>
      shortcut_;
};

/// Any transformer or selector for outcomes of type Y.
template <Outcome Y>
class AnyTransformer {
 public:
  template <class R>
    requires(!std::same_as<R, AnyTransformer> && Transformer<R, Y>)
  AnyTransformer(R recipe)
      : fit_([recipe = std::move(recipe)](const Features& x, const Y& y, const Run& run) {
          return AnyTransformerModel(detail::fit_step(recipe, x, y, run), x.cols());
        }) {}

  [[nodiscard]] AnyTransformerModel fit(const Features& x, const Y& y, const Run& run) const {
    return fit_(x, y, run);
  }

 private:
  std::function<AnyTransformerModel(const Features&, const Y&, const Run&)> fit_;
};

}  // namespace omicast
