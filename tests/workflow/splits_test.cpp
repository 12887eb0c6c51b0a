#include <omicast/workflow/splits.hpp>

#include "support/checks.hpp"

namespace {

oc::Survival with_events(Index samples, Index events) {
  return {Vector::Ones(samples),
          Vector::LinSpaced(samples, 0.5, static_cast<double>(samples) - 0.5).array() <
              static_cast<double>(events)};
}

}  // namespace

TEST_CASE("K folds partition the samples and spread the events", "[workflow]") {
  const int seed = GENERATE(range(0, 10));
  const oc::Survival y = with_events(43 + seed, 11 + seed);
  const oc::Splits splits = oc::KFold{.folds = 5, .repeats = 2}.split(y, seed);
  REQUIRE(splits.size() == 10);
  Matrix times_held_out = Matrix::Zero(y.size(), 2);
  for (const oc::Split& split : splits) {
    for (const Index i : split.test) ++times_held_out(i, split.repeat);
    CHECK(std::abs(5 * std::ssize(split.test) - y.size()) < 5);
    CHECK(std::abs(5 * y.select_rows(split.test).events() - y.events()) < 5);
  }
  CHECK(times_held_out.isOnes(0));
  CHECK(splits[0].test != splits[5].test);
}

TEST_CASE("No splitter parts a patient's samples", "[workflow]") {
  oc::Random random(GENERATE(range(0, 5)));
  Indices patient(60);
  for (Index& p : patient) p = random.below(25);
  const oc::Survival y = with_events(60, 20).grouped_by(patient);
  for (const oc::Splits& splits : {oc::KFold{.folds = 4}.split(y, 1), oc::LeaveOneOut::split(y, 1),
                                   oc::HoldOut{.repeats = 3}.split(y, 1)}) {
    for (const oc::Split& split : splits) {
      const Indices tested = oc::detail::pick(patient, split.test);
      const Indices trained = oc::detail::pick(patient, oc::complement(split.test, 60));
      CHECK(std::ranges::find_first_of(tested, trained) == tested.end());
    }
  }
}

TEST_CASE("A hold-out keeps the class shares, and given folds keep their labels", "[workflow]") {
  const oc::Binary y(with_events(90, 72).event());
  const Indices test = oc::HoldOut{}.split(y, 3).front().test;
  CHECK(test.size() == 30);
  CHECK(y.select_rows(test).positives() == 24);
  const oc::Splits given = oc::GivenFolds{{9, 4, 9}}.split(with_events(3, 1), 0);
  CHECK(given[0].test == Indices{1});
  CHECK(given[1].test == Indices{0, 2});
}

TEST_CASE("Impossible splits are refused with both numbers", "[workflow]") {
  check_refused([] { (void)oc::KFold{}.split(with_events(30, 2), 0); },
                {"10 folds", "event", "there are 2"});
  check_refused([] { (void)oc::KFold{}.split(oc::Binary(with_events(30, 27).event()), 0); },
                {"rarer class", "there are 3"});
  check_refused([] { (void)oc::KFold{}.split(oc::Continuous({1, 2, 3}), 0); },
                {"10 patients", "there are 3"});
  check_refused([] { (void)oc::KFold{.folds = 1}.split(with_events(30, 2), 0); }, {"folds is 1"});
  check_refused([] { (void)oc::HoldOut{.test_share = 0.01}.split(with_events(9, 2), 0); },
                {"one side empty"});
}
