#include <omicast/preprocess/align.hpp>
#include <omicast/preprocess/impute.hpp>
#include <omicast/preprocess/repeated_samples.hpp>
#include <omicast/preprocess/standardize.hpp>

#include "support/checks.hpp"

TEST_CASE("Standardize uses the training moments and counts constant columns", "[preprocess]") {
  const auto model = oc::fit(oc::Standardize{}, Matrix{{1, 0.1}, {2, 0.1}, {3, 0.1}});
  CHECK(model.transform(Matrix{{5, 9}}).to_matrix() == Matrix{{3, 0}});
  CHECK(model.model().constant_columns() == 1);
  check_refused([] { oc::fit(oc::Standardize{}, vec({1e200, -1e200})); }, {"too large"});
}

TEST_CASE("ImputeMean fills with the training mean", "[preprocess]") {
  const double gap_value = oc::undefined;
  const Matrix x{{1, gap_value}, {gap_value, gap_value}, {5, gap_value}};
  CHECK(
      oc::fit(oc::ImputeMean{}, x).transform(Matrix{{gap_value, 2}, {7, gap_value}}).to_matrix() ==
      Matrix{{3, 0}, {7, 0}});
  CHECK(oc::fit(oc::ImputeMean{} | oc::Standardize{}, x).transform(x).column(0) == vec({-1, 0, 1}));
}

TEST_CASE("Alignment undoes a change of platform, matching by name", "[preprocess]") {
  Matrix x = oc::Random(1).normals(30, 3);
  x.col(2) = (x.col(2).array() > 1).cast<double>();
  x(4, 0) = oc::undefined;
  Matrix moved(30, 5);
  moved << 2 * x.col(2).array() + 1, 100 * x.col(0).array() - 7, x.col(1), 0.1 * x.col(1), x.col(1);
  const oc::CohortProfile training =
      oc::cohort_profile(oc::Features(x).with_feature_names({"a", "b", "rare"}));
  const oc::Features cohort = oc::with_covariates(moved.leftCols(3), moved.col(3))
                                  .with_feature_names({"rare", "a", "new", "b"});
  Matrix expected(30, 4);
  expected << x.col(2), x.col(0), x.col(1), moved.col(3);
  CHECK(gap(oc::align(cohort, training).to_matrix(), expected) < 1e-12);
  check_refused([&] { oc::align(cohort.select_rows({0, 1}), training); },
                {"samples is 2", "at least 10"});
}

TEST_CASE("Identical samples join one group", "[preprocess]") {
  Matrix x = oc::Random(1).normals(5, 30);
  x.row(3) = x.row(0);
  CHECK(oc::merge_identical_samples(x, {0, 1, 2, 2, 4}) == Indices{0, 1, 0, 0, 4});
  CHECK(oc::merge_identical_samples(x.leftCols(3), {0, 1, 2, 3, 4}) == Indices{0, 1, 2, 3, 4});
}

TEST_CASE("Training samples are known again under another scale or name", "[preprocess]") {
  oc::Random random(1);
  Names names;
  for (int i = 0; i < 20; ++i) names.push_back("P" + std::to_string(i));
  const Matrix x = random.normals(20, 50);
  const Vector y = random.normals(20, 1);
  const auto seen = [&](const Matrix& values, const Vector& outcomes) {
    return oc::samples_seen_in_training(oc::Features(values).with_sample_names(names), outcomes,
                                        oc::Features(x).with_sample_names(names), y);
  };
  Matrix others = random.normals(20, 50);
  CHECK(seen(others, random.normals(20, 1)).empty());
  CHECK(seen(others, y).size() == 20);
  CHECK(seen(3 * (x + others).array() + 7, random.normals(20, 1)).size() == 20);
  others.row(4) = x.row(9);
  CHECK(seen(others, random.normals(20, 1)) == Indices{4});
}
