// What every consumer, in any language, is to reproduce: a signature and its honest worth.

#include <iomanip>
#include <iostream>
#include <omicast/mixed/blup.hpp>
#include <omicast/screen/screen.hpp>
#include <omicast/simulate/cohort.hpp>
#include <omicast/workflow/cross_validate.hpp>
#include <omicast/workflow/fit.hpp>
#include <omicast/workflow/pipeline.hpp>

namespace oc = omicast;

int main() {
  const oc::Run run{.threads = 2, .seed = 1};
  const auto cohort = oc::simulate_cohort({.samples = 60, .features = 200}, run);
  const auto recipe = oc::DevianceResiduals{} | oc::Screen{.keep = 5} | oc::Blup{};
  for (const std::string& name : oc::fit(recipe, cohort.x, cohort.survival, run).feature_names()) {
    std::cout << name << ' ';
  }
  std::cout
      << std::fixed << std::setprecision(8)
      << oc::cross_validate(recipe, cohort.x, cohort.survival, oc::KFold{}, run).estimate.value
      << '\n';
}
