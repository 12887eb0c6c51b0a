#include <omicast/simulate/cohort.hpp>
#include <omicast/survival/cox.hpp>
#include <omicast/survival/risk_groups.hpp>

#include "support/checks.hpp"

using Status = oc::Term::Status;

TEST_CASE("Cox regression agrees with R's coxph", "[survival]") {
  const std::string rule = GENERATE("efron", "breslow");
  const oc::CoxFit fit =
      oc::cox_ph(reference("x", 3), {reference("time"), reference("event")},
                 {.ties = rule == "efron" ? oc::Ties::efron : oc::Ties::breslow});
  CHECK(fit.converged);
  for (Index j = 0; j < 3; ++j) {
    CHECK(gap(fit.terms[j].coefficient.value, reference(rule + ".coefficients")(j)) < 1e-9);
    CHECK(gap(fit.terms[j].p_value, reference(rule + ".p_values")(j)) < 1e-9);
  }
  CHECK(gap(fit.covariance, reference(rule + ".covariance", 3)) < 1e-9);
  CHECK(gap(vec({fit.null_log_likelihood, fit.log_likelihood}),
            reference(rule + ".log_likelihoods")) < 1e-12);
  CHECK(gap(vec({fit.score.statistic, fit.wald.statistic, fit.likelihood_ratio.p_value}),
            reference(rule + ".tests")) < 1e-9);
}

TEST_CASE("Cox regression ignores units and redundant columns", "[survival]") {
  const Matrix x = reference("x", 3);
  Matrix wider(x.rows(), 5);
  wider << 1e-6 * x.col(0), Vector::Constant(x.rows(), 0.1), x.col(1), x.col(0) - x.col(1),
      x.col(2).array() + 1e6;
  const oc::CoxFit fit = oc::cox_ph(wider, {reference("time"), reference("event")});
  const auto value = [&](Index j) { return fit.terms[j].coefficient.value; };
  CHECK(gap(vec({1e-6 * value(0), value(2), value(4)}), reference("efron.coefficients")) < 1e-8);
  CHECK(fit.terms[1].status == Status::redundant);
  CHECK(fit.terms[3].status == Status::redundant);
  CHECK(fit.likelihood_ratio.degrees_of_freedom == 3);
}

TEST_CASE("An infinite estimate is named and gets no Wald test", "[survival]") {
  const oc::Survival y({1, 2, 3, 4, 5, 6}, {1, 1, 1, 0, 0, 0});
  const Vector values =
      GENERATE(vec({0, 0, 0, 1, 1, 1}), vec({1, 2, 3, 4, 5, 6}), vec({1, 1.001, 3, 4, 500, 6}));
  const oc::CoxFit fit = oc::cox_ph(oc::Features(values).with_feature_names({"x"}), y);
  CHECK(fit.terms[0].name == "x");
  CHECK(fit.terms[0].status == Status::no_finite_estimate);
  CHECK_FALSE(oc::is_defined(fit.terms[0].p_value));
  CHECK_FALSE(oc::is_defined(fit.wald.p_value));
  CHECK(fit.likelihood_ratio.p_value < 0.05);
  CHECK(fit.predict(values)[0] > fit.predict(values)[5]);
}

TEST_CASE("One infinite estimate leaves the others standing", "[survival]") {
  Matrix x = reference("x", 3);
  x.col(1) = (reference("event").array() == 0 && reference("time").array() > 5).cast<double>();
  const oc::CoxFit fit = oc::cox_ph(x, {reference("time"), reference("event")});
  CHECK(fit.terms[0].status == Status::estimated);
  CHECK(fit.terms[1].status == Status::no_finite_estimate);
  CHECK(fit.terms[2].status == Status::estimated);
}

TEST_CASE("An extreme outlier does not overflow the risk sets", "[survival]") {
  Vector x = reference("x", 3).col(0);
  Vector time = reference("time").array() + 1;
  Vector event = reference("event");
  const double without =
      oc::cox_ph(x.tail(79), {time.tail(79), event.tail(79)}).terms[0].coefficient.value;
  x[0] = 5000;
  time[0] = 0;
  event[0] = 1;
  CHECK(gap(oc::cox_ph(x, {time, event}).terms[0].coefficient.value, without) < 1e-7);
  check_refused([&] { oc::cox_ph(x, {time, 0 * event}); }, {"no events"});
}

TEST_CASE("Risk groups split above the cut-off", "[survival]") {
  const auto cohort = oc::simulate_cohort({.samples = 200, .features = 20});
  const oc::RiskGroups groups =
      oc::risk_groups(cohort.survival, cohort.signal, oc::median(cohort.signal));
  CHECK(groups.high_risk_samples == 100);
  CHECK(groups.high.median() < groups.low.median());
  CHECK(groups.effect.coefficient.lower > 0);
  CHECK(groups.log_rank.p_value < 1e-6);
  CHECK(gap(oc::risk_effect(cohort.survival, 9 * cohort.signal).coefficient.value,
            oc::risk_effect(cohort.survival, cohort.signal).coefficient.value) < 1e-9);
  CHECK_FALSE(oc::is_defined(oc::risk_groups(cohort.survival, cohort.signal, 99).log_rank.p_value));
}
