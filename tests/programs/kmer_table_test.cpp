#include "programs/workspace.hpp"
#include "support/sequences.hpp"

namespace {

/// Whether some contig of the signature is mostly made of this planted sequence.
bool has_contig_of(const Names& signature, const std::string& planted) {
  const TextCounts wanted = count_by_hand({planted}, {});
  return std::ranges::any_of(signature, [&](const std::string& contig) {
    return 2 * std::ranges::count_if(
                   count_by_hand({contig}, {}),
                   [&](const auto& entry) { return wanted.contains(entry.first); }) >
           std::ssize(wanted);
  });
}

}  // namespace

TEST_CASE("kmer-table joins samples, filters by recurrence and keeps the totals", "[programs]") {
  const Workspace space;
  space.write("a_1.fa", ">r\nAAAAC\n");
  space.write("a_2.fa", ">r\nTTTTT\n>s\nACGC\n");
  space.write("b.txt", "AAAA 1\nAAAC 4\nACGC 1\n");
  space.write("=c.fq", "@r\nGTTTTT\n+\nIIIIII\n");
  REQUIRE(
      space.run("kmer-table --k 4 --min-count 2 --min-samples 1 --out t.tsv a_1.fa,a_2.fa "
                "other=b.txt =c.fq"));
  CHECK(space.text("t.tsv") == "tag\ta\tother\t'=c\nAAAA\t3\t1\t2\nAAAC\t1\t4\t1\n");
  CHECK(space.text("t.tsv.totals.tsv") == "sample\ttotal_kmers\na\t5\nother\t6\n'=c\t3\n");
  REQUIRE(space.run("kmer-table --out t.kmers t.tsv --contigs c.tsv --merge-check NONE"));
  CHECK(oc::io::open_kmer_store(space.path() / "t.kmers").totals == vec({5, 6, 3}));
  REQUIRE(space.run(
      "kmer-table --k 4 --stranded --out s.tsv --contigs c.tsv a_1.fa,a_2.fa --min-overlap 1"));
  CHECK(space.text("s.tsv") == "tag\ta\nAAAA\t1\nAAAC\t1\nACGC\t1\nTTTT\t2\n");
  check_contains(space.text("c.tsv"), {"contig\tnb_merged_kmers\ta\n", "AAACGC\t2\t1\n"});
  space.check_refuses("kmer-table --k 5 t.kmers", {"canonical 4-mers"});
  space.check_refuses("kmer-table --k 4 a_1.fa ./a_1.fa", {"given twice"});
  space.check_refuses("kmer-table --k 4 --min-samples 2 a_1.fa", {"2 samples, and there are 1"});
  CHECK_FALSE(space.run("kmer-table --k 4 --out a_1.fa a_2.fa"));
  CHECK_FALSE(space.run("kmer-table --k 4 --out b.txt a_2.fa"));
  REQUIRE(space.run("kmer-table --k 4 --out p.tsv p=/dev/stdin", "cat a_1.fa |"));
  CHECK(space.text("p.tsv") == "tag\tp\nAAAA\t1\nAAAC\t1\n");
  CHECK(space.text("a_1.fa") == ">r\nAAAAC\n");
}

TEST_CASE("A full disk is a clear error, and the earlier store stays", "[programs]") {
  const Workspace space;
  REQUIRE(space.run("simulate-cohort --out . --reads 2000 --samples 4"));
  REQUIRE(space.run("kmer-table --out t.kmers reads/*1.fastq"));
  const auto entries = [&] {
    return std::distance(std::filesystem::directory_iterator(space.path()), {});
  };
  const auto before = entries();
  for (const std::string limit : {"ulimit -f 50;", "ulimit -f 1500;"}) {
    CHECK_FALSE(space.run("kmer-table --out t.kmers reads/*", limit));
    check_contains(space.said(), {"cannot write", "too large"});
    CHECK(oc::io::open_kmer_store(space.path() / "t.kmers").samples.size() == 1);
    CHECK(entries() == before);
  }
}

TEST_CASE("From reads alone, both planted events are found and validated", "[programs]") {
  const Workspace space;
  REQUIRE(space.run("simulate-cohort --out . --reads 3000 --samples 90 --validation-samples 50"));
  REQUIRE(space.run("kmer-table --min-count 3 --min-samples 10 --out t.kmers reads/*"));
  REQUIRE(space.run("kmer-table --min-count 3 --min-samples 5 --out v.tsv.gz validation-reads/*"));
  const std::string command =
      "kmer-signature --subsamples 200 --folds 5 --keep 10 --kmers t.kmers --clinical "
      "clinical.tsv ";
  const std::string second = "--validate-clinical validation-clinical.tsv ";
  const auto summary = space.summary_of(
      command + classes + second +
      "--validate-kmers v.tsv.gz --expr expression.tsv --validate-expr validation-expression.tsv");
  const Names signature = oc::io::read_sequences(space.path() / "out/signature.fa");
  CHECK(signature == summary["signature"].get<Names>());
  for (const std::string& planted : oc::io::read_sequences(space.path() / "truth.fa")) {
    CHECK(has_contig_of(signature, planted));
  }
  CHECK(summary["beats_chance"] == true);
  CHECK(summary["validation"][0]["interval"][0] > 0.75);
  CHECK(summary["methods"][1]["name"] == "gene_based");
  CHECK(summary["methods"][1]["beats_chance"] == false);
  CHECK(space.score("--kmers v.tsv.gz --trust-scale") ==
        space.column("out/scores.tsv", "score").tail(50));

  CHECK(space.summary_of(command + survival + second +
                         "--validate-reads validation-reads/*")["validation"][0]["value"] > 0.6);
  CHECK(space.score("--reads validation-reads/*01.fastq")[0] ==
        space.column("out/scores.tsv", "score")[90]);

  space.write("dump.fa", ">5\n" + std::string(31, 'A') + "\n>2\n" + std::string(31, 'C') + "\n");
  space.check_not_scored("--reads dump.fa", {"no reads"});
  space.write("alien.fa", ">r\n" + std::string(40, 'A') + "\n");
  space.check_not_scored("--reads alien.fa", {"no k-mer of any contig"});
  REQUIRE(space.run("kmer-table --k 21 --out short.kmers alien.fa"));
  space.check_not_scored("--kmers short.kmers", {"its k is 21", "training is 31"});

  // Holding only the contenders in memory changes nothing.
  const auto streamed = space.summary_of(command + classes);
  const oc::KmerCounts store = oc::io::open_kmer_store(space.path() / "t.kmers");
  const oc::Contigs contigs = oc::merge_kmers(store);
  Names header = store.samples;
  header.insert(header.begin(), "contig");
  oc::io::Tsv table(header);
  for (Index c = 0; c < contigs.size(); ++c) {
    table.add(contigs.sequence(c));
    for (const double value : oc::log_per_billion(contigs.features(), store.totals).column(c)) {
      table.add(value);
    }
    table.end_row();
  }
  space.write("all.tsv", std::move(table).text());
  const auto whole = space.summary_of(
      "kmer-signature --subsamples 200 --folds 5 --keep 10 --expr all.tsv --clinical "
      "clinical.tsv " +
      classes);
  for (const std::string key : {"features", "signature", "cross_validated"}) {
    CHECK(streamed[key] == whole[key]);
  }
}

TEST_CASE("The published contigs are found in ICGC's k-mers, and transfer", "[data]") {
  const Workspace space;
  const auto file = [](const std::string& name) { return public_word("prostate-risk/" + name); };
  const std::string command =
      "kmer-signature --class class --positive HR --expr " + file("tcga-top500-contigs.tsv.gz") +
      "--clinical " + file("tcga-clinical.tsv") + "--signature " + file("published-contigs.fa") +
      "--validate-kmers " + file("icgc-kmers.tsv.gz") + "--validate-clinical " +
      file("icgc-clinical.tsv");
  const auto icgc = space.summary_of(command + "--totals total_kmers")["validation"][0];
  CHECK((icgc["kmers_found"] == 1404 && icgc["kmers"] == 1444 && icgc["contigs_found"] == 21 &&
         icgc["contigs"] == 26));
  CHECK(gap(icgc["value"].get<double>(), 0.85217) < 1e-5);
  check_contains(space.said(), {"not on the training scale"});
  space.check_refuses(command, {"only 1404 k-mers", "--totals"});
}
