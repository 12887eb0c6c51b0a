#include <omicast/omicast.hpp>

#include "support/class_cohort.hpp"

namespace {

oc::FeaturePairs pairs_by_brute_force(const Matrix& x, const oc::Binary& y, Index count) {
  const double n1 = y.labels().sum();
  const double n0 = static_cast<double>(y.size()) - n1;
  const Eigen::ArrayXd weights = y.labels().array() * (n0 + n1) - n1;
  Matrix ranks(x.rows(), x.cols());
  for (Index i = 0; i < x.rows(); ++i) {
    for (Index j = 0; j < x.cols(); ++j) {
      ranks(i, j) = (x(i, j) - x.row(i).array()).sign().sum() / 2;
    }
  }
  oc::FeaturePairs all;
  for (Index u = 0; u < x.cols(); ++u) {
    for (Index v = u + 1; v < x.cols(); ++v) {
      const double lead = (weights * (x.col(v) - x.col(u)).array().sign()).sum() / (2 * n0 * n1);
      const double rank_gap =
          std::abs((weights * (ranks.col(v) - ranks.col(u)).array()).sum()) / (n0 * n1);
      if (lead != 0) all.push_back({lead > 0 ? u : v, lead > 0 ? v : u, std::abs(lead), rank_gap});
    }
  }
  oc::detail::sort_by(all, [](const auto& pair) { return -pair.rank_gap; });
  oc::detail::sort_by(all, [](const auto& pair) { return -pair.score; });
  oc::FeaturePairs best;
  std::set<Index> used;
  for (const oc::FeaturePair& pair : all) {
    if (std::ssize(best) == count || used.contains(pair.low) || used.contains(pair.high)) continue;
    used.insert({pair.low, pair.high});
    best.push_back(pair);
  }
  return best;
}

}  // namespace

TEST_CASE("The pair scan and its shared form equal brute force, ties included", "[classify]") {
  const std::vector<std::array<Index, 2>> shapes{{8, 300},  {12, 2},    {30, 5},
                                                 {41, 290}, {140, 140}, {620, 30}};
  for (std::uint64_t seed = 0; seed < 18; ++seed) {
    CAPTURE(seed);
    const auto [samples, features] = shapes[seed % 6];
    const auto cohort = oc::simulate_cohort({.samples = samples,
                                             .features = features,
                                             .planted = 2,
                                             .heritability = seed % 4 == 0 ? 0 : 0.8},
                                            {.seed = seed});
    Matrix x = cohort.x.to_matrix();
    if (seed / 6 == 1) x = (x.array() - 8).round().max(0);
    if (seed / 6 == 2) x = 1 + 1e-9 * (4 * x.array()).round();
    const oc::Binary y(cohort.trait.values().array() > oc::quantile(cohort.trait.values(), 0.6));
    const Index count = 1 + static_cast<Index>(seed % 5);
    CHECK(oc::top_pairs(x, y, count, {.threads = 2}) == pairs_by_brute_force(x, y, count));
    const oc::Splits splits = oc::HoldOut{seed % 2 == 0 ? 0.1 : 0.4, 3}.split(y, seed);
    const auto shared = oc::top_pairs(x, y, splits, count, {.threads = 2});
    for (std::size_t s = 0; s < splits.size(); ++s) {
      const Indices rows = oc::complement(splits[s].test, samples);
      CHECK(shared[s] == pairs_by_brute_force(oc::Features(x).select_rows(rows).to_matrix(),
                                              y.select_rows(rows), count));
    }
  }
}

TEST_CASE("Folds that no bound can help are scanned one by one", "[classify]") {
  const auto cohort = oc::simulate_cohort({.samples = 16, .features = 2000, .heritability = 0});
  const oc::Splits splits = oc::KFold{2}.split(cohort.label, 0);
  const Indices& rows = splits[1].test;
  CHECK(oc::top_pairs(cohort.x, cohort.label, splits, 2).front() ==
        oc::top_pairs(cohort.x.select_rows(rows), cohort.label.select_rows(rows), 2));
}

TEST_CASE("Pair indicators survive any rising change of a sample's values", "[classify]") {
  const auto cohort = oc::simulate_cohort({.samples = 80, .features = 200, .planted = 8});
  const auto model = oc::fit(oc::k_top_pairs(), cohort.x, cohort.label);
  const Matrix x = cohort.x.to_matrix();
  const Matrix stretched =
      oc::Random(0).normals(80, 1).array().exp().matrix().asDiagonal() * x.array().exp().matrix();
  CHECK(model.predict(stretched) == model.predict(x));
  CHECK(std::ssize(model.features()) == 2 * (2 * model.model().chosen + 1));
  const auto fresh =
      oc::simulate_cohort({.samples = 300, .features = 200, .planted = 8, .cohort = 1});
  CHECK(oc::auc(fresh.label, model.predict(fresh.x)) > 0.7);
  CHECK(oc::top_pairs(Matrix::Ones(80, 3), cohort.label).empty());
  CHECK(oc::top_pairs(x.col(0), cohort.label).empty());
}

TEST_CASE("Pipelines that share their first step equal separate ones", "[classify]") {
  const auto cohort = oc::simulate_cohort({.samples = 60, .features = 80});
  const oc::Features x = oc::with_covariates(cohort.x, oc::Random(0).normals(60, 2));
  const std::vector rests{oc::KeepFirst{1, Indices{1}} | oc::Logistic{},
                          oc::KeepFirst{} | oc::Logistic{}};
  const auto together =
      oc::cross_validate_after(oc::TopPairs{2}, rests, x, cohort.label, oc::KFold{5, 3});
  for (const std::size_t r : {0, 1}) {
    const auto alone =
        oc::cross_validate(oc::AnyTransformer<oc::Binary>(oc::TopPairs{2}) | rests[r], x,
                           cohort.label, oc::KFold{5, 3});
    CHECK(together[r].held_out_scores() == alone.held_out_scores());
    CHECK(together[r].selection_frequency == alone.selection_frequency);
    CHECK(gap(alone.by_repeat().mean(), alone.estimate.value) < 1e-12);
  }
  CHECK(together[0].selection_frequency.tail(2) == vec({0, 1}));
}

TEST_CASE("Pairs of noise seldom beat chance, and no interval is a point", "[classify]") {
  int winners = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const auto noise =
        oc::simulate_cohort({.samples = 60, .features = 100, .heritability = 0}, {.seed = seed});
    winners += oc::cross_validate(oc::TopPairs{} | oc::Vote{}, noise.x, noise.label).beats_chance()
                   ? 1
                   : 0;
  }
  CHECK(winners <= 10);
  const oc::Binary y({0, 0, 0, 0, 0, 1, 1, 1, 1, 1});
  const auto perfect = oc::cross_validate(oc::Vote{}, y.labels(), y, oc::KFold{5});
  CHECK((perfect.estimate.value == 1 && !perfect.beats_chance()));
  // The root of (1 - a)^2 = 1.96^2 times Newcombe's variance at a.
  const double lower = oc::roc_curve(y, y.labels()).area.lower;
  CHECK(gap((1 - lower) / 3.841459,
            lower * (1 + 4 * ((1 - lower) / (2 - lower) + lower / (1 + lower))) / 25) < 1e-6);
}
