#include "support/checks.hpp"
#include "support/toy_steps.hpp"

namespace {

/// Refuses to be fitted to so many samples.
struct Fussy : toy::UseColumn {
  Index refused = 0;

  [[nodiscard]] auto fit(const oc::Features& x, const oc::Run& run) const {
    if (x.rows() >= refused) throw std::runtime_error("too many");
    return toy::UseColumn::fit(x, run);
  }
};

template <oc::Outcome Y>
void check_compare_is_invisible(const oc::Features& x, const Y& y) {
  const std::vector<oc::Method<Y>> methods{
      {"lasso", oc::Lasso{.folds = {3}}},
      {"few", oc::Screen{.keep = 3} | oc::Lasso{.penalty = 0.01}},
      {"ridge", oc::ElasticNet{.alpha = 0, .penalty = 1}},
      {"barred", oc::Lasso{.penalty = 0.05}, false}};
  const oc::AnyTransformer<Y> scale = oc::Standardize{};
  const oc::Run run{.threads = 3, .seed = 4};
  const oc::Comparison comparison =
      oc::compare(methods, x, y, oc::KFold{3}, {.preparation = scale}, run);
  const auto check_same = [&](const oc::Compared& compared, const oc::AnyPredictor<Y>& recipe) {
    const oc::CrossValidation alone =
        oc::cross_validate(scale | recipe, x, y, oc::KFold{3}, {.seed = 4});
    CHECK(gap(compared.result.held_out_scores(), alone.held_out_scores()) < 1e-10);
    CHECK(compared.result.selection_frequency == alone.selection_frequency);
    CHECK(compared.seconds > 0);
  };
  for (std::size_t m = 0; m < methods.size(); ++m) {
    check_same(comparison.methods[m], methods[m].recipe);
  }
  check_same(comparison.best, oc::Choose<Y>{methods, oc::Choice::best});
  check_same(comparison.good, oc::Choose<Y>{methods, oc::Choice::good});
  CHECK(gap(comparison.best.chosen.sum(), 1) < 1e-12);
  CHECK(comparison.good.chosen[3] == 0);
}

}  // namespace

TEST_CASE("A comparison gives each method, and each choice, the result that it has alone",
          "[workflow]") {
  const auto cohort = oc::simulate_cohort({.samples = 60, .features = 15, .planted = 4});
  check_compare_is_invisible(cohort.x, cohort.trait);
  check_compare_is_invisible(cohort.x, cohort.label);
  check_compare_is_invisible(cohort.x, cohort.survival);
}

TEST_CASE("A method that fails spares the others", "[workflow]") {
  const Matrix x = oc::Random(1).normals(40, 2);
  const oc::Continuous y(x.col(0));
  const std::vector<oc::Method<oc::Continuous>> methods{{"fussy", Fussy{{0}, 36}},
                                                        {"poor", toy::UseColumn{1}}};
  const oc::Comparison comparison = oc::compare(methods, x, y);
  CHECK(comparison.methods[0].failure == "too many");
  CHECK(comparison.ranking() == Indices{1});
  CHECK_FALSE(oc::is_defined(comparison.lead(0, 1).value));
  CHECK(comparison.best.result.estimate.value == comparison.methods[1].result.estimate.value);
  // It wins the inner folds, and fails only on all samples.
  CHECK(oc::Choose{methods}.fit(x, y, {}).names == Names{"poor"});

  check_contains(oc::compare({methods[0]}, x, y).good.failure, {"too many", "fold 1"});
  check_refused([&] { oc::compare({methods[1], methods[1]}, x, y); },
                {"two methods are named 'poor'"});
  int polls = 0;
  CHECK_THROWS_AS(
      oc::compare(methods, x, y, oc::KFold{}, {}, {.cancelled = [&] { return ++polls > 9; }}),
      oc::Cancelled);
}

TEST_CASE("On noise the best of twenty looks good, and its nested estimate sits at chance",
          "[workflow]") {
  constexpr int cohorts = 40;
  std::vector<oc::Method<oc::Binary>> methods;
  methods.reserve(20);
  for (Index j = 0; j < 20; ++j) methods.push_back({std::to_string(j), toy::UseColumn{j}});
  Vector sums = Vector::Zero(3);
  int clear_leads = 0;
  for (int seed = 0; seed < cohorts; ++seed) {
    const Matrix x = oc::Random(seed).normals(60, 21);
    const oc::Comparison c =
        oc::compare(methods, x, oc::Binary(x.col(20).array() > 0), oc::KFold{5});
    const Indices ranking = c.ranking();
    sums += vec({c.methods[ranking.front()].result.estimate.value, c.best.result.estimate.value,
                 c.good.result.estimate.value}) /
            cohorts;
    clear_leads += c.lead(ranking.front(), ranking.back()).lower > 0 ? 1 : 0;
  }
  CHECK(sums[0] > 0.62);
  CHECK(gap(sums.tail(2), vec({0.5, 0.5})) < 0.035);
  CHECK(clear_leads <= 2);
}

TEST_CASE("Nearly constant methods do not blow up an average", "[workflow]") {
  const oc::Choose<oc::Survival> choose{{{"blup", oc::DevianceResiduals{} | oc::Blup{}},
                                         {"pls", oc::DevianceResiduals{} | oc::Pls{}}}};
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const auto noise =
        oc::simulate_cohort({.samples = 50, .features = 60, .heritability = 0}, {.seed = seed});
    const Vector scores = choose.fit(noise.x, noise.survival, {}).predict(noise.x);
    CHECK(std::abs(scores.mean()) < 1e-6);
    CHECK(oc::standard_deviation(scores) < 10.001);
  }
}

TEST_CASE("A choice for classes scores in log odds", "[workflow]") {
  // With normal classes one unit apart, the log odds are the value less one half.
  const Vector labels = (oc::Random(1).normals(4000, 1).array() > 0).cast<double>();
  const Vector values = labels + oc::Random(2).normals(4000, 1);
  const auto model = oc::Choose<oc::Binary>{{{"scaled", toy::UseColumn{0}}}}.fit(
      Vector(30 * values), oc::Binary(labels), {});
  CHECK(gap(model.predict(vec({-30, 15, 60})), vec({-1.5, 0, 1.5})) < 0.1);
}

TEST_CASE("Stability is 1 for one panel, and about 0 for random ones", "[workflow]") {
  oc::CrossValidation result{.folds = std::vector<oc::CrossValidation::Fold>(50),
                             .selection_frequency = vec({1, 1, 0, 0, 0})};
  CHECK(result.stability() == 1);
  CHECK(result.mean_features() == 2);
  result.selection_frequency.setZero(200);
  for (int fold = 0; fold < 50; ++fold) {
    for (const Index j : oc::Random(fold).sample(200, 20)) result.selection_frequency[j] += 0.02;
  }
  CHECK(gap(result.stability(), 0) < 0.01);
}

TEST_CASE("The variance of a useless concordance is that of all its orders", "[workflow]") {
  const oc::Survival y({1, 2, 2, 2, 3, 5}, {1, 1, 0, 1, 0, 1});
  std::vector<double> risk{0, 1, 2, 3, 4, 5};
  double squares = 0;
  do {
    squares += std::pow(oc::concordance(y, vec(risk)).value - 0.5, 2);
  } while (std::ranges::next_permutation(risk).found);
  CHECK(gap(oc::default_metric(y).variance(0.5), squares / 720) < 1e-12);
}
