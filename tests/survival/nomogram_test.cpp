#include <omicast/omicast.hpp>

#include "support/tied_cohort.hpp"

namespace {

/// Reads a numeric scale as a person would, between its ticks.
double points_at(const oc::Nomogram::Scale& scale, double value) {
  const auto& [first, from] = scale.ticks.front();
  const auto& [last, to] = scale.ticks.back();
  return from + (to - from) * (value - std::stod(first)) / (std::stod(last) - std::stod(first));
}

}  // namespace

TEST_CASE("A nomogram's points add up to the model's survival", "[survival]") {
  const auto cohort = oc::simulate_cohort({.samples = 300, .features = 20});
  const oc::JointModel joint = oc::joint_model(cohort.variables, cohort.survival);
  const oc::Nomogram nomogram = oc::cox_nomogram(joint.fit, joint.x, 3, joint.factors);
  REQUIRE(nomogram.variables.size() == 3);
  const Vector scores = joint.fit.predict(joint.x);
  for (Index i = 0; i < 20; ++i) {
    double total = points_at(nomogram.variables[0], cohort.variables[0].values[i]);
    for (const std::size_t v : {1, 2}) {
      const std::string& level =
          cohort.variables[v].levels[static_cast<std::size_t>(cohort.variables[v].values[i])];
      total +=
          std::ranges::find(nomogram.variables[v].ticks, level, &oc::Nomogram::Tick::label)->points;
    }
    CHECK(gap(total, nomogram.total_points(scores[i])) < 1e-10);
  }
  REQUIRE(nomogram.outcome.ticks.size() > 3);
  for (const auto& [label, points] : nomogram.outcome.ticks) {
    const double score = nomogram.score_at_no_points + points / nomogram.points_per_score;
    CHECK(gap(joint.fit.baselines[0].survival(vec({score}), vec({3}))(0), std::stod(label)) <
          1e-10);
  }
  check_refused([&] { oc::cox_nomogram(joint.fit, joint.x, 99); }, {"horizon is 99", "follow-up"});
}

TEST_CASE("A logistic nomogram by hand", "[survival]") {
  const oc::Nomogram nomogram =
      oc::logistic_nomogram({-2, {0, 1}, vec({0.5, -1})}, Matrix{{0, 0}, {8, 1}});
  CHECK(nomogram.variables[0].ticks.back().points == 100);
  CHECK(nomogram.variables[1].ticks.front().points == 25);
  CHECK(std::ranges::find(nomogram.outcome.ticks, "0.5", &oc::Nomogram::Tick::label)->points == 75);
}

TEST_CASE("A score is set beside a variable on the samples that have it", "[survival]") {
  const oc::Survival y = tied::y();
  const Vector score = tied::x().col(0);
  oc::Variable weight{"weight", -y.time()};
  weight.values.head(8).setConstant(oc::undefined);
  const oc::VariableComparison found = oc::compare_with_variable(y, score, weight, 4.5);
  CHECK(found.samples == 40);
  CHECK(found.roc.area.value == 1);
  CHECK(found.score_auc.value ==
        oc::time_dependent_auc(y.select_rows(oc::index_range(8, 40)), score.tail(40), 4.5).value);
  const oc::Subgroup& group = found.subgroups.at(1);
  CHECK(group.label.starts_with("above"));
  CHECK(gap(group.effect.coefficient.value,
            oc::standard_deviation(score) *
                oc::cox_ph(oc::detail::pick(score, group.rows), y.select_rows(group.rows))
                    .risk.coefficients[0]) < 1e-9);

  oc::Variable rare = weight;
  rare.values.head(40).setConstant(oc::undefined);
  CHECK(oc::usable_together({rare, weight}, y).size() == 1);
}

TEST_CASE("A level without events among the complete samples stays out of a joint model",
          "[survival]") {
  const oc::Survival y = tied::y();
  oc::Variable grade{"grade", tied::x().col(1), {"G2", "G3", "G1"}};
  oc::Variable size{"size", tied::x().col(0)};
  for (Index i = 0; i < 12; ++i) {
    grade.values[i] = 2;
    if (y.event()[i] == 1) size.values[i] = oc::undefined;
  }
  const oc::JointModel joint = oc::joint_model(oc::usable_together({grade, size}, y), y);
  CHECK(joint.rows == oc::index_range(12, 36));
  CHECK_FALSE(joint.is_penalised);

  const oc::Variable top{"top", Vector::LinSpaced(20, 0, 19).cwiseMin(7)};
  CHECK(oc::as_factor(top).levels == Names{"up to 6", "above 6"});
}
