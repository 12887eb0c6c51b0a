#pragma once

#include <algorithm>
#include <omicast/core/variable.hpp>
#include <omicast/stats/kruskal_wallis.hpp>
#include <omicast/stats/time_dependent.hpp>
#include <omicast/survival/nomogram.hpp>
#include <string>
#include <utility>
#include <vector>

/// Setting a risk score beside clinical variables. The score must be a held-out one, or of an
/// independent cohort; on its own training patients it wins every such comparison.
namespace omicast {

/// A Cox model of several variables, on the samples that have them all.
struct JointModel {
  Indices rows{};
  /// A factor has a column, named variable=level, for each level after the first.
  Features x{};
  std::vector<Factor> factors{};
  CoxFit fit{};
  /// Firth's penalty steps in where an estimate would be infinite, unless patients recur.
  bool is_penalised = false;
};

namespace detail {

/// 1 for the samples that have all the variables, and else 0.
inline Vector are_complete(const std::vector<Variable>& variables, Index size) {
  Vector sum = Vector::Zero(size);
  for (const Variable& variable : variables) {
    check_size("usable_together", "values", variable.values.size(), size);
    sum += variable.values;
  }
  return sum.array().isFinite().cast<double>();
}

/// Makes missing one level that has no event, or under five samples, among the complete ones.
inline bool drop_a_thin_level(std::vector<Variable>& variables, const Survival& y) {
  constexpr double fewest = 5;
  const Vector complete = are_complete(variables, y.size());
  for (Variable& variable : variables) {
    for (int level = 0; level < std::ssize(variable.levels); ++level) {
      const Vector members = (variable.values.array() == level).select(complete, 0);
      if (members.sum() == 0 || (members.sum() >= fewest && members.dot(y.event()) > 0)) continue;
      variable.values = (variable.values.array() == level).select(undefined, variable.values);
      return true;
    }
  }
  return false;
}

}  // namespace detail

/// The variables that can share one model. Levels too thin for an estimate become missing, and
/// variables are dropped, the one that costs most events first, until half of the events are left.
inline std::vector<Variable> usable_together(std::vector<Variable> variables, const Survival& y) {
  const auto thinned = [&](std::vector<Variable> some) {
    while (detail::drop_a_thin_level(some, y)) {
    }
    return some;
  };
  const auto events_with = [&](const std::vector<Variable>& some) {
    return detail::are_complete(thinned(some), y.size()).dot(y.event());
  };
  while (2 * events_with(variables) < y.event().sum()) {
    variables.erase(std::ranges::min_element(
        variables, {}, [&](const Variable& own) { return events_with({own}); }));
  }
  return thinned(std::move(variables));
}

/// A factor is measured from its commonest level. The fit has no terms if too few samples or no
/// events are left.
inline JointModel joint_model(const std::vector<Variable>& variables, const Survival& y) {
  JointModel model{index_range(0, y.size())};
  for (const Variable& variable : variables) {
    detail::check_size("joint_model", "values", variable.values.size(), y.size());
    std::erase_if(model.rows, [&](Index i) { return !is_defined(variable.values[i]); });
  }
  std::vector<Features> columns{Matrix(model.rows.size(), 0)};
  Index width = 0;
  const auto add = [&](Vector values, const std::string& name) {
    columns.push_back(Features(std::move(values)).with_feature_names({name}));
    return width++;
  };
  for (const Variable& variable : variables) {
    const Vector values = detail::pick(variable.values, model.rows);
    if (variable.levels.empty()) add(values, variable.name);
    if (variable.levels.empty() || model.rows.empty()) continue;
    Factor& factor = model.factors.emplace_back(Factor{variable.name});
    const detail::Strata present("joint_model", values, values.size());
    std::vector<double> levels = present.labels();
    const auto commonest = std::ranges::max_element(
        levels, {}, [&](double level) { return (values.array() == level).count(); });
    std::rotate(levels.begin(), commonest, commonest + 1);
    for (const double level : levels) {
      factor.levels.push_back(variable.levels.at(static_cast<std::size_t>(level)));
      if (factor.levels.size() == 1) continue;
      factor.columns.push_back(add((values.array() == level).cast<double>(),
                                   variable.name + "=" + factor.levels.back()));
    }
  }
  model.x = Features::join(columns);
  const Survival outcome = y.select_rows(model.rows);
  if (outcome.events() == 0 || outcome.size() <= std::max<Index>(width, 1)) return model;
  model.fit = cox_ph(model.x, outcome);
  model.is_penalised = !model.fit.is_finite() && !model.fit.is_robust;
  if (model.is_penalised) model.fit = cox_ph(model.x, outcome, {.firth = Firth::always});
  return model;
}

/// A number with few values as those, and any other as the two sides of its median.
inline Variable as_factor(Variable variable) {
  constexpr Index few = 5;
  const Vector present = defined_values(variable.values);
  if (!variable.levels.empty() || present.size() == 0) return variable;
  const detail::Strata distinct("as_factor", present, present.size());
  Vector cuts = Eigen::Map<const Vector>(distinct.labels().data(), distinct.count());
  if (distinct.count() > few) {
    cuts = equal_cuts(present, 2).cwiseMin(cuts[distinct.count() - 2]).eval();
    variable.levels = {detail::concat("up to ", cuts[0]), detail::concat("above ", cuts[0])};
  } else {
    for (const double value : cuts) variable.levels.push_back(detail::concat(value));
  }
  variable.values =
      variable.values.array().isNaN().select(undefined, bins_of(variable.values, cuts));
  return variable;
}

/// What a Cox model's last terms, which are these covariates, add to its score, less what they add
/// for the mean patient of `training`.
inline Vector covariate_part(const CoxFit& fit, const Features& covariates,
                             const Features& training) {
  detail::check_size("covariate_part", "columns", training.cols(), covariates.cols());
  detail::check_at_least("covariate_part", "the number of terms", fit.risk.coefficients.size(),
                         covariates.cols());
  const Vector coefficients = fit.risk.coefficients.tail(covariates.cols());
  Vector part = Vector::Zero(covariates.rows());
  for (Index j = 0; j < covariates.cols(); ++j) {
    part.array() += coefficients[j] * (covariates.column(j).array() - training.column(j).mean());
  }
  return part;
}

struct Subgroup {
  std::string label{};
  Indices rows{};
  Index events = 0;
  /// Of a score that is higher by one standard deviation of the whole cohort.
  Term effect{};
};

/// A score beside one variable, on the samples that have it.
struct VariableComparison {
  std::string name{};
  Index samples = 0;
  /// Of the variable's own Cox model. That is fitted to these very samples, which favours it.
  RocCurve roc{};
  Estimate score_auc{};
  /// A factor's levels, or the two sides of a number's median.
  std::vector<Subgroup> subgroups{};
  /// Whether the score differs between them, by `kruskal_wallis`.
  ChiSquaredTest association{};
};

inline VariableComparison compare_with_variable(const Survival& y, const Vector& score,
                                                const Variable& variable, double horizon) {
  detail::check_size("compare_with_variable", "scores", score.size(), y.size());
  const JointModel alone = joint_model({variable}, y);
  VariableComparison result{variable.name, std::ssize(alone.rows)};
  if (alone.fit.terms.empty()) return result;
  const Survival outcome = y.select_rows(alone.rows);
  const Vector scores = detail::pick(score, alone.rows);
  result.roc = time_dependent_roc(outcome, alone.fit.predict(alone.x), horizon);
  result.score_auc = time_dependent_auc(outcome, scores, horizon);

  const Variable groups = as_factor(variable);
  const Vector labels = detail::pick(groups.values, alone.rows);
  result.association = kruskal_wallis(scores, labels);
  const double sd = standard_deviation(score);
  for (const Indices& members :
       detail::Strata("compare_with_variable", labels, labels.size()).members()) {
    const Survival own = outcome.select_rows(members);
    Subgroup group{groups.levels.at(static_cast<std::size_t>(labels[members.front()])),
                   detail::pick(alone.rows, members), own.events()};
    if (group.events > 0 && own.size() > 1 && sd > 0) {
      group.effect = cox_ph(Vector(detail::pick(scores, members) / sd), own).terms.front();
    }
    result.subgroups.push_back(std::move(group));
  }
  return result;
}

}  // namespace omicast
