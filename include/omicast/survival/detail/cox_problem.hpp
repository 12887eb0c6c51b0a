#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/core/columns.hpp>
#include <omicast/core/partial_inverse.hpp>
#include <omicast/stats/distributions.hpp>
#include <omicast/survival/detail/partial_likelihood.hpp>
#include <omicast/workflow/step.hpp>
#include <utility>
#include <vector>

namespace omicast::detail {

/// The checked likelihood of z-scored covariates.
class CoxProblem {
 public:
  CoxProblem(std::string_view where, const Features& x, const Survival& y, const CoxDesign& design)
      : moments_(x.cols()),
        strata_(where, design.strata, y.size()),
        likelihood_(checked(where, x, y, design), y, design, strata_) {}

  [[nodiscard]] const PartialLikelihood& likelihood() const { return likelihood_; }
  [[nodiscard]] const Strata& strata() const { return strata_; }
  [[nodiscard]] double mean(Index j) const { return moments_[j].mean; }

  [[nodiscard]] Vector sds() const {
    Vector values(moments_.size());
    for (Index j = 0; j < values.size(); ++j) values[j] = moments_[j].sd;
    return values;
  }

 private:
  Matrix checked(std::string_view where, const Features& x, const Survival& y,
                 const CoxDesign& design) {
    check_events(where, x, y);
    if (x.cols() >= x.rows()) {
      fail(where, "x has ", x.cols(), " columns and only ", x.rows(),
           " samples; select features first");
    }
    check_entry(where, y, design.entry);
    if (design.offset.size() > 0) check_size(where, "offsets", design.offset.size(), y.size());
    check_finite(where, "offset", design.offset);
    if (design.weights.size() > 0) {
      check_size(where, "weights", design.weights.size(), y.size());
      check_samples(
          where, "the weight", design.weights, {}, [](double w) { return w > 0 && w < infinity; },
          "positive and finite");
    }
    Matrix z(x.rows(), x.cols());
    read_centered(where, x, 0, true, z, moments_.data());
    return z;
  }

  std::vector<Moments> moments_;
  Strata strata_;
  PartialLikelihood likelihood_;
};

/// For each event, in the order of the steps, its covariates less their mean over its risk set.
inline Matrix schoenfeld_columns(const PartialLikelihood& likelihood, const Matrix& means) {
  Matrix residuals(means.rows(), means.cols());
  Vector mean(means.rows());
  likelihood.for_each_step([&](Index /*s*/, const RiskSets::Step& step, Index event) {
    mean = means.middleCols(event, step.events).rowwise().mean();
    for (Index k = 0; k < step.events; ++k) {
      residuals.col(event + k) = likelihood.covariates().col(step.end - step.events + k) - mean;
    }
  });
  return residuals;
}

/// By place, each sample's part in the gradient.
inline Matrix weighted_scores(const PartialLikelihood& likelihood,
                              const PartialLikelihood::State& state) {
  const Matrix means = likelihood.event_means(state);
  const Matrix schoenfeld = schoenfeld_columns(likelihood, means);
  const Vector expected = likelihood.expected_events(state);
  Matrix scores = likelihood.expected_means(state, means);
  for (Index i = 0; i < scores.cols(); ++i) {
    scores.col(i) -= expected[i] * likelihood.covariates().col(i);
  }
  likelihood.for_each_step([&](Index /*s*/, const RiskSets::Step& step, Index event) {
    for (Index k = 0; k < step.events; ++k) {
      const Index i = step.end - step.events + k;
      scores.col(i) += likelihood.weights()[i] * schoenfeld.col(event + k);
    }
  });
  return scores;
}

}  // namespace omicast::detail
