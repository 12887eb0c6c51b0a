#include <omicast/omicast.hpp>

#include "support/naive_mixed.hpp"

namespace {

struct Problem {
  Matrix x;
  Vector y;
  Matrix covariates;

  /// Shapes on both sides of n = p, with and without signal, covariates and discrete values.
  explicit Problem(int seed) {
    const Index samples = 14 + 9 * (seed % 4);
    const auto cohort = oc::simulate_cohort({.samples = samples,
                                             .features = seed % 5 == 0 ? 12 : 260,
                                             .planted = 4,
                                             .heritability = 0.45 * (seed % 3),
                                             .factor_share = seed % 2 == 0 ? 0.3 : 0.9},
                                            {.seed = static_cast<std::uint64_t>(seed)});
    x = cohort.x.to_matrix();
    if (seed % 7 == 3) x = (4 * x).array().round();
    y = cohort.trait.values();
    covariates = oc::Random(seed).normals(samples, seed % 3 == 1 ? 2 : 0);
  }

  [[nodiscard]] oc::Features features() const { return oc::with_covariates(x, covariates); }

  [[nodiscard]] double predictability(const Indices& panel) const {
    return naive::Model(naive::kernel(naive::columns(x, panel)), y, covariates).predictability();
  }
};

}  // namespace

TEST_CASE("Forward selection equals a refit for every candidate", "[mixed]") {
  const int seed = GENERATE(range(0, 24));
  CAPTURE(seed);
  const Problem problem(seed);
  Indices panel;
  std::vector<double> path;
  for (const Index j : naive::ranking(problem.x, problem.y, problem.covariates)) {
    panel.push_back(j);
    const double value = problem.predictability(panel);
    if (panel.size() <= 2 || value > path.back()) {
      path.push_back(value);
    } else {
      panel.pop_back();
    }
  }
  const auto model =
      oc::fit(oc::ForwardSelection{}, problem.features(), oc::Continuous(problem.y)).model();
  REQUIRE(model.selected() == panel);
  for (Index k = 0; k < std::ssize(path); ++k) {
    CHECK(gap(model.steps[k].predictability, path[k]) < 1e-6);
  }
}

TEST_CASE("The top-N curve equals a refit for every N", "[mixed]") {
  const int seed = GENERATE(range(0, 24));
  CAPTURE(seed);
  const Problem problem(seed);
  const oc::TopNCurve curve = oc::top_n_curve(problem.features(), oc::Continuous(problem.y));
  REQUIRE(curve.ranking == naive::ranking(problem.x, problem.y, problem.covariates));
  Vector expected(problem.x.cols());
  for (Index k = 0; k < expected.size(); ++k) {
    expected[k] = problem.predictability({curve.ranking.begin(), curve.ranking.begin() + k + 1});
  }
  CHECK(gap(curve.predictability, expected) < 1e-6);
  CHECK(gap(expected[curve.best_size() - 1], expected.maxCoeff()) < 1e-6);
  const Index last = expected.size() - 1;
  CHECK(gap(1 / (1 + curve.lambda[last]),
            1 - oc::reml({problem.features(), oc::Continuous(problem.y)}).heritability) < 1e-5);
}

TEST_CASE("The spectrum stays exact through repeated, dependent and tiny updates", "[mixed]") {
  oc::Random random(GENERATE(range(0, 5)));
  oc::detail::Spectrum spectrum{Matrix::Identity(12, 12), Vector::Zero(12)};
  Matrix sum = Matrix::Zero(12, 12);
  for (int step = 0; step < 200; ++step) {
    Vector z =
        step < 20 ? Vector(Vector::Unit(12, random.below(12))) : Vector(random.normals(12, 1));
    if (step % 7 == 6) {
      z = spectrum.u.col(random.below(12)) +
          std::pow(10.0, -static_cast<double>(random.below(17))) * z;
    }
    sum += naive::abt(z, z);
    spectrum.update(naive::atb(spectrum.u, z), {});
  }
  CHECK(gap(naive::atb(spectrum.u, spectrum.u), Matrix::Identity(12, 12)) < 1e-12);
  CHECK(gap(naive::abt(spectrum.u * spectrum.d.asDiagonal(), spectrum.u), sum) < 1e-10);
}

TEST_CASE("Selection copes with one feature, none, copies, and the trait itself", "[mixed]") {
  const Matrix noise = oc::Random(1).normals(20, 3);
  const oc::Continuous y(noise.col(0) + noise.col(1));
  const Matrix copies = noise.col(0).replicate(1, 150);
  const double single = oc::press(noise.col(0), y).predictability;
  CHECK(oc::forward_selection(noise.col(0), y).size() == 1);
  CHECK(oc::forward_selection(Matrix::Ones(20, 4), y).empty());
  CHECK(oc::top_n_curve(Matrix::Ones(20, 4), y).best_size() == 0);
  CHECK(oc::forward_selection(copies, y).size() == 2);
  CHECK(gap(oc::top_n_curve(copies, y).predictability, Vector::Constant(150, single)) < 1e-6);
  CHECK(oc::forward_selection(noise, oc::Continuous(noise.col(2))).back().predictability >
        0.999999);
  CHECK(oc::top_n_curve(noise, oc::Continuous(noise.col(2))).best_size() == 1);
  CHECK(oc::forward_selection(oc::Random(2).normals(20, 300), y, 5).size() == 5);
  CHECK(oc::top_n_curve(copies, y, 7).ranking.size() == 7);
}

TEST_CASE("Selection ignores the thread count and can be cancelled", "[mixed]") {
  const auto cohort = oc::simulate_cohort({.samples = 90, .features = 2500});
  const auto path = [&](const oc::Run& run) {
    std::vector<double> values;
    for (const auto& step : oc::forward_selection(cohort.x, cohort.trait, oc::no_limit, run)) {
      values.push_back(step.predictability);
    }
    return values;
  };
  const auto curve = [&](const oc::Run& run) {
    return oc::top_n_curve(cohort.x, cohort.trait, oc::no_limit, run).predictability;
  };
  const int threads = GENERATE(2, 3);
  CHECK(path({.threads = threads}) == path({}));
  CHECK(curve({.threads = threads}) == curve({}));

  bool under_way = false;
  const oc::Run stopping{.threads = threads,
                         .progress = [&](const oc::Progress&) { under_way = true; },
                         .cancelled = [&] { return under_way; }};
  CHECK_THROWS_AS(path(stopping), oc::Cancelled);
  under_way = false;
  CHECK_THROWS_AS(curve(stopping), oc::Cancelled);
}

TEST_CASE("At the paper's size, nesting tells noise from signal", "[mixed]") {
  const auto recipe = oc::ForwardSelection{} | oc::Blup{};
  const oc::Run run{.threads = 2, .seed = 1};
  const auto noise =
      oc::simulate_cohort({.samples = 153, .features = 15'536, .heritability = 0}, run);
  const auto model = oc::fit(recipe, noise.x, noise.trait, run);
  CHECK(model.model().step<0>().steps.back().predictability > 0.98);
  CHECK(oc::r2(noise.trait, model.predict(noise.x)).value > 0.99);
  const oc::CrossValidation nested =
      oc::cross_validate(recipe, noise.x, noise.trait, oc::KFold{}, run);
  CHECK(nested.estimate.value < 0);
  CHECK(std::abs(oc::correlation(noise.trait.values(), nested.held_out_scores())) < 0.25);

  const auto planted = oc::simulate_cohort({.samples = 153, .features = 15'536}, run);
  const oc::CrossValidation found = oc::cross_validate(oc::RelapseTrait{} | recipe, planted.x,
                                                       planted.survival, oc::KFold{}, run);
  CHECK(found.beats_chance());
  CHECK(found.estimate.value > 0.6);
}

TEST_CASE("A patient's replicate does not vouch for a feature", "[mixed]") {
  const auto cohort = oc::simulate_cohort({.samples = 30, .features = 80});
  Indices twice = oc::index_range(0, 60);
  for (Index& i : twice) i %= 30;
  const oc::Features x = cohort.x.select_rows(twice);
  const oc::Continuous y = cohort.trait.select_rows(twice).grouped_by(twice);
  CHECK(oc::ForwardSelection{}.fit(x, y, {}).selected() ==
        oc::ForwardSelection{}.fit(cohort.x, cohort.trait, {}).selected());
  CHECK(oc::TopN{}.fit(x, y, {}).selected() ==
        oc::TopN{}.fit(cohort.x, cohort.trait, {}).selected());
}
