// Many methods on the same folds. The choice among them is validated like any other step, and the
// validation cohorts take no part in it.

#include <CLI/CLI.hpp>
#include <omicast/catalog/linear_form.hpp>
#include <omicast/workflow/permutation_test.hpp>

#include "compare/grid.hpp"
#include "compare/nomogram.hpp"
#include "compare/panels.hpp"
#include "compare/ranking.hpp"

namespace {

using namespace comparing;
using support::MethodResult;

CLI::Option* add_list(CLI::App& app, const std::string& flag, oc::Names& names,
                      const std::string& kind, const std::string& help) {
  return app.add_option(flag, names, help)->delimiter(',')->type_name(kind)->default_str("");
}

void declare_flags(CLI::App& app, Options& options) {
  support::add_study_flags(app, options.study);
  support::add_survival_flags(app, options.study);
  support::add_class_flags(app, options.study);
  options.study.simulates_classes = false;
  app.get_option("--signature")->description("Give every method only this panel, one name a line");
  add_list(app, "--trait", options.traits, "COL",
           "Continuous outcomes, as A,B; the model is saved for the first")
      ->needs("--expr");
  auto* nomogram = app.add_option("--nomogram", options.nomogram,
                                  "The MSKCC coefficients, whose six traits are then the outcomes; "
                                  "--time and --event check them")
                       ->type_name("FILE")
                       ->needs("--expr");
  add_list(app, "--nomogram-columns", options.nomogram_columns, "COL",
           "Its inputs, if not age,psa,gleason_primary,gleason_secondary,clinical_stage")
      ->expected(5)
      ->needs(nomogram);
  app.get_option("--class")->excludes("--time", "--trait", "--nomogram");
  const auto to_lower = [](const std::string& name) { return oc::io::lower_case(name); };
  add_list(app, "--methods", options.methods, "NAME",
           "As lasso,pls,screen_50+blup; by default all that suit the outcome")
      ->transform(to_lower);
  auto* selectors = add_list(app, "--selectors", options.selectors, "NAME",
                             "Methods, or screen_N, whose features go to each learner")
                        ->transform(to_lower);
  add_list(app, "--learners", options.learners, "NAME",
           "Methods that are crossed with the selectors")
      ->transform(to_lower)
      ->needs(selectors);
  selectors->needs("--learners");
  app.add_option("--choice", options.choice,
                 "Save the average of the good methods, or the best alone")
      ->transform(CLI::IsMember({"good", "best"}, CLI::ignore_case));
  app.add_flag("--save-patient-values", options.save_patient_values,
               "Let a support-vector machine be chosen, though model.json then holds training "
               "patients' values");
  support::add_panel_flag(app, options.study);
  app.add_option("--random-panels", options.random_panels, "How many each --panel is set beside")
      ->check(CLI::Range(1, 10'000));
  app.add_option("--grid-repeats", options.grid_repeats,
                 "Repeats in the grid of several blocks or traits; 0 for no grid")
      ->check(CLI::Range(0, 1000));
  support::add_discovery_flags(app, options);
}

/// A linear model is kept as its coefficients, however it came about.
support::FinalModel final_model(const oc::AnyPredictorModel& model) {
  const std::optional<oc::LinearForm> linear = oc::linear_form(model.save());
  if (linear && linear->is_exact) return {linear->intercept, linear->columns, linear->coefficients};
  const oc::Indices columns = oc::detail::without_repeats(model.inputs());
  return {.intercept = oc::undefined,
          .columns = columns,
          .coefficients = oc::Vector::Constant(std::ssize(columns), oc::undefined),
          .whole = model};
}

/// Before the long run, since most methods use every feature.
void check_cohorts(const Study& study) {
  const oc::Names needed = study.panel.empty() ? study.training.x.features().names() : study.panel;
  for (const support::Cohort& cohort : study.validation) {
    const oc::Names missing = cohort.x.features().missing(needed);
    if (missing.empty()) continue;
    fail(cohort.name, "it lacks ", missing.size(), " of the ", needed.size(), " features (",
         oc::detail::list_names(missing, 3),
         "); --shared-features trains on those that every cohort has");
  }
}

Json details_of(const oc::Comparison& comparison, Index m, const oc::Compared& choice) {
  const oc::Compared& method = comparison.methods[m];
  const oc::Estimate lead = comparison.lead(m, comparison.ranking().front());
  return {{"against_first", {{"difference", lead.value}, {"interval", {lead.lower, lead.upper}}}},
          {"mean_features", method.result.mean_features()},
          {"stability", method.result.stability()},
          {"chosen_in_folds", choice.chosen[m]},
          {"seconds", method.seconds}};
}

/// Fits each method to all training patients, and lists it with its scores in every cohort.
template <oc::Outcome Y>
void add_methods(const std::vector<oc::Method<Y>>& methods, const oc::Comparison& comparison,
                 const oc::Compared& choice, Study& study, const Options& options,
                 Results& results) {
  const Y& y = std::get<Y>(study.training.y);
  std::vector<MethodResult> fitted(methods.size());
  oc::Names failures(methods.size());
  const auto fit = [&](Index m, oc::Run run) {
    const oc::Compared& own = comparison.methods[m];
    run.seed = options.run.seed;
    failures[m] = !own.failure.empty() ? own.failure : oc::detail::failure_of([&] {
      const oc::AnyPredictorModel model = methods[m].recipe.fit(study.training.x, y, run);
      fitted[m] = {
          .name = own.name,
          .title = own.name == "covariates" ? "the covariates alone" : own.name,
          .is_baseline = own.name == "covariates",
          .model = {.columns = oc::detail::without_repeats(model.inputs()), .whole = model},
          .nested = own.result,
          .details = details_of(comparison, m, choice)};
      if (const oc::Fields found = model.details(); found.has("converged")) {
        fitted[m].details["converged"] = found.number("converged") == 1;
      }
    });
  };
  oc::parallel_for(std::ssize(methods), options.run_of("final models"), fit, "methods");
  for (const Index m : comparison.ranking()) {
    if (!failures[m].empty()) continue;
    support::add_method(fitted[m], study, results);
    if (!fitted[m].details.value("converged", true)) {
      study.notes.push_back(methods[m].name + " had not converged when it was stopped.");
    }
  }
  for (std::size_t m = 0; m < methods.size(); ++m) {
    if (failures[m].empty()) continue;
    results.details["failed_methods"].push_back(
        {{"name", methods[m].name}, {"reason", failures[m]}});
    results.findings.push_back(
        concat(methods[m].name, " failed, and is left out: ", failures[m], "."));
  }
}

/// The baseline alone is no choice, unless it is all that was asked for.
template <oc::Outcome Y>
bool can_choose(const std::vector<oc::Method<Y>>& methods) {
  return std::ranges::any_of(methods, [&](const oc::Method<Y>& method) {
    return method.may_be_chosen && (method.name != "covariates" || methods.size() == 1);
  });
}

template <oc::Outcome Y>
Results compare_all(Study& study, const Y& y, const Options& options) {
  oc::Names names = options.named_methods();
  if (names.empty()) names = oc::suitable_methods(study.given, oc::outcome_name<Y>());
  if (!study.given.covariate_columns().empty()) names.emplace_back("covariates");
  oc::Choose<Y> choose{methods_named<Y>(names, study, study.given, options),
                       options.choice == "best" ? oc::Choice::best : oc::Choice::good};
  const auto barred = std::ranges::count(choose.methods, false, &oc::Method<Y>::may_be_chosen);
  if (!can_choose(choose.methods)) {
    fail("--methods",
         "a support-vector machine's model holds training patients' values; add another method, or "
         "--save-patient-values");
  }

  const oc::Comparison comparison =
      oc::compare(choose.methods, study.given, y, options.folds,
                  {.preparation = study.preparation<Y>()}, options.run_of("comparing"));
  const oc::Compared& nested =
      choose.choice == oc::Choice::best ? comparison.best : comparison.good;
  // What has no cross-validated value of its own must not be saved.
  std::string failure = nested.failure;
  for (std::size_t m = 0; m < choose.methods.size(); ++m) {
    if (comparison.methods[m].failure.empty()) continue;
    choose.methods[m].may_be_chosen = false;
    if (failure.empty() && !can_choose(choose.methods)) {
      failure = "no method that can be saved works in every fold: " + comparison.methods[m].failure;
    }
  }
  if (!failure.empty()) throw oc::InputError(failure);
  const oc::ChosenModel chosen = choose.fit(study.training.x, y, options.run_of("choosing"));

  const std::string members = oc::detail::list_names(chosen.names, 30);
  const MethodResult method{
      .name = nested.name,
      .title = "the chosen model",
      .explanation = (chosen.names.size() > 1 ? "is the average of " : "is ") + members,
      .model = final_model({chosen, study.training.x.cols()}),
      .nested = nested.result};
  Results results = support::start_results(study, options);
  results.details.update(Json{{"chosen", chosen.names},
                              {"pick_best", comparison.best.result.estimate.value},
                              {"average_good", comparison.good.result.estimate.value}});
  results.ranks_methods = true;
  results.findings = {
      concat("The saved model ", method.explanation,
             ". The choice was redone in each fold, where it may have fallen otherwise.")};
  if (comparison.ranking().size() > 1) results.findings.push_back(ranking_words(comparison));
  if (barred > 0) {
    study.notes.emplace_back(
        "The support-vector machines are compared but not chosen, since model.json would hold "
        "training patients' values; --save-patient-values allows it.");
  }
  support::add_validated(method, study.preparation<Y>() | oc::AnyPredictor<Y>(choose), y, study,
                         options, results);
  add_methods(choose.methods, comparison, nested, study, options, results);
  results.sections.push_back(ranking_section(comparison, nested, study, results));
  compare_panels(study, y, options, results);
  return results;
}

/// The study of each trait, or the one of another outcome. Each file is read once.
std::vector<Study> load_studies(const Options& options,
                                const std::optional<NomogramTraits>& nomogram) {
  support::StudyOptions own = options.study;
  const oc::Names traits =
      options.traits.empty() && nomogram ? NomogramTraits::names() : options.traits;
  if (traits.empty()) {
    if (!own.expr.empty() && own.survival.time.empty() && own.class_column.empty()) {
      fail("no outcome", "give --time and --event, --class and --positive, --trait or --nomogram");
    }
    return {support::load_study(own, options.run)};
  }
  if (!nomogram && !own.survival.time.empty()) {
    fail("--trait", "it excludes --time, except with --nomogram");
  }
  std::map<std::string, oc::io::NumberTable> tables;
  own.survival = {};
  own.other_traits = nomogram ? oc::Names() : traits;
  own.make_table = [&](const support::TableRequest& request, oc::Names& /*notes*/) {
    if (!tables.contains(request.file)) {
      tables[request.file] = oc::io::read_number_table(request.file, options.run);
    }
    return tables[request.file];
  };
  std::vector<Study> studies;
  for (const std::string& trait : traits) {
    own.trait = trait;
    if (nomogram) own.derive_trait = nomogram->source_of(trait);
    studies.push_back(support::load_study(own, options.run));
    // Validation cohorts serve only the first trait, unless they narrow the features.
    if (!own.shared_features) own.validate_expr = own.validate_clinical = {};
  }
  return studies;
}

void run(Options options, const support::Invocation& invocation) {
  options.run.cluster = join_cluster();
  std::vector<std::filesystem::path> inputs = options.study.files();
  inputs.emplace_back(options.nomogram);
  const auto out =
      options.leads() ? std::optional(support::results_folder(options.out, inputs)) : std::nullopt;
  const auto nomogram =
      options.nomogram.empty() ? std::nullopt : std::optional<NomogramTraits>(options);
  std::vector<Study> studies = load_studies(options, nomogram);
  Study& study = studies.front();
  check_cohorts(study);
  Results checks;
  if (nomogram) nomogram->report(study, options.study.survival, checks);

  Results results =
      std::visit([&](const auto& y) { return compare_all(study, y, options); }, study.training.y);
  if (options.grid_repeats > 0 && (studies.size() > 1 || study.blocks.size() > 1)) {
    Grid grid(study, options);
    for (const Study& own : studies) {
      const std::string name =
          std::holds_alternative<oc::Continuous>(own.training.y) ? own.outcome_name : "the outcome";
      std::visit([&](const auto& y) { grid.add(name, own, y); }, own.training.y);
    }
    std::move(grid).report(results);
  }
  results.details.update(checks.details);
  results.files.merge(checks.files);
  results.sections.insert(results.sections.end(), checks.sections.begin(), checks.sections.end());
  if (out) support::publish(study, results, *out, invocation);
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  options.study.simulated = {.samples = 150, .features = 1000};
  return support::run_program(
      "compare-methods",
      "Compares many methods on the same folds, chooses among them, and says how well that choice "
      "will do on new patients.\nWithout --expr it runs on a simulated cohort.",
      argc, argv, [&](CLI::App& app) { declare_flags(app, options); },
      [&](const support::Invocation& invocation) { run(options, invocation); });
}
