#include "support/checks.hpp"

namespace {

/// The cohort of reference/make_prediction.R.
struct PredictionCohort {
  Matrix all = reference("x", 100, "prediction");
  Vector trait = reference("y", 1, "prediction");
  Matrix x = all.topRows(80);
  Matrix fresh = all.bottomRows(60);
  oc::Continuous y{trait.head(80)};

  [[nodiscard]] oc::Features in_blocks(Index first, Index second) const {
    return oc::join_blocks({x.leftCols(first), x.middleCols(first, second)});
  }
};

}  // namespace

TEST_CASE("PLS agrees with R's pls", "[regression]") {
  const PredictionCohort c;
  const Matrix expected = reference("pls", 8, "prediction");
  for (Index k = 1; k <= 8; ++k) {
    CHECK(gap(oc::Pls{k}.fit(c.x, c.y, {}).predict(c.fresh), expected.col(k - 1)) < 1e-9);
  }

  // Few products are made by passes over the features, and many from their kernel.
  const oc::detail::FeatureProducts kernel("test", c.x, oc::Scaling::z_score, GENERATE(1, 100), 1,
                                           {});
  std::vector<oc::detail::PlsSolver> solvers;
  for (Index fold = 0; fold < 4; ++fold) {
    Indices held_out = oc::index_range(0, 80);
    std::erase_if(held_out, [&](Index i) { return i % 4 != fold; });
    solvers.emplace_back(oc::detail::Trait("test", c.y, {}), kernel, held_out);
  }
  for (const double error : Vector(reference("pls.errors", 1, "prediction"))) {
    oc::detail::add_components(kernel, solvers, {});
    double squares = 0;
    for (const auto& solver : solvers) squares += solver.held_out_squares();
    CHECK(gap(squares / 80, error) < 1e-9);
  }
}

TEST_CASE("PLS with every component is least squares, covariates and all", "[regression]") {
  const PredictionCohort c;
  const oc::Features x = oc::with_covariates(c.x.leftCols(5), c.x.middleCols(5, 2));
  const oc::PlsModel model = oc::Pls{.components = 40}.fit(x, c.y, {});
  CHECK(model.components == 5);
  const oc::detail::CovariateBasis least_squares("test", x, 80);
  CHECK(gap(model.predict(x), c.y.values() - least_squares.residual(c.y.values())) < 1e-8);
  CHECK(gap(oc::Pls{0}.fit(c.x, c.y, {}).predict(c.fresh),
            Vector::Constant(60, c.y.values().mean())) < 1e-12);
}

TEST_CASE("Support-vector regression agrees with kernlab", "[regression]") {
  const PredictionCohort c;
  const auto rbf = oc::Svr{.cost = 2, .gamma = 0.5, .tolerance = 1e-9}.fit(c.x, c.y, {});
  CHECK(rbf.converged);
  CHECK(gap(rbf.predict(c.fresh), reference("svr.rbf", 1, "prediction")) < 1e-6);
  const oc::Svr polynomial{
      .kernel = oc::KernelKind::polynomial, .cost = 2, .degree = 2, .tolerance = 1e-9};
  CHECK(gap(polynomial.fit(c.x, c.y, {}).predict(c.fresh),
            reference("svr.polynomial", 1, "prediction")) < 1e-6);
  // No error is worth a weight, so the prediction is a constant.
  CHECK(oc::Svr{.epsilon = 10}.fit(c.x, c.y, {}).weights.size() == 0);
  check_refused([&] { (void)oc::Svr{.gamma = -1}.fit(c.x, c.y, {}); }, {"gamma is -1"});
}

TEST_CASE("Tuning finds the kernel that a curved trait needs", "[regression]") {
  const Matrix x = oc::Random(1).normals(300, 3);
  const oc::Continuous y(x.col(0).cwiseProduct(x.col(1)));
  const auto model = oc::Svr{.kernel = oc::KernelKind::polynomial}.fit(
      x.topRows(150), y.select_rows(oc::index_range(0, 150)), {});
  CHECK(model.shape.parameter > 1);
  CHECK(oc::r2(y, model.predict(x)).value > 0.95);
}

TEST_CASE("BayesB samples the posterior that BGLR does", "[regression]") {
  const PredictionCohort c;
  const auto model = oc::BayesB{.sweeps = 6000, .chains = 3}.fit(c.x, c.y, {.threads = 2});
  CHECK(model.converged());
  CHECK(model.ve.effective_draws > 500);
  CHECK(gap(model.ve.mean, reference("bayes_b.ve", 1, "prediction")(0)) < 0.05);
  CHECK(gap(model.predict(c.fresh), reference("bayes_b.scores", 1, "prediction")) < 0.02);
  CHECK(gap(model.inclusion, reference("bayes_b.inclusion", 1, "prediction")) < 0.08);

  const Matrix errors = reference("bayes_b.errors", 1, "prediction");
  const double error =
      (oc::BayesB{}.fit(c.x, c.y, {}).predict(c.fresh) - c.trait.tail(60)).squaredNorm() / 60;
  CHECK(error >= errors.minCoeff());
  CHECK(error <= errors.maxCoeff());
}

TEST_CASE("Chain diagnostics tell stuck chains from mixing ones", "[regression]") {
  Matrix draws = oc::Random(1).normals(4000, 4);
  CHECK(gap(oc::summarize_chains(draws).r_hat, 1) < 0.005);
  // An autoregression of 0.8 is worth (1 - 0.8) / (1 + 0.8) of its length.
  for (Index i = 1; i < draws.rows(); ++i) draws.row(i) += 0.8 * draws.row(i - 1);
  CHECK(gap(oc::summarize_chains(draws).effective_draws, 16'000.0 / 9) < 0.15);
  draws.col(0).array() += 3;
  CHECK(oc::summarize_chains(draws).r_hat > 1.1);
}

TEST_CASE("Variances by block agree with gaston", "[regression]") {
  const PredictionCohort c;
  for (const auto& [name, x] :
       {std::pair("blocks.wide", c.in_blocks(20, 80)), {"blocks.tall", c.in_blocks(3, 27)}}) {
    const oc::BlockFit found = oc::block_reml(x, c.y);
    CHECK(found.converged);
    CHECK(gap(vec({found.variances()[0], found.variances()[1], found.fit.ve}),
              reference(name, 1, "prediction")) < 1e-4);

    // The model's coefficients are the fit, and PRESS is that of refitting with the same variances.
    CHECK(gap(oc::BlockBlup{}.fit(x, c.y, {}).predict(x),
              found.fit.random_effects.array() + found.fit.fixed_effects[0]) < 1e-8);
    const Matrix v = found.fit.lambda * found.mixed.kernel_times(Matrix::Identity(80, 80)) +
                     Matrix::Identity(80, 80);
    const Matrix inverse = oc::detail::partial_inverse(v.bottomRightCorner(79, 79)).inverse;
    const Vector others = c.y.values().tail(79);
    const double mean = (inverse * others).sum() / inverse.sum();
    const double left_out =
        mean + v.col(0).tail(79).dot(inverse * (others.array() - mean).matrix());
    CHECK(gap(oc::press(found.mixed, found.fit.lambda).predictions[0], left_out) < 1e-8);
  }
}

TEST_CASE("A block of noise, a constant block and a repeated block do no harm", "[regression]") {
  const PredictionCohort c;
  const Matrix signal = c.x.leftCols(4);
  const Vector alone = oc::Blup{}.fit(signal, c.y, {}).predict(signal);
  for (const Matrix& other : {Matrix(Matrix::Ones(80, 70)), signal}) {
    const oc::Features x = oc::join_blocks({signal, other});
    CHECK(gap(oc::BlockBlup{}.fit(x, c.y, {}).predict(x), alone) < 1e-6);
  }
  const oc::Features drowned = oc::join_blocks({signal, oc::Random(1).normals(80, 600)});
  CHECK(oc::cross_validate(oc::BlockBlup{}, drowned, c.y, oc::KFold{4}).estimate.value >
        oc::cross_validate(oc::Blup{}, drowned, c.y, oc::KFold{4}).estimate.value + 0.2);
}

TEST_CASE("BayesB goes on until its chains agree", "[regression]") {
  const auto cohort = oc::simulate_cohort({.samples = 400, .features = 800});
  // About every other seed needs more than one round.
  oc::Run run{.threads = 2};
  while (run.seed < 20 && oc::BayesB{.sweeps = 1500}.fit(cohort.x, cohort.trait, run).converged()) {
    ++run.seed;
  }
  CHECK(run.seed < 20);
  CHECK(oc::BayesB{}.fit(cohort.x, cohort.trait, run).converged());
}
