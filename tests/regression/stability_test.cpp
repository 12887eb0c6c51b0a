#include <omicast/omicast.hpp>

#include "support/class_cohort.hpp"

namespace {

/// Hides a step's type, and with it any shortcut.
template <class Step>
auto without_shortcut(const Step& step) {
  return oc::AnyTransformer<oc::Binary>(oc::KeepAll{}) | step;
}

}  // namespace

TEST_CASE("The shortcuts of stability selection equal plain refits", "[regression]") {
  const auto cohort = oc::simulate_cohort({.samples = 70, .features = 60, .planted = 5});
  const oc::Features x = oc::with_covariates(cohort.x, oc::Random(1).normals(70, 1));
  for (const bool standardize : {true, false}) {
    const oc::Lasso lasso{.penalty = 0.05, .standardize = standardize};
    const oc::StableSet fast = oc::Stability{lasso, 60}.fit(x, cohort.label, {.threads = 3});
    CHECK(fast.frequency ==
          oc::Stability{without_shortcut(lasso), 60}.fit(x, cohort.label, {}).frequency);
    CHECK(fast.frequency.sum() > 4);
    CHECK(fast.frequency[60] == 0);
    CHECK(std::ssize(fast.selected()) == (fast.frequency.array() >= 0.5).count());
  }
  const oc::FirstToEnter first{4};
  CHECK(oc::Stability{first, 20}.fit(x, cohort.label, {}).frequency ==
        oc::Stability{without_shortcut(first), 20}.fit(x, cohort.label, {}).frequency);
}

TEST_CASE("With one feature for each subsample, frequencies sum to at most 1", "[regression]") {
  const auto cohort =
      oc::simulate_cohort({.samples = 60, .features = 40, .planted = 10, .pathway_share = 0.98});
  CHECK(
      gap(oc::BoundedStability{oc::FirstToEnter{1}}.fit(cohort.x, cohort.trait, {}).frequency.sum(),
          1) < 1e-12);
}

TEST_CASE("The error bounds are the published ones, and hold on noise", "[regression]") {
  using enum oc::StabilityBound;
  CHECK(gap(oc::stability_bound(general, 0.9, std::sqrt(800), 1000, 50), 1) < 1e-12);
  CHECK(gap(oc::stability_bound(unimodal, 0.6, 10, 1000, 50), 0.1 / (2 * 0.19)) < 1e-12);
  CHECK(gap(oc::stability_bound(unimodal, 0.9, 10, 1000, 50), 0.1 * 4 * 0.11 / 1.02) < 1e-12);
  CHECK(oc::stability_bound(general, 0.5, 1, 1000, 50) == oc::infinity);
  std::size_t false_ones = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const auto noise =
        oc::simulate_cohort({.samples = 50, .features = 200, .heritability = 0}, {.seed = seed});
    const oc::StableSet set =
        oc::BoundedStability{oc::FirstToEnter{8}, 1, 10}.fit(noise.x, noise.trait, {});
    CHECK(gap(set.threshold, 0.7) < 1e-12);
    CHECK(gap(set.false_selections, 0.8) < 1e-12);
    false_ones += set.selected().size();
  }
  CHECK(false_ones <= 8);
  const auto few = oc::simulate_cohort({.samples = 50, .features = 20});
  const oc::StableSet hopeless =
      oc::BoundedStability{oc::FirstToEnter{10}, 1, 5}.fit(few.x, few.trait, {});
  CHECK((hopeless.selected().empty() && hopeless.threshold == oc::infinity));
}

TEST_CASE("Stability selection finds planted features", "[regression]") {
  const auto cohort = oc::simulate_cohort(
      {.samples = 200, .features = 300, .planted = 3, .pathway_share = 0, .heritability = 0.9});
  Indices found = oc::BoundedStability{oc::FirstToEnter{6}, 0.2, 20}
                      .fit(cohort.x, cohort.survival, {})
                      .selected();
  std::ranges::sort(found);
  CHECK(found == cohort.planted);
}

TEST_CASE("In the paper's form, no unit empties or floods the panel", "[regression]") {
  const auto cohort = oc::simulate_cohort({.samples = 80, .features = 100, .planted = 4});
  const oc::StableLasso paper{
      .lasso = {.folds = {3}}, .subsamples = 40, .standardize_subsamples = false};
  for (const double unit : {1e-3, 1e3}) {
    const std::size_t size =
        paper.fit(unit * cohort.x.to_matrix(), cohort.trait, {}).selected().size();
    CHECK((size >= 1 && size <= 20));
  }
}
