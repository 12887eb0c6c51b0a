#include <omicast/omicast.hpp>

#include "support/tied_cohort.hpp"

namespace {

/// The cohort of reference/make_forest.R: uniform features, and times that three of them decide.
std::pair<Matrix, oc::Survival> uniform_cohort(Index first, Index count) {
  std::int64_t state = 1;
  const auto uniform = [&] {
    state = state * 48'271 % 2'147'483'647;
    return static_cast<double>(state) / 2'147'483'647;
  };
  Matrix all(first + count, 22);
  for (Index i = 0; i < all.rows(); ++i) {
    for (double& value : all.row(i)) value = uniform();
  }
  const Eigen::ArrayXXd u = all.bottomRows(count);
  const Eigen::ArrayXd rate =
      (3 * u.col(0) + 2 * (u.col(1) > 0.5).cast<double>() * u.col(2) - 4).exp();
  const Eigen::ArrayXd failure = (-u.col(20).log() / rate).ceil();
  const Eigen::ArrayXd censoring = (30 * u.col(21)).ceil();
  return {u.leftCols(20), oc::Survival(failure.min(censoring), failure <= censoring)};
}

}  // namespace

TEST_CASE("With all cuts, each node takes the split with the largest log-rank statistic",
          "[survival]") {
  const Matrix x = (Matrix(48, 5) << tied::x(), tied::value("genes", 3)).finished();
  const oc::Survival y = tied::y();
  const oc::ForestModel forest =
      oc::SurvivalForest{.trees = 1, .candidates = 5, .node_size = 4, .cuts = 0, .bag_share = 1}
          .fit(x, y, {});
  const auto& nodes = forest.trees[0].nodes;
  REQUIRE(nodes.size() > 9);
  std::vector<Indices> members(nodes.size());
  members[0] = oc::index_range(0, y.size());
  const Vector times = vec({0.5, 1, 3.5, 6});
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    const oc::Survival own = y.select_rows(members[k]);
    const Matrix values = oc::Features(x).select_rows(members[k]).to_matrix();
    if (nodes[k].is_leaf()) {
      const oc::SurvivalCurve curve = oc::kaplan_meier(own);
      const double end = own.time().maxCoeff();
      CHECK(gap(forest.survival(values.row(0), times).transpose(),
                times.unaryExpr([&](double t) { return curve.at(std::min(t, end)); })) < 1e-12);
      CHECK(gap(forest.predict(values)[0],
                forest.cumulative_hazard(values.row(0), forest.times).sum()) < 1e-12);
      continue;
    }
    const auto statistic = [&](Index j, double cut) {
      return oc::log_rank(own, values.col(j).array() > cut).statistic;
    };
    double best = 0;
    for (Index j = 0; j < x.cols(); ++j) {
      for (const double cut : values.col(j)) best = std::fmax(best, statistic(j, cut));
    }
    const Index column = forest.columns[nodes[k].feature];
    CHECK(gap(statistic(column, nodes[k].value), best) < 1e-5);
    for (const Index i : members[k]) {
      members[nodes[k].left + (x(i, column) > nodes[k].value ? 1 : 0)].push_back(i);
    }
  }
}

TEST_CASE("Forests do as well as randomForestSRC's, within its spread over seeds", "[survival]") {
  const auto [x, y] = uniform_cohort(0, 300);
  const auto [new_x, new_y] = uniform_cohort(300, 1000);
  const Matrix peer = reference("errors", 3, "forest");
  Matrix own(5, 3);
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const oc::ForestModel forest = oc::SurvivalForest{}.fit(x, y, {.threads = 2, .seed = seed});
    own.row(seed) << 1 - oc::concordance(new_y, forest.predict(new_x)).value,
        forest.out_of_bag_error, oc::brier_score(new_y, forest.survival(new_x, {8}), 8);
  }
  for (Index k = 0; k < 3; ++k) {
    CAPTURE(k, own.col(k).mean(), peer.col(k).mean());
    CHECK(own.col(k).mean() < peer.col(k).maxCoeff());
    CHECK(own.col(k).mean() > peer.col(k).minCoeff());
  }
}

TEST_CASE("Importance and depth single out the features that matter", "[survival]") {
  auto [x, y] = uniform_cohort(0, 500);
  x.col(19) = x.col(0);
  x.col(18).setConstant(1);
  const oc::ForestModel forest = oc::SurvivalForest{.trees = 200}.fit(x, y, {});
  const Vector importance = oc::permutation_importance(forest, x, y, {.threads = 2});
  const oc::MinimalDepth depth = oc::minimal_depth(forest);
  for (const Vector& strength : {Vector(-importance), depth.depths}) {
    Indices best = oc::rising_order(strength);
    best.resize(4);
    std::ranges::sort(best);
    CHECK(best == Indices{0, 1, 2, 19});
  }
  CHECK(importance[18] == 0);
  CHECK(oc::detail::pick(depth.depths, {0, 1, 2, 19}).maxCoeff() < depth.threshold);
  CHECK(oc::median(depth.depths) > depth.threshold);
  // Each copy stands in for the other, until both are shuffled.
  CHECK(oc::joint_importance(forest, x, y, {0, 19}) > importance[0] + importance[19]);
}

TEST_CASE("A forest ignores monotone changes, and keeps a patient's samples in one bag",
          "[survival]") {
  const auto noise = oc::simulate_cohort({.samples = 100, .features = 10, .heritability = 0});
  const Matrix x = noise.x.to_matrix();
  const oc::SurvivalForest recipe{.trees = 100, .node_size = 2};
  const Matrix stretched = (3 * x).array().exp();
  CHECK(recipe.fit(x, noise.survival, {}).predict(x) ==
        recipe.fit(stretched, noise.survival, {}).predict(stretched));

  const oc::MinimalDepth depth = oc::minimal_depth(recipe.fit(x, noise.survival, {}));
  CHECK(gap(depth.depths.mean(), depth.threshold) < 0.05);

  Indices twice = oc::index_range(0, 100);
  for (Index i = 0; i < 100; ++i) twice.push_back(i);
  const oc::Survival y = noise.survival.select_rows(twice);
  CHECK(recipe.fit(noise.x.select_rows(twice), y, {}).out_of_bag_error < 0.3);
  CHECK(recipe.fit(noise.x.select_rows(twice), y.grouped_by(twice), {}).out_of_bag_error > 0.42);
}

TEST_CASE("Variable hunting recovers planted genes", "[survival]") {
  const auto cohort = oc::simulate_cohort({.samples = 300, .features = 60, .planted = 4},
                                          {.seed = GENERATE(1U, 2U)});
  const oc::Hunt hunt =
      oc::VariableHunting{.repeats = 20}.fit(cohort.x, cohort.survival, {.threads = 2});
  CHECK(hunt.selected().size() <= 9);
  CHECK(std::ssize(hunt.selected()) == std::ceil(hunt.mean_size));
  for (const Index j : cohort.planted) CHECK(std::ranges::count(hunt.selected(), j) == 1);
}

TEST_CASE("Saved trees that loop are refused", "[survival]") {
  const oc::TreeEnsemble looping{{0}, {{{{0, 1, 0}, {0, 1, 0}, {}}}}};
  check_refused([&] { oc::TreeEnsemble::load(looping.save(), 1); }, {"does not describe a tree"});
}

TEST_CASE("A default forest learns from thirty patients", "[survival]") {
  const auto [x, y] = uniform_cohort(0, 30);
  const auto [new_x, new_y] = uniform_cohort(30, 300);
  CHECK(oc::concordance(new_y, oc::SurvivalForest{}.fit(x, y, {}).predict(new_x)).value > 0.55);
}
