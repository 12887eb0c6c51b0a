#include <map>
#include <omicast/core/random.hpp>
#include <omicast/stats/descriptive.hpp>

#include "support/checks.hpp"

TEST_CASE("The stream is SplitMix64", "[core]") {
  // The published first outputs for the seed 1234567.
  oc::Random random(1234567);
  CHECK(random.bits() == 6457827717110365317U);
  CHECK(random.bits() == 3203168211198807973U);
  CHECK(random.bits() == 9817491932198370423U);
}

TEST_CASE("Normal draws have the right moments, and tasks are independent", "[core]") {
  const Vector a = oc::Random(1, 0).normals(100'000, 1);
  CHECK(std::abs(a.mean()) < 0.012);
  CHECK(gap(a.array().square().mean(), 1) < 0.02);
  CHECK(gap(a.array().square().square().mean(), 3) < 0.04);
  for (const oc::Random& other : {oc::Random(1, 1), oc::Random(2, 0), oc::Random(0, 1)}) {
    CHECK(std::abs(a.dot(oc::Random(other).normals(100'000, 1).col(0))) / 100'000 < 0.012);
  }
}

TEST_CASE("Gamma draws and batches of uniforms have the right moments", "[core]") {
  oc::Random random(1);
  Vector gammas(40'000);
  for (double& value : gammas) value = random.gamma(3);
  CHECK(gap(vec({gammas.mean(), oc::standard_deviation(gammas)}), vec({3, std::sqrt(3)})) < 0.015);
  Eigen::VectorXf batch(40'000);
  random.fill_uniform(batch.data(), batch.size());
  const Vector uniforms = batch.cast<double>();
  CHECK(gap(vec({uniforms.mean(), oc::standard_deviation(uniforms),
                 oc::correlation(uniforms.head(20'000), uniforms.tail(20'000))}),
            vec({0.5, std::sqrt(1.0 / 12), 0})) < 0.015);
}

TEST_CASE("All permutations are equally likely", "[core]") {
  oc::Random random(5);
  std::map<Indices, int> counts;
  for (int i = 0; i < 24'000; ++i) ++counts[random.permutation(4)];
  CHECK(counts.size() == 24);
  for (const auto& [permutation, count] : counts) CHECK(std::abs(count - 1000) < 125);
  check_refused([&] { random.sample(3, 4); }, {"count is 4"});
}
