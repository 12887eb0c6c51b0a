#include "shapes.hpp"

namespace {

void lasso_path(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run& run) {
    return oc::net_path(cohort.x, cohort.trait, {}, run);
  });
}
BENCHMARK(lasso_path)->Apply(omics_shapes);

void logistic_path(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run& run) {
    return oc::net_path(cohort.x, cohort.label, {}, run);
  });
}
BENCHMARK(logistic_path)->Apply(omics_shapes);

void cox_path(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run& run) {
    return oc::net_path(cohort.x, cohort.survival, {}, run);
  });
}
BENCHMARK(cox_path)->Apply(omics_shapes);

void bayes_rank(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run& run) {
    return oc::BayesF1{}(cohort.x, cohort.label, run);
  });
}
BENCHMARK(bayes_rank)->Apply(omics_shapes);

void pair_scan(benchmark::State& state) {
  time_on_cohort(state, [](const auto& cohort, const oc::Run& run) {
    return oc::top_pairs(cohort.x, cohort.label, 2, run);
  });
}
BENCHMARK(pair_scan)->Apply(omics_shapes);

}  // namespace
