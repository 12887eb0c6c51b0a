// Writes a cohort with a known answer, and optionally a second one to validate on.

#include <CLI/CLI.hpp>
#include <cmath>
#include <iostream>
#include <map>
#include <omicast/io/output_folder.hpp>
#include <omicast/io/tsv.hpp>
#include <omicast/simulate/cohort.hpp>
#include <omicast/simulate/modules.hpp>
#include <omicast/simulate/reads.hpp>
#include <string>
#include <utility>

#include "support/program.hpp"

namespace {

namespace oc = omicast;

struct Options {
  oc::CohortDesign design;
  oc::Index validation_samples = 0;
  double platform_shift = 0;
  oc::Index reads = 0;
  oc::Index modules = 0;
  std::string out = "simulated-cohort";
  oc::Run run;
};

void declare_flags(CLI::App& app, Options& options) {
  oc::CohortDesign& design = options.design;
  app.add_option("--samples", design.samples, "Patients");
  app.add_option("--features", design.features, "Genes");
  app.add_option("--planted", design.planted, "Genes with a true effect");
  app.add_option("--heritability", design.heritability,
                 "The share of the outcome that they explain; 0 is pure noise");
  app.add_option("--factors", design.factors, "Latent factors that make genes correlate");
  app.add_option("--validation-samples", options.validation_samples, "Patients in a second cohort");
  app.add_option("--platform-shift", options.platform_shift,
                 "How far each gene's scale differs in the second cohort")
      ->needs("--validation-samples");
  app.add_option(
         "--reads", options.reads,
         "Simulate so many reads for each patient, with two planted events that no gene shows")
      ->default_str("")
      ->excludes("--features", "--planted", "--heritability", "--factors", "--platform-shift");
  app.add_option("--modules", options.modules,
                 "Simulate so many modules of 50 genes, with two reference cohorts and pathways")
      ->default_str("")
      ->check(CLI::Range(4, 1000))
      ->excludes("--planted", "--heritability", "--factors", "--reads", "--validation-samples");
  app.add_option("--out", options.out, "The folder for the files")->type_name("DIR");
  support::add_run_flags(app, options.run);
}

std::string expression_tsv(const oc::Features& x) {
  constexpr double steps_per_unit = 1e4;
  oc::Names header = x.samples().names();
  header.insert(header.begin(), "feature");
  oc::io::Tsv table(header);
  for (oc::Index j = 0; j < x.cols(); ++j) {
    table.add(x.features().name(j));
    for (const double value : x.column(j)) {
      table.add(std::round(value * steps_per_unit) / steps_per_unit);
    }
    table.end_row();
  }
  return std::move(table).text();
}

std::string clinical_tsv(const oc::SimulatedCohort& cohort) {
  oc::io::Tsv table({"sample", "time", "event", "trait", "class", "true_score"});
  for (oc::Index i = 0; i < cohort.x.rows(); ++i) {
    table.add(cohort.x.samples().name(i))
        .add(cohort.survival.time()[i])
        .add(cohort.survival.event()[i]);
    table.add(cohort.trait.values()[i]).add(cohort.label.labels()[i] == 1 ? "high" : "low");
    table.add(cohort.signal[i]).end_row();
  }
  return std::move(table).text();
}

std::string truth_tsv(const oc::SimulatedCohort& cohort) {
  oc::io::Tsv table({"feature", "effect"});
  for (oc::Index k = 0; k < cohort.effects.size(); ++k) {
    table.add(cohort.x.features().name(cohort.planted[k])).add(cohort.effects[k]).end_row();
  }
  return std::move(table).text();
}

std::string fastq(const oc::Names& reads) {
  std::string text;
  for (std::size_t k = 0; k < reads.size(); ++k) {
    text.append("@read").append(std::to_string(k + 1)).append("\n").append(reads[k]);
    text.append("\n+\n").append(reads[k].size(), 'I').append("\n");
  }
  return text;
}

std::string clinical_tsv(const oc::Names& samples, const oc::Survival& survival,
                         const oc::Binary& label) {
  oc::io::Tsv table({"sample", "time", "event", "class"});
  for (oc::Index i = 0; i < label.size(); ++i) {
    table.add(samples[i]).add(survival.time()[i]).add(survival.event()[i]);
    table.add(label.labels()[i] == 1 ? "high" : "low").end_row();
  }
  return std::move(table).text();
}

/// Returns their names.
oc::Names write_files(const std::string& folder, const std::map<std::string, std::string>& files) {
  oc::Names names;
  for (const auto& [name, content] : files) names.push_back(name);
  // An earlier cohort's truth would mislead, so it goes even if this one has none.
  oc::Names replaced = names;
  if (!files.contains("truth.tsv")) replaced.emplace_back("truth.tsv");
  support::write_whole({folder, replaced, {}}, files);
  return names;
}

void simulate_modules(const Options& options) {
  const auto cohort = [&](std::uint64_t number) {
    return oc::simulate_modules({.samples = options.design.samples,
                                 .features = options.design.features,
                                 .modules = options.modules,
                                 .cohort = number},
                                options.run);
  };
  const oc::ModularCohort training = cohort(0);
  std::string pathways;
  for (const oc::GeneSet& set : training.pathways) {
    pathways.append(set.name).append("\tsimulated");
    for (const std::string& gene : set.genes) pathways.append("\t").append(gene);
    pathways += '\n';
  }
  const oc::Names names = write_files(
      options.out, {{"expression.tsv", expression_tsv(training.x)},
                    {"clinical.tsv",
                     clinical_tsv(training.x.samples().names(), training.survival, training.label)},
                    {"reference-1.tsv", expression_tsv(cohort(1).x)},
                    {"reference-2.tsv", expression_tsv(cohort(2).x)},
                    {"pathways.gmt", pathways}});
  std::cout << "Simulated " << options.modules
            << " modules, of which the first four differ between the classes.\nWrote "
            << oc::detail::list_names(names) << " to " << options.out << ".\n";
}

void add_reads(const oc::SimulatedReads& cohort, const std::string& prefix,
               std::map<std::string, std::string>& files) {
  const oc::Names samples = cohort.samples();
  for (oc::Index i = 0; i < std::ssize(samples); ++i) {
    files[oc::detail::concat(prefix, "reads/", samples[i], ".fastq")] = fastq(cohort.reads(i));
  }
  files[prefix + "clinical.tsv"] = clinical_tsv(samples, cohort.survival(), cohort.label());
  files[prefix + "expression.tsv"] = expression_tsv(cohort.gene_counts());
}

void simulate_reads(const Options& options) {
  constexpr double most_reads = 2e7;
  oc::detail::check_between(
      "--reads", "reads times patients",
      static_cast<double>(options.reads) *
          static_cast<double>(options.design.samples + options.validation_samples),
      1, most_reads);
  for (const std::string folder : {"/reads", "/validation-reads"}) {
    if (std::filesystem::exists(options.out + folder)) {
      oc::detail::fail(options.out + folder,
                       "it would mix with the new reads; remove it, or choose another folder");
    }
  }
  const oc::SimulatedReads cohort({.samples = options.design.samples, .reads = options.reads},
                                  options.run);
  std::map<std::string, std::string> files{
      {"truth.fa", oc::detail::concat(">unannotated\n", cohort.unannotated(), "\n>variant\n",
                                      cohort.variant(), "\n")}};
  add_reads(cohort, "", files);
  if (options.validation_samples != 0) {
    add_reads(oc::SimulatedReads(
                  {.samples = options.validation_samples, .reads = options.reads, .cohort = 1},
                  options.run),
              "validation-", files);
  }
  write_files(options.out, files);
  std::cout << "Simulated the reads of " << options.design.samples + options.validation_samples
            << " patients into " << options.out << ". The planted events are in truth.fa.\n";
}

void run(const Options& options) {
  if (options.validation_samples == 0 &&
      std::filesystem::exists(options.out + "/validation-clinical.tsv")) {
    oc::detail::fail(options.out,
                     "it holds a validation cohort that would not match the new one; remove it, or "
                     "give --validation-samples");
  }
  if (options.modules != 0) {
    simulate_modules(options);
    return;
  }
  if (options.reads != 0) {
    simulate_reads(options);
    return;
  }
  const oc::SimulatedCohort cohort = oc::simulate_cohort(options.design, options.run);
  std::map<std::string, std::string> files{{"clinical.tsv", clinical_tsv(cohort)},
                                           {"truth.tsv", truth_tsv(cohort)}};
  files["expression.tsv"] = expression_tsv(cohort.x);
  if (options.validation_samples != 0) {
    oc::CohortDesign design = options.design;
    design.samples = options.validation_samples;
    design.cohort = 1;
    design.platform_shift = options.platform_shift;
    const oc::SimulatedCohort second = oc::simulate_cohort(design, options.run);
    files["validation-expression.tsv"] = expression_tsv(second.x);
    files["validation-clinical.tsv"] = clinical_tsv(second);
  }
  const oc::Names names = write_files(options.out, files);
  std::cout << "Simulated " << cohort.x.rows() << " patients with " << cohort.survival.events()
            << " events, and " << cohort.x.cols() << " genes of which " << cohort.planted.size()
            << " have an effect.\nWrote " << oc::detail::list_names(names) << " to " << options.out
            << ".\n";
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  return support::run_program(
      "simulate-cohort", "Writes a cohort with a known answer.", argc, argv,
      [&](CLI::App& app) { declare_flags(app, options); },
      [&](const support::Invocation&) { run(options); });
}
