// Scores new patients, even one, with a saved model.

#include <CLI/CLI.hpp>
#include <iostream>
#include <omicast/io/contig_table.hpp>
#include <omicast/io/score_cohort.hpp>
#include <omicast/io/tsv.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/kmer_flags.hpp"
#include "support/page.hpp"
#include "support/program.hpp"
#include "support/words.hpp"

namespace {

namespace oc = omicast;
using oc::Index;
using oc::detail::concat;
using oc::io::CohortScores;
using oc::io::ScoringModel;

struct Options {
  std::string model;
  oc::Names expr;
  std::string kmers;
  oc::Names reads;
  std::string totals;
  std::string clinical;
  oc::io::ScoringOptions scoring;
  std::string out = "score-cohort-results";
  oc::Run run;
};

void declare_flags(CLI::App& app, Options& options) {
  app.add_option("--model", options.model, "The model.json of an earlier run")
      ->type_name("FILE")
      ->required();
  app.add_option("--expr", options.expr,
                 "A feature table; repeat it for each of the model's omics blocks")
      ->type_name("FILE")
      ->default_str("");
  app.add_option("--kmers", options.kmers, "For a model of contigs, a k-mer table or store")
      ->type_name("FILE");
  app.add_option("--reads", options.reads, "Or reads, a FILE or A,B or NAME=A,B for each sample")
      ->type_name("FILE")
      ->default_str("")
      ->excludes("--kmers");
  app.add_option("--clinical", options.clinical,
                 "A table with the model's covariates, if it has any")
      ->type_name("FILE");
  app.add_option("--totals", options.totals, "Its column of total k-mer counts")
      ->type_name("COL")
      ->needs("--kmers")
      ->needs("--clinical");
  app.add_option("--allow-missing", options.scoring.allow_missing,
                 "The share of the signature that may be missing, and counts as the training mean")
      ->type_name("SHARE")
      ->check(CLI::Range(0.0, 1.0));
  auto* align = app.add_flag("--align", options.scoring.align,
                             "Move each feature to its training median and MAD; takes 10 samples");
  app.add_flag("--trust-scale", options.scoring.trust_scale,
               "Score values however far they lie from those of training")
      ->excludes(align);
  app.add_option("--out", options.out, "The folder for the results")->type_name("DIR");
  support::add_run_flags(app, options.run);
}

std::string first_input(const Options& options) {
  if (!options.kmers.empty()) return options.kmers;
  if (!options.reads.empty()) return "reads";
  if (options.expr.empty()) {
    oc::detail::fail("no input", "--expr is required, or for contigs --kmers or --reads");
  }
  return options.expr.front();
}

/// The model's contigs, and those others of its table that the cohort has.
oc::io::NumberTable contig_table(const ScoringModel& model, const Options& options,
                                 const std::optional<oc::io::ClinicalTable>& clinical,
                                 oc::Names& notes) {
  const std::string file = first_input(options);
  if (model.tables.empty() || model.tables.front().inputs.empty()) {
    oc::detail::fail(options.model, "the model uses no contig");
  }
  const oc::Names names = model.tables.front().profile.names.names();
  const oc::Names signature(names.begin(), names.begin() + std::ssize(model.tables.front().inputs));
  const oc::KmerCode code = model.kmers.value_or(oc::KmerCode{});
  oc::ContigCounts cohort;
  if (options.reads.empty()) {
    const oc::KmerCounts counts = oc::io::open_for_look_up(file, model.kmers, {}, options.run);
    cohort = oc::look_up(names, counts, code.stranded, options.run);
    cohort.totals = oc::io::choose_totals(
        file, counts,
        clinical && !options.totals.empty()
            ? oc::io::clinical_totals(file, counts.samples, *clinical, options.totals)
            : oc::Vector(),
        notes);
  } else {
    cohort = oc::io::look_up_in_reads(names, support::samples_of(options.reads), code, options.run);
  }
  if (oc::io::Found(cohort, names).kmers_found == 0) {
    oc::detail::fail(file, "it has no k-mer of any contig that the model knows");
  }
  const oc::io::Found found(cohort, signature);
  notes.push_back(concat(file, ": it has ", found.kmers_found, " of the signature's ", found.kmers,
                         " k-mers, and ", found.contigs_found, " of its ", found.contigs,
                         " contigs. Any others count as absent."));
  oc::Indices kept = oc::index_range(0, std::ssize(names));
  std::erase_if(kept, [&](Index j) {
    return options.reads.empty() && j >= found.contigs && cohort.coverage[j].found == 0;
  });
  return oc::io::as_number_table(
      file, oc::log_per_billion(cohort.counts.select_columns(kept), cohort.totals));
}

CohortScores score(const ScoringModel& model, const Options& options) {
  std::vector<oc::io::NumberTable> tables;
  for (const std::string& file : options.expr) {
    tables.push_back(oc::io::read_number_table(file, options.run));
  }
  std::optional<oc::io::ClinicalTable> clinical;
  if (!options.clinical.empty()) clinical.emplace(options.clinical);
  if (!clinical && !model.covariates.inputs.empty()) {
    oc::detail::fail("--clinical", "it is needed, for the model uses the columns ",
                     oc::detail::list_names(model.coding.columns()));
  }
  try {
    oc::Names notes;
    if (!options.kmers.empty() || !options.reads.empty()) {
      tables.push_back(contig_table(model, options, clinical, notes));
    }
    CohortScores result =
        oc::io::score_cohort(model, tables, clinical, options.scoring, options.run);
    result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
    return result;
  } catch (const oc::io::UnknownTotals& error) {
    throw oc::InputError(concat(error.what(), ". Give them with --clinical and --totals."));
  } catch (const oc::io::MissingFeatures& error) {
    throw oc::InputError(concat(error.what(),
                                ". With --allow-missing SHARE, up to that share of the ",
                                "signature counts as its training mean."));
  } catch (const oc::io::ScaleMismatch& error) {
    throw oc::InputError(
        concat(error.what(), ". Give the values as they were in training, or align ",
               "a cohort of ", oc::fewest_samples_to_align, " or more with --align."));
  }
}

std::string group_of(const CohortScores& result, Index sample, const ScoringModel& model) {
  if (result.doubtful.contains(sample)) return "doubtful";
  if (!oc::is_defined(model.cutoff)) return "NA";
  return result.scores[sample] > model.cutoff ? "high" : "low";
}

std::string scores_tsv(const CohortScores& result, const ScoringModel& model,
                       const std::string& cohort) {
  oc::io::Tsv table({"sample", "score", "cohort", "risk_group", "missing_features"});
  for (Index i = 0; i < result.scores.size(); ++i) {
    table.add(result.samples[i]).add(result.scores[i]).add(cohort);
    table.add(group_of(result, i, model)).add(result.missing[i]).end_row();
  }
  return std::move(table).text();
}

std::string outline(const CohortScores& result, const ScoringModel& model) {
  const Index samples = result.scores.size();
  if (!result.doubtful.empty()) {
    return concat("Scored ", support::counted(samples, "sample"), ", but doubtfully for ",
                  result.doubtful.size(), "; see the notes.");
  }
  if (!oc::is_defined(model.cutoff)) {
    return concat("Scored ", support::counted(samples, "sample"), ".");
  }
  const std::string cutoff =
      model.positive_class.empty()
          ? " the training median of " + support::significant(model.cutoff, 4) + "."
          : " even odds of '" + model.positive_class + "'.";
  if (samples == 1) {
    return concat(result.samples.front(), " scores ", support::significant(result.scores[0], 4),
                  result.scores[0] > model.cutoff ? ", above" : ", not above", cutoff);
  }
  return concat((result.scores.array() > model.cutoff).count(), " of ", samples,
                " samples score above", cutoff);
}

std::string summary_json(const CohortScores& result, const ScoringModel& model) {
  const oc::detail::Json json{{"samples", result.samples.size()},
                              {"features", model.model.features().size()},
                              {"cutoff", model.cutoff},
                              {"about", model.about},
                              {"notes", result.notes},
                              {"signature", model.model.feature_names()}};
  return json.dump(2, ' ', false, oc::detail::Json::error_handler_t::replace) + '\n';
}

std::string report_html(const CohortScores& result, const ScoringModel& model,
                        const support::Invocation& invocation) {
  support::Page page(
      concat("Scores of ", support::counted(result.scores.size(), "sample")),
      concat("By a model of ", support::counted(std::ssize(model.model.features()), "feature"),
             ", with ", invocation.program, " of omicast ", OMICAST_VERSION, "."));
  page.verdict(support::Tone::neutral, outline(result, model), model.about);
  support::Table table{.header = {"Sample", "Score", "Group", "Missing features"}, .shown = 50};
  for (const Index i : oc::rising_order(-result.scores)) {
    table.rows.push_back({result.samples[i], support::significant(result.scores[i], 4),
                          group_of(result, i, model), support::decimals(result.missing[i], 0)});
  }
  page.heading("Scores, highest first");
  page.table(table);
  if (!result.notes.empty()) page.heading("Data notes");
  page.list(result.notes);
  page.heading("The command");
  page.command(invocation.command_line);
  return page.html();
}

void run(const Options& options, const support::Invocation& invocation) {
  if (std::error_code unknown; std::filesystem::exists(options.out + "/signature.tsv", unknown)) {
    oc::detail::fail(options.out, "it holds the results of a training run, which would be ",
                     "overwritten; choose another output folder");
  }
  std::vector<std::filesystem::path> inputs{options.model, options.clinical, first_input(options)};
  inputs.insert(inputs.end(), options.expr.begin(), options.expr.end());
  const oc::io::OutputFolder out(options.out, {"scores.tsv", "summary.json", "report.html"},
                                 inputs);

  const ScoringModel model = oc::io::load_scoring_model(options.model);
  const CohortScores result = score(model, options);
  support::write_whole(
      out, {{"scores.tsv", scores_tsv(result, model, oc::io::short_name(first_input(options)))},
            {"summary.json", summary_json(result, model)},
            {"report.html", report_html(result, model, invocation)}});
  std::cout << outline(result, model) << '\n';
  if (!model.about.empty()) std::cout << "Of the model: " << model.about.front() << '\n';
  for (const std::string& note : result.notes) std::cout << note << '\n';
  std::cout << "The results are in " << options.out << ".\n";
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  return support::run_program(
      "score-cohort", "Scores new patients, even one, with a saved model.", argc, argv,
      [&](CLI::App& app) { declare_flags(app, options); },
      [&](const support::Invocation& invocation) { run(options, invocation); });
}
