#include <omicast/io/io.hpp>

#include "support/checks.hpp"

namespace {

oc::io::ClinicalTable clinical_of(const std::string& text) {
  const TemporaryFolder folder;
  return oc::io::ClinicalTable(folder.write("clinical.txt", text));
}

oc::io::JoinedSamples join_texts(const Names& tables, const std::string& clinical) {
  const TemporaryFolder folder;
  std::vector<oc::io::FeatureTable> read;
  for (const std::string& text : tables) {
    read.push_back(oc::io::read_feature_table(folder.write("expr.txt", text)));
  }
  return oc::io::join_samples(read, clinical_of(clinical));
}

}  // namespace

TEST_CASE("Samples are joined by name, on whichever side they are", "[io]") {
  const std::string table =
      GENERATE("g,c,a,x\nG1,3,1,9\nG2,30,10,90\n", "id,G1,G2\nx,9,90\na,1,10\nc,3,30\n");
  const std::string clinical =
      GENERATE("id,age\nc,73\nb,72\na,71\n", ",id,AGE\n0,A,71\n1,B,72\n2,C,73\n3,X1,0\n");
  const auto [blocks, joined, notes] = join_texts({table}, clinical);
  CHECK(blocks[0].samples().names() == Names{"a", "c"});
  CHECK(blocks[0].to_matrix() == Matrix{{1, 10}, {3, 30}});
  CHECK(joined.numbers(joined.column("age")) == vec({71, 73}));
  REQUIRE(notes.size() >= 2);
  check_contains(notes[notes.size() - 2], {"left out 1 of 3 samples", "'x'"});
}

TEST_CASE("Blocks are cut to the samples that all have", "[io]") {
  const auto joined =
      join_texts({"g,p,q,r\nA,1,2,3\n", "g,r,q\nM,30,20\n"}, "id,t\np,1\nq,2\nr,3\n");
  CHECK(oc::join_blocks(joined.blocks).to_matrix() == Matrix{{2, 20}, {3, 30}});
}

TEST_CASE("A join that cannot be made says why", "[io]") {
  check_refused([] { join_texts({"p,q\n1.5,2\n"}, "id,t\np,1\nq,2\n"); },
                {"first column is the sample 'p'"});
  check_refused([] { join_texts({"g,p,q\nA,1,2\n"}, "id,t\nx,1\ny,2\n"); },
                {"no samples in common", "'p'", "'x'"});
  check_refused([] { join_texts({"g,1,2\nA,1,2\n"}, "id,t\nx,1\ny,2\n"); },
                {"no samples in common"});
  check_refused([] { join_texts({"g,p,q\nA,1,2\n"}, "id,t\np,1\nq,2\np,3\n"); },
                {"'p'", "line 2", "line 4"});
}

TEST_CASE("Clinical columns are read as asked", "[io]") {
  const auto table = clinical_of(
      "id\tstatus\tcoded\tage\np\tDead\t1\t50\nq\tFALSE\t2\t6O\nr\t[Not Available]\t1\t70\n");
  CHECK(gap(table.events(1), vec({1, 0, oc::undefined})) == 0);
  check_refused([&] { (void)table.events(2); }, {"line 3", "'2'", "1 for an event"});
  check_refused([&] { (void)table.column("time"); }, {"no column 'time'", "'status'"});
  check_refused([&] { (void)oc::io::CovariateCoding(table, {"age"}).encode(table); },
                {"line 3", "'6O'"});
}

TEST_CASE("Text covariates become factors with the training levels", "[io]") {
  const oc::io::CovariateCoding coding(
      clinical_of("id,age,stage\na,1,II\nb,2,I\nc,3,III\nd,4,ii.\ne,5,I\nf,6,I\n"),
      {"age", "stage"});
  const oc::Features x = coding.encode(clinical_of("id,stage,age\np,III,7\nq,NA,8\n"));
  CHECK(x.features().names() == Names{"age", "stage=ii", "stage=iii"});
  check_contains(coding.notes().at(0), {"'i' (3), 'ii' (2), 'iii' (1)"});
  CHECK(gap(x.to_matrix(), Matrix{{7, 0, 1}, {8, oc::undefined, oc::undefined}}) == 0);
  check_refused([&] { (void)coding.encode(clinical_of("id,stage,age\np,IV,7\n")); },
                {"'IV'", "training cohort"});
}

TEST_CASE("Numbers that match names by accident do not decide the join", "[io]") {
  const std::string clinical =
      GENERATE(",sample,t\n1,3,30\n2,1,10\n3,2,20\n", "no,sample,t\n1,3,30\n2,1,10\n3,2,20\n",
               ",line,t\n1,3,30\n2,1,10\n3,2,20\n", "age,sample_id,t\n2,3,30\n3,1,10\n1,2,20\n");
  const auto numbered = join_texts({"g,1,2,3\nA,10,20,30\n"}, clinical);
  CHECK(numbered.blocks[0].column(0) == numbered.clinical.numbers(2));
  check_contains(numbered.notes.at(0), {"in its header", "column '"});

  const auto entrez =
      join_texts({"g,p,q\n1,0,0\n2,0,0\n3,0,0\n"}, ",sample,t\n1,p,1\n2,q,1\n3,r,1\n");
  CHECK(entrez.blocks[0].samples().names() == Names{"p", "q"});
  check_refused([] { join_texts({"g,p,q\nA,1,2\n"}, "tumour,control\np,q\nq,p\n"); },
                {"unclear", "'tumour'", "'control'"});
}
