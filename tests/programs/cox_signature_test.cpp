#include "programs/workspace.hpp"

namespace {

const std::string quick_hunt = "--hunts 5 --trees 20 --folds 3 ";

nlohmann::json risk_score(const Workspace& space, const std::string& flags) {
  return space.summary_of("cox-signature " + flags);
}

}  // namespace

TEST_CASE("The risk score finds planted genes, and draws the paper's figures", "[programs]") {
  const Workspace space;
  simulate(space, "--heritability 0.9 --planted 6");
  space.edit("clinical.tsv", "clinical.tsv", set_cell(5, 4, "NA"));
  const std::string flags = tables + survival + second_cohort + quick_hunt +
                            "--compare class,trait --no-align --cox-fdr 1e-3 --log-rank-fdr 1e-2 ";
  const auto summary = risk_score(space, flags + "--threads 1");
  CHECK(summary["samples"] == 100);
  CHECK(summary["cross_validated"] > 0.7);
  CHECK(summary["validation"][0]["auc_at_horizon"] > 0.8);
  CHECK(summary["cross_validated_scores"]["variables"][0]["samples"] == 99);
  check_contains(space.text("truth.tsv"), summary["signature"]);
  for (const std::string kind : {"survival", "quartiles", "risk", "roc", "calibration", "variables",
                                 "multivariate", "subgroups", "nomogram"}) {
    for (const std::string cohort : {"-training", "-validation-1"}) {
      const std::string svg = space.text(oc::detail::concat("out/figures/", kind, cohort, ".svg"));
      CHECK(space.text("out/report.html").find(svg.substr(svg.find("<svg"))) != std::string::npos);
    }
  }
  check_contains(space.text("out/report.html"),
                 {"Variable hunting.", "The multivariate Cox model."});
  CHECK(space.score("--expr validation-expression.tsv") ==
        space.column("out/scores.tsv", "score").tail(80));
  CHECK(risk_score(space, flags + "--threads 3") == summary);
}

TEST_CASE("When nothing passes, the limits that are suggested work", "[programs]") {
  const Workspace space;
  simulate(space, "--heritability 0");
  CHECK_FALSE(space.run("cox-signature --out out " + tables + survival));
  const std::string said = space.said();
  check_contains(said, {"no feature passes both screens", "The nearest is 'gene"});
  CHECK_FALSE(std::filesystem::exists(space.path() / "out"));
  const std::size_t from = said.find("--cox-fdr");
  const auto summary = risk_score(
      space, tables + survival + quick_hunt + said.substr(from, said.find(" at least") - from));
  CHECK(summary["screens"]["both"] >= 20);
  CHECK(summary["beats_chance"] == false);
}

TEST_CASE("The risk score takes covariates, a panel of one and other units of time", "[programs]") {
  const Workspace space;
  simulate(space);
  space.write("one.txt", "gene007\n");
  const std::string flags =
      tables + survival + quick_hunt + "--signature one.txt --covariates class ";
  CHECK(risk_score(space, flags)["methods"][1]["name"] == "covariates");
  CHECK(space.said().find("not drawn") == std::string::npos);
  CHECK(space.score(tables) == space.column("out/scores.tsv", "score"));
  CHECK_FALSE(space.run("cox-signature --horizon 36 " + flags));
  check_contains(space.said(), {"--horizon", "follow-up"});
  space.edit("clinical.tsv", "clinical.tsv", set_cell(4, 1, "900"));
  CHECK_FALSE(space.run("cox-signature " + flags));
  check_contains(space.said(), {"hardly years", "--horizon"});
}

TEST_CASE("On kidney, folds without genes are counted", "[data]") {
  const Workspace space;
  const std::string folder = "'" + std::filesystem::absolute(public_data("kidney")).string() + "'/";
  const auto summary = risk_score(
      space, survival + "--hunts 10 --expr " + folder + "expression.tsv.gz --clinical " + folder +
                 "clinical.tsv --compare age,sex,hemoglobin,size_cm,grade,stage,radiation");
  CHECK(summary["screens"]["both"] == 3);
  CHECK(summary["folds_without_features"] == 2);
  check_contains(space.text("out/report.html"), {"Too few have radiation", "A nomogram"});
}

TEST_CASE("A score is set beside its covariates without them", "[programs]") {
  const Workspace space;
  simulate(space, "--heritability 0.9 --planted 1 --factors 0");
  space.write("noise.txt", "gene001\ngene002\n");
  const auto summary = risk_score(space, tables + survival + second_cohort + quick_hunt +
                                             "--signature noise.txt --covariates true_score");
  CHECK(summary["cross_validated"] > 0.8);
  for (const auto& cohort : {summary["cross_validated_scores"], summary["validation"][0]}) {
    CHECK(cohort["auc_at_horizon"] < 0.7);
    CHECK(cohort["variables"][0]["auc_at_horizon"] > 0.9);
    CHECK(cohort["brier_at_horizon"] < 0.15);
  }
}

TEST_CASE("A validation cohort counts each patient once, in the training unit of time",
          "[programs]") {
  const Workspace space;
  simulate(space);
  space.write("one.txt", "gene007\n");
  const auto name_patients = [&](const std::string& file, const std::string& stem,
                                 Index samples_each) {
    space.edit(file, file, [&](Index row, Index column, std::string& cell) {
      if (column == 4) {
        cell = row == 0 ? "patient" : stem + std::to_string((row - 1) / samples_each);
      }
    });
  };
  name_patients("clinical.tsv", "t", 2);
  name_patients("validation-clinical.tsv", "v", 4);
  const std::string flags = tables + survival + second_cohort + quick_hunt +
                            "--signature one.txt --patient patient --compare trait";
  const auto summary = risk_score(space, flags);
  CHECK(summary["validation"][0]["samples"] == 20);
  CHECK(summary["cross_validated_scores"]["variables"][0]["samples"] == 50);
  space.edit("validation-clinical.tsv", "validation-clinical.tsv", set_cell(1, 1, "900"));
  CHECK_FALSE(space.run("cox-signature " + flags));
  check_contains(space.said(), {"same unit"});
}
