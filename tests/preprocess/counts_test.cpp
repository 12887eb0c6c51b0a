#include <omicast/omicast.hpp>

#include "support/checks.hpp"

namespace {

Matrix counts_named(const std::string& name) { return reference(name + ".counts", 90, "counts"); }

}  // namespace

TEST_CASE("TMM factors are edgeR's, ties and sparse tables too", "[preprocess]") {
  const std::string name = GENERATE("deep", "shallow", "sparse");
  const oc::LibrarySizes sizes = oc::tmm(counts_named(name), {}, {.threads = 3});
  CHECK(gap(sizes.factors, reference(name + ".factors", 1, "counts")) < 1e-12);
  CHECK(sizes.totals == counts_named(name).rowwise().sum());
}

TEST_CASE("The count recipes agree with edgeR", "[preprocess]") {
  const Matrix x = counts_named("deep");
  const auto gap_to = [&](const oc::PerMillion& model, const std::string& name) {
    return gap(model.transform(x).to_matrix().leftCols(3), reference("deep." + name, 3, "counts"));
  };
  CHECK(gap_to(oc::Cpm::fit(x, {}), "cpm") < 1e-12);
  CHECK(gap_to(oc::LogCpm{}.fit(x, {}), "log_cpm") < 1e-12);
  CHECK(gap_to(oc::Tmm{.reference = oc::TmmReference::sample}.fit(x, {}), "tmm_log_cpm") < 1e-12);
  CHECK(gap_to(oc::Tmm{.log = false}.fit(x.topRows(10), {}), "pooled_cpm") < 1e-12);
  const Vector expressed = reference("deep.expressed", 1, "counts");
  CHECK(oc::KeepExpressed{}.fit(x, {}).selected() == Indices(expressed.begin(), expressed.end()));
}

TEST_CASE("TMM undoes depth and a gene that takes over, and holds no patient", "[preprocess]") {
  const Matrix x = counts_named("deep");
  const oc::PerMillion model = oc::Tmm{.log = false}.fit(x, {});
  Matrix sample = 3 * model.reference.transpose();
  sample(0, 0) = 10 * sample.sum();
  const Matrix expected = 1e6 * model.reference.transpose() / model.reference.sum();
  CHECK(gap(model.transform(sample).to_matrix().rightCols(89), expected.rightCols(89)) < 1e-12);
  for (Index i = 0; i < x.rows(); ++i) CHECK(oc::correlation(x.row(i), model.reference) < 0.999);
}

TEST_CASE("TMM finds a ratio that most genes share, however it is rounded", "[preprocess]") {
  for (int k = 1; k <= 200; ++k) {
    const Vector reference = Vector::LinSpaced(90, 1, 1 + (0.37 * k));
    Matrix sample = 3 * reference.transpose();
    sample(0, 0) = 10 * sample.sum();
    const oc::LibrarySizes sizes = oc::library_sizes(sample, reference);
    REQUIRE(gap(sizes.totals[0] * sizes.factors[0] / reference.sum(), 3) < 1e-12);
  }
}

TEST_CASE("Library sizes are no part of a signature, and covariates none of a library",
          "[preprocess]") {
  const Matrix counts = counts_named("deep");
  const Vector age = Vector::LinSpaced(14, -3, 70);
  const oc::Features x = oc::with_covariates(counts, age);
  CHECK(oc::Cpm::fit(x, {}).transform(x).to_matrix().leftCols(90) ==
        oc::Cpm::fit(counts, {}).transform(counts).to_matrix());
  CHECK(oc::Tmm{}.fit(x, {}).transform(x).column(90) == age);

  const auto recipe = oc::Tmm{} | oc::Screen{.keep = 2} | oc::Blup{};
  const auto model = oc::fit(recipe, counts, oc::Continuous(age));
  CHECK(model.features().size() == 2);
  CHECK(model.needed_features().size() == 90);
  CHECK(gap(oc::cross_validate(recipe, counts, oc::Continuous(age), oc::KFold{.folds = 3})
                .selection_frequency.sum(),
            2) < 1e-12);
}

TEST_CASE("Logged values and empty libraries are refused", "[preprocess]") {
  const Matrix logged{{1, 2}, {3, -0.5}};
  check_refused([&] { oc::fit(oc::Log2{}, logged); }, {"-0.5", "already logged"});
  check_refused([&] { oc::fit(oc::LogCpm{}, logged); }, {"sample 1, feature 1", "already logged"});
  check_refused([] { oc::tmm(Matrix{{1, 2}, {0, 0}}); }, {"sample 1 sum to 0"});
  check_refused([] { oc::fit(oc::Cpm{}, Matrix{{1, oc::undefined}}); }, {"missing"});
}

TEST_CASE("The values tell their scale", "[preprocess]") {
  const Matrix normal = oc::Random(1).normals(20, 300);
  const Matrix amounts = (2 * normal.row(0).replicate(20, 1) + 0.3 * normal).array().exp() * 50;
  CHECK(oc::guess_scale(amounts.array().round().matrix()) == oc::Scale::counts);
  CHECK(oc::guess_scale(amounts) == oc::Scale::linear);
  CHECK(oc::guess_scale(amounts.array().log1p().matrix()) == oc::Scale::log);
  CHECK(oc::guess_scale(1000 * normal) == oc::Scale::log);
  CHECK(oc::guess_scale((100 * normal.array() + 5000).matrix()) == oc::Scale::log);
}

TEST_CASE("A scale differs if most features do", "[preprocess]") {
  const auto named = [](const Matrix& x) {
    return oc::Features::owning(x).with_feature_names(oc::Axis(x.cols()).names());
  };
  const oc::CohortProfile training = oc::cohort_profile(named(oc::Random(1).normals(100, 80)));
  Matrix fresh = oc::Random(2).normals(GENERATE(1, 30), 80);
  fresh.leftCols(10).array() += 20;
  CHECK_FALSE(oc::compare_scale(named(fresh), training).differs);
  CHECK(oc::compare_scale(named(fresh.array() + 3), training).differs);
  CHECK(oc::compare_scale(named(fresh.array() + 0.7), training).differs == (fresh.rows() > 1));
  CHECK(oc::compare_scale(named(fresh / 5), training).differs == (fresh.rows() > 1));
  fresh.row(0).array() += 5;
  CHECK(oc::compare_scale(named(fresh), training).outliers == Indices{0});
}

TEST_CASE("Natural logs are told from log2 where features lie at many levels", "[preprocess]") {
  const auto cohort = [](std::uint64_t seed, double unit) {
    const Matrix levels = Vector::LinSpaced(200, -6, 6).transpose().replicate(60, 1);
    return oc::Features(Matrix(unit * (levels + 2 * oc::Random(seed).normals(60, 200))))
        .with_feature_names(oc::Axis(200).names());
  };
  const oc::CohortProfile training = oc::cohort_profile(cohort(1, 1));
  CHECK_FALSE(oc::compare_scale(cohort(2, 1), training).differs);
  const oc::ScaleCheck check = oc::compare_scale(cohort(2, std::numbers::ln2), training);
  CHECK(check.differs);
  CHECK(gap(check.slope, std::numbers::ln2) < 0.03);
}
