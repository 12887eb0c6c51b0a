#pragma once

#include <omicast/catalog/standard_methods.hpp>
#include <omicast/io/prostate_traits.hpp>
#include <omicast/workflow/compare.hpp>

#include "compare/setup.hpp"
#include "support/discovery.hpp"
#include "support/program.hpp"

namespace comparing {

namespace oc = omicast;
using oc::Index;
using oc::detail::concat;
using oc::detail::fail;
using support::Json;
using support::Results;
using support::Study;

struct Options : support::DiscoveryOptions {
  oc::Names traits;
  std::string nomogram;
  oc::Names nomogram_columns;
  oc::Names methods;
  oc::Names selectors;
  oc::Names learners;
  std::string choice = "good";
  bool save_patient_values = false;
  Index random_panels = 100;
  Index grid_repeats = 10;

  /// Those that were asked for by name; none if the program is to choose.
  [[nodiscard]] oc::Names named_methods() const {
    oc::Names names = methods;
    for (const std::string& selector : selectors) {
      for (const std::string& learner : learners) names.push_back(concat(selector, "+", learner));
    }
    return names;
  }
};

/// The methods of these names. With --signature, each sees only what `x` has of that panel.
template <oc::Outcome Y>
std::vector<oc::Method<Y>> methods_named(const oc::Names& names, const Study& study,
                                         const oc::Features& x, const Options& options) {
  oc::Names panel = study.panel;
  for (const std::string& absent : x.features().missing(study.panel)) std::erase(panel, absent);
  std::vector<oc::Method<Y>> methods;
  for (const std::string& name : names) {
    if (std::ranges::count(methods, name, &oc::Method<Y>::name) > 0) continue;
    const oc::Fields method =
        oc::standard_method(name, oc::outcome_name<Y>(), options.save_patient_values);
    std::vector steps{method.part("recipe")};
    if (!study.panel.empty()) steps.insert(steps.begin(), oc::Fields("panel").set("names", panel));
    methods.push_back({name, all_recipes().predictor<Y>(oc::pipeline_of(steps)),
                       method.number("may_be_chosen") == 1});
  }
  return methods;
}

}  // namespace comparing
