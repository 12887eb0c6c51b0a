// BLUP-HAT signature discovery (Li et al. 2021): forward selection, the top-N curve and plain BLUP,
// each judged by nested cross-validation.

#include <CLI/CLI.hpp>
#include <omicast/omicast.hpp>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "blup_search.hpp"
#include "support/discovery.hpp"
#include "support/program.hpp"
#include "support/study.hpp"

namespace {

namespace oc = omicast;
using oc::detail::concat;
using oc::detail::fail;
using support::Json;
using support::Study;

/// This program's outcomes are never classes.
template <class Visit>
auto visit_outcome(const Visit& visit, const support::AnyOutcome& y) {
  const auto* survival = std::get_if<oc::Survival>(&y);
  return survival != nullptr ? visit(*survival) : visit(std::get<oc::Continuous>(y));
}

struct Options : support::DiscoveryOptions {
  std::string survival_trait = "relapse";
  std::optional<double> horizon;
};

void declare_flags(CLI::App& app, Options& options) {
  support::add_study_flags(app, options.study);
  support::add_survival_flags(app, options.study);
  support::add_column(app, "--trait", options.study.trait, "A continuous outcome")
      ->needs("--expr")
      ->excludes("--time");
  support::add_panel_flag(app, options.study);
  app.add_option("--survival-trait", options.survival_trait,
                 "What BLUP learns from survival: the paper's relapse trait, or deviance residuals")
      ->transform(CLI::IsMember({"relapse", "deviance"}, CLI::ignore_case))
      ->excludes("--trait");
  app.add_option("--horizon", options.horizon,
                 "The relapse trait's horizon in the unit of --time (default: 5, for years)");
  support::add_discovery_flags(app, options);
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
    return visit_outcome([&](const auto& y) { return oc::training_set(*this, y); }, cohort.y);
  }
};

TrainingTrait choose_trait(const Options& options, Study& study) {
  const auto* y = std::get_if<oc::Survival>(&study.training.y);
  if (y == nullptr || options.survival_trait == "deviance") {
    if (options.horizon) fail("--horizon", "only the relapse trait of a survival outcome has one");
    return {};
  }
  if (!options.horizon) {
    support::expect_years(*y, "the relapse trait's --horizon, or --survival-trait deviance");
  }
  const oc::RelapseTrait relapse{options.horizon.value_or(oc::RelapseTrait{}.horizon)};
  const auto [rows, trait] = relapse.training_set(*y, {});
  study.notes.push_back(concat("The relapse trait trains on the ", rows.size(), " of ", y->size(),
                               " samples not censored before time ", relapse.horizon, "; ",
                               (trait.values().array() > 0).count(), " had an event by then. All ",
                               y->size(), " are judged."));
  return {relapse};
}

using Selector = oc::AnyTransformer<oc::Continuous>;

struct Method {
  support::MethodResult about;
  Selector selector;
};

std::vector<Method> choose_methods(const Study& study) {
  std::vector<Method> methods;
  if (study.panel.empty()) {
    methods.push_back({{"forward_selection", "forward selection",
                        "adds features one at a time while they improve the fit"},
                       oc::each_block(oc::ForwardSelection{})});
    methods.push_back({{"top_n", "top-N", "takes those that correlate most with the outcome"},
                       oc::each_block(oc::TopN{})});
  } else {
    methods.push_back({support::given_panel(), oc::Panel{study.panel}});
  }
  methods.push_back(
      {{"blup", "plain BLUP", "selects nothing, and gives every feature a small weight", true},
       oc::KeepAll{}});
  if (!study.coding.columns().empty()) {
    methods.push_back({support::covariates_baseline(), oc::Panel{}});
  }
  return methods;
}

/// Everything from the values as they were given to the score.
template <oc::Outcome Y>
auto whole_recipe(const Study& study, const TrainingTrait& trait, const Method& method) {
  return study.preparation<Y>() | trait | method.selector | oc::Blup{};
}

template <oc::Outcome Y>
support::MethodResult fit_final(const Method& method, const TrainingTrait& trait,
                                const Study& study, const Y& y, const Options& options,
                                BlupSearch& search) {
  const oc::Run run = options.run_of(method.about.title);
  const oc::Features& x = study.training.x;
  const auto fitted = oc::fit(trait | method.selector | oc::Blup{}, x, y, run);
  const oc::BlupModel& blup = fitted.model().last();
  search.record(fitted.model().template step<1>());

  support::MethodResult result = method.about;
  result.model = {blup.intercept, fitted.features(), blup.coefficients};
  const auto [rows, outcome] = trait.of(study.training);
  const oc::MixedModel model(x.select_rows(rows).select_columns(fitted.features()), outcome,
                             oc::Scaling::z_score, run);
  result.details = {
      {"apparent_predictability", oc::press(model, blup.variance.lambda, run).predictability},
      {"heritability", blup.variance.heritability},
      {"lambda", blup.variance.lambda},
      {"lambda_at_boundary", blup.variance.boundary != oc::Boundary::none},
      {"constant_features", blup.constant_columns}};
  return result;
}

/// The cross-validated estimate of each omics block alone, beside the covariates.
template <oc::Outcome Y>
Json compare_blocks(const Study& study, const TrainingTrait& trait, const Method& method,
                    const Y& y, const Options& options, BlupSearch& search) {
  Json list = Json::array();
  for (int b = 0; b < std::ssize(study.blocks) && study.blocks.size() > 1 && study.panel.empty();
       ++b) {
    const std::string& name = study.blocks[b].name;
    oc::Indices columns = study.given.block_columns(b);
    for (const oc::Index j : study.given.covariate_columns()) columns.push_back(j);
    const oc::Estimate estimate = oc::cross_validate(whole_recipe<Y>(study, trait, method),
                                                     study.given.select_columns(columns), y,
                                                     options.folds, options.run_of(name + " alone"))
                                      .estimate;
    search.blocks_alone.push_back(estimate);
    list.push_back({{"name", name},
                    {"cross_validated", estimate.value},
                    {"cross_validated_interval", {estimate.lower, estimate.upper}}});
  }
  return list;
}

/// The predictability of each named panel, beside that of random panels of its size.
Json compare_panels(const Options& options, const Study& study, const TrainingTrait& trait,
                    oc::Names& findings, BlupSearch& search) {
  Json list = Json::array();
  const auto [rows, y] = trait.of(study.training);
  for (std::size_t k = 0; k < study.panels.size(); ++k) {
    const std::string& file = options.study.panels[k];
    const oc::Features x = study.training.x.select_rows(rows);
    const oc::Indices panel = x.features().find(study.panels[k]);
    const double own = oc::panel_press(x, y, panel, options.run).predictability;
    const oc::Vector random =
        oc::random_panel_predictability(x, y, {.size = std::ssize(panel)}, options.run);
    const oc::Index as_good = (random.array() >= own).count();
    search.panels.push_back({oc::io::short_name(file), std::ssize(panel), own, random.mean()});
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
    const oc::Features panel = oc::fit(oc::Panel{signature}, cohort.x).model().transform(cohort.x);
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
  const std::vector<Method> methods = choose_methods(study);
  support::Results results = support::start_results(study, options);
  BlupSearch search;
  results.details["training_samples"] = trait.of(study.training).rows.size();
  results.details["panels"] = compare_panels(options, study, trait, results.findings, search);
  for (const Method& method : methods) {
    support::evaluate(fit_final(method, trait, study, y, options, search),
                      whole_recipe<Y>(study, trait, method), y, study, options, results);
  }
  results.details["blocks"] = compare_blocks(study, trait, methods.front(), y, options, search);
  results.sections = {
      {.title = "How it was found", .figures = search.figures(study, results.methods.front())}};
  const oc::Names signature = support::signature_of(study, results.methods.front());
  for (std::size_t k = 0; k < study.validation.size(); ++k) {
    results.validation_details[k]["refitted"] =
        refit_in(study.validation[k], signature, trait, options);
  }
  return results;
}

void run(const Options& options, const support::Invocation& invocation) {
  const oc::io::OutputFolder out = support::results_folder(options.out, options.study.files());
  Study study = support::load_study(options.study, options.run);
  const support::Results results =
      visit_outcome([&](const auto& y) { return discover(study, y, options); }, study.training.y);
  support::publish(study, results, out, invocation);
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  options.study.simulated = {.samples = 153, .features = 15'536};
  return support::run_program(
      "blup-signature",
      "Finds a signature by BLUP forward selection, and says how well it will do on new patients.\n"
      "Without --expr it runs on a simulated cohort.",
      argc, argv, [&](CLI::App& app) { declare_flags(app, options); },
      [&](const support::Invocation& invocation) { run(options, invocation); });
}
