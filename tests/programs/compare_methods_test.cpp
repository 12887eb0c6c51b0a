#include "programs/workspace.hpp"
#include "support/prostate.hpp"

namespace {

const std::string comparing_few = "compare-methods --folds 3 " + tables;

Names names_in(const nlohmann::json& list) {
  Names names;
  for (const auto& entry : list) names.push_back(entry["name"]);
  std::ranges::sort(names);
  return names;
}

}  // namespace

TEST_CASE("compare-methods runs all that suit each outcome, and saves a model that scores alike",
          "[programs]") {
  const Workspace space;
  REQUIRE(space.run("simulate-cohort --out . --samples 60 --features 60 --validation-samples 40"));
  for (const std::string file : {"clinical.tsv", "validation-clinical.tsv"}) {
    space.edit(file, file, [](Index row, Index column, std::string& cell) {
      if (column == 5) cell = row == 0 ? "age" : std::to_string(50 + row * 7 % 23);
    });
  }
  for (const auto& [outcome, particular] :
       {std::pair(survival, "forest"), {classes, "top_pairs"}, {"--trait trait ", "top_n"}}) {
    const auto summary = space.summary_of(
        oc::detail::concat(comparing_few, outcome, second_cohort, "--no-align --covariates age"));
    CHECK_FALSE(summary.contains("failed_methods"));
    for (const std::string name : {particular, "bayes_b", "svr_rbf", "covariates"}) {
      CHECK(std::ranges::count(names_in(summary["methods"]), name) == 1);
    }
    CHECK(summary["cross_validated"] == summary["average_good"]);
    CHECK(summary["validation"][0]["value"] > (summary["metric"] == "r2" ? 0.2 : 0.65));
    CHECK(space.text("out/model.json").find("kernel_machine") == std::string::npos);
    CHECK(gap(space.score("--expr validation-expression.tsv --clinical validation-clinical.tsv"),
              space.column("out/scores.tsv", "score").tail(40)) < 1e-10);
    space.check_figures({"ranking", "cohorts", "time"});
  }
}

TEST_CASE("A validation cohort changes nothing that compare-methods chooses", "[programs]") {
  const Workspace space;
  simulate(space);
  const std::string command =
      comparing_few + survival +
      "--selectors screen_5,lasso --learners cox,Ridge --methods cox --choice best ";
  const auto alone = space.summary_of(command);
  const std::string signature = space.text("out/signature.tsv");
  const auto beside = space.summary_of(command + second_cohort + "--threads 1");
  CHECK(space.text("out/signature.tsv") == signature);
  CHECK(beside["cross_validated"] == alone["pick_best"]);
  CHECK(names_in(alone["methods"]) ==
        Names{"lasso+cox", "lasso+ridge", "pick_best", "screen_5+cox", "screen_5+ridge"});
  CHECK(names_in(alone["failed_methods"]) == Names{"cox"});

  space.check_refuses(comparing_few + survival + "--methods svr_rbf", {"--save-patient-values"});
  // Neither a barred method nor one that fails in the folds may leave the baseline to stand for it.
  space.check_refuses(comparing_few + survival + "--covariates trait --methods svr_rbf",
                      {"--save-patient-values"});
  space.check_refuses(comparing_few + survival + "--covariates trait --methods screen_70+cox",
                      {"works in every fold"});
  space.check_refuses(comparing_few + survival + "--methods cox", {"select features first"});
  space.check_refuses(comparing_few + survival + "--methods pca", {"no 'pca'", "'pls'"});
  CHECK(space
            .summary_of(comparing_few + survival +
                        "--covariates trait --methods covariates")["signature"]
            .empty());
  CHECK(gap(space.score(tables), space.column("out/scores.tsv", "score")) < 1e-10);
  space.write("panel.txt", oc::detail::concat(alone["signature"][0].get<std::string>(), '\n'));
  const auto panels = space.summary_of(
      comparing_few + survival +
      "--methods svr_rbf --save-patient-values --panel panel.txt --random-panels 20");
  CHECK(panels["panels"][0]["random_as_good"] <= 2);
  CHECK(gap(space.score("--expr expression.tsv"), space.column("out/scores.tsv", "score")) < 1e-10);
}

TEST_CASE("compare-methods gives the grid of methods, blocks and nomogram traits", "[programs]") {
  const Workspace space;
  space.write("mskcc.tsv", prostate_coefficients());
  std::string clinical = "id,age,psa,gleason_primary,gleason_secondary,clinical_stage,time,event\n";
  std::array<std::string, 2> blocks{"id,a1,a2\n", "id,b1,b2\n"};
  oc::Random random(1);
  for (int i = 0; i < 60; ++i) {
    const Index stage = random.below(3);
    clinical += oc::detail::concat('p', i, ",60,", i == 0 ? "NA" : "4", ",3,3,T2", "abc"[stage],
                                   ',', random.exponential() * std::exp(-stage), ",1\n");
    blocks[0] +=
        oc::detail::concat('p', i, ',', stage + random.normal() / 5, ',', random.normal(), '\n');
    blocks[1] += oc::detail::concat('p', i, ',', random.normal(), ',', random.normal(), '\n');
  }
  space.write("clinical.csv", clinical);
  space.write("a.csv", blocks[0]);
  space.write("b.csv", blocks[1]);
  const auto summary = space.summary_of(
      "compare-methods --expr a.csv --expr b.csv --clinical clinical.csv --nomogram mskcc.tsv "
      "--methods blup,pls --folds 3 --grid-repeats 2 " +
      survival);
  CHECK(summary["samples"] == 59);
  CHECK(summary["nomogram"][3]["hazard_ratio"] > 1.5);
  CHECK(space.column("out/traits.tsv", "SVI").size() == 59);
  // Six traits; then a, b and both; then two methods.
  const Vector grid = space.column("out/grid.tsv", "cross_validated");
  REQUIRE(grid.size() == 36);
  for (Index k = 0; k < 36; ++k) CHECK((grid[k] > 0.8) == (k / 2 % 3 != 1));
  space.check_figures({"grid-6", "relapse-6"});
}

TEST_CASE("The guide's own step conforms, and fits in forty lines", "[programs]") {
  const Workspace space;
  CHECK(space.run("own-step"));
  CHECK(std::ranges::count(oc::io::read_text(OMICAST_SOURCE_DIR "/examples/own_step.cpp"), '\n') <=
        40);
}
