#pragma once

#include <functional>
#include <map>
#include <omicast/workflow/linear_model.hpp>
#include <optional>
#include <ranges>
#include <span>

namespace omicast {

/// A whole pipeline as one coefficient for each input that it uses, in rising order of column.
struct LinearForm : LinearModel {
  /// If not, the pipeline takes logs or fills gaps first, and the coefficients are per unit of
  /// that.
  bool is_exact = true;
};

namespace detail {

/// Carries a linear score from the outputs of saved steps back to their inputs.
class LinearTrace {
 public:
  /// Each says whether the step allows it.
  bool add_predictor(const Fields& step, double weight) {
    const std::string& type = step.text("type");
    if (type == "linear") {
      const LinearModel model = LinearModel::load(step, no_limit);
      intercept_ += weight * model.intercept;
      for (Index k = 0; k < model.coefficients.size(); ++k) {
        terms_[model.columns[k]] += weight * model.coefficients[k];
      }
      return true;
    }
    if (type == "weighted_sum") {
      intercept_ += weight * step.number("intercept");
      Index k = 0;
      return std::ranges::all_of(step.parts("models"), [&](const Fields& model) {
        return add_predictor(model, weight * step.numbers("weights")[k++]);
      });
    }
    if (type != "pipeline") return false;
    const std::vector<Fields>& steps = step.parts("steps");
    LinearTrace own;
    if (!own.add_predictor(steps.back(), weight) ||
        !own.pass_back(std::span(steps).first(steps.size() - 1))) {
      return false;
    }
    add(own, [](Index j) { return j; });
    return true;
  }

  [[nodiscard]] LinearForm form() const {
    LinearForm form{{intercept_, {}, Vector(terms_.size())}, is_exact_};
    for (const auto& [column, coefficient] : terms_) {
      form.coefficients[std::ssize(form.columns)] = coefficient;
      form.columns.push_back(column);
    }
    return form;
  }

 private:
  void add(const LinearTrace& other, const std::function<Index(Index)>& column_of) {
    intercept_ += other.intercept_;
    is_exact_ = is_exact_ && other.is_exact_;
    for (const auto& [j, coefficient] : other.terms_) terms_[column_of(j)] += coefficient;
  }

  bool pass_back(std::span<const Fields> steps) {
    return std::ranges::all_of(std::views::reverse(steps),
                               [&](const Fields& step) { return pass_back(step); });
  }

  bool pass_back(const Fields& step) {
    const std::string& type = step.text("type");
    if (type == "pipeline") return pass_back(step.parts("steps"));
    if (type == "side_by_side") return pass_back_parts(step);
    if (type == "selection") {
      const Indices columns = step.indices("columns", no_limit);
      add(std::exchange(*this, {}), [&](Index j) { return columns.at(j); });
    } else if (type == "standardize") {
      const Vector mean = step.numbers("mean");
      const Vector sd = step.numbers("sd");
      for (auto& [j, coefficient] : terms_) {
        coefficient *= sd[j] > 0 ? 1 / sd[j] : 0;
        intercept_ -= coefficient * mean[j];
      }
    } else if (type == "impute" || type == "log2" || type == "per_million") {
      is_exact_ = false;
    } else {
      return type == "unchanged";
    }
    return true;
  }

  bool pass_back_parts(const Fields& step) {
    const std::map<Index, double> outer = std::exchange(terms_, {});
    auto next = outer.begin();
    Index first = 0;
    for (const Fields& part : step.parts("parts")) {
      const Indices outputs = part.indices("outputs", no_limit);
      LinearTrace own;
      for (; next != outer.end() && next->first < first + std::ssize(outputs); ++next) {
        own.terms_[outputs[next->first - first]] = next->second;
      }
      first += std::ssize(outputs);
      if (!own.pass_back(part.part("model"))) return false;
      const Indices columns = part.indices("columns", no_limit);
      add(own, [&](Index j) { return columns.at(j); });
    }
    const Indices covariates = step.indices("covariates", no_limit);
    for (; next != outer.end(); ++next) terms_[covariates.at(next->first - first)] += next->second;
    return true;
  }

  double intercept_ = 0;
  std::map<Index, double> terms_;
  bool is_exact_ = true;
};

}  // namespace detail

/// The coefficients of a predictor's `save()`; nothing if its score is not linear.
inline std::optional<LinearForm> linear_form(const Fields& saved) {
  detail::LinearTrace trace;
  return trace.add_predictor(saved, 1) ? std::optional(trace.form()) : std::nullopt;
}

}  // namespace omicast
