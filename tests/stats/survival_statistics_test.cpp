#include <omicast/stats/kaplan_meier.hpp>
#include <omicast/stats/log_rank.hpp>

#include "support/checks.hpp"

TEST_CASE("Kaplan-Meier agrees with R's survfit", "[stats]") {
  const oc::SurvivalCurve curve = oc::kaplan_meier({reference("time"), reference("event")});
  Matrix actual(std::ssize(curve.steps), 6);
  for (Index i = 0; i < actual.rows(); ++i) {
    const oc::SurvivalCurve::Step& s = curve.steps[i];
    actual.row(i) << s.time, static_cast<double>(s.at_risk), s.survival.value, s.survival.lower,
        s.survival.upper, s.cumulative_hazard;
  }
  const Names parts{"time", "n.risk", "surv", "lower", "upper", "cumhaz"};
  for (Index j = 0; j < 6; ++j) CHECK(gap(actual.col(j), reference("curve." + parts[j])) < 1e-12);
  CHECK(curve.median() == reference("curve.median")(0));
}

TEST_CASE("Kaplan-Meier at its edges", "[stats]") {
  CHECK(oc::kaplan_meier({{1, 2, 3, 4}, {1, 1, 1, 1}}).median() == 2.5);
  const oc::SurvivalCurve high = oc::kaplan_meier({{1, 2, 3, 4}, {1, 0, 0, 0}});
  CHECK_FALSE(oc::is_defined(high.median()));
  CHECK(gap(vec({high.at(0.5), high.at(1), high.at(4), high.at(5)}),
            vec({1, 0.75, 0.75, oc::undefined})) == 0);
  const oc::SurvivalCurve tied = oc::kaplan_meier({{0.3, 0.1 + 0.2, 1}, {1, 1, 0}});
  CHECK(gap(tied.steps.back().cumulative_hazard, 2.0 / 3) < 1e-15);
}

TEST_CASE("The log-rank test agrees with R's survdiff", "[stats]") {
  const oc::LogRank test =
      oc::log_rank({reference("time"), reference("event")}, reference("group"));
  CHECK(gap(vec({test.statistic, test.p_value}), reference("log_rank")) < 1e-12);
  CHECK(gap(test.expected, reference("log_rank.expected")) < 1e-12);
  CHECK(test.degrees_of_freedom == 2);
}

TEST_CASE("A group that is never at risk adds nothing, in any order", "[stats]") {
  std::vector<double> label{0, 1, 2};
  for (bool more = true; more; more = std::ranges::next_permutation(label).found) {
    const oc::LogRank test = oc::log_rank({{2, 4, 3, 5, 1}, {1, 1, 1, 1, 0}},
                                          {label[0], label[0], label[1], label[1], label[2]});
    CHECK(gap(test.statistic, 0.61538) < 1e-5);
    CHECK(test.degrees_of_freedom == 1);
  }
  CHECK_FALSE(oc::is_defined(oc::log_rank({{1, 2}, {1, 1}}, {7, 7}).p_value));
}
