#include "support/checks.hpp"

// The quick form of bench/honesty.cpp.
TEST_CASE("On noise, searches look good, but validation and its tests are not fooled",
          "[workflow]") {
  constexpr int cohorts = 100;
  const oc::AnyPredictor<oc::Survival> search = oc::Screen{.keep = 3} | oc::Cox{};
  const oc::AnyPredictor<oc::Survival> fixed = oc::KeepFirst{1} | oc::Cox{};
  Vector shares = Vector::Zero(5);
  for (std::uint64_t seed = 0; seed < cohorts; ++seed) {
    const oc::Run run{.seed = seed};
    const auto noise = oc::simulate_cohort({.samples = 50, .features = 40, .heritability = 0}, run);
    const auto nested = oc::cross_validate(search, noise.x, noise.survival, oc::KFold{5}, run);
    const auto lead = oc::paired_difference(
        nested, oc::cross_validate(fixed, noise.x, noise.survival, oc::KFold{5}, run));
    const double p =
        oc::permutation_test(search, noise.x, noise.survival, oc::KFold{2}, {9}, run).p_value;
    shares += vec({oc::concordance(noise.survival,
                                   search.fit(noise.x, noise.survival, run).predict(noise.x))
                       .value,
                   nested.estimate.value, nested.beats_chance() ? 1.0 : 0.0,
                   lead.lower > 0 ? 1.0 : 0.0, p <= 0.2 ? 1.0 : 0.0}) /
              cohorts;
  }
  CHECK(shares[0] > 0.65);
  CHECK(gap(shares[1], 0.5) < 0.025);
  CHECK(shares[2] <= 0.05);
  CHECK(shares[3] <= 0.05);
  CHECK(gap(shares[4], 0.2) < 0.1);
}
