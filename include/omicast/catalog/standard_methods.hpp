#pragma once

#include <charconv>
#include <map>
#include <omicast/catalog/recipe_book.hpp>
#include <string>

namespace omicast {
namespace detail {

/// The recipes behind the short names of methods, for one kind of outcome.
inline std::map<std::string, Fields> named_recipes(std::string_view outcome) {
  const auto on_trait = [&](std::vector<Fields> steps) {
    if (outcome != "continuous") {
      steps.insert(steps.begin(),
                   Fields(outcome == "binary" ? "class_as_trait" : "deviance_residuals"));
    }
    return pipeline_of(std::move(steps));
  };
  const auto screen = [](const std::string& by, double keep) {
    return Fields("screen").set("by", by).set("keep", keep);
  };
  const auto in_blocks = [](const std::string& type) {
    return Fields("each_block").set("step", Fields(type));
  };
  std::map<std::string, Fields> recipes{
      {"blup", on_trait({Fields("blup")})},
      {"block_blup", on_trait({Fields("block_blup")})},
      {"lasso", Fields("elastic_net")},
      {"elastic_net", Fields("elastic_net").set("alpha", 0.5)},
      {"ridge", Fields("elastic_net").set("alpha", 0)},
      {"pls", on_trait({Fields("pls")})},
      {"bayes_b", on_trait({Fields("bayes_b")})},
      {"svr_rbf", on_trait({Fields("svr")})},
      {"svr_polynomial", on_trait({Fields("svr").set("kernel", "polynomial")})},
      {"forward_selection", on_trait({in_blocks("forward_selection"), Fields("blup")})},
      {"top_n", on_trait({in_blocks("top_n"), Fields("blup")})}};
  std::string plain = "blup";
  if (outcome == "binary") {
    plain = "logistic";
    recipes["naive_bayes"] = Fields("naive_bayes");
    recipes["top_pairs"] = pipeline_of({Fields("top_pairs").set("count", 2), Fields(plain)});
    recipes["stable_lasso"] =
        pipeline_of({screen("bayes_f1", 500), Fields("stable_lasso"), Fields(plain)});
    recipes["modules"] = pipeline_of(
        {screen("moderated_t", 500), Fields("module_eigengenes"), Fields("naive_bayes")});
  } else if (outcome == "survival") {
    plain = "cox";
    recipes["forest"] = Fields("survival_forest");
    recipes["variable_hunting"] =
        pipeline_of({screen("cox_wald", 75), Fields("variable_hunting"), Fields(plain)});
  }
  recipes.emplace(plain, Fields(plain));
  recipes["covariates"] = pipeline_of({Fields("panel"), Fields(plain)});
  return recipes;
}

inline Fields named_recipe(const std::string& name, std::string_view outcome, bool only_selects) {
  constexpr std::string_view screen = "screen_";
  const std::size_t plus = name.rfind('+');
  if (plus != std::string::npos) {
    const Fields selector =
        Fields("selected_by").set("recipe", named_recipe(name.substr(0, plus), outcome, true));
    return pipeline_of({selector, named_recipe(name.substr(plus + 1), outcome, only_selects)});
  }
  if (int keep = 0; only_selects && name.starts_with(screen)) {
    const char* end = name.data() + name.size();
    if (std::from_chars(name.data() + screen.size(), end, keep).ptr == end && keep > 0) {
      return Fields("screen").set("keep", keep);
    }
  }
  const std::map<std::string, Fields> recipes = named_recipes(outcome);
  if (const auto found = recipes.find(name); found != recipes.end()) return found->second;
  Names names;
  for (const auto& [known, recipe] : recipes) names.push_back(known);
  fail("method", "there is no '", name, "' for a ", outcome, " outcome; there are ",
       list_names(names, 50), ", and A+B fits B to the features that A or screen_N selects");
}

}  // namespace detail

/// A method for `library_recipes` by its short name, with a `name`, a `recipe` and `may_be_chosen`.
/// "A+B" fits B to the features that A uses, or that "screen_50" and its like keep. A
/// support-vector machine may not be chosen, since the chosen model is passed on and it holds
/// patients' values.
inline Fields standard_method(const std::string& name, std::string_view outcome,
                              bool may_hold_patients = false) {
  constexpr std::size_t longest = 200;
  if (name.size() > longest) detail::fail("method", "a name has at most ", longest, " letters");
  const bool holds_patients = name.substr(name.rfind('+') + 1).starts_with("svr");
  return Fields()
      .set("name", name)
      .set("recipe", detail::named_recipe(name, outcome, false))
      .set("may_be_chosen", may_hold_patients || !holds_patients ? 1 : 0);
}

/// The six methods that Li et al. (2021) compare.
inline Names genomic_prediction_methods() {
  return {"blup", "lasso", "pls", "bayes_b", "svr_polynomial", "svr_rbf"};
}

/// Every method that suits the outcome, and the blocks and covariates of `x`.
inline Names suitable_methods(const Features& x, std::string_view outcome) {
  Names names = genomic_prediction_methods();
  names.insert(names.end(), {"elastic_net", "forward_selection", "top_n"});
  if (outcome == "binary") {
    names.insert(names.end(),
                 {"ridge", "screen_20+naive_bayes", "top_pairs", "stable_lasso", "modules"});
  }
  if (outcome == "survival") {
    names.insert(names.end(), {"ridge", "forest", "screen_10+cox", "variable_hunting"});
  }
  const Indices omics = x.omics_columns();
  if (std::ranges::any_of(omics, [&](Index j) { return x.block(j) != x.block(omics.front()); })) {
    names.emplace_back("block_blup");
  }
  if (std::ssize(omics) < x.cols()) names.emplace_back("covariates");
  return names;
}

}  // namespace omicast
