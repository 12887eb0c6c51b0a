#include <omicast/omicast.hpp>

#include "support/networks.hpp"

TEST_CASE("The moderated t agrees with limma", "[screen]") {
  Drawer drawer(1);
  Matrix x = drawer.draw(10, 1200);
  const Vector level = drawer.draw(1200, 1);
  x = (x * (0.4 * level + 0.3 * drawer.draw(1200, 1)).array().exp().matrix().asDiagonal())
          .rowwise() +
      level.transpose();
  const Vector group = vec({0, 1, 0, 1, 0, 1, 0, 1, 0, 1});
  const Matrix design = oc::detail::side_by_side({Vector::Ones(10), group, drawer.draw(10, 1)});
  for (int j = 0; j < 5; ++j) x.col(j) += std::pow(4, j) * group;
  Matrix gappy = x;
  for (Index k = 6; k < x.size(); k += 23) gappy(k) = oc::undefined;
  gappy.col(5) = (group.array() == 1).select(oc::undefined, gappy.col(5));
  gappy.col(6).tail(7).setConstant(oc::undefined);
  gappy.col(7).setConstant(oc::undefined);
  gappy.col(8).setConstant(2);
  for (const std::string name : {"x.FALSE", "x.TRUE", "gappy.FALSE", "gappy.TRUE"}) {
    CAPTURE(name);
    const bool trend = name.ends_with("TRUE");
    Matrix own = name.starts_with('x') ? x : gappy;
    if (trend) own.col(7) = x.col(7);
    const oc::ModeratedFit fit = oc::moderated_t(own, design, vec({0, 1, 0}), trend);
    const Matrix expected = from_r("limma." + name, 4);
    const Vector logs = fit.p_values.unaryExpr([](double p) { return std::log(p); });
    CHECK(gap(oc::detail::side_by_side({fit.effect, fit.t, logs}).topRows(30),
              expected.leftCols(3)) < 1e-8);
    CHECK(gap(fit.prior_degrees_of_freedom, expected(0, 3)) < 1e-8);
  }
  CHECK(gap(oc::moderated_t(x.leftCols(20), design, vec({0, 1, -2}), true).t,
            from_r("limma.contrast")) < 1e-8);

  const Vector t = oc::moderated_t(x, design, vec({0, 1, 0})).t;
  CHECK(gap(oc::ModeratedT{}
                .test(oc::with_covariates(x, 10 * design.col(2)), oc::Binary(group))
                .t.head(1200),
            t) < 1e-10);
  CHECK(gap(oc::moderated_t(x, design * vec({1, 10, 1}).asDiagonal(), vec({0, 1, 0})).t, t) <
        1e-10);
  check_refused(
      [&] { oc::moderated_t(x, oc::detail::side_by_side({design, group}), vec({0, 1, 0, 0})); },
      {"column 3"});
}

TEST_CASE("Equal variances give an infinite prior, and finite tests", "[screen]") {
  const Vector group = vec({0, 0, 0, 1, 1, 1});
  const Matrix x = vec({1, 2, 3, 1, 2, 3}).replicate(1, 4) + group * vec({0, 1, 2, 3}).transpose();
  const oc::ModeratedFit fit = oc::ModeratedT{}.test(x, oc::Binary(group));
  CHECK(fit.prior_degrees_of_freedom == oc::infinity);
  CHECK(gap(fit.t, vec({0, 1, 2, 3}) * std::sqrt(1.5)) < 1e-12);
  CHECK(gap(fit.p_values[2], oc::detail::two_sided_student_p(fit.t[2], 16)) < 1e-14);
}

TEST_CASE("The quick tails of Student's t are the slow ones", "[screen]") {
  double worst = 0;
  for (const double df : {1.0, 2.5, 9.0, 65.3, 1e6}) {
    const oc::detail::StudentTails tails(df, 30);
    for (const double t : Vector::LinSpaced(300, -35, 0)) {
      worst =
          std::max(worst, std::abs(tails.p_value(t) / oc::detail::two_sided_student_p(t, df) - 1));
    }
  }
  CHECK(worst < 1e-10);
}
