#pragma once

#include "compare/options.hpp"
#include "support/plots.hpp"
#include "support/words.hpp"

namespace comparing {

/// Sets each --panel beside random panels of its size, all fitted by BLUP on the same folds.
template <oc::Outcome Y>
void compare_panels(const Study& study, const Y& y, const Options& options, Results& results) {
  const oc::Fields learner = oc::standard_method("blup", oc::outcome_name<Y>()).part("recipe");
  const auto fitted = [&](const oc::Fields& panel) {
    return all_recipes().predictor<Y>(oc::pipeline_of({panel, learner}));
  };
  std::vector<support::Box> boxes;
  for (std::size_t k = 0; k < study.panels.size(); ++k) {
    const std::string name = oc::io::short_name(options.study.panels[k]);
    const Index size = std::ssize(study.panels[k]);
    std::vector<oc::Method<Y>> methods{
        {"given", fitted(oc::Fields("panel").set("names", study.panels[k]))}};
    for (Index draw = 0; draw < options.random_panels; ++draw) {
      methods.push_back({concat(draw), fitted(oc::Fields("random_panel")
                                                  .set("keep", static_cast<double>(size))
                                                  .set("draw", static_cast<double>(draw)))});
    }
    const oc::Comparison comparison =
        oc::compare(methods, study.given, y, options.folds,
                    {.choose = false, .preparation = study.preparation<Y>()}, options.run_of(name));
    const oc::Compared& own = comparison.methods.front();
    if (!own.failure.empty()) fail(options.study.panels[k], own.failure);
    oc::Vector random(options.random_panels);
    for (Index draw = 0; draw < random.size(); ++draw) {
      random[draw] = comparison.methods[draw + 1].result.estimate.value;
    }
    random = oc::defined_values(random);
    const oc::Estimate& estimate = own.result.estimate;
    const Index as_good = (random.array() >= estimate.value).count();
    results.details["panels"].push_back(
        {{"name", name},
         {"features", size},
         {"cross_validated", estimate.value},
         {"cross_validated_interval", {estimate.lower, estimate.upper}},
         {"random_median", oc::median(random)},
         {"random_panels", random.size()},
         {"random_as_good", as_good}});
    results.findings.push_back(concat(
        study.coding.columns().empty() ? "The panel " : "Together with the covariates, the panel ",
        name, " reaches ", support::with_interval(estimate), "; ", as_good, " of ", random.size(),
        " random panels of its size do as well. That counts only if "
        "it was chosen on other patients."));
    boxes.push_back({concat(name, " (", size, ")"), random, 1, support::decimals(estimate.value, 2),
                     estimate.value});
  }
  if (boxes.empty()) return;
  results.sections.push_back(
      {.title = "Published panels",
       .figures = {support::box_plot(
           {.name = "panels",
            .title = "Each panel beside random ones of its size",
            .caption = "Orange marks are the panels. Boxes hold the middle half of the random "
                       "ones, and whiskers 90%."},
           boxes,
           support::capitalized(support::metric_words(results.methods.front().nested.metric)))}});
}

}  // namespace comparing
