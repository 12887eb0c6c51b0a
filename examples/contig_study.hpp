#pragma once

#include <functional>
#include <omicast/io/contig_table.hpp>
#include <omicast/io/name_lists.hpp>
#include <omicast/kmer/contigs.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/kmer_flags.hpp"
#include "support/results.hpp"
#include "support/words.hpp"

/// The front end of `kmer-signature`: it turns k-mers and reads into the tables of a study.
namespace contig_study {

namespace oc = omicast;
using oc::Index;
using oc::detail::concat;
using oc::detail::fail;

struct Options {
  std::string kmers;
  oc::Names validate_kmers;
  oc::Names validate_reads;
  std::string totals;
  bool stranded = false;
  std::string scratch;
  oc::MergeOptions merge;

  [[nodiscard]] std::vector<std::filesystem::path> files() const {
    std::vector<std::filesystem::path> all(validate_kmers.begin(), validate_kmers.end());
    all.emplace_back(kmers);
    return all;
  }
};

inline void declare_flags(CLI::App& app, Options& options) {
  const auto file = [&](const std::string& flag, auto& target, const std::string& help) {
    return app.add_option(flag, target, help)
        ->type_name("FILE")
        ->default_str("")
        ->needs("--clinical");
  };
  file("--kmers", options.kmers, "A k-mer table or store; with --expr too, genes are set beside it")
      ->excludes("--permutations");
  file("--validate-kmers", options.validate_kmers, "That of an independent cohort; repeatable")
      ->check(CLI::ExistingFile);
  file("--validate-reads", options.validate_reads,
       "Or one such cohort's reads, a FILE or A,B or NAME=A,B for each sample")
      ->excludes("--validate-kmers");
  support::add_column(app, "--totals", options.totals,
                      "The clinical column of a cohort's total k-mer counts");
  app.add_flag("--stranded", options.stranded, "The training table is stranded");
  support::add_merge_flags(app, options.merge);
  app.add_option("--scratch", options.scratch,
                 "The folder in which tables become stores for the run")
      ->check(CLI::ExistingDirectory);
}

/// Which of all contigs the ranking keeps in any fold, or in the whole of the study's training
/// cohort.
using Contenders = std::function<oc::Indices(const support::Study&, const oc::Features& contigs)>;

class Loader {
 public:
  Loader(const Options& options, support::StudyOptions study, const oc::Run& run)
      : options_(options), study_(std::move(study)), run_(run) {
    oc::Names cohorts = options.validate_kmers;
    if (!options.validate_reads.empty()) cohorts = {"reads"};
    looks_up_ = !cohorts.empty();
    if (!options.kmers.empty()) {
      if (!study_.scales.empty()) {
        study_.scales.resize(std::max(study_.scales.size(), study_.expr.size()),
                             study_.scales.front());
        study_.scales.insert(study_.scales.begin(), "log");
      }
      study_.expr.insert(study_.expr.begin(), options.kmers);
    }
    if (looks_up_ || !options.kmers.empty()) arrange_validation(cohorts);
    study_.make_table = [this](const support::TableRequest& request, oc::Names& notes) {
      return make_table(request, notes);
    };
  }

  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;

  /// Only the contenders are held in memory. Ranking those again in a fold gives what ranking all
  /// contigs there would, so the nested estimate is that of the whole pipeline.
  support::Study load(const Contenders& contenders) {
    std::optional<support::Study> survey;
    if (!options_.kmers.empty()) {
      training_ = open(options_.kmers);
      code_ = training_.code;
      if (study_.signature.empty()) survey = narrow_down(contenders);
    }
    support::Study study = support::load_study(study_, run_);
    if (!options_.totals.empty() && !used_totals_) {
      fail("--totals", "no cohort of k-mers has a clinical column '", options_.totals, "'");
    }
    const auto is_count = [](const oc::CohortProfile::Feature& own) {
      return own.mean > std::log(1e9);
    };
    if (looks_up_ && (study.blocks.front().scale != oc::Scale::log ||
                      std::ranges::any_of(study.blocks.front().profile.features, is_count))) {
      fail(study_.expr.front(),
           "to be validated on k-mers, it must hold ln(1 + counts per billion), and not counts");
    }
    study.kmers = code_;
    std::erase_if(study.notes, [&](const std::string& note) {
      return note.starts_with(options_.kmers + ": taken as");
    });
    if (survey && contigs_) {
      // The same patients and groups, and so the same folds.
      study.training.y = survey->training.y;
      study.candidates = contigs_->size();
      study.notes.push_back(concat(options_.kmers, ": its ",
                                   support::counted(training_.size(), "k-mer"), " merge into ",
                                   support::counted(contigs_->size(), "contig"),
                                   ", modelled as ln(1 + counts per billion)."));
    }
    return study;
  }

  /// Says how much of the signature each validation cohort has.
  void report(const oc::Names& signature, const support::Study& study,
              support::Results& results) const {
    if (contigs_) results.details["kmers"] = training_.size();
    for (std::size_t k = 0; k < cohorts_.size() && !signature.empty(); ++k) {
      const oc::io::Found found(cohorts_[k], signature);
      results.validation_details[k].update(support::Json{{"kmers", found.kmers},
                                                         {"kmers_found", found.kmers_found},
                                                         {"contigs", found.contigs},
                                                         {"contigs_found", found.contigs_found}});
      results.findings.push_back(concat(
          "The cohort ", study.validation[k].name, " has ", support::grouped(found.kmers_found),
          " of the signature's ", support::grouped(found.kmers), " k-mers, and ",
          found.contigs_found, " of its ", found.contigs, " contigs.",
          found.contigs_found < found.contigs ? " The others count as absent." : ""));
    }
  }

 private:
  /// Each cohort's k-mers come first, and then its other tables.
  void arrange_validation(const oc::Names& cohorts) {
    const std::size_t others = study_.expr.size() - 1;
    if (cohorts.size() != study_.validate_clinical.size() ||
        study_.validate_expr.size() != others * cohorts.size()) {
      fail("--validate-clinical", "each needs one --validate-kmers, or --validate-reads, and ",
           others, " --validate-expr");
    }
    for (std::size_t k = 0; k < cohorts.size(); ++k) {
      study_.validate_expr.insert(study_.validate_expr.begin() + k * (others + 1), cohorts[k]);
    }
  }

  [[nodiscard]] oc::KmerCounts open(const std::string& file) const {
    oc::KmerCounts counts = oc::io::open_kmers(
        file, {.stranded = options_.stranded, .place = {.scratch = options_.scratch}}, run_);
    if (counts.size() == 0) fail(file, "it holds no k-mers");
    return counts;
  }

  /// Learns the patients from a sample of the contigs, and then ranks all in one pass.
  support::Study narrow_down(const Contenders& contenders) {
    constexpr Index surveyed = 2000;
    const oc::Contigs& contigs = contigs_.emplace(
        oc::merge_kmers(training_, options_.merge, support::with_progress(run_, "merging")));
    for (Index j = 0; j < contigs.size(); j += oc::detail::ceil_div(contigs.size(), surveyed)) {
      columns_.push_back(j);
    }
    support::StudyOptions alone = study_;
    alone.validate_expr.clear();
    alone.validate_clinical.clear();
    support::Study survey = support::load_study(alone, run_);
    const oc::Features all = oc::log_per_billion(contigs.features(), training_totals_);
    columns_ =
        contenders(survey, all.select_rows(all.samples().find(survey.given.samples().names())));
    if (columns_.empty()) fail(options_.kmers, "no contig varies");
    return survey;
  }

  oc::Vector totals_of(const support::TableRequest& request, const oc::KmerCounts& counts,
                       oc::Names& notes) {
    const bool is_given =
        !options_.totals.empty() && !request.clinical.columns_named(options_.totals).empty();
    used_totals_ = used_totals_ || is_given;
    try {
      return oc::io::choose_totals(request.file, counts,
                                   is_given
                                       ? oc::io::clinical_totals(request.file, counts.samples,
                                                                 request.clinical, options_.totals)
                                       : oc::Vector(),
                                   notes);
    } catch (const oc::io::UnknownTotals& error) {
      throw oc::InputError(concat(error.what(), "; name the column of ", request.clinical.file(),
                                  " that has the totals with --totals"));
    }
  }

  oc::Features training_counts() {
    if (contigs_) {
      oc::Names sequences(columns_.size());
      std::ranges::transform(columns_, sequences.begin(),
                             [&](Index j) { return contigs_->sequence(j); });
      return contigs_->features().select_columns(columns_).with_feature_names(sequences);
    }
    const oc::ContigCounts panel =
        oc::look_up(panel_sequences(), training_, training_.code.stranded, run_);
    for (Index j = 0; j < panel.counts.cols(); ++j) {
      if (panel.coverage[j].found == 0) {
        fail(options_.kmers, "it has no k-mer of the signature's ",
             support::abridged(panel.counts.features().name(j)));
      }
    }
    return panel.counts;
  }

  [[nodiscard]] oc::Names panel_sequences() const {
    const oc::Names names = support::is_fasta(study_.signature)
                                ? oc::io::read_sequences(study_.signature)
                                : oc::io::read_names(study_.signature);
    oc::Names sequences;
    for (const std::string& name : names) {
      const bool is_heading = &name == &names.front() && !oc::is_dna(name) && name.size() < 10;
      if (!is_heading && std::ranges::count(sequences, name) == 0) sequences.push_back(name);
    }
    return sequences;
  }

  oc::Features validation_values(const support::TableRequest& request, oc::Names& notes) {
    const oc::Names wanted = request.training->features().names();
    if (!options_.validate_reads.empty()) {
      code_ = code_.value_or(oc::KmerCode{.stranded = options_.stranded});
      const oc::ContigCounts& found = cohorts_.emplace_back(
          oc::io::look_up_in_reads(wanted, support::samples_of(options_.validate_reads), *code_,
                                   support::with_progress(run_, "reading")));
      return oc::log_per_billion(found.counts, found.totals);
    }
    const oc::KmerCounts counts =
        oc::io::open_for_look_up(request.file, code_, {.scratch = options_.scratch}, run_);
    code_ = code_.value_or(oc::KmerCode{counts.code.k, options_.stranded});
    const oc::ContigCounts& found =
        cohorts_.emplace_back(oc::look_up(wanted, counts, code_->stranded, run_));
    if (oc::io::Found(found, wanted).kmers_found == 0) {
      fail(request.file, "it has no k-mer of any training contig");
    }
    return oc::log_per_billion(found.counts, totals_of(request, counts, notes));
  }

  std::optional<oc::io::NumberTable> make_table(const support::TableRequest& request,
                                                oc::Names& notes) {
    if (request.block > 0 || (request.training != nullptr ? !looks_up_ : options_.kmers.empty())) {
      return {};
    }
    if (request.training != nullptr) {
      return oc::io::as_number_table(request.file, validation_values(request, notes));
    }
    if (training_totals_.size() == 0) {
      training_totals_ = totals_of(request, training_, training_notes_);
    }
    notes.insert(notes.end(), training_notes_.begin(), training_notes_.end());
    return oc::io::as_number_table(
        request.file, oc::log_per_billion(training_counts(), training_totals_).in_memory());
  }

  const Options& options_;
  support::StudyOptions study_;
  const oc::Run& run_;
  bool looks_up_ = false;
  bool used_totals_ = false;
  std::optional<oc::KmerCode> code_;
  oc::KmerCounts training_;
  oc::Vector training_totals_;
  oc::Names training_notes_;
  std::optional<oc::Contigs> contigs_;
  /// The contigs that are in the study.
  oc::Indices columns_;
  std::vector<oc::ContigCounts> cohorts_;
};

}  // namespace contig_study
