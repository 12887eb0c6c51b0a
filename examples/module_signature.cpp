// The pipeline of "A robust blood gene expression-based prognostic model for castration-resistant
// prostate cancer": genes from stable co-expression modules in a naive Bayes model.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>
#include <omicast/io/model_file.hpp>
#include <omicast/io/name_lists.hpp>
#include <omicast/io/scoring_model.hpp>
#include <omicast/preprocess/repeated_samples.hpp>
#include <omicast/regression/logistic.hpp>
#include <omicast/simulate/modules.hpp>
#include <omicast/workflow/permutation_test.hpp>
#include <string>
#include <vector>

#include "module_report.hpp"
#include "support/cohorts.hpp"
#include "support/discovery.hpp"

namespace {

namespace oc = omicast;
using oc::Index;
using oc::detail::concat;
using oc::detail::fail;
using support::MethodResult;
using support::Results;
using support::Study;

struct Options : support::DiscoveryOptions {
  oc::Names references;
  std::string pathways;
  std::string cell_types;
  oc::StableModules selector;
  oc::Names rivals;
  oc::Names adjusted;
  bool refit = false;
  std::pair<double, double> refit_times{1, 2};
};

void declare_selector_flags(CLI::App& app, oc::StableModules& selector) {
  const std::map<std::string, oc::Network> networks{{"unsigned", oc::Network::unsigned_links},
                                                    {"signed", oc::Network::signed_links}};
  app.add_option("--fdr", selector.fdr, "The false discovery rate of the candidates")
      ->check(CLI::Range(0.0, 1.0));
  app.add_flag("--trend", selector.test.trend,
               "Let the prior variance follow the mean, as suits counts");
  app.add_option_function<std::string>(
         "--network",
         [&selector, networks](const std::string& word) {
           selector.modules.network = networks.at(word);
         },
         "The kind of network")
      ->transform(CLI::IsMember(networks, CLI::ignore_case))
      ->default_str("unsigned");
  app.add_flag_callback(
      "--biweight", [&] { selector.modules.correlation = oc::CorrelationKind::biweight; },
      "Correlate robustly");
  app.add_option("--power", selector.modules.power, "The soft power; by default each network's own")
      ->check(CLI::Range(1, 100));
  app.add_option("--min-module-size", selector.modules.cut.min_size, "The fewest genes in a module")
      ->check(CLI::Range(3, 100'000));
  app.add_option("--split-depth", selector.modules.cut.depth, "A deeper split gives more modules")
      ->check(CLI::Range(0, 4));
  app.add_option("--overlap-p", selector.overlap_p, "Modules that overlap below this are stable")
      ->check(CLI::Range(0.0, 1.0));
  app.add_option("--enrichment-p", selector.enrichment_p, "A gene set below this gives a core")
      ->check(CLI::Range(0.0, 1.0));
}

void declare_flags(CLI::App& app, Options& options) {
  support::add_study_flags(app, options.study);
  support::add_class_flags(app, options.study);
  support::add_survival_flags(app, options.study);
  app.get_option("--expr")->needs("--class");
  app.get_option("--time")
      ->description("Survival time in the validation cohorts")
      ->needs("--validate-clinical");
  app.get_option("--impute")
      ->description("Always on here: gaps count as the training mean in the score");
  const auto add = [&](const std::string& flag, auto& target, const std::string& type,
                       const std::string& help) {
    return app.add_option(flag, target, help)->type_name(type)->default_str("")->needs("--expr");
  };
  add("--reference-expr", options.references, "FILE",
      "A cohort in which to find modules; give two or more");
  add("--pathways", options.pathways, "GMT", "Gene sets that give a module its core");
  add("--cell-types", options.cell_types, "GMT", "Those to try if no pathway does");
  declare_selector_flags(app, options.selector);
  add("--rivals", options.rivals, "COL",
      "Columns of rival risk scores in the validation cohorts, as A,B")
      ->delimiter(',')
      ->needs("--time");
  add("--compare", options.adjusted, "COL",
      "Their clinical columns, for one Cox model with the score")
      ->delimiter(',')
      ->needs("--time");
  app.add_flag("--refit", options.refit,
               "Fit a logistic formula of the genes to the first validation cohort's own platform")
      ->needs("--validate-clinical");
  app.add_option(
         "--refit-times", options.refit_times,
         "It parts events before the first time from survival past the second (default: 1,2)")
      ->delimiter(',')
      ->default_str("")
      ->needs("--refit")
      ->needs("--time");
  support::add_discovery_flags(app, options);
}

/// Training, two reference cohorts and a validation cohort, each on a platform of its own.
void simulate(Options& options) {
  const auto cohort = [&](std::uint64_t number) {
    return oc::simulate_modules({.cohort = number, .platform_shift = number > 0 ? 0.5 : 0},
                                options.run);
  };
  options.selector.references = {cohort(2).x, cohort(3).x};
  options.selector.pathways = cohort(0).pathways;
  options.references = {"reference-1", "reference-2"};
  options.study.simulate = [training = cohort(0), validation = cohort(1)] {
    return support::GivenCohorts{
        .training = {"training",
                     {{"training", training.x}},
                     oc::Matrix(training.x.rows(), 0),
                     training.label},
        .validation = {{"simulated",
                        {{"simulated", validation.x}},
                        oc::Matrix(validation.x.rows(), 0),
                        validation.survival}},
        .block_names = {"simulated"},
        .notes = {"No --expr was given, so the data are simulated. The first 200 genes form four "
                  "modules that differ between the classes."},
        .class_names = {"low", "high"}};
  };
}

/// With their genes named as in training.
std::vector<oc::GeneSet> read_sets(const std::string& file, const oc::Names& genes) {
  if (file.empty()) return {};
  const oc::io::NameIndex index(genes);
  std::vector<oc::GeneSet> sets = oc::io::read_gene_sets(file);
  for (oc::GeneSet& set : sets) {
    for (std::string& gene : set.genes) {
      gene = index.find(gene) != oc::Axis::absent ? genes[index.find(gene)] : gene;
    }
  }
  return sets;
}

/// On a log scale, with its genes named as in training.
oc::Features read_reference(const std::string& file, const oc::Names& genes, Study& study,
                            const oc::Run& run) {
  const oc::io::NumberTable numbers = oc::io::read_number_table(file, run);
  const oc::io::NameIndex index(genes);
  const auto known = [&](const oc::Axis& names) {
    return std::ranges::count_if(names.names(), [&](const std::string& name) {
      return index.find(name) != oc::Axis::absent;
    });
  };
  const bool in_rows = known(numbers.values.samples()) > known(numbers.values.features());
  const oc::io::FeatureTable table = oc::io::to_feature_table(
      numbers, in_rows ? oc::io::SamplesIn::rows : oc::io::SamplesIn::columns, run);
  constexpr Index fewest_samples = 12;
  if (table.values.rows() < fewest_samples) {
    fail(file, "it has ", table.values.rows(), " samples, and a network takes at least ",
         fewest_samples);
  }
  oc::Names logged;
  oc::Features x = oc::io::features_among(
      oc::detail::own_log_scale(table, oc::guess_scale(table.values, run), logged, run), genes);
  if (x.cols() == 0) {
    fail(file, "it has no features in common with training: it has ",
         oc::detail::list_names(table.values.features().names(), 3), ", and training ",
         oc::detail::list_names(genes, 3));
  }
  study.notes.push_back(concat(file, ": a reference cohort of ", x.rows(), " samples, with ",
                               x.cols(), " of the ", genes.size(), " training features",
                               logged.empty() ? "." : ", which were logged."));
  return x;
}

void read_references(Options& options, Study& study) {
  const oc::Names genes = study.given.features().select(study.given.omics_columns()).names();
  if (options.references.size() < 2) {
    fail("--reference-expr", "give two or more cohorts in which to find modules");
  }
  for (std::string& file : options.references) {
    const oc::Features x = read_reference(file, genes, study, options.run);
    for (const oc::Features& other : options.selector.references) {
      if (oc::are_one_cohort(x, other)) {
        fail(file, "it holds the same cohort as another reference, and would agree with itself");
      }
    }
    for (const std::filesystem::path& used : options.study.files()) {
      if (std::error_code absent; equivalent(used, file, absent)) {
        study.notes.push_back(file +
                              ": its patients are also judged, and helped to shape the modules; "
                              "their outcomes did not.");
      }
    }
    options.selector.references.push_back(x);
    file = oc::io::short_name(file);
  }
  options.selector.pathways = read_sets(options.pathways, genes);
  options.selector.cell_types = read_sets(options.cell_types, genes);
}

oc::Names select_genes(const Study& study, const Options& options, Results& results) {
  const auto& y = std::get<oc::Binary>(study.training.y);
  const oc::Features x =
      study.scaling<oc::Binary>().fit(study.given, y, options.run).transform(study.given);
  const oc::StableModuleSelection found = options.selector.fit(x, y, options.run);
  if (found.selected().empty()) {
    throw oc::InputError(found.why_empty +
                         ". The limits are --fdr, --min-module-size, --overlap-p and "
                         "--enrichment-p; without gene sets, a module's core is all of it.");
  }
  const module_report::Search search{options.selector, found, x.features(), options.references};
  results.sections = {module_report::networks_section(search),
                      module_report::cores_section(search, results)};
  return x.features().select(found.selected()).names();
}

/// Fits the final model to a panel, and cross-validates the way in which it was chosen.
void evaluate(MethodResult method, const oc::Names& panel,
              const oc::AnyTransformer<oc::Binary>& selector, Study& study, const Options& options,
              Results& results) {
  const auto& y = std::get<oc::Binary>(study.training.y);

  const auto fitted =
      oc::fit(oc::Panel{panel} | oc::NaiveBayes{}, study.training.x, y, options.run);
  oc::NaiveBayesModel bayes = fitted.model().last();
  bayes.columns = oc::index_range(0, std::ssize(bayes.columns));
  method.model = {.intercept = oc::undefined,
                  .columns = fitted.features(),
                  .coefficients = bayes.slopes(),
                  .bayes = bayes};

  const auto recipe = study.scaling<oc::Binary>() | selector | oc::ImputeMean{} | oc::NaiveBayes{};
  support::evaluate(std::move(method), recipe, y, study, options, results);
}

/// A formula that needs no aligning on the first validation cohort's platform.
support::Section refit(const oc::Names& genes, const Study& study, const Options& options,
                       Results& results) {
  constexpr Index fewest = 5;
  const support::Cohort& first = study.validation.front();
  if (oc::guess_scale(first.as_given) != oc::Scale::log) {
    fail("--refit", first.name,
         " is not on a log scale, so a formula of its values would depend on each sample's depth");
  }
  if (options.refit_times.first <= 0 || options.refit_times.second < options.refit_times.first) {
    fail("--refit-times", "they must be above 0, the earlier first");
  }
  const auto* survival = std::get_if<oc::Survival>(&first.y);
  const auto [rows, y] =
      survival != nullptr
          ? oc::extreme_outcomes(*survival, options.refit_times.first, options.refit_times.second)
          : oc::TrainingSet<oc::Binary>{oc::index_range(0, first.x.rows()),
                                        std::get<oc::Binary>(first.y)};
  if (std::min(y.positives(), y.size() - y.positives()) < fewest) {
    fail("--refit", first.name, " has ", y.positives(), " high-risk and ", y.size() - y.positives(),
         " low-risk patients, and it takes ", fewest, " of each; see --refit-times");
  }
  const oc::Features x = first.as_given.select_named(genes).select_rows(rows);
  const auto fitted =
      oc::fit(oc::ImputeMean{} | oc::Logistic{oc::Firth::always}, x, y, options.run);
  const oc::LogisticModel& model = fitted.model().last();
  results.files["refit.json"] = oc::io::model_text(oc::io::fields_of(
      oc::io::scoring_model(oc::library_steps().load_predictor(fitted.save()),
                            {{.name = first.name, .profile = oc::cohort_profile(x)}})));
  support::Table formula{.header = {"Term", "Coefficient"},
                         .rows = {{"Intercept", support::significant(model.intercept, 4)}}};
  results.details["refit"] = {
      {"cohort", first.name}, {"samples", y.size()}, {"intercept", model.intercept}};
  for (Index k = 0; k < std::ssize(genes); ++k) {
    formula.rows.push_back({genes[k], support::significant(model.coefficients[k], 4)});
    results.details["refit"]["coefficients"][genes[k]] = model.coefficients[k];
  }
  support::Table judged{
      .header = {"Cohort", support::capitalized(support::metric_words(support::metric_of(first)))}};
  for (const support::Cohort& cohort : study.validation) {
    const oc::Estimate estimate = support::judge(cohort, fitted.predict(cohort.as_given)).estimate;
    judged.rows.push_back({cohort.name + (&cohort == &first ? " (fitted here, so optimistic)" : ""),
                           support::with_interval(estimate)});
    if (&cohort == &first) results.details["refit"]["apparent"] = estimate.value;
    if (&cohort != &first) results.details["refit"]["validation"].push_back(estimate.value);
  }
  return {"A formula for the platform of " + first.name,
          concat("A logistic regression with Firth's penalty, on ", y.positives(),
                 " high-risk and ", y.size() - y.positives(),
                 " low-risk patients, with their values as given. It holds only on that platform, "
                 "and refit.json is its model."),
          {},
          {formula, judged}};
}

Results discover(Study& study, const Options& options) {
  Results results = support::start_results(study, options);
  if (study.panel.empty()) {
    evaluate({"stable_modules", "stable modules", "give one gene each to a naive Bayes model"},
             select_genes(study, options, results), options.selector, study, options, results);
  } else {
    evaluate(support::given_panel(), study.panel, oc::Panel{study.panel}, study, options, results);
  }
  support::report_empty_folds(study, results);
  if (!study.coding.columns().empty()) {
    evaluate(support::covariates_baseline(), {}, oc::Panel{}, study, options, results);
  }
  for (std::size_t k = 0; k < study.validation.size(); ++k) {
    if (!std::holds_alternative<oc::Survival>(study.validation[k].y)) continue;
    const oc::Vector scores =
        results.methods.front().validation[k].value_or(support::Scored{}).scores;
    results.sections.push_back(module_report::cox_section(study.validation[k], scores,
                                                          options.rivals, options.adjusted,
                                                          results.validation_details[k]));
  }
  if (options.refit) {
    results.sections.push_back(
        refit(support::signature_of(study, results.methods.front()), study, options, results));
  }
  return results;
}

void run(Options options, const support::Invocation& invocation) {
  std::vector<std::filesystem::path> inputs = options.study.files();
  inputs.insert(inputs.end(), options.references.begin(), options.references.end());
  inputs.insert(inputs.end(), {options.pathways, options.cell_types});
  const oc::io::OutputFolder out = support::results_folder(options.out, inputs);
  if (options.study.expr.size() > 1) fail("--expr", "modules are found in one table of genes");
  if (options.study.expr.empty()) simulate(options);
  options.study.compared = options.adjusted;
  options.study.compared.insert(options.study.compared.end(), options.rivals.begin(),
                                options.rivals.end());
  Study study = support::load_study(options.study, options.run);
  for (const std::string& name : options.study.compared) {
    const auto has_it = [&](const support::Cohort& cohort) {
      return std::ranges::count(cohort.variables, name, &oc::Variable::name) > 0;
    };
    if (std::ranges::none_of(study.validation, has_it)) {
      fail("--rivals or --compare", "no validation cohort has a column '", name, "'");
    }
  }
  if (!study.is_simulated && study.panel.empty()) read_references(options, study);
  const Results results = discover(study, options);
  support::publish(study, results, out, invocation);
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  options.study.impute = true;
  return support::run_program(
      "module-signature",
      "Finds genes that stand for stable co-expression modules, and says how well they will do on "
      "new patients.\nWithout --expr it runs on simulated cohorts.",
      argc, argv, [&](CLI::App& app) { declare_flags(app, options); },
      [&](const support::Invocation& invocation) { run(options, invocation); });
}
