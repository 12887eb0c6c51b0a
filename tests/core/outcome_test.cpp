#include <omicast/core/outcome.hpp>

#include "support/checks.hpp"

TEST_CASE("Outcomes refuse bad values and name the sample", "[core]") {
  check_refused([] { oc::Survival({1, -2}, {1, 0}, {"p", "q"}); },
                {"time is -2", "'q'", "not negative"});
  check_refused([] { oc::Survival({1, 2}, {1, 2}); }, {"event is 2", "sample 1", "0 or 1"});
  check_refused([] { oc::Survival({1, 2}, {1}); }, {"events is 1", "must be 2"});
  check_refused([] { oc::Continuous({1, oc::undefined}); }, {"sample 1", "finite"});
  check_refused([] { oc::Binary({0, 0.5}); }, {"label is 0.5"});
  check_refused([] { oc::Continuous(Matrix::Ones(2, 2)); }, {"columns is 2"});
  CHECK(oc::Survival({0, 1}, std::vector{true, false}).events() == 1);
}

TEST_CASE("Times that differ by rounding tie, in any unit", "[core]") {
  const double unit = GENERATE(1e-9, 1.0, 1e9);
  const oc::Survival y({unit * 0.3, unit * (0.1 + 0.2), unit * 0.3001}, {1, 1, 0});
  REQUIRE(y.ties().size() == 2);
  CHECK(y.ties().front().events == 2);
}

TEST_CASE("Patient groups survive the selection of rows", "[core]") {
  const auto y = oc::Continuous({1, 2, 3, 4}).grouped_by(Names{"b", "a", "b", "c"});
  CHECK(y.groups() == Indices{0, 1, 0, 2});
  CHECK(y.select_rows({3, 2, 0}).groups() == Indices{0, 1, 1});
  CHECK(y.select_rows({3, 2, 0}).values() == vec({4, 3, 1}));
}

TEST_CASE("Group labels are compared by value", "[core]") {
  const Names texts{"a", "a", "b"};
  const oc::Continuous y({1, 2, 3});
  CHECK(y.grouped_by(std::vector{texts[0].c_str(), texts[1].c_str(), texts[2].c_str()}).groups() ==
        Indices{0, 0, 1});
  check_refused([&] { (void)y.grouped_by(std::vector{oc::undefined, 1.0, 2.0}); },
                {"sample 0", "NaN"});
}
