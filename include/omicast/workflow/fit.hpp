#pragma once

#include <omicast/workflow/step.hpp>
#include <utility>

namespace omicast {

/// A model together with the features it was trained on. If those and a new cohort's features both
/// have names, they are matched by name and only the used ones must be present; otherwise by
/// position.
template <class Model>
class Fitted {
 public:
  Fitted(Model model, const Features& x) : model_(std::move(model)), trained_on_(x.features()) {
    if constexpr (PredictorModel<Model>) {
      used_ = detail::predictor_inputs(model_, x.cols());
    } else {
      const Index outputs = Features(model_.transform(x)).cols();
      used_ = detail::transformer_inputs(model_, x.cols(), index_range(0, outputs));
    }
    detail::check_indices("fit", "the model's inputs", used_, x.cols());
    used_ = detail::without_repeats(std::move(used_));
  }

  [[nodiscard]] Vector predict(const Features& x) const
    requires PredictorModel<Model>
  {
    return model_.predict(matched("predict", x));
  }

  /// The result may be a view of `x`.
  [[nodiscard]] Features transform(const Features& x) const
    requires TransformerModel<Model>
  {
    return model_.transform(matched("transform", x));
  }

  /// The training columns that the model uses, and their names.
  [[nodiscard]] const Indices& features() const { return used_; }
  [[nodiscard]] Names feature_names() const { return trained_on_.select(used_).names(); }

  /// The recipe's own model, with its coefficients and status.
  [[nodiscard]] const Model& model() const { return model_; }

 private:
  [[nodiscard]] Features matched(std::string_view where, const Features& x) const {
    if (!trained_on_.has_names() || !x.features().has_names()) {
      detail::check_size(where, "columns in x", x.cols(), trained_on_.size());
      return x;
    }
    if (x.features().same_names(trained_on_)) return x;
    const Names names = feature_names();
    if (const Names missing = x.features().missing(names); !missing.empty()) {
      detail::fail(where, "x lacks ", missing.size(), " of the model's ", names.size(),
                   " features: ", detail::list_names(missing));
    }
    // Two used columns of one name would silently both read the same new column.
    const Indices training_columns = detail::pick(used_, trained_on_.select(used_).find(names));
    const Indices found = x.features().find(names);
    Indices columns(trained_on_.size(), Axis::absent);
    for (Index k = 0; k < std::ssize(found); ++k) columns[training_columns[k]] = found[k];
    return x.arranged_as(trained_on_, columns);
  }

  Model model_;
  Axis trained_on_;
  Indices used_;
};

/// Fits a recipe to all samples. To learn how well it will do, give `cross_validate` the recipe.
template <Outcome Y, Recipe<Y> R>
Fitted<ModelOf<R, Y>> fit(const R& recipe, const Features& x, const Y& y, const Run& run = {}) {
  detail::check_cohort("fit", x, y);
  return {detail::fit_step(recipe, x, y, run), x};
}

template <OutcomeBlind R>
auto fit(const R& recipe, const Features& x, const Run& run = {}) {
  return Fitted(recipe.fit(x, run), x);
}

}  // namespace omicast
