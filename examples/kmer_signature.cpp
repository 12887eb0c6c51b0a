// The pipeline of Nguyen et al. (2021): a naive-Bayes ranking, stability selection with the lasso
// and a logistic regression, all three cross-validated.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <omicast/classify/bayes_f1.hpp>
#include <omicast/preprocess/resample.hpp>
#include <omicast/regression/logistic.hpp>
#include <omicast/regression/stability.hpp>
#include <omicast/workflow/permutation_test.hpp>
#include <string>
#include <vector>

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

struct Options {
  support::StudyOptions study;
  oc::Screen<oc::BayesF1> ranking{.keep = 500};
  oc::StableLasso stability{.standardize_subsamples = false};
  Sampling sampling;
  oc::KFold folds;
  Index panel_repeats = 20;
  Index permutations = 0;
  std::string out = "kmer-signature-results";
  oc::Run run;

  [[nodiscard]] auto model() const { return oc::operator|(sampling, oc::Logistic{}); }
};

void declare_flags(CLI::App& app, Options& options) {
  support::add_study_flags(app, options.study);
  support::add_class_flags(app, options.study);
  app.remove_option(app.get_option("--no-align"));
  options.study.no_align = true;
  app.add_flag_callback(
      "--align", [&] { options.study.no_align = false; },
      "Move validation cohorts to the training medians and MADs");
  app.add_option("--keep", options.ranking.keep, "Features that the ranking keeps")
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
      ->transform(CLI::IsMember({"none", "up", "down"}, CLI::ignore_case));
  app.add_option("--panel-repeats", options.panel_repeats,
                 "Repeats of the cross-validation with the panel held fixed")
      ->check(CLI::Range(1, 1000));
  support::add_validation_flags(app, options.folds, options.permutations);
  app.add_option("--out", options.out, "The folder for the results")->type_name("DIR");
  support::add_run_flags(app, options.run);
}

/// The paper's selection on all training patients.
oc::Names select_features(const Study& study, const oc::Binary& y, const Options& options,
                          Results& results) {
  const oc::Features& x = study.training.x;
  const oc::Screening ranked = options.ranking.fit(x, y, options.run);
  if (ranked.selected().empty()) oc::detail::fail("the ranking", "no feature varies");
  const oc::Features candidates = ranked.transform(x);
  const oc::StableSet stable = options.stability.fit(
      candidates, y, support::with_progress(options.run, "stability selection"));
  if (std::ssize(x.omics_columns()) <= options.ranking.keep) {
    results.findings.push_back(concat("The table has only ",
                                      support::counted(std::ssize(x.omics_columns()), "feature"),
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
  for (const Index j : stable.selected())
    results.details["stability"][candidates.features().name(j)] = stable.frequency[j];
  results.sections.push_back(
      {"How it was found",
       concat("The ", support::counted(std::ssize(ranked.selected()), "feature"),
              " that told the classes apart best on their own went into the lasso, on each of ",
              support::grouped(options.stability.subsamples),
              " subsamples of three quarters of the patients."),
       {support::frequency_plot({.name = "stability",
                                 .title = "Stability selection",
                                 .caption = "How often the lasso chose each feature. Those from "
                                            "the dashed line on are the signature."},
                                candidates.features(), stable.frequency, stable.selected(),
                                {"Share of subsamples", stable.threshold})}});
  return candidates.features().select(stable.selected()).names();
}

using Selector = oc::AnyTransformer<oc::Binary>;

auto whole_recipe(const Study& study, const Selector& selector, const Options& options) {
  return study.preparation<oc::Binary>() | selector | options.model();
}

/// Fits the final model to a panel, and cross-validates the way in which it was chosen.
void evaluate(MethodResult method, const oc::Names& panel, const Selector& selector, Study& study,
              const Options& options, Results& results) {
  const auto& y = std::get<oc::Binary>(study.training.y);
  const oc::Run run = support::with_progress(options.run, method.title);
  const bool gives_signature = results.methods.empty();
  const auto fitted = oc::fit(oc::Panel{panel} | options.model(), study.training.x, y, run);
  const oc::LogisticModel& logistic = fitted.model().last();
  method.model = {logistic.intercept, fitted.features(), logistic.coefficients};
  support::score_cohorts(method, study, gives_signature);
  const auto recipe = whole_recipe(study, selector, options);
  method.nested = oc::cross_validate(recipe, study.given, y, options.folds, run);
  if (gives_signature && logistic.used_firth) {
    study.notes.emplace_back(
        "The signature parts some or all training samples without error, so it is fitted with "
        "Firth's penalty.");
  }
  if (gives_signature && options.permutations > 0) {
    const auto test =
        oc::permutation_test(recipe, study.given, y, options.folds, {options.permutations}, run);
    results.add_permutation_test(options.permutations, test.p_value);
  }
  results.methods.push_back(std::move(method));
}

/// The paper's cross-validation, which redoes only the logistic regression.
void report_fixed_panel(const oc::Names& panel, const Study& study, const Options& options,
                        Results& results) {
  const auto& y = std::get<oc::Binary>(study.training.y);
  const oc::KFold folds{options.folds.folds, options.panel_repeats};
  const oc::Features x = oc::Panel{panel}.fit(study.training.x, {}).transform(study.training.x);
  const auto mean = [&](const oc::Metric<oc::Binary>& metric) {
    return oc::cross_validate(options.model(), x, y, folds, metric, options.run).estimate.value;
  };
  const double auc = mean(oc::default_metric(y));
  results.details["fixed_panel"] = {{"auc", auc},
                                    {"average_precision", mean(oc::average_precision(y))}};
  if (!study.panel.empty()) return;
  results.findings.push_back(
      concat("With the panel held fixed, cross-validation gives ", support::decimals(auc),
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

Results discover(Study& study, const Options& options) {
  const auto& y = std::get<oc::Binary>(study.training.y);
  Results results{
      .details = {{"folds", options.folds.folds},
                  {"repeats", options.folds.repeats},
                  {"seed", options.run.seed}},
      .validation_details = std::vector(study.validation.size(), support::Json::object())};
  const oc::Names panel =
      study.panel.empty() ? select_features(study, y, options, results) : study.panel;
  if (study.panel.empty()) {
    evaluate(
        {.name = "stability",
         .title = "stability selection",
         .explanation =
             "is a logistic regression on the features that the lasso chooses in most subsamples"},
        panel, options.ranking | options.stability, study, options, results);
  } else {
    evaluate({.name = "panel", .title = "given panel"}, panel, oc::Panel{panel}, study, options,
             results);
  }
  if (!study.coding.columns().empty()) {
    evaluate({.name = "covariates",
              .title = "the covariates alone",
              .explanation = "use no omics data",
              .is_baseline = true},
             {}, oc::Panel{}, study, options, results);
  }
  if (!panel.empty()) {
    report_fixed_panel(panel, study, options, results);
    results.sections.push_back(features_section(panel, study));
  }
  return results;
}

void run(const Options& options, const support::Invocation& invocation) {
  const oc::io::OutputFolder out = support::results_folder(options.out, options.study.files());
  Study study = support::load_study(options.study, options.run);
  const Results results = discover(study, options);
  support::publish(study, results, out, invocation);
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  options.study.simulated = {.samples = 374, .features = 20'000};
  return support::run_program(
      "kmer-signature",
      "Finds a panel of genes or contigs by stability selection, and says how well it will do on "
      "new patients.\nWithout --expr it runs on a simulated cohort.",
      argc, argv, [&](CLI::App& app) { declare_flags(app, options); },
      [&](const support::Invocation& invocation) { run(options, invocation); });
}
