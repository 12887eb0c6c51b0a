#include <CLI/CLI.hpp>

#include "support/study.hpp"

namespace support {

CLI::Option* add_column(CLI::App& app, const std::string& flag, std::string& target,
                        const std::string& help) {
  return app.add_option(flag, target, help)->type_name("COL");
}

namespace {

template <class Target>
CLI::Option* add_file(CLI::App& app, const std::string& flag, Target& target,
                      const std::string& help) {
  return app.add_option(flag, target, help)->type_name("FILE")->default_str("");
}

}  // namespace

std::vector<std::filesystem::path> StudyOptions::files() const {
  std::vector<std::filesystem::path> all{clinical, signature};
  for (const oc::Names* names : {&expr, &panels, &validate_expr, &validate_clinical}) {
    all.insert(all.end(), names->begin(), names->end());
  }
  return all;
}

oc::Names StudyOptions::columns() const {
  oc::Names names{survival.time, survival.event, survival.last_contact, derive_trait ? "" : trait,
                  class_column};
  names.insert(names.end(), covariates.begin(), covariates.end());
  std::erase(names, "");
  return names;
}

void add_study_flags(CLI::App& app, StudyOptions& options) {
  auto* expr =
      add_file(app, "--expr", options.expr, "A feature table; repeat it for more omics blocks");
  auto* clinical =
      add_file(app, "--clinical", options.clinical, "A table with a row for each sample");
  expr->needs(clinical);

  app.add_option("--covariates", options.covariates,
                 "Clinical columns for the model, as A,B; text becomes a factor")
      ->type_name("COL")
      ->default_str("")
      ->delimiter(',')
      ->needs(clinical);
  add_column(app, "--patient", options.patient, "Samples with equal values here stay in one fold")
      ->needs(clinical);

  app.add_option("--scale", options.scales,
                 "What each --expr holds; by default the values tell. One, or one for each")
      ->transform(CLI::IsMember({"auto", "counts", "linear", "log"}, CLI::ignore_case))
      ->delimiter(',')
      ->default_str("")
      ->needs(clinical);
  add_file(app, "--signature", options.signature,
           "Skip selection and fit this panel, one name a line");

  add_file(app, "--validate-expr", options.validate_expr,
           "An independent cohort's tables, one for each --expr")
      ->needs(clinical);
  add_file(app, "--validate-clinical", options.validate_clinical,
           "Its clinical table; repeat both for more cohorts")
      ->needs(clinical);
  app.add_flag("--shared-features", options.shared_features,
               "Train only on features that every cohort has");
  app.add_flag("--no-align", options.no_align,
               "Do not move validation cohorts to the training medians and MADs");
  app.add_flag("--impute", options.impute, "Fill missing feature values with the training mean");
}

void add_survival_flags(CLI::App& app, StudyOptions& options) {
  auto* time =
      add_column(app, "--time", options.survival.time, "Survival time")->needs("--clinical");
  auto* event = add_column(app, "--event", options.survival.event,
                           "The status: 1 and 0, or words such as Dead and Alive")
                    ->needs(time);
  time->needs(event);
  app.add_option("--event-label", options.survival.event_labels,
                 "The status that is the event, where that is unclear; repeatable")
      ->type_name("LABEL")
      ->default_str("")
      ->needs(event);
  add_column(app, "--last-contact", options.survival.last_contact,
             "The time of the living, if --time holds only the days of death")
      ->needs(time);
}

void add_class_flags(CLI::App& app, StudyOptions& options) {
  options.simulates_classes = true;
  auto* label = add_column(app, "--class", options.class_column, "An outcome of two classes")
                    ->needs("--clinical");
  app.add_option("--positive", options.positive, "The class that a high score stands for")
      ->type_name("LABEL")
      ->needs(label);
  app.add_flag("--keep-normals", options.keep_normals,
               "Keep samples whose TCGA barcodes say normal tissue")
      ->needs(label);
}

void add_panel_flag(CLI::App& app, StudyOptions& options) {
  add_file(app, "--panel", options.panels,
           "A panel to set beside random ones of its size; repeatable");
}

}  // namespace support
