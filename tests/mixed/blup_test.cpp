#include <omicast/omicast.hpp>

#include "support/naive_mixed.hpp"

TEST_CASE("Kernels follow their definitions, whatever the thread count", "[mixed]") {
  const Matrix x = oc::Random(1).normals(12, 5000);
  const oc::Kernel k = oc::linear_kernel(x);
  CHECK(gap(k.matrix(), naive::kernel(x)) < 1e-13);
  CHECK(oc::linear_kernel(x, oc::Scaling::z_score, {.threads = 3}).matrix() == k.matrix());
  const Matrix z = naive::z_scores(x) / std::sqrt(5000.0 * 11 / 12);
  CHECK(gap(oc::gaussian_kernel(k, 0.7).matrix()(2, 5),
            std::exp(-0.7 * (z.row(2) - z.row(5)).squaredNorm())) < 1e-13);
  CHECK(gap(oc::polynomial_kernel(k, 3, 2).matrix()(2, 5),
            std::pow(z.row(2).dot(z.row(5)) + 2, 3)) < 1e-13);
}

TEST_CASE("A kernel is right at the edges of its tiles and panels", "[mixed]") {
  const Index samples = GENERATE(2, 23, 24, 25);
  const Index features = GENERATE(1, 2, 127, 128, 129, 256);
  const Matrix x = oc::Random(1).normals(samples, features);
  CHECK(gap(oc::linear_kernel(x).matrix(), naive::kernel(x)) < 1e-13);
}

TEST_CASE("PRESS equals refitting without each sample or fold", "[mixed]") {
  const Index features = GENERATE(3, 14, 80);
  const double lambda = GENERATE(0.01, 2.0, 2e4);
  const auto cohort = oc::simulate_cohort({.samples = 36, .features = features, .planted = 2});
  const Matrix covariates = oc::Random(1).normals(36, 2);
  const oc::MixedModel model(oc::with_covariates(cohort.x, covariates), cohort.trait);
  const naive::Model expected(naive::kernel(cohort.x.to_matrix()), cohort.trait.values(),
                              covariates);

  const oc::Press single = oc::press(model, lambda);
  for (Index i = 0; i < 36; ++i) {
    CHECK(gap(single.predictions[i], expected.predict({i}, lambda)[0]) < 1e-8);
  }
  CHECK(gap(single.predictability, oc::r2(cohort.trait, single.predictions).value) < 1e-12);

  const oc::Splits splits = oc::KFold{.folds = 4}.split(cohort.trait, 1);
  const Vector folded = oc::k_fold_press(model, lambda, splits).predictions;
  for (const oc::Split& split : splits) {
    CHECK(gap(oc::detail::pick(folded, split.test), expected.predict(split.test, lambda)) < 1e-8);
  }

  const Matrix hat = lambda * naive::ab(expected.k, naive::inverse(expected.v(lambda)));
  const Vector errors =
      naive::ab(expected.p(lambda), expected.y).array() / (1 - hat.diagonal().array());
  CHECK(gap(oc::published_hat_press(model, lambda).predictions, expected.y - errors) < 1e-6);
}

TEST_CASE("On noise the published hat form flatters and the exact form does not", "[mixed]") {
  const oc::MixedModel model(oc::Random(1).normals(60, 3000),
                             oc::Continuous(oc::Random(2).normals(60, 1)));
  CHECK(oc::published_hat_press(model, std::exp(10)).predictability > 0.99);
  CHECK(oc::press(model, std::exp(10)).predictability < 0.02);
  CHECK(oc::press(model, 0).correlation < -0.999);
}

TEST_CASE("The only sample of a factor level is not predicted, and spoils nothing", "[mixed]") {
  const auto cohort = oc::simulate_cohort({.samples = 30, .features = 25});
  const oc::Features x = oc::with_covariates(cohort.x, Vector::Unit(30, 4));
  const oc::Press result = oc::press(x, cohort.trait);
  CHECK(result.predictions.array().isNaN().count() == 1);
  CHECK(gap(oc::top_n_curve(x, cohort.trait).predictability[24], result.predictability) < 1e-6);
  const oc::Splits splits = oc::KFold{.folds = 5}.split(cohort.trait, 0);
  CHECK(oc::k_fold_press({x, cohort.trait}, 1, splits).predictions.array().isNaN().count() == 6);
}

TEST_CASE("Predictions and their variances follow the kriging formulas", "[mixed]") {
  const auto cohort =
      oc::simulate_cohort({.samples = 40, .features = GENERATE(8, 300), .planted = 3});
  const Matrix covariates = oc::Random(1).normals(40, 1);
  const Indices test{3, 11, 39};
  const Indices train = oc::complement(test, 40);
  const oc::Features x = oc::with_covariates(cohort.x, covariates);
  const oc::MixedModel model(x.select_rows(train), cohort.trait.select_rows(train));
  const oc::VarianceComponents components{.lambda = 1.5, .va = 0.6, .ve = 0.4};
  const oc::Prediction prediction = oc::blup(model, components, x.select_rows(test));

  const Matrix z =
      oc::fit(oc::Standardize{}, cohort.x.select_rows(train)).transform(cohort.x).to_matrix();
  const naive::Model all(naive::abt(z, z) / (static_cast<double>(z.cols()) * 36 / 37),
                         cohort.trait.values(), covariates);
  CHECK(gap(prediction.mean, all.predict(test, 1.5)) < 1e-10);
  // The errors in predicting the observations have the covariance ve (P_BB)^-1.
  const Matrix errors = 0.4 * naive::inverse(oc::detail::pick_block(all.p(1.5), test, test));
  CHECK(gap(prediction.variance.array() + 0.4, errors.diagonal()) < 1e-10);
}

TEST_CASE("BLUP from a given kernel equals the textbook refit in each fold", "[mixed]") {
  const auto cohort = oc::simulate_cohort({.samples = 40, .features = 60});
  const Matrix covariates = oc::Random(1).normals(40, 1);
  const oc::Kernel k = oc::gaussian_kernel(oc::linear_kernel(cohort.x));
  const oc::Features x = oc::with_covariates(oc::kernel_samples(k), covariates);
  const naive::Model all(k.matrix(), cohort.trait.values(), covariates);
  for (const auto& fold :
       oc::cross_validate(oc::KernelBlup{k}, x, cohort.trait, oc::KFold{.folds = 4}).folds) {
    const Indices train = oc::complement(fold.test, 40);
    const naive::Model known(k.select(train).matrix(), oc::detail::pick(all.y, train),
                             oc::detail::pick_block(covariates, train, {0}));
    CHECK(gap(fold.scores, all.predict(fold.test, known.reml_lambda())) < 1e-6);
  }
  check_refused([&] { oc::fit(oc::KernelBlup{k}, cohort.x, cohort.trait); }, {"kernel_samples"});
  check_refused([&] { oc::fit(oc::KernelBlup{k}, covariates, cohort.trait); },
                {"must number samples"});
}

TEST_CASE("One kernel for all folds equals a refit in each", "[mixed]") {
  const auto cohort = oc::simulate_cohort({.samples = 40, .features = 150});
  const oc::Features x = oc::with_covariates(cohort.x, oc::Random(1).normals(40, 1));
  const oc::Blup recipe{.scaling = oc::Scaling::center,
                        .likelihood = GENERATE(oc::Likelihood::reml, oc::Likelihood::ml)};
  const oc::Splits splits = oc::KFold{.folds = 4}.split(cohort.trait, 0);
  const auto shared = recipe.predict_folds(x, cohort.trait, splits, {});
  const auto plain = oc::refit_folds(recipe, x, cohort.trait, splits, {});
  for (Index s = 0; s < 4; ++s) {
    CHECK(gap(shared[s].scores, plain[s].scores) < 1e-8);
    CHECK(shared[s].uses == plain[s].uses);
  }
}

TEST_CASE("The planted panel beats random ones", "[mixed]") {
  const auto cohort = oc::simulate_cohort({.samples = 80, .features = 500, .planted = 5});
  const Vector random =
      oc::random_panel_predictability(cohort.x, cohort.trait, {.size = 5, .count = 30});
  CHECK(oc::panel_press(cohort.x, cohort.trait, cohort.planted).predictability > random.maxCoeff());
  CHECK(random.mean() < 0.1);
  CHECK(oc::random_panel_predictability(cohort.x, cohort.trait, {.size = 5, .count = 30},
                                        {.threads = 3}) == random);
}

TEST_CASE("A refitted panel scores no sample by its own outcome", "[mixed]") {
  const auto cohort = oc::simulate_cohort({.samples = 80, .features = 20});
  const auto training = oc::RelapseTrait{}.training_set(cohort.survival, {});
  const Indices others = oc::complement(training.rows, 80);
  REQUIRE_FALSE(others.empty());
  const Vector scores = oc::refitted_scores(cohort.x, training);
  const oc::Features known = cohort.x.select_rows(training.rows);
  CHECK(gap(oc::detail::pick(scores, training.rows),
            oc::press(known, training.outcome).predictions) < 1e-12);
  CHECK(gap(oc::detail::pick(scores, others),
            oc::fit(oc::Blup{}, known, training.outcome).predict(cohort.x.select_rows(others))) <
        1e-12);
}

TEST_CASE("PRESS leaves out a patient's samples together", "[mixed]") {
  const Matrix x = oc::Random(1).normals(30, 200).replicate(2, 1);
  const oc::Continuous y(oc::Random(2).normals(30, 1).replicate(2, 1));
  Indices patient = oc::index_range(0, 60);
  for (Index& p : patient) p %= 30;
  CHECK(oc::press(x, y).predictability > 0.99);
  CHECK(oc::press(x, y.grouped_by(patient)).predictability < 0.1);
}
