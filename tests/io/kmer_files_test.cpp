#include <omicast/io/io.hpp>

#include "support/sequences.hpp"

namespace {

TextCounts counted_in(const std::vector<std::filesystem::path>& files, int k = 4,
                      Index memory = 1 << 24) {
  return as_text(oc::io::count_sample({"s", files}, {{k}, memory}, oc::Scratch()), {k});
}

const std::string small_kmer_table =
    "tag\ta\tb\nTTTTG\t1\t300\nACGTA\t70000\t0\nccccc\t0.25\t5000000000\nAAAAA\t0\t255\n";

void check_small_kmer_table(const oc::KmerCounts& counts) {
  CHECK(counts.samples == Names{"a", "b"});
  CHECK(counts.code == oc::KmerCode{5});
  CHECK(counts.code.decode(counts.kmers[2]) == "CAAAA");
  CHECK(counts.features().to_matrix() == Matrix{{0, 70000, 1, 0.25}, {255, 0, 300, 5e9}});
}

}  // namespace

TEST_CASE("Reads count alike in every form of file", "[io]") {
  const TemporaryFolder folder;
  const TextCounts expected = count_by_hand({"ACGTTGNACGTA", "ttgca"}, {4});
  for (const std::string text :
       {"@a\nACGTTGNACGTA\n+\n@IIIIIIIIIII\n@b\nttgca\n+b\n+>@II\n",
        "\r\n@a\r\nACGTTGNACGTA\r\n+\r\nIIIIIIIIIIII\r\n\r\n@e\r\n\r\n+\r\n\r\n@b\r\nttgca\r\n+"
        "\r\nIIIII",
        ">a x\nACG\nTTGNA \n\nCGTA\n>empty\n>b\nttgca", ">1\nACGTTGNACGTA\n>2\nttgca\n"}) {
    CHECK(counted_in({folder.write("r", text)}) == expected);
  }
  const oc::io::PendingFile zipped(folder.path() / "b.fa.gz");
  oc::io::TextWriter writer(zipped);
  writer.write(">b\nttgca\n");
  writer.close();
  zipped.commit();
  CHECK(counted_in({folder.write("a.fa", ">a\nACGTTGNACGTA"), zipped.path()}) == expected);
  oc::Random random(0);
  const std::string chromosome = random_bases(random, 300'000);
  CHECK((counted_in({folder.write("c.fa", ">c\n" + chromosome + "\n")}, 6) ==
         count_by_hand({chromosome}, {6})));
  CHECK(oc::io::sample_files("dir/x_R1.fastq.gz,dir/x_R2.fastq.gz").name == "x");
  CHECK(oc::io::sample_files("p1=a.fq,b.fq").files.at(1) == "b.fq");
}

TEST_CASE("Malformed reads and dumps are errors with file and line", "[io]") {
  const TemporaryFolder folder;
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"@a\nACGT\n+\nIII\n", "line 4: there are 3 qualities for 4 bases"},
           {"@a\nACGT\nACGT\n+\n", "line 3: a + must follow"},
           {"@a\nACGT\n+\nIIII\n@b\nAC", "line 6: the file ends"},
           {"@a\nACGT\n+\nIIII\nACGT\n", "line 5: a FASTQ record must start"},
           {">a\nACGT\nAC>b\n", "line 3: 'AC>b' is not a sequence"},
           {">a\rACGT\r>b\r", "carriage return"},
           {">a\nACG\n", "no read has 4 bases"},
           {"\n", "empty"},
           {"hello\n", "neither"},
           {"ACGT 3\nACG 2\n", "line 2: 'ACG' has 3 bases, and k is 4"},
           {"ACGT 3\nAAAA -2\n", "line 2: '-2' is not a whole count"},
           {"AAAC 3\nACGT 1\nGTTT 2\n", "AAAC is on both line 1 and line 3"},
           {">2\nAAAC\n>1\nAAAC\n", "line 2 and line 4"}}) {
    check_refused([&, content = text] { counted_in({folder.write("bad", content)}); },
                  {"/bad: ", message});
  }
}

TEST_CASE("Dumps of KMC and Jellyfish are read in bounded memory", "[io]") {
  const TemporaryFolder folder;
  for (const std::string text :
       {"GTTT\t3\nACGT\t1\n", "ACGT 1\r\nAAAC 3", ">3\nAAAC\n>1\nACGT\n"}) {
    CHECK(counted_in({folder.write("dump", text)}) == TextCounts{{"AAAC", 3}, {"ACGT", 1}});
    CHECK(counted_in({folder.path() / "dump"}, 4, 80) == TextCounts{{"AAAC", 3}, {"ACGT", 1}});
  }
  check_refused([&] { counted_in({folder.write("dump", "AAAC 1\nACGT 1\nAAAC 1\n")}, 4, 80); },
                {"line 1 and line 3"});
}

TEST_CASE("A k-mer table goes into a store and back without loss", "[io]") {
  const TemporaryFolder folder;
  check_small_kmer_table(oc::io::read_kmer_table(folder.write("t.tsv", small_kmer_table),
                                                 {.place = {folder.path() / "t.kmers"}}));
  const oc::KmerCounts stored = oc::io::open_kmers(folder.path() / "t.kmers");
  check_small_kmer_table(stored);
  CHECK(stored.totals.size() == 0);
  const oc::io::PendingFile again(folder.path() / "again.tsv.gz");
  oc::io::write_kmer_table(again, stored);
  again.commit();
  folder.write("again.tsv.gz.totals.tsv", "sample\ttotal_kmers\nb\t7\na\t9\n");
  check_small_kmer_table(oc::io::open_kmers(again.path()));
  CHECK(oc::io::open_kmers(again.path()).totals == vec({9, 7}));
  check_small_kmer_table(oc::io::open_kmers(
      folder.write("r.csv",
                   "Counts\r\n\r\n\"\";\"tag\";\"a\";\"b\"\r\n1;TTTTG;1;300\r\n2;ACGTA;70000;"
                   "0\r\n3;ccccc;0,25;5e9\r\n4;AAAAA;0;255\r\n")));
  check_refused(
      [&] {
        oc::io::open_kmers(folder.write("last.tsv", "a\tb\ttag\n0.5\t1\tACGTA\n0.5\t2\tCCGTA\n"));
      },
      {"first column"});
  CHECK(oc::io::copy_kmers(stored, {.min_samples = 2}, {}).size() == 2);
  for (const auto& [row, message] :
       std::map<std::string, std::string>{{"ACGT\t1\t1", "line 6: 'ACGT' has 4 bases, and k is 5"},
                                          {"ACGTN\t1\t1", "line 6: 'ACGTN' is not a k-mer"},
                                          {"GGGGA\t1\t-1", "line 6, column 'b': '-1'"},
                                          {"GGGGA\tNA\t1", "line 6, column 'a'"},
                                          {"GGGGA\t1", "line 6 has 2 cells"},
                                          {"TTTTT\t1\t1", "both line 5 and line 6"},
                                          {"ACGTA\t0\t0", "both line 3 and line 6"}}) {
    check_refused(
        [&, last = row] {
          oc::io::open_kmers(folder.write("bad.tsv", small_kmer_table + last),
                             {.recurrence = {.min_count = 1}});
        },
        {"bad.tsv", message});
  }
}

TEST_CASE("A store that is unfinished, damaged or newer is refused", "[io]") {
  const TemporaryFolder folder;
  const std::filesystem::path kept = OMICAST_SOURCE_DIR "/tests/io/stores/version-1.kmers";
  check_small_kmer_table(oc::io::open_kmer_store(kept));
  CHECK(oc::io::open_kmer_store(kept).totals == vec({1e6, 6e9}));
  std::ifstream in(kept, std::ios::binary);
  const std::string bytes{std::istreambuf_iterator<char>(in), {}};
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::string changed = bytes;
    changed[at] ^= 2;
    check_refused([&] { oc::io::open_kmer_store(folder.write("s", bytes.substr(0, at))); },
                  {"cut short"});
    check_refused([&] { oc::io::open_kmer_store(folder.write("s", changed)); },
                  {at == 8 ? "version 3" : "store"});
  }
  std::filesystem::remove(folder.path() / "s");
  {
    const oc::io::KmerStoreWriter abandoned({folder.path() / "s"}, "test");
    CHECK_FALSE(std::filesystem::exists(folder.path() / "s"));
  }
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("The ICGC k-mers merge into the contigs of the authors' tool", "[data]") {
  const oc::Contigs contigs =
      oc::merge_kmers(oc::io::open_kmers(public_data("prostate-risk/icgc-kmers.tsv.gz")));
  const oc::io::ClinicalTable table(public_data("expected/icgc-merged-contigs.tsv"));
  std::map<std::string, double> expected;
  std::map<std::string, double> merged;
  for (Index c = 0; c < table.rows(); ++c) {
    expected[first_strand(table.texts(0)[c])] = table.numbers(1)[c];
  }
  for (Index c = 0; c < contigs.size(); ++c) {
    merged[first_strand(contigs.sequence(c))] = static_cast<double>(contigs.members(c));
  }
  CHECK(merged.size() == 23);
  CHECK(merged == expected);
}
