#include "programs/workspace.hpp"

namespace {

const std::string quick_pairs = "pair-signature --search-repeats 3 --folds 4 ";

}  // namespace

TEST_CASE("Pairs carry over to any rising scale, and not to centred genes", "[programs]") {
  const Workspace space;
  simulate(space, "--heritability 0.95 --planted 4");
  const auto summary = space.summary_of(quick_pairs + tables + classes + second_cohort);
  CHECK(summary["metric"] == "auc");
  CHECK(summary["validation"][0]["value"] > 0.7);
  space.check_figures({"roc", "precision-recall", "subsets-1", "subsets-2", "pair-1-training",
                       "pair-1-validation-1"});
  const Vector scores = space.column("out/scores.tsv", "score").tail(80);
  space.edit("validation-expression.tsv", "validation-expression.tsv",
             [](Index row, Index column, std::string& cell) {
               if (row > 0 && column > 0) {
                 cell = std::to_string(static_cast<double>(column) * std::exp(std::stod(cell)));
               }
             });
  CHECK(space.score("--expr validation-expression.tsv") == scores);
  CHECK(space.summary_of(quick_pairs + tables + classes + second_cohort +
                         "--threads 1")["validation"] == summary["validation"]);
  oc::Random random(0);
  space.edit("expression.tsv", "centred.tsv", [&](Index row, Index column, std::string& cell) {
    if (row > 0 && column > 0) cell = std::to_string(random.normal());
  });
  space.check_not_scored("--expr centred.tsv", {"not the high ones"});
}

TEST_CASE("The held-out third takes no part in choosing the subset", "[programs]") {
  const Workspace space;
  simulate(space);
  const std::string command =
      quick_pairs + tables + classes + "--covariates time,true_score --pair-values";
  const auto summary = space.summary_of(command);
  CHECK((summary["samples"] == 67 && summary["validation"][0]["samples"] == 33));
  CHECK(summary["candidates"].size() == 20);
  check_contains(summary["methods"][0]["covariates"].dump(), {"true_score"});
  CHECK(space.said().find("in the independent") == std::string::npos);
  const std::string signature = space.text("out/signature.tsv");
  const oc::io::ClinicalTable scores(space.path() / "out/scores.tsv");
  const Names samples = scores.texts(0);
  const std::set<std::string> held_out(samples.begin() + 67, samples.end());
  bool is_held_out = false;
  space.edit("clinical.tsv", "clinical.tsv", [&](Index row, Index column, std::string& cell) {
    if (column == 0) is_held_out = held_out.contains(cell);
    if (column == 5 && is_held_out) cell = std::to_string(row % 3 - 1);
  });
  const auto changed = space.summary_of(command);
  CHECK(changed["validation"][0]["value"] < summary["validation"][0]["value"]);
  CHECK(changed["cross_validated"] == summary["cross_validated"]);
  CHECK(space.text("out/signature.tsv") == signature);
}

TEST_CASE("Wrong classes are errors that list the labels", "[programs]") {
  const Workspace space;
  simulate(space);
  const std::string command = quick_pairs + tables + "--class class ";
  space.check_refuses(command + "--positive hi", {"no label 'hi'", "'high' (", "'low' ("});
  space.check_refuses(command, {"--positive", "'high' (", "'low' ("});
  space.edit("validation-clinical.tsv", "validation-clinical.tsv",
             [](Index, Index, std::string& cell) { cell = cell == "low" ? "mild" : cell; });
  space.check_refuses(command + "--positive high " + second_cohort, {"'mild'", "'low'"});
  space.edit("clinical.tsv", "clinical.tsv", set_cell(3, 4, "medium"));
  space.check_refuses(command + "--positive high", {"has 3", "'medium' (1)"});
  space.edit("clinical.tsv", "clinical.tsv", set_cell(-1, 4, "high"));
  space.check_refuses(command + "--positive high", {"has 1", "'high' (100)"});
}

TEST_CASE("Pair indicators carry over to Singh's test set", "[data]") {
  const Workspace space;
  const auto summary =
      space.summary_of(quick_pairs + "--class tissue --positive tumour --expr " +
                       public_word("prostate-singh/train.tsv.gz") + "--clinical " +
                       public_word("prostate-singh/train-clinical.tsv") + "--validate-expr " +
                       public_word("prostate-singh/test.tsv.gz") + "--validate-clinical " +
                       public_word("prostate-singh/test-clinical.tsv"));
  CHECK(summary["validation"][0]["value"] > 0.9);
  CHECK(gap(space.score("--expr " + public_word("prostate-singh/test.tsv.gz")).sum(),
            space.column("out/scores.tsv", "score").tail(34).sum()) < 1e-12);
}

TEST_CASE("A pair's frequency counts the folds that chose that very pair", "[programs]") {
  const Workspace space;
  simulate(space);
  // The order of two genes tells the class without error, so every fold takes them.
  const oc::io::ClinicalTable clinical(space.path() / "clinical.tsv");
  const Names labels = clinical.texts(clinical.column("class"));
  space.edit("expression.tsv", "expression.tsv", [&](Index row, Index column, std::string& cell) {
    if (column == 0 || (row != 7 && row != 9)) return;
    cell = std::to_string(5 + 0.01 * static_cast<double>(column) +
                          ((labels[column - 1] == "high") == (row == 9) ? 0.001 : 0));
  });
  (void)space.summary_of(quick_pairs + tables + classes);
  check_contains(space.text("out/signature.tsv"), {"gene007 < gene009"});
  CHECK(space.column("out/signature.tsv", "selection_frequency")[0] == 1);
}
