#include <fstream>
#include <omicast/io/feature_table.hpp>
#include <omicast/io/tsv.hpp>
#include <random>

#include "shapes.hpp"

namespace {

void read_table(benchmark::State& state) {
  const oc::Features x =
      oc::simulate_cohort({.samples = state.range(0), .features = state.range(1)}).x;
  oc::io::Tsv table(x.samples().names());
  for (oc::Index j = 0; j < x.cols(); ++j) {
    table.add(x.features().name(j));
    for (const double value : x.column(j)) table.add(std::round(value * 1e4) / 1e4);
    table.end_row();
  }
  const auto path = std::filesystem::temp_directory_path() /
                    oc::detail::concat("omicast-bench-", std::random_device()());
  std::ofstream(path) << std::move(table).text();
  const oc::Run run{.threads = static_cast<int>(state.range(2))};
  while (state.KeepRunning()) benchmark::DoNotOptimize(oc::io::read_feature_table(path, run));
  std::filesystem::remove(path);
}
BENCHMARK(read_table)->Apply(omics_shapes);

}  // namespace
