// BLUP-HAT signature discovery (Li et al. 2021): forward selection, the top-N curve and plain BLUP,
// each judged by nested cross-validation.

#include <CLI/CLI.hpp>
#include <iostream>
#include <omicast/io/output_folder.hpp>
#include <omicast/omicast.hpp>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "support/program.hpp"
#include "support/results.hpp"
#include "support/study.hpp"

namespace {

namespace oc = omicast;
using oc::detail::concat;
using oc::detail::fail;
using support::Json;
using support::Study;

struct Options {
  support::StudyOptions study;
  std::string signature;
  oc::Names panels;
  std::string survival_trait = "relapse";
  std::optional<double> horizon;
  oc::KFold folds;
  oc::Index permutations = 0;
  std::string out = "blup-signature-results";
  oc::Run run;
};

void declare_flags(CLI::App& app, Options& options) {
  support::add_study_flags(app, options.study);
  app.add_option("--signature", options.signature,
                 "Skip selection and fit this panel, one name a line")
      ->type_name("FILE");
  app.add_option("--panel", options.panels,
                 "A panel to set beside random ones of its size; repeatable")
      ->type_name("FILE")
      ->default_str("");
  app.add_option("--survival-trait", options.survival_trait,
                 "What BLUP learns from survival: the paper's relapse trait, or deviance residuals")
      ->transform(CLI::IsMember({"relapse", "deviance"}, CLI::ignore_case))
      ->excludes("--trait");
  app.add_option("--horizon", options.horizon,
                 "The relapse trait's horizon in the unit of --time (default: 5, for years)");
  app.add_option("--folds", options.folds.folds, "Cross-validation folds")
      ->check(CLI::Range(2, 100'000));
  app.add_option("--repeats", options.folds.repeats, "Repeats of the cross-validation")
      ->check(CLI::Range(1, 1000));
  app.add_option("--permutations", options.permutations, "Shuffled outcomes for a permutation test")
      ->check(CLI::Range(0, 100'000));
  app.add_option("--out", options.out, "The folder for the results")->type_name("DIR");
  support::add_run_flags(app, options.run);
}

/// The training step that gives BLUP a continuous trait, whatever the outcome.
struct TrainingTrait {
  std::optional<oc::RelapseTrait> relapse;

  [[nodiscard]] oc::TrainingSet<oc::Continuous> training_set(const oc::Survival& y,
                                                             const oc::Run& run) const {
    return relapse ? relapse->training_set(y, run) : oc::DevianceResiduals::training_set(y, run);
  }

  static oc::TrainingSet<oc::Continuous> training_set(const oc::Continuous& y,
                                                      const oc::Run& /*run*/) {
    return {oc::index_range(0, y.size()), y};
  }

  [[nodiscard]] oc::TrainingSet<oc::Continuous> of(const support::Cohort& cohort) const {
    return std::visit([&](const auto& y) { return oc::training_set(*this, y); }, cohort.y);
  }
};

TrainingTrait choose_trait(const Options& options, Study& study) {
  constexpr double longest_follow_up_in_years = 40;
  const auto* y = std::get_if<oc::Survival>(&study.training.y);
  if (y == nullptr || options.survival_trait == "deviance") {
    if (options.horizon) fail("--horizon", "only the relapse trait of a survival outcome has one");
    return {};
  }
  if (!options.horizon && y->time().maxCoeff() > longest_follow_up_in_years) {
    fail("--time", "the times reach ", y->time().maxCoeff(),
         ", so they are hardly years; give the relapse trait's ",
         "--horizon in their unit (5 years are 60 months or 1826 days), or --survival-trait "
         "deviance");
  }
  const oc::RelapseTrait relapse{options.horizon.value_or(oc::RelapseTrait{}.horizon)};
  const auto [rows, trait] = relapse.training_set(*y, {});
  study.notes.push_back(concat("The relapse trait trains on the ", rows.size(), " of ", y->size(),
                               " patients not censored before time ", relapse.horizon, "; ",
                               (trait.values().array() > 0).count(), " had an event by then. All ",
                               y->size(), " are judged."));
  return {relapse};
}

using Selector = oc::AnyTransformer<oc::Continuous>;

struct Method {
  std::string name;
  std::string title;
  Selector selector;
  bool is_baseline = false;
};

std::vector<Method> choose_methods(const Options& options, const Study& study) {
  std::vector<Method> methods;
  if (options.signature.empty()) {
    methods.push_back(
        {"forward_selection", "forward selection", oc::each_block(oc::ForwardSelection{})});
    methods.push_back({"top_n", "top-N", oc::each_block(oc::TopN{})});
  } else {
    methods.push_back(
        {"panel", "given panel", oc::Panel{support::read_panel(options.signature, study)}});
  }
  methods.push_back({"blup", "plain BLUP", oc::KeepAll{}, true});
  if (!options.study.covariates.empty()) {
    methods.push_back({"covariates", "the covariates alone", oc::Panel{}, true});
  }
  for (Method& method : methods) {
    if (options.study.impute) method.selector = oc::ImputeMean{} | method.selector;
  }
  return methods;
}

/// The features with their gaps filled, for the paper's statistics, which take no recipe.
oc::Features filled(const oc::Features& x, const Options& options) {
  return options.study.impute ? oc::fit(oc::ImputeMean{}, x, options.run).transform(x) : x;
}

template <oc::Outcome Y>
support::MethodResult evaluate(const Method& method, bool gives_signature,
                               const TrainingTrait& trait, Study& study, const Y& y,
                               const Options& options) {
  const oc::Run run = support::with_progress(options.run, method.title);
  const oc::Features& x = study.training.x;
  const auto recipe = trait | method.selector | oc::Blup{};
  const auto fitted = oc::fit(recipe, x, y, run);
  const oc::BlupModel& blup = fitted.model().last();

  support::MethodResult result{.name = method.name,
                               .title = method.title,
                               .is_baseline = method.is_baseline,
                               .model = {blup.intercept, fitted.features(), blup.coefficients},
                               .apparent = support::judge(study.training, fitted.predict(x))};
  for (const support::Cohort& cohort : study.validation) {
    const oc::Names missing = cohort.x.features().missing(fitted.feature_names());
    if (missing.empty()) {
      result.validation.emplace_back(support::judge(cohort, fitted.predict(cohort.x)));
      continue;
    }
    const std::string problem =
        concat("it lacks ", missing.size(), " of the ", fitted.features().size(), " features of ",
               method.title, " (", oc::detail::list_names(missing, 3),
               "); --shared-features trains on those that every cohort has");
    if (gives_signature) fail(cohort.name, problem);
    study.notes.push_back(concat(cohort.name, ": ", problem, "."));
    result.validation.emplace_back();
  }
  result.nested = oc::cross_validate(recipe, x, y, options.folds, run);

  const auto [rows, outcome] = trait.of(study.training);
  const oc::MixedModel model(filled(x.select_rows(rows).select_columns(fitted.features()), options),
                             outcome, oc::Scaling::z_score, run);
  result.details = {
      {"apparent_predictability", oc::press(model, blup.variance.lambda, run).predictability},
      {"heritability", blup.variance.heritability},
      {"lambda", blup.variance.lambda},
      {"lambda_at_boundary", blup.variance.boundary != oc::Boundary::none},
      {"constant_features", blup.constant_columns}};
  return result;
}

/// The predictability of each named panel, beside that of random panels of its size.
Json compare_panels(const Options& options, const Study& study, const TrainingTrait& trait,
                    oc::Names& findings) {
  Json list = Json::array();
  const auto [rows, y] = trait.of(study.training);
  for (const std::string& file : options.panels) {
    const oc::Features x = filled(study.training.x.select_rows(rows), options);
    const oc::Indices panel = x.features().find(support::read_panel(file, study));
    const double own = oc::panel_press(x, y, panel, options.run).predictability;
    const oc::Vector random =
        oc::random_panel_predictability(x, y, {.size = std::ssize(panel)}, options.run);
    const oc::Index as_good = (random.array() >= own).count();
    list.push_back({{"name", file},
                    {"features", panel.size()},
                    {"predictability", own},
                    {"random_mean", random.mean()},
                    {"random_panels", random.size()},
                    {"random_as_good", as_good}});
    findings.push_back(concat("Panel ", file, " has a predictability of ", support::decimals(own),
                              "; ", as_good, " of ", random.size(),
                              " random panels of its size do as well. That counts only if it was "
                              "chosen on other patients."));
  }
  return list;
}

/// The paper's validation: BLUP on the signature's features, fitted anew in the cohort.
Json refit_in(const support::Cohort& cohort, const oc::Names& signature, const TrainingTrait& trait,
              const Options& options) {
  try {
    const oc::Features panel =
        filled(oc::fit(oc::Panel{signature}, cohort.x).model().transform(cohort.x), options);
    const oc::Vector scores = oc::refitted_scores(panel, trait.of(cohort), options.run);
    const double value = support::judge(cohort, scores).estimate.value;
    Json json{{"value", value}};
    // A useless panel's leave-one-out scores run against the outcome, which would test as
    // significant.
    if (const auto* y = std::get_if<oc::Survival>(&cohort.y); y != nullptr && value > 0.5) {
      json.update(support::survival_json(*y, scores));
    }
    return json;
  } catch (const oc::InputError& error) {
    // A cohort can be too small to refit in and still test the frozen model.
    return {{"value", nullptr}, {"reason", error.what()}};
  }
}

template <oc::Outcome Y>
support::Results discover(Study& study, const Y& y, const Options& options) {
  const TrainingTrait trait = choose_trait(options, study);
  const std::vector<Method> methods = choose_methods(options, study);
  support::Results results;
  results.details = {{"training_samples", trait.of(study.training).rows.size()},
                     {"folds", options.folds.folds},
                     {"repeats", options.folds.repeats},
                     {"seed", options.run.seed},
                     {"panels", compare_panels(options, study, trait, results.findings)}};
  for (const Method& method : methods) {
    results.methods.push_back(evaluate(method, results.methods.empty(), trait, study, y, options));
  }
  if (!options.signature.empty()) {
    results.findings.emplace_back(
        "The panel was given, so these figures hold only if it was chosen on other patients.");
  }
  if (options.permutations > 0) {
    const oc::PermutationTest test = oc::permutation_test(
        trait | methods.front().selector | oc::Blup{}, study.training.x, y, options.folds,
        {options.permutations}, support::with_progress(options.run, methods.front().title));
    results.details["permutation_p_value"] = test.p_value;
    results.findings.push_back(concat("Against ", options.permutations, " shuffled outcomes, p = ",
                                      support::decimals(test.p_value, 4), "."));
  }
  const oc::Names signature = support::signature_of(study, results.methods.front());
  for (const support::Cohort& cohort : study.validation) {
    results.validation_details.push_back(
        {{"refitted", refit_in(cohort, signature, trait, options)}});
  }
  return results;
}

void run(const Options& options) {
  std::vector<std::filesystem::path> inputs = options.study.files();
  inputs.emplace_back(options.signature);
  inputs.insert(inputs.end(), options.panels.begin(), options.panels.end());
  const oc::io::OutputFolder out(options.out, support::result_file_names, inputs);

  Study study = support::load_study(options.study, options.run);
  const support::Results results =
      std::visit([&](const auto& y) { return discover(study, y, options); }, study.training.y);
  out.write(support::result_files(study, results));
  support::print_results(std::cout, study, results);
  std::cout << "The results are in " << options.out << ".\n";
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  return support::run_program(
      "blup-signature",
      "Finds a signature by BLUP forward selection, and says how well it will do on new patients.\n"
      "Without --expr it runs on a simulated cohort.",
      argc, argv, [&](CLI::App& app) { declare_flags(app, options); }, [&] { run(options); });
}
