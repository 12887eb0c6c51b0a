#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <omicast/survival/cox.hpp>
#include <string>
#include <utility>
#include <vector>

namespace omicast {

/// A linear model as points to be added up by hand. Each variable's least risky value has 0, and
/// the variable with the widest range reaches 100.
struct Nomogram {
  struct Tick {
    std::string label{};
    double points = 0;
  };

  struct Scale {
    std::string name{};
    std::vector<Tick> ticks{};
  };

  std::vector<Scale> variables{};
  /// The total points at which the outcome has some round probabilities.
  Scale outcome{};
  double most_points = 0;
  double points_per_score = 0;
  double score_at_no_points = 0;

  [[nodiscard]] double total_points(double score) const {
    return (score - score_at_no_points) * points_per_score;
  }
};

/// Indicator columns that are the levels of one variable, in the order of `levels` after the first.
struct Factor {
  std::string name{};
  Names levels{};
  Indices columns{};
};

namespace detail {

/// 1, 2 or 5 times a power of ten, so that at most `most` steps span `range`.
inline double round_step(double range, double most) {
  const double power = std::pow(10, std::floor(std::log10(range / most)));
  for (const double multiple : {1, 2, 5}) {
    if (range / (multiple * power) <= most) return multiple * power;
  }
  return 10 * power;
}

/// Round values that span those given, each with its part in the score.
inline Nomogram::Scale numeric_scale(std::string name, const Vector& values, double coefficient) {
  Nomogram::Scale scale{std::move(name)};
  const double range = values.maxCoeff() - values.minCoeff();
  const auto add = [&](double value) {
    scale.ticks.push_back({concat(value + 0.0), coefficient * value});
  };
  if (range == 0) {
    add(values[0]);
    return scale;
  }
  const bool are_whole = (values.array() == values.array().floor()).all();
  const double step = std::max(round_step(range, 10), are_whole ? 1.0 : 0.0);
  const double first = std::floor(values.minCoeff() / step);
  const auto steps = static_cast<int>(std::ceil(values.maxCoeff() / step) - first);
  for (int k = 0; k <= steps; ++k) add((first + k) * step);
  return scale;
}

inline std::vector<Nomogram::Scale> score_scales(const LinearModel& model, const Features& x,
                                                 const std::vector<Factor>& factors) {
  check_indices("nomogram", "the model's columns", model.columns, x.cols());
  Vector coefficients = Vector::Zero(x.cols());
  for (Index k = 0; k < model.coefficients.size(); ++k) {
    coefficients[model.columns[k]] += model.coefficients[k];
  }
  std::vector<const Factor*> factor_of(x.cols());
  for (const Factor& factor : factors) {
    check_indices("nomogram", "a factor's columns", factor.columns, x.cols());
    check_size("nomogram", "a factor's levels", std::ssize(factor.levels),
               std::ssize(factor.columns) + 1);
    for (const Index j : factor.columns) factor_of[j] = &factor;
  }
  std::vector<Nomogram::Scale> scales;
  std::vector<const Factor*> done;
  for (const Index j : without_repeats(model.columns)) {
    Vector values = x.column(j);
    x.check_finite("nomogram", j, values);
    const Factor* factor = factor_of[j];
    if (factor == nullptr) {
      scales.push_back(numeric_scale(x.features().name(j), values, coefficients[j]));
    }
    if (factor == nullptr || std::ranges::count(done, factor) > 0) continue;
    done.push_back(factor);
    scales.push_back({factor->name, {{factor->levels.front(), 0}}});
    for (std::size_t k = 0; k < factor->columns.size(); ++k) {
      scales.back().ticks.push_back({factor->levels[k + 1], coefficients[factor->columns[k]]});
    }
  }
  return scales;
}

inline Nomogram nomogram(const LinearModel& model, const Features& x,
                         const std::vector<Factor>& factors, std::string outcome,
                         const std::function<double(double probability)>& score_of) {
  check_at_least("nomogram", "the number of samples", x.rows(), 1);
  Nomogram result{.variables = score_scales(model, x, factors),
                  .outcome = {std::move(outcome)},
                  .score_at_no_points = model.intercept};
  double widest = 0;
  for (Nomogram::Scale& scale : result.variables) {
    const auto [least, most] = std::ranges::minmax(scale.ticks, {}, &Nomogram::Tick::points);
    for (Nomogram::Tick& tick : scale.ticks) tick.points -= least.points;
    result.score_at_no_points += least.points;
    result.most_points += most.points - least.points;
    widest = std::max(widest, most.points - least.points);
  }
  if (widest == 0) fail("nomogram", "no variable changes the score");
  result.points_per_score = 100 / widest;
  result.most_points *= result.points_per_score;
  for (Nomogram::Scale& scale : result.variables) {
    for (Nomogram::Tick& tick : scale.ticks) tick.points *= result.points_per_score;
  }
  for (const double probability :
       {0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99}) {
    const double points = result.total_points(score_of(probability));
    if (points >= 0 && points <= result.most_points) {
      result.outcome.ticks.push_back({concat(probability), points});
    }
  }
  return result;
}

}  // namespace detail

/// For surviving beyond the horizon, over the ranges that the variables have in `x`.
inline Nomogram cox_nomogram(const CoxFit& fit, const Features& x, double horizon,
                             const std::vector<Factor>& factors = {}) {
  constexpr std::string_view where = "cox_nomogram";
  if (!fit.is_finite()) detail::fail(where, "an estimate is not finite; fit with Firth's penalty");
  if (fit.baselines.size() != 1 || fit.design.offset.size() > 0) {
    detail::fail(where, "the model has strata or an offset");
  }
  const double log_hazard = fit.baselines.front().log_at(horizon);
  if (!std::isfinite(log_hazard)) {
    detail::fail(where, "the horizon is ", horizon, "; it must lie between the first event, at ",
                 fit.baselines.front().times.front(), ", and the end of follow-up, at ",
                 fit.baselines.front().end);
  }
  return detail::nomogram(
      fit.risk, x, factors, detail::concat("Survival at ", horizon),
      [&](double survival) { return std::log(-std::log(survival)) - log_hazard; });
}

/// For a model whose score is the log odds.
inline Nomogram logistic_nomogram(const LinearModel& log_odds, const Features& x,
                                  const std::vector<Factor>& factors = {}) {
  return detail::nomogram(log_odds, x, factors, "Probability",
                          [](double p) { return std::log(p / (1 - p)); });
}

}  // namespace omicast
