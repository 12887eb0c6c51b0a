#include <map>
#include <omicast/omicast.hpp>
#include <set>

#include "support/sequences.hpp"

namespace {

using CountTable = std::map<std::string, Vector>;

oc::KmerCounts counts_from(const CountTable& table, bool stranded = false,
                           std::uint64_t shuffle = 0) {
  Names names;
  Matrix values(table.begin()->second.size(), table.size());
  oc::Random random(shuffle);
  for (const auto& [kmer, counts] : table) {
    values.col(std::ssize(names)) = counts;
    names.push_back(!stranded && random.below(2) == 0 ? other_strand(kmer) : kmer);
  }
  return oc::kmer_counts(oc::Features(values).with_feature_names(names).select_columns(
                             random.permutation(values.cols())),
                         stranded);
}

CountTable table_along(const Names& sequences, int k, const Vector& counts = vec({5, 9})) {
  CountTable table;
  for (const auto& [kmer, count] : count_by_hand(sequences, {k})) table[kmer] = counts;
  return table;
}

std::multiset<std::string> sequences_of(const oc::Contigs& contigs) {
  std::multiset<std::string> all;
  for (Index c = 0; c < contigs.size(); ++c) {
    all.insert(contigs.counts().code.stranded ? contigs.sequence(c)
                                              : first_strand(contigs.sequence(c)));
  }
  return all;
}

/// Makes the first join that the rule allows at this overlap, on plain text.
bool join_by_hand(Names& contigs, const CountTable& table, int k, std::size_t overlap,
                  bool stranded) {
  std::vector<std::pair<std::size_t, std::string>> strands;
  for (std::size_t c = 0; c < contigs.size(); ++c) {
    strands.emplace_back(c, contigs[c]);
    if (!stranded) strands.emplace_back(c, other_strand(contigs[c]));
  }
  const auto counts = [&](const std::string& kmer) {
    return table.at(stranded ? kmer : first_strand(kmer)).array();
  };
  for (const auto& [c, before] : strands) {
    const std::string shared = before.substr(before.size() - overlap);
    const auto follows = [&](const auto& strand) { return strand.second.starts_with(shared); };
    const auto precedes = [&](const auto& strand) { return strand.second.ends_with(shared); };
    if (std::ranges::count_if(strands, follows) != 1 ||
        std::ranges::count_if(strands, precedes) != 1) {
      continue;
    }
    const auto [d, after] = *std::ranges::find_if(strands, follows);
    const auto a = counts(before.substr(before.size() - k));
    const auto b = counts(after.substr(0, k));
    if (c == d || (a + b > 0).select((a - b).abs() / (a + b), 0).mean() > 0.25 + 1e-12) continue;
    contigs[c] = before + after.substr(overlap);
    contigs.erase(contigs.begin() + d);
    return true;
  }
  return false;
}

std::multiset<std::string> merge_by_hand(const CountTable& table, int k, int least, bool stranded) {
  Names contigs;
  for (const auto& [kmer, counts] : table) contigs.push_back(kmer);
  for (int overlap = k - 1; overlap >= least;) {
    overlap = join_by_hand(contigs, table, k, overlap, stranded) ? k - 1 : overlap - 1;
  }
  std::multiset<std::string> all;
  for (const std::string& contig : contigs) all.insert(stranded ? contig : first_strand(contig));
  return all;
}

CountTable gappy_table(const std::string& genome, const oc::KmerCode& code, oc::Random& random) {
  CountTable table;
  for (const auto& [kmer, count] : count_by_hand({genome}, code)) {
    if (random.below(5) > 0) {
      table[kmer] =
          vec({0, 4, random.below(6) == 0 ? 0.0 : 9.0, static_cast<double>(2 + random.below(3))});
    }
  }
  return table;
}

void check_each_kmer_once(const oc::Contigs& contigs) {
  const oc::KmerCounts& counts = contigs.counts();
  Indices seen(counts.size());
  bool is_right = true;
  for (Index c = 0; c < contigs.size(); ++c) {
    const TextCounts own = count_by_hand({contigs.sequence(c)}, counts.code);
    for (const Index row : contigs.rows(c)) {
      ++seen[row];
      is_right = is_right && own.contains(counts.code.decode(counts.kmers[row]));
    }
    is_right =
        is_right &&
        gap(contigs.features().column(c),
            counts.features().select_columns(contigs.rows(c)).to_matrix().rowwise().mean()) < 1e-12;
  }
  CHECK(is_right);
  CHECK(seen == Indices(counts.size(), 1));
}

}  // namespace

TEST_CASE("Merging equals the rule applied to plain text", "[kmer]") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    oc::Random random(seed);
    const oc::KmerCode code{10 + static_cast<int>(seed % 3), seed % 2 == 1};
    const std::string repeat = random_bases(random, 14);
    const Names parts{random_bases(random, 30),
                      repeat,
                      random_bases(random, 25),
                      other_strand(repeat),
                      "GGACGCGTCC",
                      random_bases(random, 20),
                      repeat};
    std::string genome;
    for (const std::string& part : parts) genome += part;
    const CountTable table = gappy_table(genome, code, random);
    CHECK(sequences_of(oc::merge_kmers(counts_from(table, code.stranded), {.min_overlap = 7})) ==
          merge_by_hand(table, code.k, 7, code.stranded));
  }
}

TEST_CASE("Every k-mer ends in exactly one contig, whatever the row order and the threads",
          "[kmer]") {
  for (std::uint64_t seed = 0; seed < 41; ++seed) {
    CAPTURE(seed);
    oc::Random random(seed);
    const bool is_large = seed == 40;
    const oc::KmerCode code{is_large ? 32 : 2 + static_cast<int>(seed % 8), seed % 3 == 0};
    const CountTable table = gappy_table(
        random_bases(random, is_large ? 30'000 : 150, seed % 5 == 1 ? "AT" : "ACGT"), code, random);
    const oc::MergeOptions options{.min_overlap = is_large ? 15 : 1,
                                   .check = static_cast<oc::MergeCheck>(seed % 4 % 3)};
    const oc::Contigs contigs = oc::merge_kmers(counts_from(table, code.stranded, 1), options);
    check_each_kmer_once(contigs);
    CHECK(
        (sequences_of(contigs) == sequences_of(oc::merge_kmers(counts_from(table, code.stranded, 2),
                                                               options, {.threads = 3}))));
  }
}

TEST_CASE("A cycle is one contig, a fork stops one, and each check has its limit", "[kmer]") {
  oc::Random random(7);
  const std::string ring = random_bases(random, 80);
  const oc::Contigs cycle = oc::merge_kmers(counts_from(table_along({ring + ring}, 31)));
  CHECK((cycle.size() == 1 && cycle.sequence(0).size() == 110));
  const std::string stem = random_bases(random, 50);
  CHECK(oc::merge_kmers(counts_from(table_along(
                            {stem + "A" + ring.substr(0, 20), stem + "C" + ring.substr(40)}, 31)))
            .size() == 3);
  const auto joins = [&](const Vector& a, const Vector& b, oc::MergeCheck check) {
    return oc::merge_kmers(counts_from({{stem.substr(0, 31), a}, {stem.substr(1, 31), b}}),
                           {.check = check})
               .size() == 1;
  };
  using enum oc::MergeCheck;
  CHECK(joins(vec({0, 3}), vec({0, 1}), contrast));
  CHECK_FALSE(joins(vec({0, 3.1}), vec({0, 1}), contrast));
  CHECK(joins(vec({1, 2, 4}), vec({10, 20, 40}), correlation));
  CHECK_FALSE(joins(vec({11, 10, 9}), vec({9, 10, 11}), correlation));
  CHECK(joins(vec({1, 0}), vec({0, 1}), none));
}

TEST_CASE("A contig's value is the median of its k-mers that are found", "[kmer]") {
  const oc::KmerCounts table = counts_from({{"AACCG", vec({1, 0})},
                                            {"ACCGA", vec({7, 2})},
                                            {"CTCGG", vec({3, 50})},
                                            {"TCGGT", vec({10, 10})}},
                                           true);
  const oc::ContigCounts one_strand = oc::look_up({"AACCGAGT", "GGGGG"}, table, true);
  CHECK(one_strand.counts.to_matrix() == Matrix{{4, 0}, {1, 0}});
  const oc::ContigCounts both = oc::look_up({"AACCGAGT", "actcggtt"}, table);
  CHECK(both.counts.to_matrix() == Matrix{{3, 3}, {12, 12}});
  CHECK((both.coverage[0].kmers == 4 && both.coverage[0].found == 3 &&
         one_strand.coverage[1].found == 0));
  check_refused([&] { oc::look_up({"TP53"}, table); }, {"'TP53'", "at least 5 bases"});
  CHECK(gap(oc::log_per_billion(both.counts, vec({3e9, 1e9})).column(0),
            vec({std::log(2), std::log(13)})) < 1e-14);

  const std::vector<Names> reads{{"AACCGAGT", "ACTCGG", "TTTTTT"}, {"AACCG"}};
  const oc::ContigCounts direct =
      oc::look_up({"AACCGAGT", "CCCCCC"}, {"a", "b"},
                  [&](Index s) { return oc::bases_of(reads[s]); }, {5}, {.threads = 4});
  CHECK(direct.counts.to_matrix() == Matrix{{1.5, 0}, {0, 0}});
  CHECK(direct.totals == vec({8, 1}));
  CHECK((direct.coverage[0].found == 4 && direct.coverage[1].found == 0));
}

TEST_CASE("A streaming screen reads each feature once, and equals the plain one in every fold",
          "[kmer]") {
  const auto cohort = oc::simulate_cohort({.samples = 120, .features = 10'000});
  std::atomic<Index> reads = 0;
  const oc::Features counted = cohort.x.map_columns([&](Index, const oc::ColumnRef&) { ++reads; });
  const auto check = [&](const auto& score, const auto& y, const auto& model) {
    reads = 0;
    const auto streamed = oc::cross_validate(oc::StreamScreen{score, 5} | model, counted, y,
                                             oc::KFold{3}, {.threads = 2, .seed = 4});
    CHECK(reads == 10'000 + 3 * 2 * 5);
    const auto plain =
        oc::cross_validate(oc::Screen{score, 5} | model, cohort.x, y, oc::KFold{3}, {.seed = 4});
    CHECK(streamed.held_out_scores() == plain.held_out_scores());
    CHECK(oc::StreamScreen{score, 50}.fit(cohort.x, y, {}).selected() ==
          oc::Screen{score, 50}.fit(cohort.x, y, {}).selected());
  };
  check(oc::BayesF1{}, cohort.label, oc::Logistic{});
  check(oc::CoxScore{}, cohort.survival, oc::Cox{});
}
