#pragma once

#include <algorithm>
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
      const Index outputs =
          Features(model_.transform(x.select_rows(index_range(0, std::min<Index>(x.rows(), 1)))))
              .cols();
      used_ = detail::transformer_inputs(model_, x.cols(), index_range(0, outputs));
    }
    needed_ = used_;
    for (const Index j : detail::background_of(model_)) needed_.push_back(j);
    detail::check_indices("fit", "the model's inputs", needed_, x.cols());
    used_ = detail::without_repeats(std::move(used_));
    needed_ = detail::without_repeats(std::move(needed_));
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

  /// Those, and the columns that it reads only to normalise them. New samples need them all.
  [[nodiscard]] const Indices& needed_features() const { return needed_; }
  [[nodiscard]] const Axis& trained_on() const { return trained_on_; }

  /// What a model file holds.
  [[nodiscard]] Fields save() const {
    Fields fields;
    if (trained_on_.has_names()) {
      fields.set("features", trained_on_.names());
    } else {
      fields.set("unnamed_features", static_cast<double>(trained_on_.size()));
    }
    return fields.set("model", detail::saved(model_));
  }

  /// The recipe's own model, with its coefficients and status.
  [[nodiscard]] const Model& model() const { return model_; }

 private:
  [[nodiscard]] Features matched(std::string_view where, const Features& x) const {
    if (!trained_on_.has_names() || !x.features().has_names()) {
      detail::check_size(where, "columns in x", x.cols(), trained_on_.size());
      return x;
    }
    if (x.features().same_names(trained_on_)) return x;
    const Names names = trained_on_.select(needed_).names();
    if (const Names missing = x.features().missing(names); !missing.empty()) {
      detail::fail(where, "x lacks ", missing.size(), " of the model's ", names.size(),
                   " features: ", detail::list_names(missing));
    }
    // Two used columns of one name would silently both read the same new column.
    const Indices training_columns = detail::pick(needed_, trained_on_.select(needed_).find(names));
    const Indices found = x.features().find(names);
    Indices columns(trained_on_.size(), Axis::absent);
    for (Index k = 0; k < std::ssize(found); ++k) columns[training_columns[k]] = found[k];
    return x.arranged_as(trained_on_, columns);
  }

  Model model_;
  Axis trained_on_;
  Indices used_;
  Indices needed_;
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
