#include <omicast/stats/concordance.hpp>
#include <omicast/stats/descriptive.hpp>
#include <omicast/stats/r2.hpp>

#include "support/checks.hpp"

TEST_CASE("Concordance and its standard error agree with R's survival", "[stats]") {
  const oc::Estimate c =
      oc::concordance({reference("time"), reference("event")}, reference("risk"));
  CHECK(gap(vec({c.value, c.standard_error}), reference("concordance")) < 1e-12);
}

TEST_CASE("Concordance equals a count of all pairs", "[stats]") {
  oc::Random random(GENERATE(range(0, 20)));
  const auto draw = [&](Index levels) {
    Vector values(30);
    for (double& value : values) value = static_cast<double>(random.below(levels));
    return values;
  };
  const Vector time = draw(8);
  const Vector event = draw(2);
  const Vector risk = draw(6);
  double agreement = 0;
  double pairs = 0;
  for (Index i = 0; i < 30; ++i) {
    for (Index j = 0; j < 30 && event[i] == 1; ++j) {
      if (time[j] < time[i] || (time[j] == time[i] && event[j] == 1)) continue;
      ++pairs;
      agreement += (risk[i] > risk[j] ? 0.5 : 0) + (risk[i] >= risk[j] ? 0.5 : 0);
    }
  }
  CHECK(gap(oc::concordance({time, event}, risk).value, agreement / pairs) < 1e-14);
}

TEST_CASE("No metric flips its direction or invents a value", "[stats]") {
  const oc::Survival y({7, 7}, {1, 0});
  CHECK(oc::concordance(y, vec({1, 2})).value == 0);
  CHECK(oc::concordance(y, vec({2, 1})).value == 1);
  CHECK(oc::concordance(y, vec({1, 1})).value == 0.5);
  CHECK_FALSE(oc::is_defined(oc::concordance({{1, 2}, {0, 1}}, vec({1, 2})).value));
  CHECK(oc::auc(oc::Binary({1, 0, 0}), vec({3e-11, 1e-11, 2e-11})) == 1);
  CHECK(oc::auc(oc::Binary({1, 0, 0, 1}), vec({1, 2, 3, 2})) == 0.125);
  CHECK_FALSE(oc::is_defined(oc::auc(oc::Binary({1, 1, 1}), vec({1, 2, 3}))));
  CHECK(oc::r2(oc::Continuous({1, 2, 3}), vec({3, 2, 1})).value == -3);
  CHECK_FALSE(oc::is_defined(oc::r2(oc::Continuous({0.1, 0.1, 0.1}), vec({3, 2, 1})).value));
  check_refused([&] { oc::concordance(y, vec({1, oc::undefined})); }, {"risk[1]", "finite"});
}

TEST_CASE("Descriptive statistics agree with R", "[stats]") {
  const Vector risk = reference("risk");
  const Vector actual = vec({oc::median(risk), oc::mad(risk), oc::standard_deviation(risk),
                             oc::correlation(risk, reference("time"))});
  CHECK(gap(actual, reference("descriptive")) < 1e-14);
  CHECK(oc::correlation(risk, 3 * risk.array() + 1) <= 1);
}

TEST_CASE("The median equals the middle of the sorted values, ties or not", "[stats]") {
  oc::Random random(1);
  for (Index size = 1; size < 300; ++size) {
    const Vector values =
        (static_cast<double>(size % 7) * random.normals(size, 1)).array().cube().round();
    const Indices order = oc::rising_order(values);
    CHECK(oc::median(values) == (values[order[size / 2]] + values[order[(size - 1) / 2]]) / 2);
  }
}

TEST_CASE("The interval of r2 covers the truth", "[stats]") {
  oc::Random random(1);
  int covered = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const Vector signal = random.normals(200, 1);
    const oc::Estimate estimate = oc::r2(oc::Continuous(signal + random.normals(200, 1)), signal);
    covered += estimate.lower < 0.5 && 0.5 < estimate.upper ? 1 : 0;
  }
  CHECK(std::abs(covered - 950) < 25);
}
