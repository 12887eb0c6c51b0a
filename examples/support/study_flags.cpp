#include <CLI/CLI.hpp>

#include "support/study.hpp"

namespace support {

std::vector<std::filesystem::path> StudyOptions::files() const {
  std::vector<std::filesystem::path> all{clinical, signature};
  for (const oc::Names* names : {&expr, &validate_expr, &validate_clinical}) {
    all.insert(all.end(), names->begin(), names->end());
  }
  return all;
}

oc::Names StudyOptions::columns() const {
  oc::Names names{survival.time, survival.event, survival.last_contact, trait};
  names.insert(names.end(), covariates.begin(), covariates.end());
  std::erase(names, "");
  return names;
}

void add_study_flags(CLI::App& app, StudyOptions& options) {
  const auto file = [&](const std::string& flag, auto& target, const std::string& help) {
    return app.add_option(flag, target, help)->type_name("FILE")->default_str("");
  };
  const auto column = [&](const std::string& flag, auto& target, const std::string& help) {
    return app.add_option(flag, target, help)->type_name("COL")->default_str("");
  };
  auto* expr = file("--expr", options.expr, "A feature table; repeat it for more omics blocks");
  auto* clinical = file("--clinical", options.clinical, "A table with a row for each sample");
  expr->needs(clinical);
  clinical->needs(expr);

  auto* time = column("--time", options.survival.time, "Survival time")->needs(expr);
  auto* event = column("--event", options.survival.event,
                       "The status: 1 and 0, or words such as Dead and Alive")
                    ->needs(time);
  time->needs(event);
  app.add_option("--event-label", options.survival.event_labels,
                 "The status that is the event, where that is unclear; repeatable")
      ->type_name("LABEL")
      ->default_str("")
      ->needs(event);
  column("--last-contact", options.survival.last_contact,
         "The time of the living, if --time holds only the days of death")
      ->needs(time);
  column("--trait", options.trait, "A continuous outcome")->needs(expr)->excludes(time);
  column("--covariates", options.covariates,
         "Clinical columns for the model, as A,B; text becomes a factor")
      ->delimiter(',')
      ->needs(expr);
  column("--patient", options.patient, "Samples with equal values here stay in one fold")
      ->needs(expr);

  app.add_option("--scale", options.scales,
                 "What each --expr holds; by default the values tell. One, or one for each")
      ->transform(CLI::IsMember({"auto", "counts", "linear", "log"}, CLI::ignore_case))
      ->delimiter(',')
      ->default_str("")
      ->needs(expr);
  file("--signature", options.signature, "Skip selection and fit this panel, one name a line");

  file("--validate-expr", options.validate_expr,
       "An independent cohort's tables, one for each --expr")
      ->needs(expr);
  file("--validate-clinical", options.validate_clinical,
       "Its clinical table; repeat both for more cohorts")
      ->needs(expr);
  app.add_flag("--shared-features", options.shared_features,
               "Train only on features that every cohort has");
  app.add_flag("--no-align", options.no_align,
               "Do not move validation cohorts to the training medians and MADs");
  app.add_flag("--impute", options.impute, "Fill missing feature values with the training mean");
}

void add_validation_flags(CLI::App& app, oc::KFold& folds, oc::Index& permutations) {
  app.add_option("--folds", folds.folds, "Cross-validation folds")->check(CLI::Range(2, 100'000));
  app.add_option("--repeats", folds.repeats, "Repeats of the cross-validation")
      ->check(CLI::Range(1, 1000));
  app.add_option("--permutations", permutations, "Shuffled outcomes for a permutation test")
      ->check(CLI::Range(0, 100'000));
}

}  // namespace support
