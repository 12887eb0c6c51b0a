#include <boost/algorithm/string/replace.hpp>

#include "programs/workspace.hpp"

namespace {

/// Turns the simulator's log values into counts, in libraries of different sizes.
void make_counts(const Workspace& space, const std::string& from, const std::string& to) {
  space.edit(from, to, [](Index row, Index column, std::string& cell) {
    if (row == 0 || column == 0) return;
    const double level = std::stod(cell) / 2 + static_cast<double>(row % 11 + column % 3);
    cell = std::to_string(std::lround(std::exp2(level)));
  });
}

std::string turned(const oc::Features& x) {
  Names header = x.features().names();
  header.insert(header.begin(), "sample");
  oc::io::Tsv table(header);
  const Matrix values = x.to_matrix();
  for (Index i = 0; i < x.rows(); ++i) {
    table.add(x.samples().name(i));
    for (const double value : values.row(i)) table.add(value);
    table.end_row();
  }
  return std::move(table).text();
}

}  // namespace

TEST_CASE("A saved model gives the scores of its own run", "[programs]") {
  const Workspace space;
  simulate(space, "--platform-shift 3");
  space.edit("expression.tsv", "expression.tsv", [](Index row, Index column, std::string& cell) {
    if (row > 0 && column > 0 && (row + 3 * column) % 29 == 0) cell = "NA";
  });
  (void)space.discover(tables + survival + second_cohort + "--covariates class --impute --folds 3");
  const Vector scores = space.column("out/scores.tsv", "score");
  CHECK(space.score(tables) == scores.head(100));
  const std::string other = "--expr validation-expression.tsv --clinical validation-clinical.tsv ";
  CHECK(space.score(other + "--align") == scores.tail(80));
  space.check_not_scored(other, {"not on the scale", "--align"});
  space.check_not_scored("--expr expression.tsv", {"--clinical", "'class'"});
  CHECK_FALSE(space.run("score-cohort --model out/model.json --out out " + tables));
  CHECK(space.column("out/scores.tsv", "score") == scores);
  CHECK(space.text("out/model.json").find("patient0") == std::string::npos);
}

TEST_CASE("Counts are normalised for training, validation and one new patient", "[programs]") {
  const Workspace space;
  simulate(space, "--heritability 0.9");
  make_counts(space, "expression.tsv", "counts.tsv");
  make_counts(space, "validation-expression.tsv", "more-counts.tsv");
  const std::string flags =
      "--expr counts.tsv --clinical clinical.tsv --trait trait --folds 3 "
      "--validate-clinical validation-clinical.tsv --validate-expr ";
  CHECK(space.discover(flags + "validation-expression.tsv")["validation"][0]["correlation"] > 0.5);
  check_contains(space.said(), {"taken as counts", "already logged"});
  const auto summary = space.discover(flags + "more-counts.tsv --no-align");
  CHECK(summary["validation"][0]["correlation"] > 0.5);
  CHECK(space.column("out/signature.tsv", "selection_frequency").minCoeff() < 1);

  const Vector scores = space.column("out/scores.tsv", "score");
  CHECK(space.score("--expr more-counts.tsv") == scores.tail(80));
  const oc::Features x = oc::io::read_feature_table(space.path() / "counts.tsv").values;
  space.write("one.tsv", turned(x.select_rows({7}).select_columns(oc::Random(1).sample(300, 300))));
  CHECK(gap(space.score("--expr one.tsv")[0], scores[7]) < 1e-13);

  space.write("few.tsv", turned(x.select_named(summary["signature"])));
  space.check_not_scored("--expr few.tsv", {"library sizes"});
  space.check_not_scored("--expr expression.tsv", {"already logged", "--align"});
  space.edit("counts.tsv", "tpm.tsv", [](Index row, Index column, std::string& cell) {
    if (row > 0 && column > 0) cell += ".25";
  });
  space.check_not_scored("--expr tpm.tsv", {"fractions", "trained on counts"});
  const std::string first = summary["signature"][0];
  space.write("lacking.tsv", boost::replace_first_copy(space.text("counts.tsv"), first, "other"));
  space.check_not_scored("--expr lacking.tsv", {first, "--allow-missing"});
  CHECK(space.score("--expr lacking.tsv --allow-missing 0.2").size() == 100);
  CHECK(space.column("scored/scores.tsv", "missing_features") == Vector::Ones(100));
}

TEST_CASE("Tables as Excel, R and pandas save them give identical scores", "[programs]") {
  const Workspace space;
  simulate(space);
  const std::string flags = survival + "--covariates class --folds 3 ";
  const auto summary = space.discover(tables + flags, "clean");
  using Save = std::function<std::string(const std::string& file)>;
  const Save excel = [&](const std::string& file) {
    std::string text = "\xEF\xBB\xBFMy data\t\t\n\t\t\n" + space.text(file) + "\t\t\n";
    std::ranges::replace(text, '\t', ';');
    std::ranges::replace(text, '.', ',');
    return boost::replace_all_copy(text, "\n", "\r\n");
  };
  const Save r = [&](const std::string& file) {
    space.edit(file, "r.tmp", [](Index row, Index column, std::string& cell) {
      if (row == 0) std::ranges::replace(cell, '-', '.');
      if (row == 0 || column == 0) cell = '"' + cell + '"';
    });
    const std::string text = space.text("r.tmp");
    return text.substr(text.find('\t') + 1);
  };
  const Save pandas = [&](const std::string& file) {
    space.edit(file, "pandas.tmp", [](Index row, Index column, std::string& cell) {
      if (column == 0) cell = (row > 0 ? std::to_string(row - 1) : "") + '\t' + cell;
      if (row > 0 && column > 0 && cell.size() == 1) cell += ".0";
    });
    return boost::replace_all_copy(space.text("pandas.tmp"), "\t", ",");
  };
  const Save in_rows = [&](const std::string& file) {
    return file == "clinical.tsv" ? space.text(file)
                                  : turned(oc::io::read_feature_table(space.path() / file).values);
  };
  for (const Save& save : {excel, r, pandas, in_rows}) {
    space.write("e.csv", save("expression.tsv"));
    space.write("c.csv", save("clinical.tsv"));
    CHECK(space.discover("--expr e.csv --clinical c.csv " + flags)["cross_validated"] ==
          summary["cross_validated"]);
    CHECK(space.column("out/scores.tsv", "score") == space.column("clean/scores.tsv", "score"));
    CHECK(space.score("--expr e.csv --clinical c.csv") ==
          space.column("clean/scores.tsv", "score"));
  }
}

TEST_CASE("An outcome that stands among the features is not used as one", "[programs]") {
  const Workspace space;
  simulate(space, "--heritability 0");
  const oc::Features x = oc::io::read_feature_table(space.path() / "expression.tsv").values;
  const auto column = [&](const std::string& name, const std::string& heading) {
    return oc::Features(space.column("clinical.tsv", name)).with_feature_names({heading});
  };
  space.write("all.tsv", turned(oc::Features::join({column("time", "t"), column("event", "e"),
                                                    column("time", "DFS.time"), x})));
  CHECK(space.discover(
            "--expr all.tsv --clinical all.tsv --time t --event e --folds 3")["features"] == 300);
  check_contains(space.said(), {"'t', 'e', 'DFS.time', which are clinical columns"});
}

TEST_CASE("Status coded as 1 and 2 asks for the event", "[programs]") {
  const Workspace space;
  simulate(space);
  const auto summary = space.discover(tables + survival + "--folds 3");
  space.edit("clinical.tsv", "clinical.tsv", [](Index row, Index column, std::string& cell) {
    if (row > 0 && column == 2) ++cell[0];
  });
  space.check_fails(tables + survival, {"'1', '2'", "--event-label"});
  CHECK(space.discover(tables + survival + "--folds 3 --event-label 2")["apparent"] ==
        summary["apparent"]);
}

TEST_CASE("From raw adrenal counts to scores and back", "[data]") {
  const Workspace space;
  const std::string folder =
      "'" + std::filesystem::absolute(public_data("adrenal")).string() + "'/";
  const std::string counts =
      "--expr " + folder + "mrna-counts.tsv.gz --expr " + folder + "mirna-counts.tsv.gz ";
  const auto summary =
      space.discover(counts + survival + "--folds 4 --clinical " + folder + "clinical.tsv");
  CHECK(summary["features"] == 20'531 + 518);
  CHECK(summary["cross_validated"] > 0.7);
  CHECK(space.score(counts) == space.column("out/scores.tsv", "score"));
}

TEST_CASE("A validation that only the covariate earns is not the signature's", "[programs]") {
  const Workspace space;
  simulate(space, "--heritability 0.9");
  // In training the covariate is weak. In validation it is perfect, and the features are noise.
  space.edit("clinical.tsv", "clinical.tsv", [](Index row, Index column, std::string& cell) {
    if (row > 0 && column == 5) {
      cell = std::to_string(std::stod(cell) + 3 * oc::Random(row).normal());
    }
  });
  space.edit("validation-expression.tsv", "validation-expression.tsv",
             [](Index row, Index column, std::string& cell) {
               if (row > 0 && column > 0) cell = std::to_string(oc::Random(row, column).normal());
             });
  const auto summary = space.discover(
      tables + second_cohort + "--trait trait --covariates true_score --signature truth.tsv");
  check_contains(
      summary["headline"],
      {"adds to the clinical covariates in cross-validation, but no independent cohort"});
  check_contains(space.said(), {"in fact worse: there the difference"});
}

TEST_CASE("Imputation makes up neither a patient nor a feature", "[programs]") {
  const Workspace space;
  simulate(space);
  space.edit("expression.tsv", "expression.tsv", [](Index row, Index column, std::string& cell) {
    if ((row > 0 && column == 1) || (row == 1 && column > 3)) cell = "NA";
  });
  const auto summary = space.discover(tables + survival + "--impute --folds 3");
  CHECK(summary["samples"] == 99);
  CHECK(summary["features"] == 299);
  space.check_not_scored("--expr expression.tsv", {"'cohort0-patient001' has no value"});
}
