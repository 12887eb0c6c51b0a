#include <omicast/omicast.hpp>

#include "shapes.hpp"

namespace {

void nested_screen_and_blup(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run& run) {
    const auto recipe = oc::Standardize{} | oc::Screen{.keep = 50} | oc::Blup{};
    return oc::cross_validate(recipe, cohort.x, cohort.trait, oc::KFold{}, run);
  });
}
BENCHMARK(nested_screen_and_blup)->Apply(omics_shapes);

void nested_forward_selection(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run& run) {
    const auto recipe = oc::RelapseTrait{} | oc::ForwardSelection{} | oc::Blup{};
    return oc::cross_validate(recipe, cohort.x, cohort.survival, oc::KFold{}, run);
  });
}
BENCHMARK(nested_forward_selection)->Apply(omics_shapes);

void alignment(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run& run) {
    return oc::align(cohort.x, oc::cohort_profile(cohort.x, run), run);
  });
}
BENCHMARK(alignment)->Apply(omics_shapes);

}  // namespace
