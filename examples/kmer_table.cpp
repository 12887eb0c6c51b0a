// Counts the k-mers of each sample's reads, and joins them into one table or store.

#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>
#include <omicast/io/kmer_output.hpp>
#include <optional>
#include <string>
#include <vector>

#include "support/kmer_flags.hpp"
#include "support/program.hpp"
#include "support/words.hpp"

namespace {

namespace oc = omicast;
using oc::detail::fail;
using std::filesystem::path;

struct Options {
  oc::Names inputs;
  std::optional<int> k;
  bool stranded = false;
  oc::io::Recurrence recurrence;
  double gigabytes = 2;
  std::string out;
  std::string contigs;
  std::string scratch;
  oc::MergeOptions merge;
  oc::Run run;
};

void declare_flags(CLI::App& app, Options& options) {
  app.add_option("READS", options.inputs,
                 "For each sample a FASTQ or FASTA file, or several as A,B or NAME=A,B, or a "
                 "Jellyfish or KMC dump. Or else one table or store")
      ->type_name("FILE")
      ->default_str("")
      ->required();
  app.add_option("--k", options.k, "The length of the k-mers (default: 31)")
      ->check(CLI::Range(1, oc::KmerCode::longest));
  app.add_flag("--stranded", options.stranded, "Count a k-mer and its reverse complement apart");
  app.add_option("--min-count", options.recurrence.min_count,
                 "Keep k-mers with at least this count...")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--min-samples", options.recurrence.min_samples,
                 "...in at least this many samples")
      ->check(CLI::PositiveNumber);
  app.add_option("--out", options.out,
                 "A store if it ends in .kmers, and else a TSV table, with the totals beside it")
      ->type_name("FILE");
  app.add_option("--contigs", options.contigs,
                 "Also merge the k-mers, into this TSV table of contigs")
      ->type_name("FILE");
  support::add_merge_flags(app, options.merge);
  app.add_option("--memory", options.gigabytes, "GiB for counting; what does not fit goes to disk")
      ->check(CLI::Range(0.001, 1e4));
  app.add_option("--scratch", options.scratch,
                 "The folder for temporary files (default: that of the output)")
      ->check(CLI::ExistingDirectory);
  support::add_run_flags(app, options.run);
  app.remove_option(app.get_option("--seed"));
}

void check_outputs(const std::vector<path>& outputs,
                   const std::vector<oc::io::SampleFiles>& samples) {
  std::set<path> seen;
  for (const path& output : outputs) {
    if (!seen.insert(weakly_canonical(absolute(output))).second) {
      fail(output.string(), "two outputs would have this name");
    }
    if (!is_directory(absolute(output).parent_path())) {
      fail(output.string(), "its folder does not exist");
    }
    for (const oc::io::SampleFiles& sample : samples) {
      for (const path& input : sample.files) {
        if (std::error_code absent; equivalent(output, input, absent)) {
          fail(output.string(), "it is an input and would be overwritten");
        }
      }
    }
    // `--out *.fastq` would take the first sample for the output.
    if (!is_regular_file(output) || file_size(output) == 0) continue;
    if (const auto kind = oc::io::kind_of_kmer_file(output);
        kind != oc::io::KmerFile::table && kind != oc::io::KmerFile::store) {
      fail(output.string(), "it holds a sample's reads or counts, and would be overwritten");
    }
  }
}

oc::KmerCounts gather(const std::vector<oc::io::SampleFiles>& samples,
                      const oc::io::StorePlace& place, const Options& options, const oc::Run& run) {
  const path& first = samples.front().files.front();
  const oc::io::KmerFile kind = oc::io::kind_of_kmer_file(first);
  if (samples.size() > 1 || samples.front().files.size() > 1 ||
      (kind != oc::io::KmerFile::table && kind != oc::io::KmerFile::store)) {
    const oc::CountOptions counting{{options.k.value_or(31), options.stranded},
                                    static_cast<oc::Index>(options.gigabytes * 0x1p30)};
    return oc::io::build_kmer_store(samples, counting, options.recurrence, place,
                                    support::with_progress(run, "counting"));
  }
  oc::KmerCounts counts =
      kind == oc::io::KmerFile::table
          ? oc::io::read_kmer_table(first, {options.stranded, options.recurrence, place}, run)
          : oc::io::copy_kmers(oc::io::open_kmer_store(first, run), options.recurrence, place, run);
  if (options.k.value_or(counts.code.k) != counts.code.k ||
      (options.stranded && !counts.code.stranded)) {
    fail(first.string(), "it holds ", counts.code.stranded ? "stranded " : "canonical ",
         counts.code.k, "-mers, which cannot be changed");
  }
  return counts;
}

void run(const Options& options) {
  if (options.out.empty() && options.contigs.empty()) fail("no output", "give --out or --contigs");
  const auto samples = support::samples_of(options.inputs);
  const bool as_store = options.out.ends_with(".kmers");
  const bool as_table = !options.out.empty() && !as_store;
  std::vector<path> outputs{options.out, as_table ? oc::io::totals_file(options.out) : path(),
                            options.contigs};
  const oc::io::PendingFile table(outputs[0]);
  const oc::io::PendingFile totals(outputs[1]);
  const oc::io::PendingFile merged(outputs[2]);
  std::erase(outputs, path());
  check_outputs(outputs, samples);

  const oc::Run run = support::interruptible(options.run);
  const path scratch =
      options.scratch.empty() ? absolute(outputs.front()).parent_path() : path(options.scratch);
  const oc::KmerCounts counts =
      gather(samples, {as_store ? table.hidden() : path(), scratch}, options, run);
  std::string outline =
      oc::detail::concat("Kept ", support::counted(counts.size(), "k-mer"), " of ", counts.code.k,
                         " bases in ", support::counted(std::ssize(counts.samples), "sample"), ".");
  for (const std::string& name : counts.samples) {
    if (!name.ends_with('1') || name.find_last_of("_R") != name.size() - 2 ||
        std::ranges::count(counts.samples, name.substr(0, name.size() - 1) + '2') == 0) {
      continue;
    }
    outline += " If '" + name + "' and the next are the mates of one sample, give them as A,B.";
    break;
  }
  if (counts.size() == 0) outline += " None passes the filter of --min-count and --min-samples.";
  if (as_table) oc::io::write_kmer_table(table, counts, run);
  if (as_table && counts.totals.size() > 0) oc::io::write_totals(totals, counts);
  if (!options.contigs.empty()) {
    const oc::Contigs contigs =
        oc::merge_kmers(counts, options.merge, support::with_progress(run, "merging"));
    oc::io::write_contig_table(merged, contigs, run);
    outline += " They merge into " + support::counted(contigs.size(), "contig") + ".";
  }

  run.stop_if_cancelled();
  // Those of an earlier table must not outlive it.
  if (as_table) std::filesystem::remove(totals.path());
  for (const oc::io::PendingFile* file : {&table, &totals, &merged}) {
    if (!exists(file->hidden())) continue;
    file->commit();
    outline += "\nWrote " + file->path().string() + ".";
  }
  std::cout << outline << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  return support::run_program(
      "kmer-table",
      "Counts the k-mers of each sample's reads, and joins them into one table or store.", argc,
      argv, [&](CLI::App& app) { declare_flags(app, options); },
      [&](const support::Invocation&) { run(options); });
}
