#include <omicast/screen/screen.hpp>
#include <omicast/simulate/cohort.hpp>
#include <omicast/stats/descriptive.hpp>
#include <omicast/survival/cox.hpp>

#include "support/checks.hpp"

TEST_CASE("A simulated cohort has the truth that it states", "[simulate]") {
  const auto cohort =
      oc::simulate_cohort({.samples = 20'000, .features = 30, .planted = 4, .heritability = 0.5});
  CHECK(gap(std::pow(oc::correlation(cohort.signal, cohort.trait.values()), 2), 0.5) < 0.02);
  CHECK(gap(oc::standard_deviation(cohort.trait.values()), 1) < 0.02);

  Matrix z(20'000, 4);
  oc::detail::read_centered("test", cohort.x.select_columns(cohort.planted), 0, true, z);
  CHECK(oc::correlation(oc::detail::ab(z, cohort.effects), cohort.signal) > 0.9999);
  // The log hazard is the signal times (pi / sqrt 6) / sqrt(1 - heritability).
  CHECK(gap(oc::cox_ph(cohort.signal, cohort.survival).terms[0].coefficient.value, 1.8138) < 0.03);
  Indices top = oc::fit(oc::Screen{.keep = 4}, cohort.x, cohort.trait).features();
  std::ranges::sort(top);
  CHECK(top == cohort.planted);
}

TEST_CASE("The seed fixes the population, and the cohort number its patients", "[simulate]") {
  const oc::CohortDesign design{.samples = 20, .features = 600};
  const auto first = oc::simulate_cohort(design);
  const auto second = oc::simulate_cohort({.samples = 20, .features = 600, .cohort = 1});
  CHECK(oc::simulate_cohort(design, {.threads = 3}).x.to_matrix() == first.x.to_matrix());
  CHECK(second.effects == first.effects);
  CHECK(second.signal != first.signal);
  CHECK(oc::simulate_cohort(design, {.seed = 1}).planted != first.planted);
  CHECK(oc::simulate_cohort({.features = 5, .heritability = 0}).signal.isZero(0));
  check_refused([] { oc::simulate_cohort({.samples = 1'000'000, .features = 1'000'000}); },
                {"samples times features"});
}
