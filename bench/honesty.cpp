// Sets each pipeline's apparent and nested estimates beside the truth, on noise and on a planted
// signal. `honesty [COHORTS]` prints a table.

#include <iostream>
#include <omicast/catalog/standard_methods.hpp>
#include <omicast/io/tsv.hpp>
#include <omicast/network/stable_modules.hpp>
#include <omicast/simulate/modules.hpp>
#include <omicast/workflow/compare.hpp>
#include <omicast/workflow/permutation_test.hpp>

#include "compare/setup.hpp"

namespace {

namespace oc = omicast;
using oc::Fields;
using oc::Index;

constexpr Index patients = 80;
constexpr Index newcomers = 5000;

/// A cohort of some size and number, from the population of the run's seed.
template <oc::Outcome Y>
using Draw = std::function<std::pair<oc::Features, Y>(bool has_signal, Index samples,
                                                      std::uint64_t cohort, const oc::Run&)>;

template <oc::Outcome Y>
Draw<Y> genes_with(Y oc::SimulatedCohort::* outcome) {
  return [outcome](bool has_signal, Index samples, std::uint64_t cohort, const oc::Run& run) {
    const auto drawn = oc::simulate_cohort({.samples = samples,
                                            .features = 100,
                                            .planted = 5,
                                            .heritability = has_signal ? 0.5 : 0,
                                            .cohort = cohort},
                                           run);
    return std::pair(drawn.x, drawn.*outcome);
  };
}

std::pair<oc::Features, oc::Binary> modular(bool has_signal, Index samples, std::uint64_t cohort,
                                            const oc::Run& run) {
  const auto drawn = oc::simulate_modules({.samples = samples,
                                           .features = 120,
                                           .modules = 4,
                                           .module_size = 25,
                                           .prognostic = has_signal ? 2 : 0,
                                           .cohort = cohort},
                                          run);
  return {drawn.x, drawn.label};
}

template <oc::Outcome Y>
void study(const std::string& name,
           const std::function<oc::AnyPredictor<Y>(bool, const oc::Run&)>& recipe_for,
           const Draw<Y>& draw, Index cohorts, oc::io::Tsv& table, bool permutes = true) {
  for (const bool has_signal : {false, true}) {
    const auto one = [&](Index, const oc::Run& run) {
      const auto [x, y] = draw(has_signal, patients, 0, run);
      const auto [new_x, new_y] = draw(has_signal, newcomers, 1, run);
      const oc::AnyPredictor<Y> recipe = recipe_for(has_signal, run);
      const auto model = recipe.fit(x, y, run);
      const double truth = oc::default_metric(new_y).value(new_y, model.predict(new_x));
      const oc::CrossValidation nested = oc::cross_validate(recipe, x, y, oc::KFold{}, run);
      const bool covers = nested.estimate.lower <= truth && truth <= nested.estimate.upper;
      double rejects = oc::undefined;
      if (permutes && !has_signal) {
        rejects =
            oc::permutation_test(recipe, x, y, oc::KFold{3}, {19}, run).p_value <= 0.05 ? 1 : 0;
      }
      return oc::Vector{{oc::default_metric(y).value(y, model.predict(x)), nested.estimate.value,
                         truth, covers ? 1.0 : 0.0, nested.beats_chance() ? 1.0 : 0.0, rejects}};
    };
    oc::Vector sums = oc::Vector::Zero(6);
    for (const oc::Vector& own :
         oc::parallel_map<oc::Vector>(cohorts, {.threads = 2, .seed = has_signal ? 2U : 1U}, one)) {
      sums += own;
    }
    table.add(name).add(has_signal ? "planted" : "noise");
    for (const double sum : sums) {
      table.add(std::round(1000 * sum / static_cast<double>(cohorts)) / 1000);
    }
    table.end_row();
  }
}

template <oc::Outcome Y>
auto fixed(std::vector<Fields> steps) {
  return [recipe = comparing::all_recipes().predictor<Y>(oc::pipeline_of(std::move(steps)))](
             bool, const oc::Run&) { return recipe; };
}

}  // namespace

// The screens keep a fixed number, and the module test keeps every gene: at their usual limits they
// would pass nothing on noise, and leave nothing to be fooled by.
int main(int argc, char** argv) {
  const Index cohorts = argc > 1 ? std::stoi(argv[1]) : 200;
  oc::io::Tsv table({"pipeline", "data", "apparent", "nested", "true", "covered", "beats_chance",
                     "permutation_rejects"});
  const auto classes = genes_with(&oc::SimulatedCohort::label);
  const auto survival = genes_with(&oc::SimulatedCohort::survival);
  study<oc::Continuous>("BLUP (r2)",
                        fixed<oc::Continuous>({Fields("forward_selection"), Fields("blup")}),
                        genes_with(&oc::SimulatedCohort::trait), cohorts, table);
  study<oc::Survival>(
      "Cox (C)",
      fixed<oc::Survival>({Fields("screen").set("by", "cox_wald").set("keep", 15),
                           Fields("variable_hunting").set("repeats", 10).set("trees", 20),
                           Fields("cox")}),
      survival, cohorts, table);
  study<oc::Binary>("pairs (AUC)",
                    fixed<oc::Binary>({Fields("top_pairs").set("count", 2), Fields("logistic")}),
                    classes, cohorts, table);
  study<oc::Binary>(
      "stable lasso (AUC)",
      fixed<oc::Binary>(
          {Fields("screen").set("by", "bayes_f1").set("keep", 15),
           Fields("stable_lasso").set("subsamples", 50).set("folds", 3).set("repeats", 1),
           Fields("up_sample"), Fields("logistic")}),
      classes, cohorts, table);
  const auto by_modules = [](bool has_signal, const oc::Run& run) -> oc::AnyPredictor<oc::Binary> {
    const oc::StableModules selector{.references = {modular(has_signal, patients, 2, run).first,
                                                    modular(has_signal, patients, 3, run).first},
                                     .fdr = 1,
                                     .modules = {.power = 6, .cut = {.min_size = 10}}};
    return selector | oc::NaiveBayes{};
  };
  study<oc::Binary>("modules (AUC)", by_modules, modular, cohorts, table);

  std::vector<Fields> twenty;
  for (const int keep : {1, 2, 5, 10, 20}) {
    for (const char* learner : {"blup", "pls", "cox", "top_n"}) {
      twenty.push_back(
          oc::standard_method(oc::detail::concat("screen_", keep, "+", learner), "survival"));
    }
  }
  study<oc::Survival>(
      "best of twenty (C)",
      fixed<oc::Survival>({Fields("choose").set("methods", twenty).set("choice", "best")}),
      survival, cohorts, table, false);
  std::cout << std::move(table).text();
}
