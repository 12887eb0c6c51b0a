#include <omicast/stats/concordance.hpp>
#include <omicast/stats/r2.hpp>

#include "programs/workspace.hpp"

TEST_CASE("The three files agree with each other and with the inputs", "[programs]") {
  const Workspace space;
  simulate(space, "--platform-shift 1 --heritability 0.9");
  const auto summary =
      space.discover(tables + survival + second_cohort + "--permutations 19 --panel truth.tsv");
  CHECK(summary["samples"] == 100);
  CHECK(summary["features"] == 300);
  CHECK(summary["metric"] == "c_index");
  CHECK(summary["methods"].size() == 3);
  CHECK(summary["cross_validated"] > 0.6);
  CHECK(summary["apparent"] > summary["cross_validated"]);
  CHECK(summary["permutation_p_value"] == 0.05);
  CHECK(summary["panels"][0]["random_as_good"] == 0);
  CHECK(summary["validation"][0]["value"] > 0.6);
  check_contains(space.said(), {"beats chance", "plain BLUP", "optimistic"});

  const Vector scores = space.column("out/scores.tsv", "score");
  const oc::Features x = oc::io::read_feature_table(space.path() / "expression.tsv")
                             .values.select_named(summary["signature"]);
  const Vector by_hand =
      (x.to_matrix() * space.column("out/signature.tsv", "coefficient")).array() +
      summary["intercept"].get<double>();
  CHECK(gap(scores.head(100), by_hand) < 1e-12);
  const oc::Survival y(space.column("validation-clinical.tsv", "time"),
                       space.column("validation-clinical.tsv", "event"));
  CHECK(summary["validation"][0]["value"] == oc::concordance(y, scores.tail(80)).value);
}

TEST_CASE("On noise the verdict says that nothing was found", "[programs]") {
  const Workspace space;
  REQUIRE(space.run("simulate-cohort --out . --samples 153 --features 15536 --heritability 0"));
  const auto summary = space.discover(tables + survival + "--survival-trait deviance");
  CHECK(summary["apparent"] > 0.9);
  CHECK(gap(summary["cross_validated"], 0.5) < 0.08);
  check_contains(space.said(), {"does not beat chance", "does not beat plain BLUP"});
}

TEST_CASE("Results ignore the thread count and the order of rows", "[programs]") {
  const Workspace space;
  simulate(space);
  const std::string flags =
      "--expr expression.tsv --trait trait --covariates class " + second_cohort;
  const auto summary = space.discover(flags + "--clinical clinical.tsv --threads 1", "one");
  CHECK(summary["metric"] == "r2");
  check_contains(space.said(), {"With the covariates", "does not beat the covariates alone"});
  check_contains(space.text("one/signature.tsv"), {"class=low\t", "\tcovariate\n"});
  const std::string text = space.text("clinical.tsv");
  const std::size_t body = text.find('\n') + 1;
  const std::size_t middle = text.find('\n', text.size() / 2) + 1;
  space.write("turned.tsv",
              text.substr(0, body) + text.substr(middle) + text.substr(body, middle - body));
  for (const std::string other :
       {"--clinical clinical.tsv --threads 2", "--clinical turned.tsv --threads 3"}) {
    auto again = space.discover(flags + other);
    again["notes"] = summary["notes"];
    CHECK(again == summary);
    CHECK(space.text("out/model.json") == space.text("one/model.json"));
    CHECK(space.text("out/scores.tsv") == space.text("one/scores.tsv"));
    CHECK(space.text("out/signature.tsv") == space.text("one/signature.tsv"));
  }
}

TEST_CASE("A given panel is fitted as it is, and blocks are told apart", "[programs]") {
  const Workspace space;
  simulate(space);
  space.write("panel.txt", "Gene\nGENE007\ngene003\n");
  CHECK(space.discover(tables + survival + "--signature panel.txt")["signature"] ==
        Names{"gene007", "gene003"});

  space.write("copy.tsv", space.text("expression.tsv"));
  const auto summary = space.discover(tables + "--expr copy.tsv --trait trait --folds 3");
  const Names names = summary["signature"];
  CHECK(summary["features"] == 600);
  CHECK(names.front().starts_with("expression:gene"));
  CHECK(names[names.size() / 2] == "copy" + names.front().substr(10));
}

TEST_CASE("Gaps are reported, filled or refused", "[programs]") {
  const Workspace space;
  simulate(space);
  space.edit("clinical.tsv", "clinical.tsv", set_cell(3, 1, "NA"));
  space.edit("expression.tsv", "expression.tsv", set_cell(5, 7, "NaN"));
  space.check_fails(tables + survival,
                    {"expression.tsv", "'gene005'", "'cohort0-patient007'", "NaN", "--impute"});
  CHECK(space.discover(tables + survival + second_cohort +
                       "--impute --panel truth.tsv")["samples"] == 99);
  check_contains(space.said(),
                 {"1 of 29700 values are imputed",
                  "left out 1 of 100 samples, whose 'time' is missing: 'cohort0-patient003'"});
}

TEST_CASE("A validation cohort must have the features and be independent", "[programs]") {
  const Workspace space;
  simulate(space);
  space.edit("validation-expression.tsv", "validation-expression.tsv",
             [](Index row, Index column, std::string& cell) {
               if (column == 0 && row > 150) cell += "x";
             });
  space.check_fails(tables + survival + second_cohort, {"lacks", "--shared-features"});
  CHECK(space.discover(tables + survival + second_cohort + "--shared-features")["features"] == 150);
  space.check_fails(
      tables + survival + "--validate-expr expression.tsv --validate-clinical clinical.tsv",
      {"in the training cohort"});
}

TEST_CASE("Repeated samples of a patient do not leak across folds", "[programs]") {
  const Workspace space;
  simulate(space, "--heritability 0");
  std::string previous;
  space.edit("expression.tsv", "expression.tsv", [&](Index row, Index column, std::string& cell) {
    if (row > 0 && column > 0 && column % 2 == 0) cell = previous;
    previous = cell;
  });
  space.edit("clinical.tsv", "clinical.tsv", [&](Index row, Index column, std::string& cell) {
    if (row > 0 && column == 3) previous = cell = row % 2 == 0 ? previous : cell;
    if (column == 4) cell = row == 0 ? "patient" : std::to_string((row + 1) / 2);
  });
  CHECK(space.discover(tables + "--trait trait")["cross_validated"] < 0.1);
  check_contains(space.said(), {"50 training samples have the very values of another"});

  // A second biopsy is close to the first, but only --patient can tell that.
  space.edit("expression.tsv", "expression.tsv", [](Index row, Index column, std::string& cell) {
    if (row == 1 && column > 0) cell = std::to_string(column);
  });
  CHECK(space.discover(tables + "--trait trait")["cross_validated"] > 0.5);
  CHECK(space.discover(tables + "--trait trait --patient patient")["cross_validated"] < 0.1);
  space.edit("validation-clinical.tsv", "validation-clinical.tsv",
             [](Index row, Index column, std::string& cell) {
               if (column == 4) cell = row == 0 ? "patient" : std::to_string(row + 40);
             });
  CHECK(space.discover(tables + second_cohort +
                       "--trait trait --patient patient")["validation"][0]["samples"] == 70);
}

TEST_CASE("Bad input ends with its cause and no output", "[programs]") {
  const Workspace space;
  simulate(space);
  const auto with_clinical = [&](const auto& change, const Names& parts) {
    space.edit("clinical.tsv", "bad.tsv", change);
    space.check_fails("--expr expression.tsv --clinical bad.tsv " + survival, parts);
  };
  with_clinical(set_cell(-1, 2, "0"), {"no events"});
  with_clinical(set_cell(4, 1, "soon"), {"line 5", "'soon'"});
  with_clinical(set_cell(4, 1, "-1"), {"negative", "patient004"});
  with_clinical(set_cell(4, 1, "900"), {"hardly years", "--horizon"});
  with_clinical(
      [](Index row, Index column, std::string& cell) { cell += row > 0 && column == 0 ? "b" : ""; },
      {"no samples in common"});
  space.edit("expression.tsv", "bad.tsv", set_cell(9, 2, "high"));
  space.check_fails("--expr bad.tsv --clinical clinical.tsv " + survival,
                    {"bad.tsv", "line 10", "'high'"});
  space.check_fails(tables + "--time os --event event", {"no column 'os'", "'time'"});
  space.check_fails(tables, {"--trait"});
  space.check_fails(tables + survival + "--covariates time", {"named twice"});
  space.check_fails(tables + survival + "--folds 99", {"99 folds", "event"});
  space.check_fails(tables + survival + "--validate-expr expression.tsv", {"--validate-clinical"});

  space.write("scores.tsv", space.text("clinical.tsv"));
  CHECK_FALSE(
      space.run("blup-signature --out . --expr expression.tsv --clinical scores.tsv " + survival));
  CHECK(space.text("scores.tsv") == space.text("clinical.tsv"));
}

TEST_CASE("The manual shows the compiled quick start", "[programs]") {
  const std::string program = oc::io::read_text(OMICAST_SOURCE_DIR "/examples/quick_start.cpp");
  check_contains(oc::io::read_text(OMICAST_SOURCE_DIR "/docs/getting-started.md"), {program});
  CHECK(std::ranges::count(program, '\n') < 30);
  const Workspace space;
  CHECK(space.run("quick-start"));
  check_contains(space.said(), {"cross-validated  0."});
}

TEST_CASE("On lymphoma the gap between apparent and real is plain", "[data]") {
  const Workspace space;
  const std::string folder =
      "'" + std::filesystem::absolute(public_data("lymphoma")).string() + "'/";
  const auto summary = space.discover(survival + "--expr " + folder + "chop.tsv.gz --clinical " +
                                      folder + "chop-clinical.tsv --validate-expr " + folder +
                                      "rchop.tsv.gz --validate-clinical " + folder +
                                      "rchop-clinical.tsv --shared-features");
  CHECK(summary["methods"][0]["apparent_predictability"] > 0.99);
  CHECK(gap(summary["validation"][0]["value"], 0.55) < 0.015);
  CHECK(summary["cross_validated"] < 0.62);
  check_contains(space.said(), {"does not beat plain BLUP"});
}

TEST_CASE("A tiny or useless validation claims nothing", "[programs]") {
  const Workspace space;
  simulate(space, "--heritability 0 --seed " + std::to_string(GENERATE(1, 2, 3)));
  const auto refitted =
      space.discover(tables + survival + second_cohort)["validation"][0]["refitted"];
  CHECK(refitted.contains("own_median") == (refitted["value"] > 0.5));

  CHECK_FALSE(space.run("simulate-cohort --out ."));
  REQUIRE(space.run("simulate-cohort --out . --samples 60 --features 50 --validation-samples 6"));
  space.check_fails(tables + survival + second_cohort, {"too few to align", "--no-align"});
  CHECK(space.discover(tables + survival + second_cohort +
                       "--no-align")["validation"][0]["samples"] == 6);
  check_contains(space.said(), {"too small to tell"});
}
