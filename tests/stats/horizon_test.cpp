#include <omicast/stats/fdr.hpp>
#include <omicast/stats/kruskal_wallis.hpp>
#include <omicast/stats/log_rank.hpp>
#include <omicast/stats/pooling.hpp>
#include <omicast/stats/r2.hpp>
#include <omicast/stats/time_dependent.hpp>

#include "support/tied_cohort.hpp"

TEST_CASE("Curves and tests agree with R under delayed entry and strata", "[stats]") {
  const oc::Survival y = tied::y();
  const auto steps = oc::kaplan_meier(y, tied::value("entry")).steps;
  Matrix curve(steps.size(), 4);
  for (Index k = 0; k < curve.rows(); ++k) {
    curve.row(k) << static_cast<double>(steps[k].at_risk), steps[k].survival.value,
        steps[k].cumulative_hazard, steps[k].hazard_error;
  }
  CHECK(gap(curve, tied::value("entry_curve", 4)) < 1e-10);
  const oc::Estimate median = oc::kaplan_meier(y).median_interval();
  CHECK(vec({median.value, median.lower, median.upper}) == tied::value("median"));

  const Vector group = tied::value("patient").unaryExpr([](double id) { return std::fmod(id, 3); });
  const oc::LogRank test = oc::log_rank(y, group, tied::value("stratum"));
  CHECK(gap((Vector(4) << test.statistic, test.expected).finished(),
            tied::value("stratified_log_rank")) < 1e-10);
  CHECK(gap(vec({oc::kruskal_wallis(y.time(), group).statistic}), tied::value("kruskal_wallis")) <
        1e-10);
}

TEST_CASE("Uno's concordance and paired comparisons agree with R", "[stats]") {
  const oc::Survival y = tied::y();
  const Vector risk = tied::x().col(0);
  const auto squared = [](const oc::Estimate& estimate) {
    return vec({estimate.value, std::pow(estimate.standard_error, 2)});
  };
  CHECK(gap(squared(oc::uno_concordance(y, risk)), tied::value("uno", 2).col(0)) < 1e-10);
  CHECK(gap(squared(oc::uno_concordance(y, risk, 6)), tied::value("uno", 2).col(1)) < 1e-10);
  CHECK(gap(squared(oc::compare_concordance(y, risk, tied::value("shift"))),
            tied::value("paired.n")) < 1e-10);
  CHECK(gap(squared(oc::compare_concordance(y, risk, tied::value("shift"), oc::infinity)),
            tied::value("paired.n/G2")) < 1e-10);
  CHECK(gap(squared(oc::concordance(y.grouped_by(Vector(tied::value("patient"))), risk)).tail(1),
            tied::value("clustered_concordance")) < 1e-10);
}

TEST_CASE("A lead in r2 over the mean is the r2", "[stats]") {
  const oc::Continuous y(tied::value("time"));
  const Vector scores = 4 - tied::x().col(0).array();
  const oc::Difference lead =
      oc::compare_r2(y, scores, Vector::Constant(y.size(), y.values().mean()));
  CHECK(gap(vec({lead.value, lead.standard_error}),
            vec({oc::r2(y, scores).value, oc::r2(y, scores).standard_error})) < 1e-12);
}

TEST_CASE("AUC and Brier scores at a horizon agree with scikit-survival", "[stats]") {
  const oc::Survival y = tied::y();
  const Vector risk = reference("risk", 1, "horizon");
  const Vector horizons = vec({2, 3.5, 6, 8});
  const Matrix survival =
      (-0.2 * (0.7 * risk).array().exp().matrix() * horizons.transpose()).array().exp();
  for (Index t = 0; t < horizons.size(); ++t) {
    const oc::RocCurve roc = oc::time_dependent_roc(y, risk, horizons[t]);
    CHECK(gap(roc.area.value, reference("auc", 1, "horizon")(t)) < 1e-10);
    CHECK(gap(oc::brier_score(y, survival.col(t), horizons[t]),
              reference("brier", 1, "horizon")(t)) < 1e-10);
    double area = 0;
    for (std::size_t k = 1; k < roc.points.size(); ++k) {
      area += (roc.points[k].false_positive_rate - roc.points[k - 1].false_positive_rate) *
              (roc.points[k].true_positive_rate + roc.points[k - 1].true_positive_rate) / 2;
    }
    CHECK(gap(area, roc.area.value) < 1e-12);
    CHECK(gap(oc::status_at(y, horizons[t]).controls.mean(), oc::kaplan_meier(y).at(horizons[t])) <
          1e-12);
  }
  CHECK(gap(oc::integrated_brier_score(y, survival, horizons),
            reference("integrated_brier", 1, "horizon")(0)) < 1e-10);
  CHECK(gap(oc::uno_concordance(y, risk, 6.5).value, reference("uno", 1, "horizon")(0)) < 1e-10);
}

TEST_CASE("Measures at a horizon at their edges", "[stats]") {
  // The censoring curve reaches 0 at time 3, after the horizon.
  const oc::Survival y({1, 2, 3}, {0, 1, 0});
  CHECK(oc::time_dependent_auc(y, vec({2, 3, 1}), 2.5).value == 1);
  CHECK(oc::time_dependent_auc(y, vec({2, 3, 1}), 3).value == 1);
  CHECK_FALSE(oc::is_defined(oc::time_dependent_auc(y, vec({2, 3, 1}), 1.5).value));
  CHECK_FALSE(oc::is_defined(oc::time_dependent_auc(y, vec({2, 3, 1}), 4).value));
  CHECK_FALSE(oc::is_defined(oc::brier_score(y, vec({0.5, 0.5, 0.5}), 4)));
  CHECK(oc::time_dependent_auc({{0.1 + 0.2, 1}, {1, 0}}, vec({2, 1}), 0.3).value == 1);
  check_refused([&] { oc::brier_score(y, vec({0.5, 1.5, 0.5}), 2); }, {"1.5", "between 0 and 1"});
}

TEST_CASE("True probabilities are calibrated, and squared ones are not", "[stats]") {
  oc::Random random(1);
  const Vector rates = random.normals(4000, 1).array().exp();
  const Vector failure = rates.unaryExpr([&](double rate) { return random.exponential() / rate; });
  const Vector censoring = rates.unaryExpr([&](double) { return 3 * random.uniform(); });
  const oc::Survival y(failure.cwiseMin(censoring), failure.array() < censoring.array());
  for (const auto& group : oc::calibration(y, (-rates).array().exp(), 1)) {
    CHECK(group.samples == 1000);
    CHECK(gap(group.predicted, group.observed.value) < 3 * group.observed.standard_error);
  }
  const auto last = oc::calibration(y, (-2 * rates).array().exp(), 1).back();
  CHECK(last.predicted < last.observed.lower);
}

TEST_CASE("Pooling and false discovery rates agree with R", "[stats]") {
  const oc::Pooled pooled = oc::pool({{0.9, 0.2}, {0.2, 0.15}, {}, {0.55, 0.3}, {-0.1, 0.25}});
  CHECK(pooled.cohorts == 4);
  CHECK(gap(vec({pooled.common.value, pooled.common.standard_error, pooled.random.value,
                 pooled.random.standard_error, pooled.between_variance,
                 pooled.heterogeneity.statistic, pooled.i_squared}),
            tied::value("pooled")) < 1e-10);
  CHECK(gap(oc::benjamini_hochberg(vec({0.01, 0.04, oc::undefined, 0.03, 0.9, 0.03})),
            tied::value("bh")) < 1e-12);
}
