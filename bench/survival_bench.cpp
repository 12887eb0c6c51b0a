#include <omicast/omicast.hpp>

#include "shapes.hpp"

namespace {

void clinical_shapes(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgNames({"samples", "features", "threads"})->Unit(benchmark::kMillisecond);
  benchmark->Args({500, 15, 1})->Args({50'000, 15, 1});
}

void cox(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run&) {
    return oc::cox_ph(cohort.x, cohort.survival);
  });
}
BENCHMARK(cox)->Apply(clinical_shapes);

void concordance(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run&) {
    return oc::concordance(cohort.survival, cohort.signal);
  });
}
BENCHMARK(concordance)->Apply(clinical_shapes);

void log_rank(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run&) {
    return oc::log_rank(cohort.survival, cohort.label.labels());
  });
}
BENCHMARK(log_rank)->Apply(clinical_shapes);

void cox_screen(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run& run) {
    return oc::cox_screen(cohort.x, cohort.survival, {}, run);
  });
}
BENCHMARK(cox_screen)->Apply(omics_shapes);

void log_rank_screen(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run& run) {
    return oc::log_rank_screen(cohort.x, cohort.survival, run);
  });
}
BENCHMARK(log_rank_screen)->Apply(omics_shapes);

void survival_forest(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run& run) {
    return oc::SurvivalForest{}.fit(cohort.x, cohort.survival, run);
  });
}
BENCHMARK(survival_forest)->Apply(omics_shapes);

}  // namespace
