// The pipeline of "Fifteen-gene expression based model predicts the survival of clear cell renal
// cell carcinoma": two screens, variable hunting and a Cox model, all three cross-validated.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <omicast/screen/log_rank_screen.hpp>
#include <omicast/screen/significant.hpp>
#include <omicast/survival/clinical_variables.hpp>
#include <omicast/survival/variable_hunting.hpp>
#include <omicast/workflow/permutation_test.hpp>
#include <optional>
#include <string>
#include <vector>

#include "support/clinical_report.hpp"
#include "support/discovery.hpp"
#include "support/plots.hpp"
#include "support/report.hpp"

namespace {

namespace oc = omicast;
using oc::Index;
using oc::detail::concat;
using oc::detail::fail;
using support::MethodResult;
using support::Results;
using support::Study;

struct Options : support::DiscoveryOptions {
  double cox_fdr = 1e-5;
  double log_rank_fdr = 1e-4;
  bool adjust_screen = false;
  oc::VariableHunting hunting;
  std::optional<double> horizon;

  [[nodiscard]] auto screens() const {
    return oc::both(oc::Significant<oc::CoxWald>{{.adjust = adjust_screen}, cox_fdr},
                    oc::Significant<oc::MedianLogRank>{{}, log_rank_fdr});
  }
};

void declare_flags(CLI::App& app, Options& options) {
  support::add_study_flags(app, options.study);
  support::add_survival_flags(app, options.study);
  app.get_option("--expr")->needs("--time");
  app.add_option("--compare", options.study.compared,
                 "More clinical columns to set the score beside, as A,B; they may have gaps")
      ->delimiter(',')
      ->type_name("COL")
      ->default_str("")
      ->needs("--expr");
  app.add_option("--cox-fdr", options.cox_fdr,
                 "The false discovery rate of the Cox screen; 1 turns it off")
      ->check(CLI::Range(0.0, 1.0));
  app.add_option("--log-rank-fdr", options.log_rank_fdr, "That of the median-split log-rank screen")
      ->check(CLI::Range(0.0, 1.0));
  app.add_flag("--adjust-screen", options.adjust_screen,
               "Put the covariates into the Cox screen too")
      ->needs("--covariates");
  app.add_option("--hunts", options.hunting.repeats, "Repeats of variable hunting")
      ->check(CLI::Range(1, 10'000));
  app.add_option("--trees", options.hunting.forest.trees, "Trees in each")
      ->check(CLI::Range(1, 10'000));
  app.add_option("--horizon", options.horizon,
                 "For ROC curves, calibration and the nomogram, in the unit of --time (default: 3, "
                 "for years)");
  support::add_discovery_flags(app, options);
}

double choose_horizon(const Options& options, const Study& study) {
  constexpr double another_unit = 10;
  const auto& y = std::get<oc::Survival>(study.training.y);
  if (!options.horizon) support::expect_years(y, "--horizon");
  const double end = y.time().maxCoeff();
  for (const support::Cohort& cohort : study.validation) {
    const double own = std::get<oc::Survival>(cohort.y).time().maxCoeff();
    if (own <= another_unit * end) continue;
    fail(cohort.name, "its times reach ", own, " and those of training ", end,
         "; they must be in the same unit");
  }
  const double horizon = options.horizon.value_or(3);
  if (horizon > 0 && horizon <= end) return horizon;
  fail("--horizon", "it is ", horizon,
       ", and must lie above 0 and within the follow-up, which ends at ", end);
}

/// Says how near the best features came, and which limits would let some pass.
[[noreturn]] void explain_empty_screens(const oc::Discoveries& cox, const oc::Discoveries& log_rank,
                                        const oc::Features& x, const Options& options) {
  constexpr Index a_few = 20;
  const auto in_force = [](const oc::Vector& fdr, double limit) {
    return limit < 1 ? fdr : oc::Vector(fdr.array().isNaN().select(1, fdr));
  };
  const oc::Indices order = oc::rising_order(in_force(cox.fdr, options.cox_fdr) +
                                             in_force(log_rank.fdr, options.log_rank_fdr) / 10);
  if (order.empty()) fail("the screens", "no feature varies enough to be tested");
  const oc::Indices best(order.begin(), order.begin() + std::min(a_few, std::ssize(order)));
  const auto limit = [&](const oc::Vector& fdr) {
    const double needed = oc::detail::pick(in_force(fdr, 1), best).maxCoeff();
    return std::min(oc::detail::round_step(1.001 * std::max(needed, 1e-300), 1), 1.0);
  };
  fail("no feature passes both screens", cox.selected().size(),
       " pass the Cox screen at an FDR of ", options.cox_fdr, ", and ", log_rank.selected().size(),
       " the log-rank screen at ", options.log_rank_fdr, ". The nearest is ",
       x.features().describe(best.front()), ", at ", support::significant(cox.fdr[best.front()], 2),
       " and ", support::significant(log_rank.fdr[best.front()], 2), ". With --cox-fdr ",
       limit(cox.fdr), " --log-rank-fdr ", limit(log_rank.fdr), " at least ", best.size(),
       " would pass");
}

support::Figure hunting_figure(const oc::Hunt& hunt, const oc::Features& candidates) {
  return support::frequency_plot(
      {.name = "hunting",
       .title = "Variable hunting",
       .caption = concat("How often each feature was kept; those in blue are the signature. It has "
                         "as many as a hunt kept on average, ",
                         support::decimals(hunt.mean_size, 1),
                         ", but at most one for every five events.")},
      candidates.features(), hunt.frequency, hunt.selected(), {"Share of hunts", 0});
}

/// The paper's selection on all training patients.
oc::Names select_genes(const Study& study, const oc::Survival& y, const Options& options,
                       Results& results) {
  const oc::Features& x = study.training.x;
  const auto screened = options.screens().fit(x, y, options.run);
  if (screened.selected().empty()) {
    explain_empty_screens(screened.first, screened.second, x, options);
  }
  const oc::Features candidates = screened.transform(x);
  const oc::Hunt hunt = options.hunting.fit(candidates, y, options.run_of("variable hunting"));
  if (hunt.selected().empty()) {
    fail("variable hunting", "no tree could split on the ", screened.selected().size(),
         " features that pass the screens");
  }

  results.details["screens"] = {{"cox", screened.first.selected().size()},
                                {"log_rank", screened.second.selected().size()},
                                {"both", screened.selected().size()},
                                {"cox_fdr", options.cox_fdr},
                                {"log_rank_fdr", options.log_rank_fdr}};
  support::Section& section = results.sections.front();
  section.text =
      concat(support::counted(std::ssize(screened.first.selected()), "feature"),
             " passed the Cox screen at a false discovery rate of ", options.cox_fdr, ", ",
             support::grouped(std::ssize(screened.second.selected())), " the log-rank screen at ",
             options.log_rank_fdr, ", and ", support::grouped(std::ssize(screened.selected())),
             " both. Survival forests narrowed those down to ", hunt.selected().size(), ".");
  section.figures.push_back(hunting_figure(hunt, candidates));
  return candidates.features().select(hunt.selected()).names();
}

using Selector = oc::AnyTransformer<oc::Survival>;

/// One Cox model's view of some patients.
struct Forecast {
  /// The score without the covariates' part, which could not fairly be set beside them.
  oc::Vector omics_scores;
  oc::Vector survival;
};

Forecast forecast(const oc::CoxFit& fit, const oc::Features& x, const oc::Vector& scores,
                  const Study& study, double horizon) {
  const auto covariates = [](const oc::Features& of) {
    return of.select_columns(of.covariate_columns());
  };
  return {scores - oc::covariate_part(fit, covariates(x), covariates(study.given)),
          fit.baselines.front().survival(scores, oc::Vector::Constant(1, horizon))};
}

struct Evaluation {
  oc::CoxFit fit;
  /// From the first repeat of the cross-validation.
  Forecast held_out;
};

/// Fits the final model to a panel, and cross-validates the way in which it was chosen.
Evaluation evaluate(MethodResult method, const oc::Names& panel, const Selector& selector,
                    Study& study, double horizon, const Options& options, Results& results) {
  const auto& y = std::get<oc::Survival>(study.training.y);
  const oc::Run run = options.run_of(method.title);
  const auto fitted = oc::fit(oc::Panel{panel} | oc::Cox{}, study.training.x, y, run);
  Evaluation result{fitted.model().last(), {oc::Vector(y.size()), oc::Vector(y.size())}};
  method.model = {result.fit.risk.intercept, fitted.features(), result.fit.risk.coefficients};

  support::note_firth(result.fit.used_firth, study, results);
  const auto inspect = [&](Index fold, const oc::Split& split, const auto& model) {
    if (fold >= options.folds.folds) return;
    const oc::Features x = study.given.select_rows(split.test);
    const Forecast own = forecast(model.last(), x, model.predict(x), study, horizon);
    for (Index k = 0; k < x.rows(); ++k) {
      result.held_out.omics_scores[split.test[k]] = own.omics_scores[k];
      result.held_out.survival[split.test[k]] = own.survival[k];
    }
  };
  const auto recipe = study.preparation<oc::Survival>() | selector | oc::Cox{};
  method.nested = oc::inspect_folds(recipe, study.given, y, options.folds, inspect, run);

  support::add_validated(std::move(method), recipe, y, study, options, results);
  return result;
}

/// Draws the coefficients, and returns the genes with the strongest first.
oc::Names report_coefficients(const oc::CoxFit& fit, const Study& study, Results& results) {
  constexpr Index most_shown = 30;
  const oc::Features x = study.training.x.select_columns(results.methods.front().model.columns);
  oc::Vector sds(x.cols());
  for (Index k = 0; k < x.cols(); ++k) sds[k] = oc::standard_deviation(x.column(k));
  oc::Names genes;
  std::vector<support::IntervalRow> rows;
  for (const Index k : oc::rising_order(-fit.risk.coefficients.cwiseProduct(sds).cwiseAbs())) {
    const oc::Term& term = fit.terms[k];
    if (x.block(k) == oc::Features::covariate_block || std::ssize(genes) == most_shown) continue;
    genes.push_back(term.name);
    oc::Estimate own = term.coefficient;
    if (study.panel.empty()) own.lower = own.upper = oc::undefined;
    rows.push_back({term.name,
                    {sds[k] * own.value, oc::undefined, sds[k] * own.lower, sds[k] * own.upper},
                    own.value > 0 ? 2 : 1});
  }
  results.sections.front().figures.push_back(support::interval_plot(
      {.name = "coefficients",
       .title = "The multivariate Cox model",
       .caption = concat("A positive coefficient means a higher risk.",
                         study.panel.empty()
                             ? " There are no intervals, since the usual ones do not allow for the "
                               "features having been chosen on these patients."
                             : "")},
      rows, {"Coefficient per standard deviation", 0}));
  return genes;
}

void report_cohorts(const Study& study, const Evaluation& evaluation,
                    const support::ClinicalSettings& settings, Results& results) {
  const MethodResult& method = results.methods.front();
  const std::string without = study.coding.columns().empty()
                                  ? ""
                                  : " Only calibration uses the whole model; elsewhere the score "
                                    "is without its covariates.";
  const auto& [scores, survival] = evaluation.held_out;
  results.sections.push_back(support::clinical_section(
      {study.training, scores, survival, oc::equal_cuts(scores, 4), "-training",
       "The training cohort in detail",
       "Each patient has the cross-validated score, from a model that never saw them." + without},
      settings, results.details["cross_validated_scores"]));

  const auto frozen = [&](const support::Cohort& cohort, const support::Scored& scored) {
    return forecast(evaluation.fit, cohort.x, scored.scores, study, settings.horizon);
  };
  const oc::Vector quartiles =
      oc::equal_cuts(frozen(study.training, method.apparent).omics_scores, 4);
  for (std::size_t k = 0; k < study.validation.size(); ++k) {
    const support::Cohort& cohort = study.validation[k];
    const Forecast own = frozen(cohort, method.validation[k].value_or(support::Scored{}));
    const support::Section section = support::clinical_section(
        {cohort, own.omics_scores, own.survival, quartiles, concat("-validation-", k + 1),
         "The independent cohort " + cohort.name + " in detail",
         "The scores are those of the frozen model." + without},
        settings, results.validation_details[k]);
    if (k < support::most_cohorts_drawn) results.sections.push_back(section);
  }
}

Results discover(Study& study, const Options& options) {
  const auto& y = std::get<oc::Survival>(study.training.y);
  const double horizon = choose_horizon(options, study);
  Results results = support::start_results(study, options);
  results.details["horizon"] = horizon;
  results.sections = {{.title = study.panel.empty() ? "How it was found" : "The model"}};
  const Evaluation evaluation =
      study.panel.empty()
          ? evaluate(
                {.name = "risk_score",
                 .title = "risk score",
                 .explanation =
                     "is a Cox model of the features that two screens and survival forests choose"},
                select_genes(study, y, options, results), options.screens() | options.hunting,
                study, horizon, options, results)
          : evaluate(support::given_panel(), study.panel, oc::Panel{study.panel}, study, horizon,
                     options, results);
  if (!study.coding.columns().empty()) {
    evaluate(support::covariates_baseline(), {}, oc::Panel{}, study, horizon, options, results);
  }
  support::report_empty_folds(study, results);
  report_cohorts(
      study, evaluation,
      {report_coefficients(evaluation.fit, study, results), horizon, support::time_label(study)},
      results);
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
  options.study.simulated = {
      .samples = 533, .features = 20'530, .planted = 75, .heritability = 0.5};
  return support::run_program(
      "cox-signature",
      "Finds a Cox risk score by two screens and survival forests, and says how well it will do on "
      "new patients.\nWithout --expr it runs on a simulated cohort.",
      argc, argv, [&](CLI::App& app) { declare_flags(app, options); },
      [&](const support::Invocation& invocation) { run(options, invocation); });
}
