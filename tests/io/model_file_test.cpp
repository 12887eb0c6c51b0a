#include <nlohmann/json.hpp>

#include "io/texts.hpp"

namespace {

const std::filesystem::path kept_models = OMICAST_SOURCE_DIR "/tests/io/models";

void load_text(const std::string& text) {
  const TemporaryFolder folder;
  (void)oc::io::load_scoring_model(folder.write("model.json", text));
}

/// Two features with means 10 and 20 and a spread of 1, which score a + 2 b.
oc::io::ScoringModel two_gene_model(const Names& names = {"a", "b"}) {
  const Matrix noise = oc::Random(1).normals(50, 2);
  const Matrix values =
      (noise.rowwise() - noise.colwise().mean()).rowwise() + Eigen::RowVector2d(10, 20);
  const oc::Features x = oc::Features(values).with_feature_names(names);
  const TemporaryFolder folder;
  oc::io::save_model(folder.path() / "m.json",
                     oc::Fitted(oc::LinearModel{0, {0, 1}, vec({1, 2})}, x), x);
  return oc::io::load_scoring_model(folder.path() / "m.json");
}

Vector scores_of(const std::string& table, const oc::io::ScoringOptions& options = {}) {
  return oc::io::score_cohort(two_gene_model(), {numbers_of(table)}, {}, options).scores;
}

}  // namespace

TEST_CASE("Files of format version 1 still open and score", "[io]") {
  const auto pipeline = oc::io::load_model(kept_models / "version-1-pipeline.json");
  const oc::Features x = oc::Features(Matrix{{70, 30, 10, 7}, {50, 10, 10, oc::undefined}})
                             .with_feature_names({"age", "TGF-β", "c", "b"});
  CHECK(pipeline.feature_names() == Names{"b", "c", "age"});
  CHECK(gap(pipeline.predict(x), vec({0.25 + 6 - 1 + 0.25, 0.25 + 3 - 6})) < 1e-12);
  check_refused([&] { (void)pipeline.predict(x.select_named({"age", "b", "c"})); },
                {"lacks", "'TGF-β'"});

  CHECK(oc::io::load_model(kept_models / "version-1-kernel.json").predict(Matrix{{2, 1}, {0, 0}}) ==
        vec({6, 1.5}));

  CHECK(oc::io::load_model(kept_models / "version-1-trees.json")
            .predict(Matrix{{9, 0, 0.5}, {2, 0, 1}, {3, 0, 1}}) == vec({6, 11, 21}));

  // The sample scales to (1, 1), and the support vectors are (1, 0) and (0, 2).
  CHECK(gap(oc::io::load_model(kept_models / "version-1-machines.json").predict(Matrix{{3, 1}}),
            vec({3 + (1 + 2 * std::exp(-0.5) - std::exp(-1)) + 0.5 * (1 + 2 * 4 - 9)})) < 1e-12);

  // The pair's indicator is 1, 0.5 and 0, and adds 4 for each unit above one half.
  CHECK(gap(oc::io::load_model(kept_models / "version-1-pairs.json")
                .predict(Matrix{{2, 1}, {3, 3}, {0, 1}}),
            vec({1, -1, -3})) < 1e-12);

  CHECK(oc::io::load_transformer(kept_models / "version-1-columns.json")
            .transform(Matrix{{2, 3, 5}})
            .to_matrix() == Matrix{{9, 3}});

  const auto study = oc::io::load_scoring_model(kept_models / "version-1-study.json");
  const auto scored = oc::io::score_cohort(
      study,
      {numbers_of("g,p\nE,420\nF,1\nD,310\nC,700\nB,390\nA,180\n"), numbers_of("id,A\np,1.5\n")},
      clinical_of("id,stage\np,II\n"));
  CHECK(gap(scored.scores, reference("version_1.score", 1, "counts")) < 1e-12);
  check_refused([] { oc::io::load_model(kept_models / "version-1-study.json"); },
                {"load_scoring_model"});
  check_refused(
      [&] {
        oc::io::score_cohort(study, {numbers_of("g,p\nA,1\nE,2\n")},
                             clinical_of("id,stage\np,I\n"));
      },
      {"a file for each", "'rna', 'protein'"});
}

TEST_CASE("A file gives back every bit of a model, however it is laid out", "[io]") {
  const TemporaryFolder folder;
  const Matrix values = oc::Random(3).normals(20, 200).array().exp().pow(9);
  const oc::Features x = values;
  const auto model =
      oc::fit(oc::Standardize{} | oc::Log2{.offset = 1}, oc::Features(Matrix(Matrix::Ones(3, 2))));
  oc::io::save_model(folder.path() / "t.json", model);
  CHECK(oc::io::load_transformer(folder.path() / "t.json")
            .transform(Matrix::Ones(1, 2))
            .to_matrix()
            .isZero());

  const oc::Fitted linear(oc::LinearModel{-0.0, oc::index_range(0, 200), values.row(0)}, x);
  oc::io::save_model(folder.path() / "m.json", linear);
  const std::string sorted =
      nlohmann::json::parse(oc::io::read_text(folder.path() / "m.json")).dump(7);
  CHECK(oc::io::load_model(folder.write("m.json", sorted)).predict(x) == linear.predict(x));
}

TEST_CASE("A damaged or newer file is refused", "[io]") {
  const std::string text = oc::io::read_text(kept_models / "version-1-study.json");
  for (std::size_t at = 0; at + 2 < text.size(); at += 7) {
    check_refused([&] { load_text(text.substr(0, at)); }, {"model.json"});
    std::string changed = text;
    changed[at] = text[at] == '7' ? '8' : '7';
    check_refused([&] { load_text(changed); }, {"model.json"});
  }
  check_refused([&] { load_text(text.substr(0, 300)); }, {"cut short or damaged"});
  check_refused([] { load_text(R"({"format": "omicast-model", "version": 2, "x": [[true]]})"); },
                {"version 2", "newer omicast"});
  check_refused([] { load_text(R"({"samples": 3})"); }, {"not an omicast model"});
  check_refused([] { load_text(std::string(100'000, '[')); }, {"not an omicast model"});
}

TEST_CASE("A model that is whole but makes no sense is refused", "[io]") {
  const auto check = [](const oc::Fields& step, const std::string& part) {
    const oc::Fields file = oc::Fields().set("features", Names{"a"}).set("model", step);
    check_refused([&] { load_text(oc::io::model_text(file)); }, {"cannot be loaded", part});
  };
  check(oc::LinearModel{0, {1}, vec({1})}.save(), "'columns' holds 1");
  check(oc::LinearModel{0, {0}, vec({1, 2})}.save(), "'coefficients'");
  check(oc::LinearModel{0, {0}, vec({oc::undefined})}.save(), "'coefficients'");
  check(oc::Fields("forest of the future"), "newer omicast");
  check(oc::Fields("linear"), "is missing");
  check(oc::Unchanged::save(), "not known as a predictor");
}

TEST_CASE("Patients are scored by name, alone or together, on either side", "[io]") {
  CHECK(scores_of("g,p,q\nother,0,0\nB,20,21\na,10,9\n") == vec({50, 51}));
  CHECK(scores_of("id,b,a\nq,21,9\n") == vec({51}));
  CHECK(scores_of("b\t21\na\t9\n") == vec({51}));
  const auto ensembl = two_gene_model({"ENSG00000182378", "b"});
  const auto table = numbers_of("g,p\nENSG00000182378.14_PAR_Y,0\nENSG00000182378.14,50\nb,0\n");
  CHECK(oc::io::score_cohort(ensembl, {table}, {}, {.trust_scale = true}).scores == vec({50}));
}

TEST_CASE("Missing features are named, or count as the training mean if allowed", "[io]") {
  check_refused([] { scores_of("g,p\na,11\n"); }, {"lacks 1 of the signature's 2", "'b'"});
  check_refused([] { scores_of("g,p\na,11\n", {.allow_missing = 0.49}); }, {"'b'"});
  check_refused([] { scores_of("g,p,q\na,11,NA\nb,20,20\n"); }, {"sample 'q'", "'a'"});
  check_refused([] { scores_of("g,p,q\na,11,NA\n", {.allow_missing = 0.5}); },
                {"sample 'q'", "2 of"});
  check_refused([] { scores_of("g,p\nx,11\n", {.allow_missing = 1}); }, {"none of the features"});
  CHECK(gap(scores_of("g,p\na,11\n", {.allow_missing = 0.5}), vec({51})) < 1e-12);
}

TEST_CASE("Another scale is refused", "[io]") {
  CHECK_THROWS_AS(scores_of("g,p\na,1024\nb,1048576\n"), oc::io::ScaleMismatch);
  CHECK_THROWS_AS(scores_of("g,p\na,0.1\nb,-0.3\n"), oc::io::ScaleMismatch);
  check_refused([] { scores_of("g,p\na,0\nb,0\n", {.align = true}); }, {"too few to align"});
}

TEST_CASE("An absurd value makes its score doubtful, and a spare table is an error", "[io]") {
  const auto table = numbers_of("g,p,q,r\na,10,-999,11\nb,20,20,19\n");
  const auto scored = oc::io::score_cohort(two_gene_model(), {table});
  CHECK(scored.doubtful == std::set<Index>{1});
  check_contains(joined_text(scored.notes), {"'a' is -999 in 'q'"});
  check_refused([&] { oc::io::score_cohort(two_gene_model(), {table, table}); }, {"2 were given"});
}

TEST_CASE("A covariate in another unit is refused", "[io]") {
  const auto ages = [](const Vector& values) {
    return oc::Features::owning(values).with_feature_names({"age"});
  };
  const oc::CohortProfile days = oc::cohort_profile(ages(365 * vec({45, 60, 62, 70, 75})));
  CHECK_NOTHROW(oc::io::check_covariate_units("new", ages(365 * vec({25})), days));
  check_refused([&] { oc::io::check_covariate_units("new", ages(vec({60})), days); },
                {"'age'", "another unit"});
}
