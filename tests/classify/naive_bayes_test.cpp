#include <omicast/omicast.hpp>

#include "support/class_cohort.hpp"

TEST_CASE("Naive Bayes and its F1 ranking agree with e1071", "[classify]") {
  const ClassCohort cohort;
  CHECK(gap(oc::NaiveBayes::fit(cohort.x.leftCols(5), cohort.label, {}).probabilities(cohort.x),
            ClassCohort::known("naive_bayes")) < 1e-10);
  const Vector f1 = oc::bayes_f1(cohort.x, cohort.label, cohort.folds(), 1);
  CHECK(gap(f1.head(20), ClassCohort::known("bayes_f1")) < 1e-10);
  REQUIRE(cohort.label.positives() < 20);
  CHECK(oc::bayes_f1(cohort.x, oc::Binary(1 - cohort.label.labels().array()), cohort.folds()) ==
        f1);
}

TEST_CASE("Naive Bayes is free of units", "[classify]") {
  const oc::Binary y({0, 0, 0, 1, 1, 1});
  for (const Vector& x : {vec({1, 2, 3, 7, 8, 9}), vec({0, 0, 0, 7, 8, 9})}) {
    const Vector fresh = vec({0, 2, 4.9, 5.2, 8});
    const Vector scores = oc::NaiveBayes::fit(x, y, {}).predict(fresh);
    CHECK(gap(oc::NaiveBayes::fit(1e-7 * x, y, {}).predict(1e-7 * fresh), scores) < 1e-9);
    CHECK((scores[0] < 0 && scores[4] > 0));
  }
  CHECK(gap(oc::NaiveBayes::fit(vec({1, 2, 3, 7, 8, 9}), y, {}).predict(vec({5.5}))[0], 3) < 1e-12);
}

TEST_CASE("The F1 ranking equals refits on sparse and constant features", "[classify]") {
  const ClassCohort cohort;
  Matrix x = cohort.x;
  for (Index j = 0; j < x.cols(); ++j) {
    x.col(j) = (x.col(j).array() - oc::quantile(x.col(j), static_cast<double>(j) / 89)).max(0);
  }
  const oc::Splits folds = cohort.folds();
  Vector expected = Vector::Zero(x.cols());
  for (const oc::Split& split : folds) {
    const Indices train = oc::complement(split.test, 40);
    for (Index j = 0; j < x.cols(); ++j) {
      const oc::Features one = x.col(j);
      const auto model =
          oc::NaiveBayes::fit(one.select_rows(train), cohort.label.select_rows(train), {});
      expected[j] += oc::confusion(cohort.label.select_rows(split.test),
                                   model.predict(one.select_rows(split.test)))
                         .f1() /
                     4;
    }
  }
  for (Index j = 0; j < x.cols(); ++j) {
    expected[j] = x.col(j).isZero() ? oc::undefined : expected[j];
  }
  CHECK(gap(oc::bayes_f1(x, cohort.label, folds, 1), expected) < 1e-12);
  x(3, 17) = oc::undefined;
  check_refused([&] { oc::bayes_f1(x, cohort.label, folds); }, {"sample 3, feature 17"});
  check_refused([&] { oc::bayes_f1(x, cohort.label, {folds[0], folds[1]}); }, {"exactly once"});
}

TEST_CASE("The t screen agrees with t.test", "[classify]") {
  const ClassCohort cohort;
  for (const bool equal : {false, true}) {
    const oc::TScreen screen = oc::t_screen(cohort.x.leftCols(5), cohort.label, equal);
    CHECK(gap(oc::detail::side_by_side({screen.t, screen.degrees_of_freedom, screen.p_values()}),
              ClassCohort::known(equal ? "t.TRUE" : "t.FALSE", 3)) < 1e-10);
  }
  const oc::TScreen edges = oc::t_screen(
      oc::detail::side_by_side({Vector::Constant(40, 0.1), 0.3 * cohort.label.labels()}),
      cohort.label);
  CHECK(gap(edges.p_values(), vec({oc::undefined, 0})) == 0);
}

TEST_CASE("Resampling evens out training samples alone", "[classify]") {
  const oc::Binary y({1, 0, 0, 0, 1, 0, 0, 0, 0, 1});
  const auto up = oc::training_set(oc::UpSample{}, y);
  CHECK((up.outcome.size() == 14 && up.outcome.positives() == 7 &&
         up.outcome.one_per_patient().size() == 10));
  const auto down = oc::training_set(oc::DownSample{}, y);
  CHECK((down.outcome.size() == 6 && down.outcome.positives() == 3 &&
         down.outcome.one_per_patient().size() == 6));
  const auto judged =
      oc::cross_validate(oc::UpSample{} | oc::Logistic{}, Matrix(10, 0), y, oc::KFold{3});
  CHECK(gap(judged.held_out_scores(), Vector::Zero(10)) < 1e-12);
}

TEST_CASE("A level that one class lacks moves naive Bayes only so far", "[classify]") {
  const oc::Features x = oc::with_covariates(Matrix(6, 0), vec({0, 0, 0, 0, 0, 1}));
  // The means are 0 and 1/3, and the variance is 1/6.
  CHECK(gap(oc::NaiveBayes::fit(x, oc::Binary({0, 0, 0, 1, 1, 1}), {}).predict(x).tail(2),
            vec({-1.0 / 3, 5.0 / 3})) < 1e-12);
}
