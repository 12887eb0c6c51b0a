#include "discovery.hpp"

#include <CLI/CLI.hpp>

namespace support {

void add_discovery_flags(CLI::App& app, DiscoveryOptions& options) {
  options.out = app.get_name() + "-results";
  app.add_option("--folds", options.folds.folds, "Cross-validation folds")
      ->check(CLI::Range(2, 100'000));
  app.add_option("--repeats", options.folds.repeats, "Repeats of the cross-validation")
      ->check(CLI::Range(1, 1000));
  app.add_option("--permutations", options.permutations, "Shuffled outcomes for a permutation test")
      ->check(CLI::Range(0, 100'000));
  app.add_option("--out", options.out, "The folder for the results")->type_name("DIR");
  add_run_flags(app, options.run);
}

Results start_results(const Study& study, const DiscoveryOptions& options) {
  return {.details = {{"folds", options.folds.folds},
                      {"repeats", options.folds.repeats},
                      {"seed", options.run.seed}},
          .validation_details = std::vector(study.validation.size(), Json::object())};
}

MethodResult given_panel() { return {.name = "panel", .title = "given panel"}; }

MethodResult covariates_baseline() {
  return {.name = "covariates",
          .title = "the covariates alone",
          .explanation = "use no omics data",
          .is_baseline = true};
}

void add_method(MethodResult method, Study& study, Results& results) {
  using oc::detail::concat;
  const bool gives_signature = results.methods.empty();
  const auto fitted = method.model.predictor(study.training.x);
  method.apparent = judge(study.training, fitted.predict(study.training.x));
  for (const Cohort& cohort : study.validation) {
    if (method.validation.emplace_back(validate(method.model, study, cohort))) continue;
    const oc::Names missing = cohort.x.features().missing(fitted.feature_names());
    const std::string problem =
        concat("it lacks ", missing.size(), " of the ", fitted.features().size(), " features of ",
               method.title, " (", oc::detail::list_names(missing, 3),
               "); --shared-features trains on those that every cohort has");
    if (gives_signature) oc::detail::fail(cohort.name, problem);
    study.notes.push_back(concat(cohort.name, ": ", problem, "."));
  }

  results.methods.push_back(std::move(method));
}

void report_empty_folds(const Study& study, Results& results) {
  const auto& folds = results.methods.front().nested.folds;
  const auto empty = std::ranges::count_if(folds, [&](const auto& fold) {
    return fold.features <= std::ssize(study.given.covariate_columns());
  });
  results.details["folds_without_features"] = empty;
  if (empty == 0) return;
  results.findings.push_back(
      oc::detail::concat("In ", empty, " of ", folds.size(),
                         " folds no feature was selected; they count, with a model of none."));
}

void note_firth(bool used_firth, Study& study, const Results& results) {
  if (!used_firth || !results.methods.empty()) return;
  study.notes.emplace_back(
      "A feature, a covariate or a rare level of one parts some or all training samples without "
      "error, so the model is fitted with Firth's penalty.");
}

}  // namespace support
