#pragma once

#include <omicast/workflow/permutation_test.hpp>

#include "results.hpp"
#include "words.hpp"

/// What every program that finds a signature does alike.
namespace support {

struct DiscoveryOptions {
  StudyOptions study;
  oc::KFold folds;
  oc::Index permutations = 0;
  std::string out;
  oc::Run run;

  /// Only the first rank of a cluster speaks and writes.
  [[nodiscard]] bool leads() const { return !run.cluster || run.cluster->rank() == 0; }

  [[nodiscard]] oc::Run run_of(const std::string& subject) const {
    return leads() ? with_progress(run, subject) : run;
  }
};

/// Those of all its members but the study.
void add_discovery_flags(CLI::App& app, DiscoveryOptions& options);

/// Results without a method yet.
Results start_results(const Study& study, const DiscoveryOptions& options);

/// The two methods that select nothing.
MethodResult given_panel();
MethodResult covariates_baseline();

/// Scores each cohort with the method's final model, and lists it. The first method gives the
/// signature, so a cohort that lacks its features is an error; for the others it is a note.
void add_method(MethodResult method, Study& study, Results& results);

/// The same, for a method whose whole `recipe` has been cross-validated. That of the signature
/// takes the permutation test too.
template <oc::Outcome Y, oc::Predictor<Y> Recipe>
void add_validated(MethodResult method, const Recipe& recipe, const Y& y, Study& study,
                   const DiscoveryOptions& options, Results& results) {
  add_method(std::move(method), study, results);
  if (results.methods.size() > 1 || options.permutations == 0) return;
  const double p =
      oc::permutation_test(recipe, study.given, y, options.folds, {options.permutations},
                           options.run_of(results.methods.front().title))
          .p_value;
  results.details["permutation_p_value"] = p;
  results.findings.push_back(oc::detail::concat("Against ", options.permutations,
                                                " shuffled outcomes, p = ", decimals(p, 4), "."));
}

/// The same, and cross-validates it first.
template <oc::Outcome Y, oc::Predictor<Y> Recipe>
void evaluate(MethodResult method, const Recipe& recipe, const Y& y, Study& study,
              const DiscoveryOptions& options, Results& results) {
  method.nested =
      oc::cross_validate(recipe, study.given, y, options.folds, options.run_of(method.title));
  add_validated(std::move(method), recipe, y, study, options, results);
}

/// For a signature whose models always hold all covariates.
void report_empty_folds(const Study& study, Results& results);

/// Says so if the signature's model is separated.
void note_firth(bool used_firth, Study& study, const Results& results);

}  // namespace support
