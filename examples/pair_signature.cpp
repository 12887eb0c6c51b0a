// Top-scoring pairs of genes beside clinical variables in a logistic regression. Every subset of
// the variables is tried with one and with two pairs, against genes chosen by t-test and against
// none.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <omicast/classify/top_pairs.hpp>
#include <omicast/regression/logistic.hpp>
#include <omicast/screen/t_screen.hpp>
#include <omicast/workflow/permutation_test.hpp>
#include <set>
#include <string>
#include <vector>

#include "support/discovery.hpp"
#include "support/plots.hpp"
#include "support/report.hpp"
#include "support/words.hpp"

namespace {

namespace oc = omicast;
using oc::Index;
using oc::detail::concat;
using support::MethodResult;
using support::Results;
using support::Study;

struct Options : support::DiscoveryOptions {
  bool pair_values = false;
  Index search_repeats = 100;
};

void declare_flags(CLI::App& app, Options& options) {
  support::add_study_flags(app, options.study);
  support::add_class_flags(app, options.study);
  app.get_option("--covariates")
      ->description("Clinical columns, as A,B; every subset of them is tried");
  app.get_option("--signature")
      ->description("Look for pairs and genes only in this panel, one name a line");
  app.add_flag("--pair-values", options.pair_values,
               "Model the two genes' values, as the paper does, and not their order");
  app.add_option("--held-out", options.study.held_out_share,
                 "The share of patients set aside if there is no validation cohort; 0 for none")
      ->type_name("SHARE")
      ->check(CLI::Range(0.0, 0.9));
  app.add_option("--search-repeats", options.search_repeats,
                 "Repeats of the cross-validation that chooses the subset")
      ->check(CLI::Range(1, 1000));
  support::add_discovery_flags(app, options);
}

struct Subset {
  oc::Names variables;
  /// Among the covariates' columns, of which a factor has several.
  oc::Indices columns;

  [[nodiscard]] std::string label() const {
    std::string text;
    for (const std::string& name : variables) text += concat(text.empty() ? "" : " + ", name);
    return text.empty() ? "none" : text;
  }
};

/// The smallest first, so that they win ties.
std::vector<Subset> clinical_subsets(const Study& study) {
  constexpr std::size_t most_variables = 8;
  const std::size_t count = study.coding.columns().size();
  if (count > most_variables) {
    oc::detail::fail("--covariates", "every subset is tried, so give at most ", most_variables);
  }
  std::vector<Subset> subsets(1);
  Index first = 0;
  for (const oc::Variable& variable : std::span(study.training.variables).first(count)) {
    const Index width = variable.levels.empty() ? 1 : std::ssize(variable.levels) - 1;
    for (Subset larger : std::vector(subsets)) {
      larger.variables.push_back(variable.name);
      for (Index k = 0; k < width; ++k) larger.columns.push_back(first + k);
      subsets.push_back(std::move(larger));
    }
    first += width;
  }
  oc::detail::sort_by(subsets, [](const Subset& subset) { return subset.variables.size(); });
  return subsets;
}

using Candidate = oc::Pipeline<oc::KeepFirst, oc::Logistic>;

/// How the candidates of one search did: for each number of omics columns, every subset.
struct Grid {
  oc::Names headings;
  std::vector<oc::CrossValidation> inner{};
  /// In the first validation cohort. It is shown, and chooses nothing.
  std::vector<double> validation{};
};

support::FinalModel final_model(const oc::LogisticModel& logistic, const oc::Indices& columns) {
  return {logistic.intercept, columns, logistic.coefficients,
          std::ssize(columns) - logistic.coefficients.size()};
}

/// The share of folds that chose each of the model's pairs, in either order.
oc::Vector pair_frequency(const support::FinalModel& model,
                          const std::vector<support::FinalModel>& of_folds, const Study& study) {
  const auto pair_of = [](const support::FinalModel& own, Index k, const oc::Axis& features) {
    return std::set{features.name(own.columns[2 * k]), features.name(own.columns[2 * k + 1])};
  };
  oc::Vector counts = oc::Vector::Zero(model.pairs);
  for (Index k = 0; k < model.pairs; ++k) {
    for (const support::FinalModel& fold : of_folds) {
      for (Index other = 0; other < fold.pairs; ++other) {
        counts[k] += pair_of(fold, other, study.given.features()) ==
                             pair_of(model, k, study.training.x.features())
                         ? 1
                         : 0;
      }
    }
  }
  return counts / static_cast<double>(of_folds.size());
}

class Comparison {
 public:
  Comparison(Study& study, const Options& options)
      : study_(study),
        options_(options),
        subsets_(clinical_subsets(study)),
        genes_(study.panel.empty() ? oc::AnyTransformer<oc::Binary>(oc::KeepAll{})
                                   : oc::Panel{study.panel}) {}

  [[nodiscard]] const std::vector<Subset>& subsets() const { return subsets_; }

  /// Chooses among the first `widths` columns of `first` with each subset, and judges that choice
  /// by making it anew in every outer fold.
  template <class First>
  Grid add(MethodResult method, const First& first, const oc::Indices& widths, Grid grid,
           Results& results) const {
    oc::TuneAfter<First, Candidate> search{
        first, {}, {options_.folds.folds, options_.search_repeats}};
    for (const Index width : widths) {
      for (const Subset& subset : subsets_) {
        search.candidates.push_back({{width, subset.columns}, {}});
      }
    }
    const auto& y = std::get<oc::Binary>(study_.training.y);
    const oc::Run run = options_.run_of(method.title);
    const auto recipe = study_.preparation<oc::Binary>() | genes_ | search;
    std::vector<support::FinalModel> of_folds(options_.folds.folds * options_.folds.repeats);
    const auto keep = [&](Index fold, const oc::Split&, const auto& model) {
      of_folds[fold] = final_model(model.last().model.last(), model.inputs());
    };
    method.nested = oc::inspect_folds(recipe, study_.given, y, options_.folds, keep, run);

    const auto genes = oc::fit(genes_, study_.training.x, y);
    const oc::Features x = genes.transform(study_.training.x);
    const auto in_training = [&](const auto& model) {
      return final_model(model.last(), genes.model().inputs(model.inputs()));
    };
    grid.inner = search.compare(x, y, run.quiet());
    const auto best = search.fit_best(grid.inner, x, y, run);
    method.model = in_training(best.model);
    method.details["covariates"] = subsets_[best.chosen % subsets_.size()].variables;
    method.pair_frequency = pair_frequency(method.model, of_folds, study_);

    const auto start = first.fit(x, y, run);
    const oc::Features middle = start.transform(x);
    for (const Candidate& candidate : search.candidates) {
      const oc::PipelineModel model(start, candidate.fit(middle, y, run), x.cols(), middle.cols());
      const auto scored = study_.validation.empty() ? std::nullopt
                                                    : support::validate(in_training(model), study_,
                                                                        study_.validation.front());
      grid.validation.push_back(scored.value_or(support::Scored{}).estimate.value);
    }
    support::note_firth(best.model.last().used_firth, study_, results);
    support::add_validated(std::move(method), recipe, y, study_, options_, results);
    return grid;
  }

 private:
  Study& study_;
  const Options& options_;
  std::vector<Subset> subsets_;
  oc::AnyTransformer<oc::Binary> genes_;
};

support::Figure subsets_figure(const Grid& grid, const std::vector<Subset>& subsets,
                               std::size_t part, const Study& study) {
  std::vector<support::Box> boxes;
  for (const Subset& subset : subsets) {
    const std::size_t k = part * subsets.size() + boxes.size();
    boxes.push_back({subset.label(), oc::defined_values(grid.inner[k].by_repeat()), 1,
                     support::decimals(grid.inner[k].estimate.value, 2), grid.validation[k]});
  }
  return support::box_plot(
      {.name = concat("subsets-", part + 1),
       .title = grid.headings[part] + " with each subset of the clinical variables",
       .caption = concat(
           "Boxes hold the middle half of the repeats, and whiskers 90%. They show the luck of the "
           "folds, not the doubt about new patients.",
           study.validation.empty() ? ""
                                    : " Orange marks are the AUC in " +
                                          support::words_for(study.validation.front()) + ".")},
      boxes, "AUC");
}

void report_grids(const std::vector<Grid>& grids, const std::vector<Subset>& subsets,
                  const Study& study, Results& results) {
  support::Table table{.header = {"Clinical variables"}, .shown = 16};
  for (const Subset& subset : subsets) table.rows.push_back({subset.label()});
  for (const Grid& grid : grids) {
    table.header.insert(table.header.end(), grid.headings.begin(), grid.headings.end());
    for (std::size_t k = 0; k < grid.inner.size(); ++k) {
      const oc::Estimate& inner = grid.inner[k].estimate;
      table.rows[k % subsets.size()].push_back(
          support::decimals(inner.value, 2) +
          (oc::is_defined(grid.validation[k]) ? " / " + support::decimals(grid.validation[k], 2)
                                              : ""));
      results.details["candidates"].push_back(
          {{"omics", grid.headings[k / subsets.size()]},
           {"covariates", subsets[k % subsets.size()].variables},
           {"cross_validated", inner.value},
           {"validation", grid.validation[k]}});
    }
  }
  table.footnote = concat(
      "The cross-validated AUC",
      study.validation.empty() ? "" : " / that in " + support::words_for(study.validation.front()),
      ". The largest of many is optimistic, in either.");
  results.sections.push_back(
      {"How it was chosen",
       "Pairs and genes are chosen anew in every fold. The model with the highest cross-validated "
       "AUC is then fitted to all training patients.",
       {subsets_figure(grids.front(), subsets, 0, study),
        subsets_figure(grids.front(), subsets, 1, study)},
       {table}});
}

support::Figure pair_figure(support::Figure figure, const oc::Features& pair, const oc::Binary& y,
                            const Study& study) {
  std::vector<support::Series> classes;
  for (const int label : {0, 1}) {
    oc::Indices rows = oc::index_range(0, y.size());
    std::erase_if(rows, [&](Index i) { return y.labels()[i] != label; });
    const oc::Features own = pair.select_rows(rows);
    classes.push_back({study.class_names.at(label), own.column(0), own.column(1),
                       support::Series::Style::points});
  }
  figure.caption +=
      concat(" Above the dashed line, the pair speaks for '", study.class_names[1], "'.");
  return support::series_plot(
      std::move(figure), classes,
      {.x_label = pair.features().name(0), .y_label = pair.features().name(1), .diagonal = true});
}

support::Section pairs_section(const Study& study, const MethodResult& method) {
  support::Section section{.title = "The pairs"};
  const oc::Names genes = support::signature_of(study, method);
  for (std::size_t k = 0; k < genes.size() / 2; ++k) {
    const oc::Names pair{genes[2 * k], genes[2 * k + 1]};
    section.figures.push_back(pair_figure(
        {.name = concat("pair-", k + 1, "-training"),
         .title = concat("Pair ", k + 1, " in the training cohort"),
         .caption = "It was chosen for parting these very patients."},
        study.training.x.select_named(pair), std::get<oc::Binary>(study.training.y), study));
    for (std::size_t v = 0; v < std::min(study.validation.size(), support::most_cohorts_drawn);
         ++v) {
      const support::Cohort& cohort = study.validation[v];
      const bool as_given =
          support::is_by_order(study, method.model) && study.blocks.front().scale == oc::Scale::log;
      section.figures.push_back(
          pair_figure({.name = concat("pair-", k + 1, "-validation-", v + 1),
                       .title = concat("Pair ", k + 1, " in ", support::words_for(cohort))},
                      (as_given ? cohort.as_given : cohort.x).select_named(pair),
                      std::get<oc::Binary>(cohort.y), study));
    }
  }
  return section;
}

void check_study(const Study& study, const Options& options) {
  if (study.panel.size() == 1 || study.training.x.omics_columns().size() < 2) {
    oc::detail::fail("the features", "a pair takes two, and there is only one");
  }
  const auto& y = std::get<oc::Binary>(study.training.y);
  const Index rarer = std::min(y.positives(), y.size() - y.positives());
  if (rarer >= options.folds.folds || study.validation.empty() ||
      !study.validation.front().is_split_off) {
    return;
  }
  oc::detail::fail("--folds", "after the held-out patients are set aside, the rarer class has ",
                   rarer, " samples for ", options.folds.folds,
                   " folds; use fewer, or --held-out 0");
}

Results discover(Study& study, const Options& options) {
  Results results = support::start_results(study, options);
  results.details["search_repeats"] = options.search_repeats;
  check_study(study, options);
  const Comparison comparison(study, options);
  const Index each = options.pair_values ? 2 : 1;
  std::vector<Grid> grids{comparison.add(
      {.name = "pairs",
       .title = "top-scoring pairs",
       .explanation =
           "are one or two pairs of genes, beside the clinical variables that help most"},
      oc::TopPairs{2, options.pair_values ? oc::PairForm::values : oc::PairForm::indicator},
      {each, 2 * each}, {{"One pair", "Two pairs"}}, results)};
  grids.push_back(comparison.add({.name = "t_test",
                                  .title = "genes by t-test",
                                  .explanation = "are two or four single genes in their place",
                                  .is_baseline = true},
                                 oc::Screen<oc::TTest>{.keep = 4}, {2, 4},
                                 {{"Two genes", "Four genes"}}, results));
  if (!study.coding.columns().empty()) {
    grids.push_back(comparison.add({.name = "covariates",
                                    .title = "the covariates alone",
                                    .explanation = "are their best subset, with no omics data",
                                    .is_baseline = true},
                                   oc::Screen<oc::TTest>{.keep = 0}, {0}, {{"No genes"}}, results));
  }
  const MethodResult& method = results.methods.front();
  if (support::is_by_order(study, method.model) && !study.validation.empty() &&
      !study.validation.front().is_split_off) {
    study.notes.emplace_back(
        "The pairs' order is taken from a validation cohort's values as they were given. Aligning "
        "serves only the other models.");
  }
  results.sections.push_back(pairs_section(study, method));
  report_grids(grids, comparison.subsets(), study, results);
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
  options.study.held_out_share = 1.0 / 3;
  options.study.simulated = {.samples = 281, .features = 6100};
  return support::run_program(
      "pair-signature",
      "Finds top-scoring pairs of genes beside clinical variables, and says how well they will do "
      "on new patients.\nWithout --expr it runs on a simulated cohort.",
      argc, argv, [&](CLI::App& app) { declare_flags(app, options); },
      [&](const support::Invocation& invocation) { run(options, invocation); });
}
