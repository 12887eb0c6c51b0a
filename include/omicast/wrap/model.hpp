#pragma once

#include <omicast/catalog/linear_form.hpp>
#include <omicast/catalog/recipe_book.hpp>
#include <omicast/io/model_file.hpp>
#include <omicast/wrap/data.hpp>
#include <variant>

namespace omicast::wrap {

/// A fitted predictor or transformer, behind one type.
class Model {
 public:
  /// `labels` are only kept, for those who load the model: the two `classes`, and whatever else the
  /// host needs to code new samples.
  static Model fit(const RecipeBook& book, const Fields& recipe, const Features& x, const Column& y,
                   const Fields& labels, const Run& run) {
    const bool needs_none = y.kind.empty() && book.is_blind(recipe);
    const auto fit_to = [&]<Outcome Y>(const Y& outcome) -> Any {
      if (book.is_predictor(recipe)) {
        return omicast::fit(book.predictor<Y>(recipe), x, outcome, run);
      }
      return omicast::fit(book.transformer<Y>(recipe), x, outcome, run);
    };
    Fields notes = Fields().set("labels", labels);
    if (y.kind == "binary") {
      notes.set("positive_class", labels.has("classes") ? labels.texts("classes").at(1) : "1");
      if (book.has_step(recipe, "class_as_trait")) notes.set("scores_are_shares", 1);
    }
    return {std::visit(fit_to, needs_none ? Continuous(Vector::Zero(x.rows())) : y.outcome(x)),
            notes};
  }

  /// From the text of a model file.
  static Model parse(const std::string& text, const std::string& source = "model") {
    const Fields fields = io::parse_model_text(text, source);
    Fields notes;
    if (fields.has("positive_class")) notes.set("positive_class", fields.text("positive_class"));
    if (fields.has("labels")) notes.set("labels", fields.part("labels"));
    if (fields.has("scores_are_shares")) notes.set("scores_are_shares", 1);
    return detail::in_model_file(source, [&]() -> Model {
      const StepTypes types = library_steps();
      if (!types.is_predictor(fields.part("model"))) return {types.load_transformer(fields), notes};
      return {detail::plain_predictor(fields, types), notes};
    });
  }

  static Model load(const std::string& path) { return parse(io::read_text(path), path); }
  [[nodiscard]] std::string text() const { return io::model_text(content()); }
  void save(const std::string& path) const { io::write_model_file(path, content()); }

  [[nodiscard]] Vector predict(const Features& x) const {
    return as<AnyPredictorModel>("a transformer, and gives no scores").predict(x);
  }

  /// Of class 1.
  [[nodiscard]] Vector probabilities(const Features& x) const {
    if (!notes_.has("positive_class")) {
      detail::fail("model", "it was not fitted to classes, and gives no probabilities");
    }
    const Vector scores = predict(x);
    return notes_.has("scores_are_shares") ? scores.cwiseMax(0).cwiseMin(1) : logistic(scores);
  }

  /// The result may be a view of `x`.
  [[nodiscard]] Features transform(const Features& x) const {
    return as<AnyTransformerModel>("a predictor, and gives no features").transform(x);
  }

  /// The training features' names; none if they had none.
  [[nodiscard]] Names names() const {
    return trained_on().has_names() ? trained_on().names() : Names();
  }

  /// The `width` of the training data, the `columns` that it uses, any `positive_class` and
  /// `labels`, and the `details` of the fit, which a file does not keep.
  [[nodiscard]] Fields summary() const {
    Fields fields = notes_;
    fields.set("is_predictor", model_.index() == 0 ? 1 : 0)
        .set("width", static_cast<double>(trained_on().size()));
    std::visit(
        [&](const auto& own) {
          fields.set("columns", own.features()).set("details", own.model().details());
        },
        model_);
    return fields;
  }

  /// The `intercept`, and one of the `coefficients` for each training column; nothing unless the
  /// model is a linear predictor.
  [[nodiscard]] Fields coefficients() const {
    const auto* predictor = std::get_if<0>(&model_);
    const std::optional<LinearForm> form =
        predictor != nullptr ? linear_form(predictor->model().save()) : std::nullopt;
    if (!form) return {};
    Vector all = Vector::Zero(trained_on().size());
    for (Index k = 0; k < form->coefficients.size(); ++k) {
      all[form->columns[k]] = form->coefficients[k];
    }
    return Fields().set("intercept", form->intercept).set("coefficients", all);
  }

 private:
  using Any = std::variant<Fitted<AnyPredictorModel>, Fitted<AnyTransformerModel>>;

  Model(Any model, Fields notes) : model_(std::move(model)), notes_(std::move(notes)) {}

  template <class Kind>
  [[nodiscard]] const Fitted<Kind>& as(std::string_view otherwise) const {
    if (const auto* own = std::get_if<Fitted<Kind>>(&model_)) return *own;
    detail::fail("model", "it is ", otherwise);
  }

  [[nodiscard]] const Axis& trained_on() const {
    return std::visit([](const auto& own) -> const Axis& { return own.trained_on(); }, model_);
  }

  [[nodiscard]] Fields content() const {
    Fields fields = std::visit([](const auto& own) { return own.save(); }, model_);
    for (const Fields::Field& field : notes_.all()) fields.add(field);
    return fields;
  }

  Any model_;
  Fields notes_;
};

}  // namespace omicast::wrap
