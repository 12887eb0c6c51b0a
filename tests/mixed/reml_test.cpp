#include <omicast/mixed/blup.hpp>
#include <omicast/mixed/reml.hpp>
#include <omicast/simulate/cohort.hpp>

#include "support/naive_mixed.hpp"

TEST_CASE("REML, ML and BLUP agree with rrBLUP", "[mixed]") {
  const Index width = GENERATE(60, 15);
  const std::string method = GENERATE("REML", "ML");
  const std::string name = method + std::to_string(width);
  CAPTURE(name);
  const Matrix markers = reference("markers", 60).leftCols(width);
  const Matrix covariates = reference("covariates", 2);
  const oc::Continuous y(reference("trait"));
  const oc::Likelihood kind = method == "ML" ? oc::Likelihood::ml : oc::Likelihood::reml;
  const oc::Features x = oc::with_covariates(markers, covariates);
  for (const oc::MixedModel& model :
       {oc::MixedModel(x, y), oc::MixedModel(oc::linear_kernel(x), y, covariates)}) {
    const oc::MixedFit fit = oc::reml(model, kind);
    CHECK(gap(vec({fit.va, fit.ve, fit.log_likelihood}), reference(name + ".components")) < 1e-4);
    CHECK(gap(fit.fixed_effects, reference(name + ".fixed")) < 1e-4);
    CHECK(gap(fit.random_effects, reference(name + ".random")) < 1e-4);
    CHECK(gap(fit.heritability, fit.va / (fit.va + fit.ve)) < 1e-12);
  }
  const auto blup = oc::fit(oc::Blup{.likelihood = kind}, x, y);
  const oc::MixedFit fit = oc::reml(oc::MixedModel(x, y), kind);
  CHECK(gap(blup.model().coefficients.head(width), reference(name + ".effects")) < 1e-4);
  CHECK(gap(blup.predict(x),
            (fit.random_effects + naive::ab(covariates, fit.fixed_effects.tail(2))).array() +
                fit.fixed_effects[0]) < 1e-10);
}

TEST_CASE("The banded likelihood equals the eigendecomposition at any shape", "[mixed]") {
  const auto [samples, features, fixed] = GENERATE(table<Index, Index, Index>({{4, 3, 0},
                                                                               {9, 1, 1},
                                                                               {30, 19, 3},
                                                                               {45, 200, 11},
                                                                               {130, 70, 0},
                                                                               {230, 300, 2},
                                                                               {520, 90, 1},
                                                                               {640, 700, 0}}));
  CAPTURE(samples, features);
  const auto cohort = oc::simulate_cohort({.samples = samples, .features = features, .planted = 1});
  const Matrix covariates = oc::Random(1).normals(samples, fixed);
  const oc::Features x = oc::with_covariates(cohort.x, covariates);
  const naive::Model expected(naive::kernel(cohort.x.to_matrix()), cohort.trait.values(),
                              covariates);
  const oc::MixedFit fit = oc::reml(oc::MixedModel(x, cohort.trait));
  CHECK(gap(fit.heritability, 1 - 1 / (1 + expected.reml_lambda())) < 1e-6);
  CHECK(gap(fit.weights, naive::ab(expected.p(fit.lambda), expected.y)) < 1e-9);
  const oc::Run threads{.threads = 3};
  CHECK(oc::reml(oc::MixedModel(x, cohort.trait, oc::Scaling::z_score, threads),
                 oc::Likelihood::reml, threads)
            .weights == fit.weights);
}

TEST_CASE("REML finds the global optimum where there are several", "[mixed]") {
  int with_several = 0;
  for (int seed = 0; seed < 300; ++seed) {
    // Widely spread eigenvalues and few samples make the likelihood bumpy.
    oc::Random random(seed);
    const Vector scales = (3 * random.normals(8, 1)).array().exp();
    const Matrix k = Matrix(scales.asDiagonal()) / scales.mean();
    const Vector y = random.normals(8, 1).array() * random.normals(8, 1).array().exp();
    const oc::MixedModel model(oc::Kernel(k), oc::Continuous{y});
    CHECK(gap(std::log(oc::reml(model).lambda), std::log(naive::Model(k, y, {}).reml_lambda())) <
          1e-4);
    int minima = 0;
    const Vector curve = oc::detail::band_likelihood(model, {}).restricted_deviance(
        oc::detail::grid_points().array().exp(), {});
    oc::detail::for_each_promising_minimum(curve, oc::infinity, [&](Index) { ++minima; });
    with_several += minima > 1 ? 1 : 0;
  }
  CHECK(with_several > 30);
}

TEST_CASE("A variance at its boundary is a status, with finite predictions", "[mixed]") {
  const Matrix x = oc::Random(1).normals(30, 50);
  const Eigen::SelfAdjointEigenSolver<Matrix> eigen(naive::kernel(x));
  const auto top = oc::fit(oc::Blup{}, x, oc::Continuous(eigen.eigenvectors().col(29)));
  CHECK(top.model().variance.boundary == oc::Boundary::upper);
  CHECK(gap(top.predict(x), eigen.eigenvectors().col(29)) < 1e-4);
  CHECK(oc::fit(oc::Blup{}, x, oc::Continuous(eigen.eigenvectors().col(1)))
            .model()
            .variance.boundary == oc::Boundary::lower);
}

TEST_CASE("Without a varying feature, BLUP is the mean", "[mixed]") {
  const Matrix x = Matrix::Constant(4, GENERATE(0, 1, 9), 0.1);
  const auto model = oc::fit(oc::Blup{}, x, oc::Continuous({1, 2, 3, 6}));
  CHECK(gap(model.predict(x), Vector::Constant(4, 3)) < 1e-14);
  CHECK(model.model().variance.heritability == 0);
  CHECK(model.model().constant_columns == x.cols());
  CHECK(model.features().empty());
}

TEST_CASE("The units of the kernel, the features and the trait change nothing else", "[mixed]") {
  const auto cohort = oc::simulate_cohort({.samples = 50, .features = 60});
  const oc::Kernel k = oc::linear_kernel(cohort.x);
  const oc::MixedFit fit = oc::reml({k, cohort.trait});
  const oc::MixedFit scaled =
      oc::reml({oc::Kernel(1e9 * k.matrix()), oc::Continuous(1e-6 * cohort.trait.values())});
  CHECK(gap(vec({scaled.heritability, 1e21 * scaled.va}), vec({fit.heritability, fit.va})) < 1e-9);
  const Matrix moved = 1e-8 * (cohort.x.to_matrix().array() + 1e4);
  CHECK(gap(oc::fit(oc::Blup{}, moved, cohort.trait).predict(moved),
            oc::fit(oc::Blup{}, cohort.x, cohort.trait).predict(cohort.x)) < 1e-8);
}

TEST_CASE("Bad kernels and traits are refused", "[mixed]") {
  const oc::Continuous y({1, 2, 4, 3});
  Matrix k = Matrix::Identity(4, 4);
  k(0, 1) = 1.2;
  check_refused([&] { oc::Kernel{k}; }, {"(1, 0)", "equal"});
  k(1, 0) = 1.2;
  check_refused([&] { oc::reml({oc::Kernel(k), y}); }, {"negative eigenvalue"});
  check_refused([&] { oc::reml({oc::Kernel(-k), y}); }, {"negative eigenvalue"});
  k(2, 2) = oc::undefined;
  check_refused([&] { oc::Kernel{k}; }, {"finite"});
  check_refused([&] { oc::MixedModel(k, y); }, {"NaN", "sample 2", "feature 2"});
  check_refused([&] { oc::MixedModel(Matrix::Ones(4, 1), oc::Continuous({0.1, 0.1, 0.1, 0.1})); },
                {"y is constant"});
  check_refused([&] { oc::MixedModel(Matrix::Ones(2, 1), oc::Continuous({1, 2})); },
                {"2 samples", "at least 3"});
  check_refused([&] { oc::linear_kernel(Matrix::Ones(20'001, 1)); }, {"20001", "limit"});
}
