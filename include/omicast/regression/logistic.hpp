#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <omicast/core/columns.hpp>
#include <omicast/regression/detail/losses.hpp>
#include <omicast/stats/detail/newton.hpp>
#include <omicast/workflow/fit.hpp>
#include <omicast/workflow/linear_model.hpp>
#include <omicast/workflow/pipeline.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace omicast {

/// A linear model whose score is the log odds of class 1.
struct LogisticModel : LinearModel {
  /// Whether some columns part the classes, or some of the samples, without error. Unless Firth's
  /// penalty was used, the coefficients then merely rank patients, and probabilities are 0 or 1.
  bool is_separated = false;
  bool used_firth = false;
  bool converged = false;

  [[nodiscard]] Fields details() const {
    return Fields()
        .set("converged", converged ? 1 : 0)
        .set("is_separated", is_separated ? 1 : 0)
        .set("used_firth", used_firth ? 1 : 0);
  }

  [[nodiscard]] Vector probabilities(const Features& x) const { return logistic(predict(x)); }
};

struct LogisticOptions {
  /// With the penalty, intervals and p-values of the terms come from the profile likelihood.
  Firth firth = Firth::never;
  /// The sandwich variance over patients. By default it is used if one has several samples.
  std::optional<bool> robust{};
};

struct LogisticFit {
  LogisticModel model{};
  Term intercept{};
  std::vector<Term> terms{};
  /// Of the intercept and then the terms.
  Matrix covariance{};
  bool is_robust = false;
  double null_log_likelihood = undefined;
  double log_likelihood = undefined;
  ChiSquaredTest likelihood_ratio{};
};

namespace detail {

/// The likelihood of an intercept and z-scored columns.
class LogisticLikelihood final : public LogLikelihood {
 public:
  LogisticLikelihood(std::string_view where, const Features& x, const Binary& y)
      : loss_(y.labels(), Vector::Ones(y.size())), moments_(x.cols()) {
    check_classes(where, x, y, 1);
    if (x.cols() >= x.rows()) {
      fail(where, "x has ", x.cols(), " columns and only ", x.rows(),
           " samples; select features first");
    }
    z_.setOnes(x.rows(), x.cols() + 1);
    read_centered(where, x, 0, true, z_.rightCols(x.cols()), moments_.data());
  }

  [[nodiscard]] Vector start() const { return loss_.intercept() * Vector::Unit(z_.cols(), 0); }

  [[nodiscard]] Value at(const Vector& beta) const override {
    const Vector scores = z_ * beta;
    const Loss::Value value = loss_.at(scores);
    return {-value.loss, z_.transpose() * value.residuals,
            weighted_products(loss_.curvature(scores).diagonal)};
  }

  [[nodiscard]] Vector firth_gradient(const Vector& beta, const Matrix& inverse) const override {
    const Vector scores = z_ * beta;
    const Eigen::ArrayXd leverage = ab(z_, inverse)
                                        .cwiseProduct(z_)
                                        .rowwise()
                                        .sum()
                                        .cwiseProduct(loss_.curvature(scores).diagonal);
    const Vector pull = leverage * (0.5 - logistic(scores).array());
    return z_.transpose() * pull;
  }

  /// The sum of squares of the patients' parts in the gradient.
  [[nodiscard]] Matrix patient_products(const Vector& beta, const Indices& groups) const {
    const Vector residuals = loss_.at(z_ * beta).residuals;
    Matrix sums = Matrix::Zero(std::ranges::max(groups) + 1, z_.cols());
    for (Index i = 0; i < z_.rows(); ++i) sums.row(groups[i]) += residuals[i] * z_.row(i);
    return atb(sums, sums);
  }

  /// Turns coefficients into those of the input's units.
  [[nodiscard]] Matrix to_input_units() const {
    Matrix map = Matrix::Identity(z_.cols(), z_.cols());
    for (Index j = 1; j < z_.cols(); ++j) {
      const auto [mean, sd] = moments_[j - 1];
      map(j, j) = sd > 0 ? 1 / sd : 0;
      map(0, j) = -mean * map(j, j);
    }
    return map;
  }

 private:
  [[nodiscard]] Matrix weighted_products(const Vector& weights) const {
    // A matrix product has to pack its operands, which few columns do not repay.
    constexpr Index few = 16;
    const Matrix weighted = weights.asDiagonal() * z_;
    if (z_.cols() > few) return atb(z_, weighted);
    Matrix products(z_.cols(), z_.cols());
    for (Index j = 0; j < z_.cols(); ++j) {
      for (Index k = 0; k <= j; ++k) {
        products(j, k) = products(k, j) = z_.col(j).dot(weighted.col(k));
      }
    }
    return products;
  }

  LogisticLoss loss_;
  std::vector<Moments> moments_;
  Matrix z_;
};

/// An outlier that is fitted perfectly flattens the likelihood too, so that alone is no sign.
inline Term::Status logistic_status(Index j, const NewtonIterate& first,
                                    const NewtonIterate& last) {
  return status_of(j, first, last, infinity);
}

struct LogisticSolution {
  LogisticModel model{};
  NewtonIterate first{};
  NewtonIterate last{};
};

inline LogisticSolution solve_logistic(const LogisticLikelihood& likelihood, Firth firth,
                                       const Run& run) {
  const NewtonSolver solver(likelihood, firth == Firth::always, run);
  LogisticSolution solution{.first = solver.at(likelihood.start())};
  auto& [model, first, last] = solution;
  last = first;
  model.used_firth = firth == Firth::always;
  model.converged = solver.maximize(last);
  for (Index j = 0; !model.used_firth && j < last.beta.size(); ++j) {
    model.is_separated =
        model.is_separated || logistic_status(j, first, last) == Term::Status::no_finite_estimate;
  }
  if (model.is_separated && firth == Firth::if_separated) {
    solution = solve_logistic(likelihood, Firth::always, run);
    model.is_separated = true;
    return solution;
  }
  const Vector beta = likelihood.to_input_units() * last.beta;
  model.intercept = beta[0];
  model.coefficients = beta.tail(beta.size() - 1);
  model.columns = index_range(0, beta.size() - 1);
  return solution;
}

}  // namespace detail

/// Logistic regression on all columns of `x`, with standard errors and tests.
inline LogisticFit logistic_regression(const Features& x, const Binary& y,
                                       const LogisticOptions& options = {}, const Run& run = {}) {
  constexpr std::string_view where = "logistic_regression";
  const detail::LogisticLikelihood likelihood(where, x, y);
  const auto [model, first, last] = detail::solve_logistic(likelihood, options.firth, run);
  LogisticFit fit{.model = model,
                  .is_robust = options.robust.value_or(std::ssize(y.one_per_patient()) < y.size()),
                  .null_log_likelihood = first.at.log_likelihood,
                  .log_likelihood = last.at.log_likelihood};
  if (model.used_firth && fit.is_robust) {
    detail::fail(where,
                 "Firth's penalty has no robust variance, which repeated patients need; set robust "
                 "to false to take the samples as independent");
  }
  const detail::NewtonSolver solver(likelihood, model.used_firth, run);
  const Matrix units = likelihood.to_input_units();
  const Matrix bread = detail::ab(units, last.covariance.inverse);
  fit.covariance =
      fit.is_robust
          ? detail::abt(detail::ab(bread, likelihood.patient_products(last.beta, y.groups())),
                        bread)
          : detail::abt(bread, units);
  // The intercept in the input's units moves with every coefficient.
  const bool drifts = model.is_separated && !model.used_firth;
  fit.intercept = detail::term_of(
      "intercept", drifts ? Term::Status::no_finite_estimate : Term::Status::estimated,
      model.intercept, fit.covariance(0, 0));
  for (Index j = 1; j <= x.cols(); ++j) {
    const Term::Status status = detail::logistic_status(j, first, last);
    fit.terms.push_back(detail::term_of(x.features().name(j - 1), status, model.coefficients[j - 1],
                                        fit.covariance(j, j)));
    if (status == Term::Status::estimated && model.used_firth) {
      detail::use_profile(fit.terms.back(), solver, last, j, units(j, j));
    }
  }
  for (Index j = 0; j <= x.cols(); ++j) {
    if ((j == 0 ? fit.intercept : fit.terms[j - 1]).status == Term::Status::estimated) continue;
    fit.covariance.row(j).setConstant(undefined);
    fit.covariance.col(j).setConstant(undefined);
  }
  fit.likelihood_ratio =
      detail::chi_squared_test(2 * (fit.log_likelihood - fit.null_log_likelihood),
                               x.cols() - std::ssize(first.covariance.dependent));
  return fit;
}

/// Logistic regression as a predictor, without the tests. Its probabilities stay sensible where a
/// fold happens to be separated.
struct Logistic {
  Firth firth = Firth::if_separated;

  [[nodiscard]] LogisticModel fit(const Features& x, const Binary& y, const Run& run) const {
    return detail::solve_logistic({"Logistic", x, y}, firth, run).model;
  }
};

}  // namespace omicast
