#pragma once

#include <CLI/CLI.hpp>
#include <map>
#include <omicast/io/kmer_samples.hpp>
#include <omicast/kmer/contigs.hpp>
#include <string>
#include <vector>

namespace support {

inline void add_merge_flags(CLI::App& app, omicast::MergeOptions& merge) {
  using enum omicast::MergeCheck;
  const std::map<std::string, omicast::MergeCheck> checks{
      {"contrast", contrast}, {"correlation", correlation}, {"none", none}};
  app.add_option_function<std::string>(
         "--merge-check",
         [&merge, checks](const std::string& word) { merge.check = checks.at(word); },
         "How alike the counts of k-mers must be to merge")
      ->transform(CLI::IsMember(checks, CLI::ignore_case))
      ->default_str("contrast");
  app.add_option("--min-overlap", merge.min_overlap, "The shortest overlap at which they merge")
      ->check(CLI::Range(1, 31));
}

inline std::vector<omicast::io::SampleFiles> samples_of(const omicast::Names& words) {
  std::vector<omicast::io::SampleFiles> samples(words.size());
  std::ranges::transform(words, samples.begin(), omicast::io::sample_files);
  return samples;
}

}  // namespace support
