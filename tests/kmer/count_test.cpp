#include <map>
#include <omicast/omicast.hpp>
#include <set>

#include "support/sequences.hpp"

TEST_CASE("Counts equal those of a plain map, at any k", "[kmer]") {
  oc::Random random(1);
  Names reads{"", "ACGT", std::string(400, 'T'), std::string(90, 'A')};
  const std::string genome = random_bases(
      random, 900, "ACGTACGTACGTacgtACGTACGTACGTACGTacgtACGTACGTACGTACGTacgtACGTACGTN");
  for (int k = 0; k < 60; ++k) reads.push_back(genome.substr(random.below(800), 100));
  for (const int k : {1, 2, 5, 16, 31, 32}) {
    for (const bool stranded : {false, true}) {
      CAPTURE(k, stranded);
      const oc::KmerCode code{k, stranded};
      const oc::KmerList list =
          oc::count_kmers(oc::bases_of(reads), {code}, oc::Scratch(), {.threads = 2});
      CHECK(as_text(list, code) == count_by_hand(reads, code));
    }
  }
  check_refused([&] { oc::count_kmers(oc::bases_of(reads), {{33}}, oc::Scratch()); }, {"k is 33"});
}

TEST_CASE("Neither spilling to disk nor threads change a count", "[kmer]") {
  const Names reads =
      oc::SimulatedReads({.reads = 9000, .genes = 300, .error_rate = 0.02}).reads(0);
  const oc::KmerList roomy =
      oc::count_kmers(oc::bases_of(reads), {}, oc::Scratch(), {.threads = 3});
  CHECK(roomy.total() == 70 * reads.size());
  // Three quarters of a megabyte hold under a hundred thousand k-mers.
  REQUIRE(roomy.size() > 200'000);
  CHECK((oc::count_kmers(oc::bases_of(reads), {.memory = 1 << 20}, oc::Scratch()).to_vector() ==
         roomy.to_vector()));
}

TEST_CASE("Lists keep any count, and join in order", "[kmer]") {
  oc::Random random(2);
  const oc::Scratch scratch;
  std::map<oc::Kmer, std::vector<std::pair<Index, std::uint64_t>>> expected;
  std::vector lists(4, oc::KmerList(scratch));
  for (const Index s : {0, 1, 3}) {
    std::set<oc::Kmer> kmers{0, ~oc::Kmer{0}};
    for (Index k = 0; k < 3000 * (s + 1); ++k) kmers.insert(random.bits() >> random.below(60));
    std::vector<oc::KmerCount> counts;
    for (const oc::Kmer kmer : kmers) {
      counts.push_back({kmer, random.bits() >> (16 + random.below(48))});
      expected[kmer].emplace_back(s, counts.back().count);
    }
    lists[s].append(counts);
    check_refused([&] { lists[s].append(counts); }, {"must rise"});
  }
  std::vector<std::pair<const oc::Kmer, decltype(expected)::mapped_type>> joined;
  oc::join_kmers(lists, {}, [&](std::span<const oc::ListedCount> counts) {
    joined.push_back({counts.front().kmer, {}});
    for (const oc::ListedCount& own : counts) {
      joined.back().second.emplace_back(own.list, own.count);
    }
  });
  CHECK(std::ranges::equal(joined, expected));
}
