#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <initializer_list>
#include <omicast/omicast.hpp>
#include <utility>

namespace oc = omicast;

/// Times `job(cohort, run)` on a simulated cohort of the benchmark's shape.
template <class Job>
void time_on_cohort(benchmark::State& state, const Job& job) {
  const oc::Run run{.threads = static_cast<int>(state.range(2))};
  const auto cohort = oc::simulate_cohort(
      {.samples = state.range(0), .features = state.range(1), .planted = 10}, run);
  while (state.KeepRunning()) benchmark::DoNotOptimize(job(cohort, run));
}

inline void add_shapes(benchmark::internal::Benchmark* benchmark,
                       std::initializer_list<std::pair<std::int64_t, std::int64_t>> shapes) {
  benchmark->ArgNames({"samples", "features", "threads"})
      ->Unit(benchmark::kMillisecond)
      ->UseRealTime();
  for (const auto& [samples, features] : shapes) {
    for (const int threads : {1, 2}) benchmark->Args({samples, features, threads});
  }
}

/// Tiny, the paper's, square and tall.
inline void omics_shapes(benchmark::internal::Benchmark* benchmark) {
  add_shapes(benchmark, {{30, 50}, {153, 15'536}, {600, 1300}, {5000, 200}});
}
