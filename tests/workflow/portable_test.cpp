#include "support/checks.hpp"

// The values are those of GCC with libstdc++. `./run matrix` holds the other toolchains to them.
TEST_CASE("A seed gives the same folds, subsamples and trees with any standard library",
          "[workflow]") {
  oc::Random random(1);
  Matrix x(40, 7);
  for (Index k = 0; k < x.size(); ++k) x(k) = static_cast<double>(random.below(50));
  const oc::Survival y(x.col(0) + x.col(6), x.col(5).array() > 10);
  CHECK(oc::KFold{8}.split(y, 2).back().test == Indices{3, 10, 11, 12, 14});
  CHECK(oc::HoldOut{0.1, 3}.split(y, 2).back().test == Indices{7, 19, 21, 32});
  const auto forest =
      oc::SurvivalForest{.trees = 3, .node_size = 6}.fit(x.leftCols(5), y, {.seed = 2});
  Indices splits;
  for (const auto& node : forest.trees.back().nodes) {
    if (!node.is_leaf()) {
      splits.insert(splits.end(), {forest.columns[node.feature], static_cast<Index>(node.value)});
    }
  }
  CHECK(splits == Indices{1, 1, 0, 22, 2, 0, 0, 26});
}
