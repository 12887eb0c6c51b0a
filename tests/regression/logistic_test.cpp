#include <omicast/omicast.hpp>

#include "support/class_cohort.hpp"

TEST_CASE("Logistic regression agrees with glm", "[regression]") {
  const ClassCohort cohort;
  const oc::LogisticFit fit = oc::logistic_regression(cohort.x.leftCols(3), cohort.label);
  for (Index j = 0; j < 4; ++j) {
    const oc::Term& term = j == 0 ? fit.intercept : fit.terms[j - 1];
    CHECK(gap(vec({term.coefficient.value, term.coefficient.standard_error, term.p_value}),
              ClassCohort::known("logistic", 3).row(j).transpose()) < 1e-8);
  }
  CHECK(gap(fit.covariance, ClassCohort::known("logistic.covariance", 4)) < 1e-8);
  CHECK(gap(-2 * vec({fit.null_log_likelihood, fit.log_likelihood}),
            ClassCohort::known("logistic.deviances")) < 1e-10);
  CHECK(fit.likelihood_ratio.degrees_of_freedom == 3);
  CHECK_FALSE(fit.model.is_separated);
  CHECK(gap(fit.model.probabilities(cohort.x).sum(), cohort.label.labels().sum()) < 1e-10);

  Indices patients = oc::index_range(0, 40);
  for (Index& patient : patients) patient /= 2;
  CHECK(gap(oc::logistic_regression(cohort.x.leftCols(3), cohort.label.grouped_by(patients))
                .covariance,
            ClassCohort::known("logistic.robust", 4)) < 1e-8);
}

TEST_CASE("Separation is named, and Firth's penalty agrees with logistf", "[regression]") {
  const ClassCohort cohort;
  Matrix values = cohort.x.leftCols(3);
  for (Index i = 0; i < 40; ++i) values(i, 1) = i % 2 == 0 ? cohort.label.labels()[i] : 0;
  values.col(2) = 2 * values.col(0);
  const oc::Features x = oc::Features(values).with_feature_names({"gene", "parts", "copy"});
  const oc::LogisticFit plain = oc::logistic_regression(x, cohort.label);
  CHECK(plain.model.is_separated);
  CHECK(plain.terms[0].status == oc::Term::Status::estimated);
  CHECK(plain.terms[1].name == "parts");
  CHECK(plain.terms[1].status == oc::Term::Status::no_finite_estimate);
  CHECK_FALSE(oc::is_defined(plain.terms[1].p_value));
  CHECK(plain.terms[2].status == oc::Term::Status::redundant);

  const oc::LogisticFit firth =
      oc::logistic_regression(x, cohort.label, {.firth = oc::Firth::always});
  for (const Index j : {0, 1}) {
    const oc::Term& term = firth.terms[j];
    CHECK(gap(vec({term.coefficient.value, term.coefficient.lower, term.coefficient.upper,
                   term.p_value}),
              ClassCohort::known("firth", 4).row(j + 1).transpose()) < 1e-6);
  }
  const oc::LogisticModel model = oc::Logistic{}.fit(x, cohort.label, {});
  CHECK((model.is_separated && model.used_firth && model.coefficients == firth.model.coefficients));
  CHECK(gap(model.intercept, ClassCohort::known("firth", 4)(0, 0)) < 1e-6);
}

TEST_CASE("Complete separation has no finite estimate", "[regression]") {
  const oc::Binary y({1, 1, 1, 0, 0, 0});
  for (const Vector& x : {vec({0, 0, 0, 1, 1, 1}), vec({1, 2, 3, 4, 5, 60})}) {
    CHECK(oc::logistic_regression(x, y).terms[0].status == oc::Term::Status::no_finite_estimate);
    CHECK(oc::Logistic{}.fit(x, y, {}).probabilities(x).maxCoeff() < 0.95);
  }
  // With one half added to each cell of the table.
  CHECK(gap(oc::Logistic{}.fit(vec({0, 0, 0, 1, 1, 1}), y, {}).coefficients[0], -2 * std::log(7)) <
        1e-7);
  check_refused([&] { oc::logistic_regression(vec({1, 2, 3}), oc::Binary({1, 1, 1})); },
                {"0 and 3 samples"});
  check_refused([&] { oc::logistic_regression(Matrix::Ones(6, 6), y); }, {"select features first"});
}

TEST_CASE("An outlier on the right side is no separation", "[regression]") {
  const ClassCohort cohort;
  Index positive = 0;
  cohort.label.labels().maxCoeff(&positive);
  Vector x = cohort.x.col(0);
  x[positive] = 1e3;
  const double slope = oc::Logistic{}.fit(x, cohort.label, {}).coefficients[0];
  x[positive] = 1e6;
  const oc::LogisticModel model = oc::Logistic{}.fit(x, cohort.label, {});
  CHECK_FALSE(model.is_separated);
  CHECK(gap(model.coefficients[0], slope) < 1e-6);
}

TEST_CASE("The elastic net says when covariates separate the outcome", "[regression]") {
  const ClassCohort cohort;
  const auto separates = [&](const Vector& covariate, const auto& y) {
    return oc::Lasso{.penalty = 0.1}
        .fit(oc::with_covariates(cohort.x, covariate), y, {})
        .is_separated;
  };
  Vector few = cohort.label.labels();
  few.tail(30).setZero();
  CHECK(separates(few, cohort.label));
  CHECK(separates(cohort.label.labels(), cohort.label));
  CHECK(separates(cohort.follow_up.event(), cohort.follow_up));
  CHECK_FALSE(separates(cohort.weights, cohort.label));
  CHECK_FALSE(separates(cohort.weights, cohort.follow_up));
  CHECK_FALSE(separates(few, cohort.trait));
}
