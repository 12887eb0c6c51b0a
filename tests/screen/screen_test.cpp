#include <omicast/screen/screen.hpp>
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
