#include <iostream>
#include <omicast/omicast.hpp>

namespace oc = omicast;

int main() {
  // Your own data is any Eigen matrix with samples in rows, and oc::Survival(time, event).
  const auto patients = oc::simulate_cohort({.samples = 200, .features = 5000});
  const auto newcomers = oc::simulate_cohort({.samples = 500, .features = 5000, .cohort = 1});

  const auto recipe = oc::DevianceResiduals{} | oc::Screen{.keep = 20} | oc::Blup{};

  // Validation takes the recipe, so the screen is redone inside every fold.
  const auto honest = oc::cross_validate(recipe, patients.x, patients.survival,
                                         oc::KFold{.folds = 10}, {.threads = 2, .seed = 1});

  const auto model = oc::fit(recipe, patients.x, patients.survival);
  const auto apparent = oc::concordance(patients.survival, model.predict(patients.x));
  const auto actual = oc::concordance(newcomers.survival, model.predict(newcomers.x));

  std::cout << "concordance with " << model.features().size() << " genes\n"
            << "  apparent         " << apparent.value << '\n'
            << "  cross-validated  " << honest.estimate.value << '\n'
            << "  on new patients  " << actual.value << '\n';
}
