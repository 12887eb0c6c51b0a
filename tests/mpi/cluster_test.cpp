#include <omicast/mpi/cluster.hpp>

#include "../bench/simulated_store.hpp"
#include "programs/workspace.hpp"

// Every rank runs this one test, since MPI starts only once in a process.
TEST_CASE("Ranks give the results of one process, and share an error", "[.][ranks]") {
  const oc::Run alone{.seed = 3};
  const oc::Run shared{.threads = 2, .seed = 3, .cluster = std::make_shared<oc::MpiCluster>()};
  const int rank = shared.cluster->rank();
  const int ranks = shared.cluster->size();
  REQUIRE(ranks > 1);
  const auto owners = oc::parallel_map<int>(7, shared, [&](Index, const oc::Run&) { return rank; });
  for (int i = 0; i < 7; ++i) CHECK(owners[i] == i % ranks);

  const auto cohort = oc::simulate_cohort({.samples = 60, .features = 70});
  const auto check_same = [&](const std::function<Vector(const oc::Run&)>& work) {
    CHECK(work(shared) == work(alone));
  };
  const oc::AnyPredictor<oc::Continuous> lasso = oc::Lasso{.folds = {3}};
  check_same([&](const oc::Run& run) {
    return oc::cross_validate(lasso, cohort.x, cohort.trait, oc::KFold{2}, run).selection_frequency;
  });
  check_same([&](const oc::Run& run) {
    return oc::permutation_test(lasso, cohort.x, cohort.trait, oc::KFold{3}, {5}, run).null_values;
  });
  check_same([&](const oc::Run& run) {
    return oc::compare({{"lasso", lasso}, {"blup", oc::Blup{}}}, cohort.x, cohort.trait,
                       oc::KFold{4}, {}, run)
        .good.result.held_out_scores();
  });

  const TemporaryFolder folder;
  const oc::Features kmers = simulated_store(70'000, 60, {.scratch = folder.path()}).features();
  std::atomic<Index> reads = 0;
  const oc::Features counted = kmers.map_columns([&](Index, const oc::ColumnRef&) { ++reads; });
  const oc::StreamScreen screen{oc::BayesF1{}, 20};
  CHECK(screen.fit(counted, cohort.label, shared).selected() ==
        screen.fit(kmers, cohort.label, alone).selected());
  CHECK(reads > 0);
  CHECK(reads < kmers.cols());

  // The other ranks' tasks end only when they hear of the failure.
  const auto fail_on_last = [&](Index, const oc::Run& run) -> int {
    while (rank + 1 < ranks) run.stop_if_cancelled();
    oc::detail::fail("the last rank", "its disk is on fire");
  };
  check_refused([&] { oc::parallel_map<int>(ranks, shared, fail_on_last); },
                {"its disk is on fire"});
  CHECK(oc::parallel_map<int>(7, shared, [&](Index, const oc::Run&) { return rank; }) == owners);
}

TEST_CASE("compare-methods gives the same files on any number of ranks", "[mpi]") {
  const Workspace space;
  simulate(space);
  const std::string command =
      "compare-methods --threads 1 --folds 4 --methods lasso,pls,forest,cox --permutations 3 " +
      tables + survival;
  REQUIRE(space.run(command + "--out alone"));
  for (const std::string ranks : {"2", "3"}) {
    REQUIRE(space.run(command + "--out shared", OMICAST_LAUNCH + ranks));
    for (const std::string file : {"/scores.tsv", "/signature.tsv", "/model.json"}) {
      CHECK(space.text("shared" + file) == space.text("alone" + file));
    }
  }
  // Only the second of two ranks is given a file that is not there.
  CHECK_FALSE(space.run(
      command + "--out refused : -n 1 '" OMICAST_BIN_DIR "'/" + command + "--signature absent.txt",
      OMICAST_LAUNCH "1"));
  check_contains(space.said(), {"absent.txt"});
  CHECK_FALSE(std::filesystem::exists(space.path() / "refused"));
}
