#include "compare/setup.hpp"
#include "support/checks.hpp"

namespace {

/// Each step of the catalog, as a predictor that is quick to fit.
template <oc::Outcome Y>
std::vector<std::pair<std::string, oc::AnyPredictor<Y>>> catalog_steps() {
  using oc::Fields;
  const oc::RecipeBook& book = comparing::all_recipes();
  const Fields ridge = Fields("elastic_net").set("alpha", 0).set("penalty", 0.1);
  const Fields screen = Fields("screen").set("keep", 4);
  const std::map<std::string, Fields> given{
      {"screen", screen},
      {"elastic_net", Fields("elastic_net").set("alpha", 0.5).set("penalty", 0.05)},
      {"pls", Fields("pls").set("components", 3)},
      {"svr", Fields("svr").set("cost", 1).set("gamma", 1).set("tolerance", 1e-9)},
      {"bayes_b", Fields("bayes_b").set("sweeps", 50).set("burn_in", 10)},
      {"survival_forest", Fields("survival_forest").set("trees", 20).set("node_size", 5)},
      {"variable_hunting", Fields("variable_hunting").set("repeats", 4).set("trees", 10)},
      {"stable_lasso", Fields("stable_lasso").set("penalty", 0.1).set("subsamples", 20)},
      {"bounded_stability", Fields("bounded_stability").set("keep", 2).set("pairs", 5)},
      {"each_block", Fields("each_block").set("step", screen)},
      {"selected_by", Fields("selected_by").set("recipe", screen)},
      {"both", Fields("both").set("first", screen).set("second", Fields("screen"))},
      {"choose", Fields("choose").set("methods", std::vector{ridge})},
      {"module_eigengenes", Fields("module_eigengenes").set("power", 1).set("min_size", 2)},
      {"significant",
       Fields("significant")
           .set("test", std::same_as<Y, oc::Survival> ? "cox_score" : "moderated_t")}};
  std::vector<std::pair<std::string, oc::AnyPredictor<Y>>> steps;
  for (const Fields& entry : book.describe()) {
    const std::string& type = entry.text("type");
    if (std::ranges::count(entry.texts("outcomes"), oc::outcome_name<Y>()) == 0) continue;
    const Fields step = given.contains(type) ? given.at(type) : Fields(type);
    steps.emplace_back(type, book.predictor<Y>(entry.text("kind") == "predictor"
                                                   ? step
                                                   : oc::pipeline_of({step, ridge})));
  }
  return steps;
}

/// The steps whose result, by their definition, depends on what is changed.
bool is_among(const std::string& type, const Names& types) {
  return std::ranges::count(types, type) > 0;
}
const Names draw_samples{"up_sample",       "down_sample",      "stable_lasso", "bounded_stability",
                         "survival_forest", "variable_hunting", "choose"};
const Names draw_features{"random_panel", "bayes_b", "survival_forest", "variable_hunting"};
const Names compare_features{"log2",           "cpm",       "log_cpm",    "tmm",
                             "keep_expressed", "top_pairs", "significant"};

template <oc::Outcome Y>
void check_invariances(Y oc::SimulatedCohort::* outcome) {
  const auto cohort =
      oc::simulate_cohort({.samples = 50, .features = 12, .planted = 4, .heritability = 0.6},
                          {.seed = GENERATE(1U, 2U)});
  const Matrix x = cohort.x.to_matrix().array() + 30;
  const Y& y = cohort.*outcome;
  const Indices rows = oc::Random(1).permutation(50);
  const Indices columns = oc::Random(2).permutation(12);
  const Vector units = (4 * oc::Random(3).normals(12, 1)).array().exp();
  for (const auto& [name, predictor] : catalog_steps<Y>()) {
    const std::string& type = name;
    const oc::AnyPredictor<Y>& recipe = predictor;
    CAPTURE(type, oc::outcome_name<Y>());
    const auto scores = [&](const oc::Features& own) {
      return recipe.fit(own, y, {}).predict(own);
    };
    const Vector expected = scores(x);
    if (!is_among(type, draw_samples)) {
      CHECK(gap(recipe.fit(oc::Features(x).select_rows(rows), y.select_rows(rows), {}).predict(x),
                expected) < 1e-4);
    }
    if (!is_among(type, draw_features)) {
      CHECK(gap(scores(oc::detail::pick_block(x, oc::index_range(0, 50), columns)), expected) <
            1e-4);
    }
    if (!is_among(type, compare_features)) {
      CHECK(gap(scores(x * units.asDiagonal()), expected) < 1e-4);
    }

    // These need not leave the scores as they are, but must give finite ones or be refused.
    Matrix dull = x;
    dull.col(0).setConstant(7);
    dull.col(1) = dull.col(cohort.planted.back());
    CHECK(scores(dull).allFinite());
    for (const double extreme : {1e300, -1e300, 1e30, 1e-300}) {
      CAPTURE(extreme);
      for (const Index count : {1, 50}) {
        Matrix wild = x;
        wild.col(cohort.planted.front()).head(count) *= extreme;
        try {
          const bool is_finite = scores(wild).allFinite();
          CHECK(is_finite);
        } catch (const oc::InputError& error) {
          check_contains(error.what(), {": "});
        }
      }
    }
  }
}

}  // namespace

TEST_CASE("Steps for a trait ignore order and units, and survive extremes", "[catalog]") {
  check_invariances(&oc::SimulatedCohort::trait);
}
TEST_CASE("Steps for classes ignore order and units, and survive extremes", "[catalog]") {
  check_invariances(&oc::SimulatedCohort::label);
}
TEST_CASE("Steps for survival ignore order and units, and survive extremes", "[catalog]") {
  check_invariances(&oc::SimulatedCohort::survival);
}
