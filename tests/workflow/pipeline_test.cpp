#include <omicast/omicast.hpp>

#include "support/checks.hpp"
#include "support/toy_steps.hpp"

static_assert(oc::Predictor<oc::Blup, oc::Continuous> && !oc::Recipe<oc::Blup, oc::Survival>);
static_assert(oc::Selector<oc::TopN, oc::Continuous> && !oc::Predictor<oc::TopN, oc::Continuous>);
static_assert(oc::Transformer<oc::Standardize, oc::Binary> &&
              !oc::Selector<oc::Standardize, oc::Binary>);
static_assert(
    oc::Predictor<decltype(oc::ImputeMean{} | oc::RelapseTrait{} | oc::Blup{}), oc::Survival>);
static_assert(!oc::Recipe<decltype(oc::Blup{} | oc::Standardize{}), oc::Continuous>);

namespace {

oc::SimulatedCohort pipeline_cohort() {
  return oc::simulate_cohort({.samples = 60, .features = 40, .planted = 4});
}

}  // namespace

TEST_CASE("A pipeline equals its steps done by hand, however it is bracketed", "[workflow]") {
  const auto [x, y, label, survival, planted, effects, signal, variables] = pipeline_cohort();
  const Matrix z = oc::fit(oc::Standardize{}, x).transform(x).to_matrix();
  const auto screen = oc::fit(oc::Screen{.keep = 5}, z, y);
  const Vector expected = oc::fit(oc::Blup{}, screen.transform(z), y).predict(screen.transform(z));

  const auto model = oc::fit(oc::Standardize{} | oc::Screen{.keep = 5} | oc::Blup{}, x, y);
  CHECK(model.predict(x) == expected);
  CHECK(model.features() == screen.features());
  CHECK(model.model().step<1>().selected() == screen.features());
  CHECK(&model.model().step<2>() == &model.model().last());
  CHECK(oc::fit(oc::Standardize{} | (oc::Screen{.keep = 5} | oc::Blup{}), x, y).predict(x) ==
        expected);
}

TEST_CASE("A new cohort is matched by name and needs only the signature", "[workflow]") {
  const auto cohort = pipeline_cohort();
  const auto model =
      oc::fit(oc::Standardize{} | oc::Screen{.keep = 5} | oc::Blup{}, cohort.x, cohort.trait);
  Names names = model.feature_names();
  std::ranges::reverse(names);
  CHECK(model.predict(cohort.x.select_named(names)) == model.predict(cohort.x));
  CHECK(model.predict(cohort.x.to_matrix()) == model.predict(cohort.x));
  const std::string dropped = names.back();
  names.pop_back();
  check_refused([&] { (void)model.predict(cohort.x.select_named(names)); },
                {"lacks 1 of the model's 5", dropped});
  check_refused([&] { (void)model.predict(Matrix::Ones(2, 5)); }, {"columns in x is 5", "40"});
  check_refused([&] { oc::fit(oc::Blup{}, cohort.x.to_matrix().transpose(), cohort.trait); },
                {"40 rows", "60 samples"});
}

TEST_CASE("Covariates pass a step by and are not shrunk", "[workflow]") {
  const auto cohort = pipeline_cohort();
  Matrix x(60, 41);
  x << oc::Random(9).normals(60, 1), cohort.x.to_matrix();
  const auto fit_with = [&](double effect) {
    const oc::Continuous y(cohort.trait.values() + effect * x.col(0));
    return oc::fit(oc::on_columns(oc::index_range(1, 40), oc::Standardize{}) |
                       oc::Screen{.keep = 3} | oc::Blup{},
                   x, y);
  };
  CHECK(fit_with(0).features().size() == 4);
  CHECK(fit_with(0).features().back() == 0);
  CHECK(gap(fit_with(2).model().last().coefficients - fit_with(0).model().last().coefficients,
            vec({0, 0, 0, 2})) < 1e-9);
}

TEST_CASE("Blocks are selected apart and then joined", "[workflow]") {
  const auto cohort = pipeline_cohort();
  const auto part = [&](Index first, Index count) {
    return cohort.x.select_columns(oc::index_range(first, count));
  };
  const auto chosen_in = [&](const oc::Features& block) {
    Names names =
        oc::fit(oc::ForwardSelection{}, oc::with_covariates(block, part(39, 1)), cohort.trait)
            .feature_names();
    names.pop_back();
    return names;
  };
  Names expected = chosen_in(part(0, 25));
  for (const std::string& name : chosen_in(part(25, 14))) expected.push_back(name);
  expected.emplace_back("gene40");
  const oc::Features x =
      oc::with_covariates(oc::join_blocks({part(0, 25), part(25, 14)}), part(39, 1));
  const auto model = oc::fit(oc::each_block(oc::ForwardSelection{}) | oc::Blup{}, x, cohort.trait);
  CHECK(model.feature_names() == expected);
  CHECK(model.predict(x.select_named(expected)) == model.predict(x));
}

TEST_CASE("A training step changes training only", "[workflow]") {
  const oc::Survival y({1, 2, 9, 4}, {1, 0, 0, 1});
  const Vector scores =
      oc::fit(oc::RelapseTrait{} | toy::Mean{}, Matrix::Ones(4, 1), y).predict(Matrix::Ones(4, 1));
  CHECK(gap(scores, Vector::Constant(4, (0.8 + 0 + 0.2) / 3)) < 1e-15);
}

TEST_CASE("Erased recipes behave as the recipes inside", "[workflow]") {
  const auto cohort = pipeline_cohort();
  const oc::AnyTransformer<oc::Continuous> screen = oc::Screen{.keep = 5};
  const std::vector<oc::AnyPredictor<oc::Continuous>> methods{screen | oc::Blup{}, oc::Blup{}};
  const auto plain = oc::fit(oc::Screen{.keep = 5} | oc::Blup{}, cohort.x, cohort.trait);
  const auto erased = oc::fit(methods[0], cohort.x, cohort.trait);
  CHECK(erased.predict(cohort.x) == plain.predict(cohort.x));
  CHECK(erased.features() == plain.features());
  CHECK(erased.model().as<oc::BlupModel>() == nullptr);
  CHECK(oc::fit(methods[1], cohort.x, cohort.trait).model().as<oc::BlupModel>() != nullptr);
}

TEST_CASE("A panel selects by name", "[workflow]") {
  const auto cohort = pipeline_cohort();
  CHECK(oc::fit(oc::Panel{{"gene07", "gene02", "gene07"}}, cohort.x).features() == Indices{6, 1});
  check_refused([&] { oc::fit(oc::Panel{{"TP53"}}, cohort.x); }, {"lacks 'TP53'"});
}

TEST_CASE("A covariate without a name leaves the genes matched by name", "[workflow]") {
  const auto cohort = pipeline_cohort();
  const Vector age = oc::Random(1).normals(60, 1);
  const auto model = oc::fit(oc::Blup{}, oc::with_covariates(cohort.x, age), cohort.trait);
  const oc::Features shuffled = cohort.x.select_columns(oc::Random(2).permutation(40));
  CHECK(model.predict(oc::with_covariates(shuffled, age)) ==
        model.predict(oc::with_covariates(cohort.x, age)));
}

TEST_CASE("A selector on nothing but covariates is refused", "[workflow]") {
  const auto cohort = pipeline_cohort();
  const auto twice =
      oc::on_columns({0, 1}, oc::Screen{.keep = 1}) | oc::on_columns({5, 6}, oc::Screen{.keep = 1});
  check_refused([&] { oc::fit(twice, cohort.x, cohort.trait); }, {"each_block"});
}
