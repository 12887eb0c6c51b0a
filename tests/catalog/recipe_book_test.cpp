#include "compare/setup.hpp"
#include "support/checks.hpp"

TEST_CASE("A recipe given as data is the recipe written in C++", "[catalog]") {
  const oc::RecipeBook& book = comparing::all_recipes();
  const auto cohort = oc::simulate_cohort({.samples = 60, .features = 30});
  const oc::Fields named = oc::pipeline_of(
      {oc::pipeline_of({oc::Fields("standardize"), oc::Fields("deviance_residuals")}),
       oc::Fields("screen").set("keep", 9),
       oc::Fields("elastic_net")
           .set("alpha", 0.5)
           .set("folds", 3)
           .set("rule", "one_standard_error")});
  const auto typed =
      oc::Standardize{} | oc::DevianceResiduals{} | oc::Screen{.keep = 9} |
      oc::ElasticNet{.alpha = 0.5, .rule = oc::PenaltyRule::one_standard_error, .folds = {3}};
  CHECK(book.outcomes(named) == Names{"survival"});
  CHECK(gap(oc::cross_validate(book.predictor<oc::Survival>(named), cohort.x, cohort.survival)
                .held_out_scores(),
            oc::cross_validate(typed, cohort.x, cohort.survival).held_out_scores()) < 1e-9);
}

TEST_CASE("A wrong recipe is refused by name", "[catalog]") {
  const auto check_wrong = [](const oc::Fields& recipe, const Names& parts) {
    check_refused([&] { (void)comparing::all_recipes().predictor<oc::Survival>(recipe); }, parts);
  };
  check_wrong(oc::Fields("ridge"), {"no step 'ridge'"});
  check_wrong(oc::Fields("blup"), {"blup", "put deviance_residuals before it"});
  check_wrong(oc::Fields("screen"), {"another step must follow"});
  check_wrong(oc::pipeline_of({oc::Fields("cox"), oc::Fields("cox")}), {"must be the last"});
  check_wrong(oc::Fields("cox").set("tie", "efron"), {"no option 'tie'", "'ties'"});
  check_wrong(oc::Fields("cox").set("ties", "exact"), {"'exact'", "'efron', 'breslow'"});
  check_wrong(oc::Fields("elastic_net").set("standardize", 2), {"true or false"});
  check_wrong(oc::Fields("survival_forest").set("trees", 2.5), {"trees is 2.5", "whole number"});
  check_refused([] { oc::standard_method("forest", "binary"); },
                {"no 'forest' for a binary outcome", "'top_pairs'"});
}

TEST_CASE("A linear pipeline comes down to its coefficients", "[catalog]") {
  const auto cohort = oc::simulate_cohort({.samples = 60, .features = 30});
  const Matrix values = cohort.x.to_matrix();
  const oc::Features x = oc::with_covariates(
      oc::join_blocks({values.leftCols(10), values.middleCols(10, 18)}), values.rightCols(2));
  const oc::AnyPredictorModel blocks(
      (oc::Standardize{} | oc::each_block(oc::Screen{.keep = 3}) | oc::Blup{})
          .fit(x, cohort.trait, {}),
      30);
  const oc::WeightedSum sum{1, {blocks, {oc::Pls{2}.fit(x, cohort.trait, {}), 30}}, vec({2, -0.5})};
  const oc::LinearForm form = oc::linear_form(sum.save()).value_or(oc::LinearForm{});
  CHECK(form.is_exact);
  CHECK(gap(form.predict(x), sum.predict(x)) < 1e-10);
  CHECK_FALSE(oc::linear_form(oc::Svr{}.fit(x, cohort.trait, {}).save()));
  CHECK_FALSE(oc::linear_form((oc::Log2{} | oc::Blup{}).fit(x, cohort.trait, {}).save())
                  .value_or(oc::LinearForm{})
                  .is_exact);
}
