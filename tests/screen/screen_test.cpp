#include <omicast/screen/screen.hpp>
#include <omicast/screen/t_screen.hpp>
#include <omicast/simulate/cohort.hpp>
#include <omicast/stats/descriptive.hpp>

#include "support/naive_mixed.hpp"

TEST_CASE("The screen ranks by the size of r, skips constants and keeps covariates", "[screen]") {
  Matrix x = oc::Random(1).normals(50, 6);
  const Vector y = x.col(4) - 2 * x.col(1);
  x.col(0).setConstant(0.3);
  const auto model = oc::fit(oc::Screen{.keep = 2}, x, oc::Continuous(y));
  CHECK(model.features() == Indices{1, 4});
  CHECK(model.model().skipped == 1);
  CHECK(gap(model.model().scores[1], -oc::correlation(x.col(1), y)) < 1e-14);
  CHECK(oc::fit(oc::Screen{}, x, oc::Continuous(y)).features().size() == 5);
  CHECK(oc::fit(oc::Screen{.keep = 1}, oc::with_covariates(x.leftCols(5), x.col(5)),
                oc::Continuous(y))
            .features() == Indices{1, 5});
  check_refused([&] { oc::fit(oc::Screen{}, x, oc::Continuous(x.col(0))); }, {"y is constant"});
}

TEST_CASE("Given covariates, the correlation is partial", "[screen]") {
  const Matrix x = oc::Random(2).normals(40, 9);
  const Vector y = x.rowwise().sum();
  const oc::Features all = oc::with_covariates(x.leftCols(7), x.rightCols(2));
  CHECK(oc::fit(oc::Screen{}, all, oc::Continuous(y)).model().selected() ==
        naive::ranking(x.leftCols(7), y, x.rightCols(2)));
}

TEST_CASE("A t-test screen shares its sums between folds, and selects as refits do", "[screen]") {
  const auto cohort = oc::simulate_cohort({.samples = 41, .features = 70});
  Matrix values = cohort.x.to_matrix();
  values.middleCols(30, 20) = values.leftCols(20);
  values.middleCols(50, 15) = (values.leftCols(15).array() / 3).round();
  values.col(65) = cohort.label.labels() + Vector::Unit(41, 3);
  values.col(66) = values.col(0) + 1e9 * Vector::Unit(41, 4);
  values.col(67) = 1 + 1e-15 * cohort.label.labels().array();
  values.col(68).setZero();
  const oc::Features x = oc::with_covariates(values, cohort.signal);
  const oc::Screen<oc::TTest> screen{{GENERATE(false, true)}, GENERATE(0, 1, 6, 100)};
  const oc::Splits splits = oc::KFold{5, 4}.split(cohort.label, 1);
  const auto shared = screen.fit_folds(x, cohort.label, splits, {.threads = 2});
  for (std::size_t s = 0; s < splits.size(); ++s) {
    const Indices rows = oc::complement(splits[s].test, 41);
    CHECK(shared[s].selected() ==
          screen.fit(x.select_rows(rows), cohort.label.select_rows(rows), {}).selected());
    CHECK(shared[s].transform(x).covariate_columns().size() == 1);
  }
}
