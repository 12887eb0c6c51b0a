#include "support/study.hpp"

#include <algorithm>
#include <omicast/io/name_lists.hpp>
#include <omicast/io/sequences.hpp>
#include <omicast/preprocess/scale_check.hpp>
#include <set>
#include <utility>

#include "support/cohorts.hpp"

namespace support {
namespace {

using oc::Index;
using oc::detail::concat;
using oc::detail::fail;
using oc::detail::list_names;

/// Joins blocks and covariates. A name that two of them share becomes `block:name`.
class Joiner {
 public:
  Joiner(const GivenCohort& training, oc::Names block_names)
      : block_names_(std::move(block_names)) {
    const oc::Names reserved = training.covariates.features().names();
    if (training.blocks.size() == 1 && reserved.empty()) return;
    std::set<std::string> seen(reserved.begin(), reserved.end());
    for (const oc::io::FeatureTable& block : training.blocks) {
      for (const std::string& name : block.values.features().names()) {
        if (!seen.insert(name).second) shared_.insert(name);
      }
    }
  }

  [[nodiscard]] oc::Features join(const GivenCohort& cohort) const {
    std::vector<oc::Features> blocks;
    for (const oc::io::FeatureTable& block : cohort.blocks) {
      oc::Names names = block.values.features().names();
      for (std::string& name : names) {
        if (shared_.contains(name)) name = concat(block_names_[blocks.size()], ":", name);
      }
      blocks.push_back(block.values.with_feature_names(std::move(names)));
    }
    return oc::with_covariates(oc::join_blocks(blocks), cohort.covariates);
  }

 private:
  oc::Names block_names_;
  std::set<std::string> shared_;
};

oc::Scale scale_of(const oc::io::FeatureTable& table, const StudyOptions& options,
                   std::size_t block, const oc::Run& run) {
  const std::size_t given = options.scales.size();
  if (given > 1 && given != options.expr.size()) {
    fail("--scale", "give one, or one for each --expr");
  }
  const std::string word = given == 0 ? "auto" : options.scales[given == 1 ? 0 : block];
  if (word == "auto") return oc::guess_scale(table.values, run);
  if (word == "counts") return oc::Scale::counts;
  return word == "linear" ? oc::Scale::linear : oc::Scale::log;
}

/// Brings a training table to a log scale, and says how.
oc::io::TableScale normalize_block(oc::io::FeatureTable& table, oc::Scale scale,
                                   const oc::Names& keep, oc::Names& notes, const oc::Run& run) {
  oc::io::TableScale block{.scale = scale};
  if (scale == oc::Scale::log) {
    notes.push_back(table.file + ": taken as logs or the like, and modelled as it is.");
  } else {
    block.whole_counts = scale == oc::Scale::counts &&
                         oc::detail::survey_values(table.values, run).whole_share > 0.5;
    const Index before = table.values.cols();
    try {
      block.normalization = oc::fit(oc::ToLogScale{{scale}, keep}, table.values, run);
    } catch (const oc::InputError& error) {
      fail(table.file, error.what(), " (--scale says what a table holds)");
    }
    table.values = block.normalization->transform(table.values);
    notes.push_back(concat(
        table.file, ": taken as ",
        scale == oc::Scale::linear
            ? "unlogged values, and modelled as log2(x + 1)"
            : concat("counts. The ", table.values.cols(), " of ", before, " features with enough ",
                     "counts are modelled as log2 counts per million after TMM, which is learned ",
                     "anew in each fold"),
        "; --scale overrules this."));
  }
  block.profile = oc::cohort_profile(table.values, run);
  return block;
}

void prepare_validation(GivenCohort& cohort, Study& study, bool align, const oc::Run& run) {
  if (align && cohort.covariates.rows() < oc::fewest_samples_to_align) {
    fail(cohort.name, cohort.covariates.rows(), " samples are too few to align, which takes ",
         oc::fewest_samples_to_align, "; give --no-align if they are on the training scale");
  }
  for (std::size_t b = 0; b < cohort.blocks.size(); ++b) {
    oc::io::FeatureTable& table = cohort.blocks[b];
    table.values = oc::io::normalize_like(study.blocks[b], table, align, study.notes, run);
    if (align) table.values = oc::io::aligned(study.blocks[b], table, study.notes, run);
    if (!align && !cohort.is_split_off &&
        oc::compare_scale(table.values, study.blocks[b].profile, run).differs) {
      study.off_scale.push_back(cohort.name);
    }
    if (study.imputes) table.values = oc::fill_gaps(table.values, study.blocks[b].profile);
  }
}

}  // namespace

Cohort Cohort::select_rows(const oc::Indices& rows) const {
  Cohort part = *this;
  part.x = x.select_rows(rows);
  std::visit([&](auto& own) { own = own.select_rows(rows); }, part.y);
  for (oc::Variable& variable : part.variables) {
    variable.values = oc::detail::pick(variable.values, rows);
  }
  return part;
}

Study load_study(const StudyOptions& options, const oc::Run& run) {
  if (options.expr.empty() && !options.clinical.empty()) fail("--clinical", "it requires --expr");
  GivenCohorts cohorts =
      options.expr.empty() ? simulate_cohorts(options, run) : read_cohorts(options, run);
  if (cohorts.validation.empty() && options.held_out_share > 0) {
    split_off(cohorts, options.held_out_share, run);
  }
  GivenCohort& training = cohorts.training;
  const Joiner joiner(training, cohorts.block_names);
  Study study{
      .training = {training.name, {}, training.y, training.variables},
      .given = joiner.join(training),
      .imputes = options.impute,
      .is_simulated = options.expr.empty(),
      .coding = cohorts.coding,
      .clinical = cohorts.clinical,
      .outcome_name = options.expr.empty() ? "years" : options.trait + options.survival.time,
      .class_names = cohorts.class_names,
      .notes = std::move(cohorts.notes)};
  if (!options.signature.empty()) study.panel = read_panel(options.signature, study.given);
  study.to_log_scale.keep = study.panel;
  for (const std::string& file : options.panels) {
    std::ranges::copy(study.panels.emplace_back(read_panel(file, study.given)),
                      std::back_inserter(study.to_log_scale.keep));
  }
  study.candidates = std::ssize(study.given.omics_columns());

  const oc::Indices panel = study.given.features().find(study.to_log_scale.keep);
  Index first = 0;
  for (std::size_t b = 0; b < training.blocks.size(); ++b) {
    oc::io::FeatureTable& table = training.blocks[b];
    oc::Names keep;
    for (const Index j : panel) {
      if (std::cmp_equal(study.given.block(j), b)) {
        keep.push_back(table.values.features().name(j - first));
      }
    }
    first += table.values.cols();
    study.to_log_scale.scales.push_back(scale_of(table, options, b, run));
    study.blocks.push_back(
        normalize_block(table, study.to_log_scale.scales.back(), keep, study.notes, run));
    study.blocks.back().name = cohorts.block_names[b];
    if (study.imputes) table.values = oc::fill_gaps(table.values, study.blocks.back().profile);
  }
  study.training.x = joiner.join(training);
  for (GivenCohort& cohort : cohorts.validation) {
    oc::io::check_covariate_units(cohort.name, cohort.covariates,
                                  oc::cohort_profile(training.covariates));
    const oc::Features as_given = joiner.join(cohort);
    prepare_validation(cohort, study, !options.no_align && !cohort.is_split_off, run);
    study.validation.push_back({cohort.name, joiner.join(cohort), cohort.y, cohort.variables,
                                as_given, cohort.is_split_off});
  }
  return study;
}

void expect_years(const oc::Survival& y, const std::string& remedy) {
  constexpr double longest_follow_up = 40;
  if (y.time().maxCoeff() <= longest_follow_up) return;
  fail("--time", "the times reach ", y.time().maxCoeff(), ", so they are hardly years; give ",
       remedy, ". A horizon is in the unit of the times, and a year is 12 months or 365.25 days");
}

bool is_fasta(const std::string& file) {
  return oc::io::LineReader(file).next_filled().value_or("").starts_with('>');
}

oc::Names read_panel(const std::string& file, const oc::Features& x) {
  constexpr std::size_t longest_symbol = 10;
  const oc::Names known = x.features().names();
  const oc::io::NameIndex index(known);
  const std::set<std::string> headings{"feature", "features", "gene",    "genes", "name",
                                       "symbol",  "id",       "ensembl", "contig"};
  const auto matches = [&](const oc::Names& names) {
    return std::ranges::count_if(
        names, [&](const std::string& name) { return index.find(name) != oc::Axis::absent; });
  };
  std::vector<oc::Names> lists = is_fasta(file)
                                     ? std::vector<oc::Names>{oc::io::read_sequences(file)}
                                     : oc::io::read_name_columns(file);
  for (std::string& name : lists.front()) {
    if (name.size() > longest_symbol && oc::is_dna(name) &&
        matches({name}) < matches({oc::reverse_complement(name)})) {
      name = oc::reverse_complement(name);
    }
  }
  const auto best = std::ranges::max_element(lists, {}, matches);
  oc::Indices columns;
  oc::Names missing;
  const bool has_header =
      matches({best->front()}) == 0 && headings.contains(oc::io::lower_case(lists.front().front()));
  for (const std::string& name : std::span(*best).subspan(has_header ? 1 : 0)) {
    if (const Index j = index.find(name); j != oc::Axis::absent) {
      if (x.block(j) != oc::Features::covariate_block) columns.push_back(j);
    } else if (!columns.empty() || !headings.contains(oc::io::lower_case(name))) {
      missing.push_back(name);
    }
  }
  if (!missing.empty()) fail(file, "the training features do not include ", list_names(missing));
  if (columns.empty()) fail(file, "it names no features");
  return oc::detail::pick(known, oc::detail::without_repeats(columns));
}

}  // namespace support
