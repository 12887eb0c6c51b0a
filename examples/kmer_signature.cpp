// The pipeline of Nguyen et al. (2021): a naive-Bayes ranking, stability selection with the lasso
// and a logistic regression, all three cross-validated. For survival, Cox takes the place of the
// first and the last.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <omicast/classify/bayes_f1.hpp>
#include <omicast/preprocess/resample.hpp>
#include <omicast/regression/logistic.hpp>
#include <omicast/regression/stability.hpp>
#include <omicast/screen/cox_screen.hpp>
#include <omicast/screen/stream_screen.hpp>
#include <omicast/survival/cox.hpp>
#include <omicast/workflow/permutation_test.hpp>
#include <set>
#include <string>
#include <vector>

#include "contig_study.hpp"
#include "support/discovery.hpp"
#include "support/plots.hpp"
#include "support/report.hpp"
#include "support/words.hpp"

namespace {

namespace oc = omicast;
using oc::Index;
using oc::detail::concat;
using support::MethodResult;
using support::Results;
using support::Study;

/// A training step of the user's choice.
struct Sampling {
  std::string kind = "none";

  [[nodiscard]] oc::TrainingSet<oc::Binary> training_set(const oc::Binary& y,
                                                         const oc::Run& run) const {
    if (kind == "up") return oc::UpSample::training_set(y, run);
    if (kind == "down") return oc::DownSample::training_set(y, run);
    return {oc::index_range(0, y.size()), y};
  }
};

/// Scores with one seed in every fold, so that a contig scores the same among few as among all.
struct RankingScore {
  std::uint64_t seed = 0;

  oc::Vector operator()(const oc::Features& x, const oc::Binary& y, oc::Run run) const {
    run.seed = seed;
    return oc::BayesF1{}(x, y, run);
  }

  oc::Vector operator()(const oc::Features& x, const oc::Survival& y, const oc::Run& run) const {
    return oc::CoxScore{.adjust = false}(x, y, run);
  }
};

/// Keeps the first omics block, which holds the contigs, or else all others.
struct OneKind {
  bool contigs = true;

  [[nodiscard]] oc::Selection fit(const oc::Features& x, const oc::Run& /*run*/) const {
    return {x, contigs ? x.block_columns(0) : oc::complement(x.block_columns(0), x.cols())};
  }
};

struct Options : support::DiscoveryOptions {
  contig_study::Options contigs;
  Index keep = 500;
  oc::StableLasso stability{.standardize_subsamples = false};
  Sampling sampling;
  Index panel_repeats = 20;

  [[nodiscard]] oc::Screen<RankingScore> ranking() const { return {{run.for_task(1).seed}, keep}; }
  [[nodiscard]] auto model(const oc::Binary& /*y*/) const {
    return oc::operator|(sampling, oc::Logistic{});
  }
  [[nodiscard]] static oc::Pipeline<oc::KeepAll, oc::Cox> model(const oc::Survival& /*y*/) {
    return {};
  }
};

void declare_flags(CLI::App& app, Options& options) {
  support::add_study_flags(app, options.study);
  support::add_class_flags(app, options.study);
  support::add_survival_flags(app, options.study);
  app.get_option("--time")->excludes("--class");
  app.remove_option(app.get_option("--no-align"));
  options.study.no_align = true;
  app.add_flag_callback(
      "--align", [&] { options.study.no_align = false; },
      "Move validation cohorts to the training medians and MADs");
  app.add_option("--keep", options.keep, "Features that the ranking keeps")
      ->check(CLI::Range(1, 100'000));
  app.add_option("--subsamples", options.stability.subsamples, "Subsamples of stability selection")
      ->check(CLI::Range(1, 100'000));
  app.add_option("--threshold", options.stability.threshold,
                 "The share of them that must choose a feature")
      ->check(CLI::Range(0.01, 1.0));
  app.add_flag_callback(
      "--standardize", [&] { options.stability.standardize_subsamples = true; },
      "Scale features alike in the subsamples, where the paper favours those of wide spread");
  app.add_option("--sampling", options.sampling.kind,
                 "Even out the classes for the logistic regression")
      ->transform(CLI::IsMember({"none", "up", "down"}, CLI::ignore_case))
      ->excludes("--time");
  app.add_option("--panel-repeats", options.panel_repeats,
                 "Repeats of the cross-validation with the panel held fixed")
      ->check(CLI::Range(1, 1000));
  support::add_discovery_flags(app, options);
  contig_study::declare_flags(app, options.contigs);
}

template <oc::Outcome Y>
oc::Indices contenders(const oc::Features& contigs, const Y& y, const Options& options) {
  oc::Splits splits = options.folds.split(y, options.run.seed);
  splits.emplace_back();
  const oc::StreamScreen screen{options.ranking().score, options.keep};
  std::set<Index> columns;
  for (const oc::Indices& best :
       screen.rank(contigs, y, splits, std::vector<std::uint64_t>(splits.size()),
                   options.run_of("ranking"))) {
    columns.insert(best.begin(), best.end());
  }
  return {columns.begin(), columns.end()};
}

/// Says how the signature was found.
void report_selection(const oc::StableSet& stable, const oc::Features& candidates,
                      const Study& study, const Options& options, Results& results) {
  if (study.candidates <= options.keep && options.contigs.kmers.empty()) {
    results.findings.push_back(concat("The table has only ",
                                      support::counted(study.candidates, "feature"),
                                      ". If they were picked with these patients' outcomes, the "
                                      "cross-validated figure is optimistic too."));
  }
  if (stable.selected().empty()) {
    results.findings.push_back(
        concat("No feature is stable, so the signature is empty: the best was chosen in ",
               support::decimals(100 * stable.frequency.maxCoeff(), 0),
               "% of the subsamples, and --threshold asks for ", 100 * stable.threshold, "%."));
  }
  results.details["stability"] = support::Json::object();
  for (const Index j : stable.selected()) {
    results.details["stability"][candidates.features().name(j)] = stable.frequency[j];
  }
  results.sections.push_back(
      {"How it was found",
       concat("The ", support::counted(std::ssize(candidates.omics_columns()), "feature"),
              " that foretold the outcome best on their own went into the lasso, on each of ",
              support::grouped(options.stability.subsamples),
              " subsamples of three quarters of the patients."),
       {support::frequency_plot({.name = "stability",
                                 .title = "Stability selection",
                                 .caption = "How often the lasso chose each feature. Those from "
                                            "the dashed line on are the signature."},
                                candidates.features(), stable.frequency, stable.selected(),
                                {"Share of subsamples", stable.threshold})}});
}

const oc::LinearModel& linear_part(const oc::LogisticModel& model) { return model; }
const oc::LinearModel& linear_part(const oc::CoxFit& fit) { return fit.risk; }

/// Fits the final model to a panel, and cross-validates the way in which it was chosen.
template <oc::Outcome Y>
void evaluate(MethodResult method, const oc::Names& panel, const oc::AnyTransformer<Y>& selector,
              Study& study, const Options& options, Results& results) {
  const Y& y = std::get<Y>(study.training.y);
  const auto fitted =
      oc::fit(oc::Panel{panel} | options.model(y), study.training.x, y, options.run);
  const oc::LinearModel& linear = linear_part(fitted.model().last());
  support::note_firth(fitted.model().last().used_firth, study, results);
  method.model = {linear.intercept, fitted.features(), linear.coefficients};
  support::evaluate(std::move(method), study.preparation<Y>() | selector | options.model(y), y,
                    study, options, results);
}

/// The paper's selection among the features that `kind` keeps.
template <oc::Outcome Y>
void select_and_evaluate(MethodResult method, const oc::AnyTransformer<Y>& kind, Study& study,
                         const Options& options, Results& results) {
  const Y& y = std::get<Y>(study.training.y);
  const oc::Features x = kind.fit(study.training.x, y, options.run).transform(study.training.x);
  const oc::Features candidates = options.ranking().fit(x, y, options.run).transform(x);
  if (candidates.omics_columns().empty()) oc::detail::fail("the ranking", "no feature varies");
  const oc::StableSet stable = options.stability.fit(candidates, y, options.run_of(method.title));
  if (results.methods.empty()) report_selection(stable, candidates, study, options, results);
  const oc::Names panel = candidates.features().select(stable.selected()).names();
  method.details["signature"] = panel;
  evaluate<Y>(std::move(method), panel, kind | options.ranking() | options.stability, study,
              options, results);
}

/// The paper's cross-validation, which redoes only the last regression.
template <oc::Outcome Y>
void report_fixed_panel(const oc::Names& panel, const Study& study, const Options& options,
                        Results& results) {
  const Y& y = std::get<Y>(study.training.y);
  const oc::KFold folds{options.folds.folds, options.panel_repeats};
  const oc::Features x =
      oc::Panel{panel}.fit(study.training.x, {}).transform(study.training.x).in_memory();
  const auto add = [&](const oc::Metric<Y>& metric) {
    const double value =
        oc::cross_validate(options.model(y), x, y, folds, metric, options.run).estimate.value;
    results.details["fixed_panel"][metric.scale.name] = value;
    return value;
  };
  const double value = add(oc::default_metric(y));
  if constexpr (std::same_as<Y, oc::Binary>) add(oc::average_precision(y));
  if (!study.panel.empty()) return;
  results.findings.push_back(
      concat("With the panel held fixed, cross-validation gives ", support::decimals(value),
             ". That is optimistic: the held-out patients helped to choose the panel."));
}

/// Each of the first features by class and cohort.
support::Section features_section(oc::Names panel, const Study& study) {
  constexpr std::size_t most_rows = 64;
  std::vector<const support::Cohort*> cohorts{&study.training};
  for (const support::Cohort& cohort : study.validation) cohorts.push_back(&cohort);
  panel.resize(std::min(panel.size(), std::max<std::size_t>(most_rows / (2 * cohorts.size()), 1)));
  std::vector<support::Box> boxes;
  for (const std::string& name : panel) {
    std::string label = name;
    for (const support::Cohort* cohort : cohorts) {
      const oc::Vector values = cohort->x.select_named({name}).column(0);
      for (const int k : {0, 1}) {
        const auto is_own = std::get<oc::Binary>(cohort->y).labels().array() == k;
        boxes.push_back({std::exchange(label, " "),
                         oc::defined_values(is_own.select(values, oc::undefined)), k + 1,
                         cohort->name + ", " + study.class_names.at(k)});
      }
    }
  }
  return {.title = "The features by class and cohort",
          .figures = {support::box_plot(
              {.name = "features",
               .title = "The signature's first features",
               .caption =
                   "Boxes hold the middle half of the patients, and whiskers 90%. A feature that "
                   "transfers differs between the classes in the same direction in every cohort."},
              boxes, "Value as modelled")}};
}

template <oc::Outcome Y>
Results discover(Study& study, const Options& options) {
  Results results = support::start_results(study, options);
  const std::string explanation =
      "is a regression on the features that the lasso chooses in most subsamples";
  if (!study.panel.empty()) {
    evaluate<Y>(support::given_panel(), study.panel, oc::Panel{study.panel}, study, options,
                results);
  } else if (options.contigs.kmers.empty() || options.study.expr.empty()) {
    select_and_evaluate<Y>({"stability", "stability selection", explanation}, oc::KeepAll{}, study,
                           options, results);
  } else {
    select_and_evaluate<Y>({"reference_free", "the contig panel", explanation}, OneKind{true},
                           study, options, results);
    select_and_evaluate<Y>(
        {"gene_based", "the gene panel", "is found in the same way among the genes", true},
        OneKind{false}, study, options, results);
  }
  if (!study.coding.columns().empty()) {
    evaluate<Y>(support::covariates_baseline(), {}, oc::Panel{}, study, options, results);
  }
  if (const oc::Names panel = support::signature_of(study, results.methods.front());
      !panel.empty()) {
    report_fixed_panel<Y>(panel, study, options, results);
    if (std::same_as<Y, oc::Binary>) results.sections.push_back(features_section(panel, study));
  }
  return results;
}

template <oc::Outcome Y>
void run(const Options& options, const support::Invocation& invocation) {
  std::vector<std::filesystem::path> inputs = options.study.files();
  std::ranges::copy(options.contigs.files(), std::back_inserter(inputs));
  const oc::io::OutputFolder out = support::results_folder(options.out, inputs);
  contig_study::Loader loader(options.contigs, options.study, options.run);
  Study study = loader.load([&](const Study& survey, const oc::Features& contigs) {
    return contenders(contigs, std::get<Y>(survey.training.y), options);
  });
  Results results = discover<Y>(study, options);
  loader.report(support::signature_of(study, results.methods.front()), study, results);
  support::publish(study, results, out, invocation);
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  options.study.simulated = {.samples = 374, .features = 20'000};
  return support::run_program(
      "kmer-signature",
      "Finds a panel of genes or contigs by stability selection, and says how well it will do on "
      "new patients.\nWithout input files it runs on a simulated cohort.",
      argc, argv, [&](CLI::App& app) { declare_flags(app, options); },
      [&](const support::Invocation& invocation) {
        (options.study.survival.time.empty() ? run<oc::Binary> : run<oc::Survival>)(options,
                                                                                    invocation);
      });
}
