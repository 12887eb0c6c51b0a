#include <omicast/survival/cox_diagnostics.hpp>

#include "support/tied_cohort.hpp"

TEST_CASE("Cox regression agrees with R under ties, strata, weights and delayed entry",
          "[survival]") {
  const std::string rule = GENERATE("efron", "breslow");
  const std::string model = GENERATE("plain", "strata", "weights", "entry", "all");
  CAPTURE(rule, model);
  const auto given = [&](const std::string& part, const std::string& name) {
    return model == part || model == "all" ? Vector(tied::value(name)) : Vector();
  };
  const auto off = [&](const Matrix& actual, const std::string& part) {
    return gap(actual, tied::value(rule + "." + model + "." + part, actual.cols()));
  };
  const Matrix x = tied::x();
  const oc::Survival y =
      model == "all" ? tied::y().grouped_by(Vector(tied::value("patient"))) : tied::y();
  const oc::CoxFit fit = oc::cox_ph(x, y,
                                    {.ties = rule == "efron" ? oc::Ties::efron : oc::Ties::breslow,
                                     .strata = given("strata", "stratum"),
                                     .weights = given("weights", "weight"),
                                     .offset = given("strata", "shift"),
                                     .entry = given("entry", "entry")});
  CHECK(fit.is_robust == (model == "weights" || model == "all"));
  CHECK(off(fit.risk.coefficients, "coefficients") < 1e-9);
  CHECK(off(fit.covariance, "covariance") < 1e-9);
  CHECK(off(vec({fit.null_log_likelihood, fit.log_likelihood, fit.score.statistic,
                 fit.wald.statistic}),
            "tests") < 1e-9);
  CHECK(off(fit.survival(Matrix{{0.5, 1}}, {1, 2.5, 6}, fit.baselines.back().stratum).transpose(),
            "survival") < 1e-9);

  const oc::CoxResiduals residuals = oc::cox_residuals(fit, x, y);
  CHECK(off(residuals.martingale, "martingale") < 1e-9);
  CHECK(off(residuals.deviance, "deviance") < 1e-9);
  CHECK(off(residuals.score, "score") < 1e-9);
  CHECK(off(residuals.schoenfeld, "schoenfeld") < 1e-9);
  for (const auto& [scale, name] : {std::pair(oc::TimeScale::kaplan_meier, "km"),
                                    {oc::TimeScale::identity, "identity"},
                                    {oc::TimeScale::log, "log"}}) {
    const auto test = oc::test_proportional_hazards(fit, x, y, scale);
    CHECK(off(vec({test.terms[0].statistic, test.terms[1].statistic, test.global.statistic}),
              name) < 1e-9);
  }
}

TEST_CASE("Follow-up cut into pieces gives the same model, whatever the outliers", "[survival]") {
  oc::Random random(GENERATE(range(1, 9)));
  const Index n = 20 + random.below(40);
  Matrix x = random.normals(n, 2);
  const Vector time = (random.normals(n, 1) - x.col(0)).array().exp();
  Index first = 0;
  time.minCoeff(&first);
  x(first, 0) = 2000;
  const oc::CoxFit whole = oc::cox_ph(x, {time, Vector::Ones(n)});

  Vector ends(2 * n);
  Vector entries(2 * n);
  Vector events(2 * n);
  ends << 0.37 * time, time;
  entries << Vector::Zero(n), 0.37 * time;
  events << Vector::Zero(n), Vector::Ones(n);
  const oc::CoxFit pieces = oc::cox_ph(x.replicate(2, 1), {ends, events}, {.entry = entries});
  CHECK(gap(pieces.risk.coefficients, whole.risk.coefficients) < 1e-8);
  CHECK(gap(pieces.log_likelihood, whole.log_likelihood) < 1e-10);
}

TEST_CASE("Firth's penalty gives a finite estimate and a profile interval", "[survival]") {
  const Matrix x = tied::x();
  const oc::Survival y(tied::y().time(), tied::y().event().array() * (1 - x.col(1).array()));
  CHECK_FALSE(oc::cox_ph(x, y).is_finite());
  const oc::CoxFit fit = oc::cox_ph(x, y, {.firth = oc::Firth::always});
  REQUIRE(fit.is_finite());
  const oc::Term& term = fit.terms[1];
  CHECK(gap(vec({fit.terms[0].coefficient.value, term.coefficient.value, term.coefficient.lower,
                 term.coefficient.upper, term.p_value}),
            tied::value("firth")) < 1e-6);
  check_refused(
      [&] {
        oc::cox_ph(x, y.grouped_by(Vector(tied::value("patient"))), {.firth = oc::Firth::always});
      },
      {"repeated patients"});
  // Where a plain fit exists, the penalty hardly moves the test of drift.
  const auto drift = [&](bool firth) {
    return oc::test_proportional_hazards(
               oc::cox_ph(x, tied::y(), {.firth = firth ? oc::Firth::always : oc::Firth::never}), x,
               tied::y())
        .global.statistic;
  };
  CHECK(gap(drift(true), drift(false)) < 0.05);
  const oc::Survival apart({1, 2, 3, 4, 5, 6}, {1, 1, 1, 0, 0, 0});
  CHECK(oc::cox_ph(vec({0, 0, 0, 1, 1, 1}), apart, {.firth = oc::Firth::always})
            .terms[0]
            .coefficient.upper < 0.5);
}

TEST_CASE("A huge baseline hazard and a low score still give the right survival", "[survival]") {
  const oc::BaselineHazard baseline{.times = {1}, .log_hazards = {std::log(800)}, .end = 2};
  CHECK(gap(baseline.survival(vec({-7}), vec({0.5, 1, 3})), Matrix{{1, 0.4821, oc::undefined}}) <
        1e-4);
}

TEST_CASE("A bad design is refused", "[survival]") {
  const Matrix x = tied::x();
  const oc::Survival y = tied::y();
  check_refused([&] { oc::cox_ph(x, y, {.entry = y.time()}); }, {"sample 0 enters at"});
  check_refused([&] { oc::cox_ph(x, y, {.weights = y.event()}); }, {"the weight is 0"});
  check_refused([&] { oc::cox_ph(x, y, {.strata = vec({1, 2})}); }, {"labels is 2"});
  check_refused(
      [&] { (void)oc::cox_ph(x, y, {.strata = tied::value("stratum")}).survival(x, {1}); },
      {"strata"});
  CHECK(oc::cox_ph(x, y, {.strata = x.col(1)}).terms[1].status == oc::Term::Status::redundant);
}

TEST_CASE("The Cox recipe turns to Firth's penalty only where an estimate would be infinite",
          "[survival]") {
  const oc::Survival y({1, 2, 3, 4, 5, 6}, {1, 1, 1, 1, 1, 1});
  const Vector parting = vec({1, 1, 1, 0, 0, 0});
  const oc::CoxFit fit = oc::Cox{}.fit(parting, y, {});
  CHECK((fit.used_firth && fit.is_finite()));
  CHECK(fit.risk.coefficients ==
        oc::cox_ph(parting, y, {.firth = oc::Firth::always}).risk.coefficients);
  const oc::CoxFit repeated = oc::Cox{}.fit(parting, y.grouped_by(Indices{0, 0, 1, 2, 3, 4}), {});
  CHECK_FALSE(oc::is_defined(repeated.terms[0].coefficient.lower));
  CHECK_FALSE(oc::is_defined(repeated.wald.p_value));
  CHECK_FALSE(oc::Cox{.firth = oc::Firth::never}.fit(parting, y, {}).is_finite());
  CHECK_FALSE(oc::Cox{}.fit(vec({1, 0, 1, 0, 1, 0}), y, {}).used_firth);
}
