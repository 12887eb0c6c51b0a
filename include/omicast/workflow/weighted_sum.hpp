#pragma once

#include <omicast/workflow/any.hpp>
#include <vector>

namespace omicast {

/// A score of intercept + sum of weight * the score of a model.
struct WeightedSum {
  double intercept = 0;
  std::vector<AnyPredictorModel> models{};
  Vector weights{};

  [[nodiscard]] Vector predict(const Features& x) const {
    Vector scores = Vector::Constant(x.rows(), intercept);
    for (Index k = 0; k < weights.size(); ++k) scores += weights[k] * models[k].predict(x);
    return scores;
  }

  [[nodiscard]] Indices inputs() const { return all_of(&AnyPredictorModel::inputs); }
  [[nodiscard]] Indices background() const { return all_of(&AnyPredictorModel::background); }

  [[nodiscard]] Fields save() const {
    std::vector<Fields> parts(models.size());
    std::ranges::transform(models, parts.begin(), &AnyPredictorModel::save);
    return Fields("weighted_sum")
        .set("intercept", intercept)
        .set("weights", weights)
        .set("models", std::move(parts));
  }

 private:
  [[nodiscard]] Indices all_of(const Indices& (AnyPredictorModel::*columns_of)() const) const {
    Indices all;
    for (const AnyPredictorModel& model : models) {
      const Indices& own = (model.*columns_of)();
      all.insert(all.end(), own.begin(), own.end());
    }
    return detail::without_repeats(std::move(all));
  }
};

}  // namespace omicast
