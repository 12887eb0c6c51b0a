#include <omicast/omicast.hpp>

#include "support/checks.hpp"
#include "support/toy_steps.hpp"

TEST_CASE("Each fold is a fit on the other samples", "[workflow]") {
  const auto cohort = oc::simulate_cohort({.samples = 47, .features = 30});
  const auto recipe = oc::Screen{.keep = 4} | oc::Blup{};
  const oc::CrossValidation cv =
      oc::cross_validate(recipe, cohort.x, cohort.trait, oc::KFold{.folds = 5});
  Vector frequency = Vector::Zero(30);
  for (const auto& fold : cv.folds) {
    const Indices train = oc::complement(fold.test, 47);
    const auto model =
        oc::fit(recipe, cohort.x.select_rows(train), cohort.trait.select_rows(train));
    CHECK(fold.scores == model.predict(cohort.x.select_rows(fold.test)));
    for (const Index j : model.features()) frequency[j] += 0.2;
  }
  CHECK(gap(cv.selection_frequency, frequency) < 1e-15);
  CHECK(gap(cv.estimate.value, oc::r2(cohort.trait, cv.held_out_scores()).value) < 1e-14);
}

TEST_CASE("The interval is Nadeau and Bengio's, and undefined folds are counted", "[workflow]") {
  const Vector x = vec({1, 0, 1, 0, 0, 1, 1, 1, 5, 6});
  const oc::Binary y({1, 0, 1, 0, 1, 0, 1, 0, 1, 1});
  const oc::GivenFolds folds{{0, 0, 1, 1, 2, 2, 3, 3, 4, 4}};
  const oc::CrossValidation cv = oc::cross_validate(toy::UseColumn{}, x, y, folds);
  // The defined folds have the AUCs 1, 1, 0 and 0.5.
  const double standard_error = std::sqrt(0.6875 / 3 * (1.0 / 4 + 2.0 / 8));
  CHECK(cv.undefined_folds == 1);
  CHECK(gap(vec({cv.estimate.value, cv.estimate.standard_error}), vec({0.625, standard_error})) <
        1e-14);
  CHECK_FALSE(cv.beats_chance());

  const oc::Estimate lead =
      oc::paired_difference(cv, oc::cross_validate(toy::UseColumn{}, 0 * x, y, folds));
  CHECK(gap(lead.lower, 0.125 - 3.182446305284263 * standard_error) < 1e-12);
  CHECK(lead.upper == 1);
  const oc::CrossValidation single = oc::cross_validate(toy::UseColumn{}, x, y, oc::LeaveOneOut{});
  CHECK_FALSE(oc::is_defined(single.estimate.value));
  check_refused([&] { oc::paired_difference(cv, single); }, {"splitter and seed"});
}

TEST_CASE("Leave-one-out r2 of the mean is slightly negative, never flattering", "[workflow]") {
  const oc::Continuous y(oc::Random(1).normals(20, 1));
  const oc::CrossValidation cv =
      oc::cross_validate(toy::Mean{}, Matrix(20, 0), y, oc::LeaveOneOut{});
  CHECK(gap(cv.estimate.value, 1 - std::pow(20.0 / 19, 2)) < 1e-14);
}

TEST_CASE("Given folds may not leak a patient", "[workflow]") {
  const auto y = oc::Continuous({1, 2, 3, 4}).grouped_by(Indices{0, 1, 1, 2});
  check_refused(
      [&] { oc::cross_validate(toy::Mean{}, Matrix(4, 0), y, oc::GivenFolds{{0, 0, 1, 1}}); },
      {"same patient"});
  check_refused(
      [&] { oc::cross_validate(toy::Mean{}, Matrix(4, 0), y, oc::GivenFolds{{0, 0, 0, 0}}); },
      {"not all"});
}

TEST_CASE("Folds are judged on patients whom the relapse trait leaves out", "[workflow]") {
  const auto cohort = oc::simulate_cohort({.samples = 120, .features = 30});
  REQUIRE(oc::relapse_trait(cohort.survival, 5).rows.size() < 120);
  const oc::CrossValidation cv =
      oc::cross_validate(oc::RelapseTrait{} | oc::Blup{}, cohort.x, cohort.survival);
  CHECK(cv.held_out_scores().allFinite());
  CHECK(cv.beats_chance());
  const auto& fold = cv.folds.front();
  CHECK(fold.value == oc::concordance(cohort.survival.select_rows(fold.test), fold.scores).value);
}

TEST_CASE("A feature that is constant within one fold spreads no NaN", "[workflow]") {
  Matrix x = oc::Random(1).normals(30, 4);
  x.col(2) = Vector::Unit(30, 7);
  const oc::CrossValidation cv =
      oc::cross_validate(oc::Standardize{} | oc::Blup{}, x, oc::Continuous(x.col(0) + x.col(1)));
  CHECK(cv.estimate.value > 0.9);
  CHECK(gap(cv.selection_frequency, vec({1, 1, 0.9, 1})) < 1e-15);
}

TEST_CASE("Tuning finds the informative candidate, and nesting keeps it honest", "[workflow]") {
  const auto recipe = oc::tune(oc::index_range(0, 200), [](Index j) { return toy::UseColumn{j}; });
  double inner = 0;
  double outer = 0;
  for (int seed = 0; seed < 10; ++seed) {
    const auto noise = oc::simulate_cohort({.samples = 60, .features = 200, .heritability = 0},
                                           {.seed = static_cast<std::uint64_t>(seed)});
    const auto model = oc::fit(recipe, noise.x, noise.label).model();
    inner += model.inner_estimates[model.chosen].value / 10;
    outer +=
        oc::cross_validate(recipe, noise.x, noise.label, oc::KFold{.folds = 4}).estimate.value / 10;
    CHECK(oc::fit(recipe, noise.x,
                  oc::Binary(noise.x.column(17).array() > oc::median(noise.x.column(17))))
              .features() == Indices{17});
  }
  CHECK(inner > 0.67);
  CHECK(gap(outer, 0.5) < 0.07);
}

TEST_CASE("The permutation test finds a signal and keeps its level", "[workflow]") {
  const auto recipe = oc::Screen{.keep = 3} | oc::Blup{};
  const auto test = [&](double heritability, std::uint64_t seed, int threads) {
    const auto cohort = oc::simulate_cohort(
        {.samples = 40, .features = 25, .heritability = heritability}, {.seed = seed});
    return oc::permutation_test(recipe, cohort.x, cohort.trait, oc::KFold{.folds = 4},
                                {.count = 19}, {.threads = threads, .seed = seed});
  };
  CHECK(test(0.9, 1, 1).p_value == 0.05);
  CHECK(test(0.9, 1, 3).null_values == test(0.9, 1, 1).null_values);
  Vector p_values(100);
  for (Index i = 0; i < 100; ++i) p_values[i] = test(0, i, 1).p_value;
  CHECK((p_values.array() <= 0.1).count() <= 19);
  CHECK(gap(p_values.mean(), 0.525) < 0.09);
}

TEST_CASE("Permutations move whole patients", "[workflow]") {
  const Indices groups{0, 1, 0, 2, 1, 3, 4, 4};
  const Indices rows = oc::detail::permuted_rows(groups, oc::Random(GENERATE(range(0, 5))));
  CHECK(oc::complement(rows, 8).empty());
  CHECK(oc::Continuous(Vector::Zero(8)).grouped_by(groups).select_rows(rows).groups() == groups);
}

TEST_CASE("The interval of r2 does not carry the spread of the trait between folds", "[workflow]") {
  const oc::Continuous y(oc::Random(1).normals(200, 1));
  const oc::Estimate of_mean = oc::cross_validate(toy::Mean{}, Matrix(200, 0), y).estimate;
  CHECK(of_mean.upper - of_mean.lower < 0.06);
  const oc::Continuous on_the_mean({-1, 0, 1});
  CHECK(gap(oc::cross_validate(toy::UseColumn{}, vec({-1, 1, 1}), on_the_mean, oc::LeaveOneOut{})
                .estimate.value,
            0.5) < 1e-9);
}

TEST_CASE("An error inside a fold says so", "[workflow]") {
  check_refused(
      [] {
        oc::cross_validate(oc::Blup{}, vec({1, 2, 3, 5}), oc::Continuous({1, 2, 3, 4}),
                           oc::KFold{.folds = 2});
      },
      {"2 samples", "in fold 1 of 2", "2 of 4"});
}

TEST_CASE("Folds that agree by chance do not narrow the interval of r2", "[workflow]") {
  const Matrix few = oc::Random(1).normals(20, 2);
  const Matrix x = few.replicate(4, 1);
  const oc::Continuous y(x.col(0) + x.col(1));
  oc::GivenFolds folds;
  for (Index i = 0; i < 80; ++i) folds.labels.push_back(i / 20);
  const oc::Estimate estimate = oc::cross_validate(toy::UseColumn{0}, x, y, folds).estimate;
  CHECK(gap(estimate.value - estimate.lower,
            1.959964 * std::sqrt(2.8) * oc::r2(y, x.col(0)).standard_error) < 1e-6);
}
