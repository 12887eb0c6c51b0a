#include "shapes.hpp"

namespace {

void tmm_log_cpm(benchmark::State& state) {
  const oc::Matrix logs =
      oc::simulate_cohort({.samples = state.range(0), .features = state.range(1)}).x.to_matrix();
  const oc::Matrix counts = (0.7 * logs.array()).exp().floor();
  const oc::Run run{.threads = static_cast<int>(state.range(2))};
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(
        oc::fit(oc::KeepExpressed{} | oc::Tmm{}, counts, run).transform(counts).to_matrix());
  }
}
BENCHMARK(tmm_log_cpm)->Apply(omics_shapes);

}  // namespace
