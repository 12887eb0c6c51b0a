#include <omicast/omicast.hpp>

#include "shapes.hpp"

namespace {

void blup(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run& run) {
    return oc::fit(oc::Blup{}, cohort.x, cohort.trait, run);
  });
}
BENCHMARK(blup)->Apply(omics_shapes);

void press(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run& run) {
    return oc::press(cohort.x, cohort.trait, run);
  });
}
BENCHMARK(press)->Apply(omics_shapes);

void forward_selection(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run& run) {
    return oc::fit(oc::ForwardSelection{}, cohort.x, cohort.trait, run);
  });
}
BENCHMARK(forward_selection)->Apply(omics_shapes);

void top_n_curve(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run& run) {
    return oc::fit(oc::TopN{}, cohort.x, cohort.trait, run);
  });
}
BENCHMARK(top_n_curve)->Apply(omics_shapes);

}  // namespace
