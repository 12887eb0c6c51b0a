// `large-store KMERS SAMPLES DIR` writes a simulated store and its clinical table, on which the
// programs' memory can be measured.

#include <fstream>
#include <iostream>

#include "simulated_store.hpp"

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: large-store KMERS SAMPLES DIR");
  const std::filesystem::path folder = argv[3];
  const omicast::KmerCounts counts =
      simulated_store(std::stol(argv[1]), std::stol(argv[2]), {folder / "large.kmers"});
  std::ofstream clinical(folder / "clinical.tsv");
  clinical << "sample\tclass\n";
  for (std::size_t i = 0; i < counts.samples.size(); ++i) {
    clinical << counts.samples[i] << '\t' << i % 2 << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
