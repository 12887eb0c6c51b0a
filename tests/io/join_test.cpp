#include "io/texts.hpp"

TEST_CASE("Samples are joined by name, on whichever side they are", "[io]") {
  const std::string table =
      GENERATE("g,c,a,x\nG1,3,1,9\nG2,30,10,90\n", "id,G1,G2\nx,9,90\na,1,10\nc,3,30\n");
  const std::string clinical =
      GENERATE("id,age\nc,73\nb,72\na,71\n", ",id,AGE\n0,A,71\n1,B,72\n2,C,73\n3,X1,0\n");
  const auto [blocks, joined, notes] = join_texts({table}, clinical);
  CHECK(blocks[0].samples().names() == Names{"a", "c"});
  CHECK(blocks[0].to_matrix() == Matrix{{1, 10}, {3, 30}});
  CHECK(joined.numbers(joined.column("age")) == vec({71, 73}));
  check_contains(joined_text(notes),
                 {"matched 2 of 3 samples", "left out 1 of 3 samples", "clinical.txt lacks: 'x'"});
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
  check_refused([&] { (void)table.events(2); }, {"line 3", "'2'", "which of them is the event?"});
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
  check_contains(numbered.notes.at(0), {"in its header to column '"});

  const auto entrez =
      join_texts({"g,p,q\n1,0,0\n2,0,0\n3,0,0\n"}, ",sample,t\n1,p,1\n2,q,1\n3,r,1\n");
  CHECK(entrez.blocks[0].samples().names() == Names{"p", "q"});
  check_refused([] { join_texts({"g,p,q\nA,1,2\n"}, "tumour,control\np,q\nq,p\n"); },
                {"unclear", "'tumour'", "'control'"});
}

TEST_CASE("Each TCGA patient keeps one tumour, and all else is reported", "[io]") {
  const std::string table = GENERATE(
      "g,TCGA-AA-0001-11A,TCGA-AA-0001-01B,TCGA-AA-0001-01A,TCGA-AA-0002-06A,TCGA-AA-0003-11A\nA,1,"
      "2,3,4,5\n",
      "g,TCGA.AA.0001.11A,TCGA.AA.0001.01B,TCGA.AA.0001.01A,TCGA.AA.0002.06A,TCGA.AA.0003.11A\nA,1,"
      "2,3,4,5\n");
  const std::string clinical =
      GENERATE("id,t\nTCGA-AA-0002,20\ntcga-aa-0001,10\nTCGA-AA-0003,30\n",
               "patient,sample,t\nTCGA-AA-0001,TCGA-AA-0001-11,0\nTCGA-AA-0001,TCGA-AA-0001-01,10\n"
               "TCGA-AA-0002,TCGA-AA-0002-06,20\nTCGA-AA-0003,TCGA-AA-0003-11,0\n");
  const auto [blocks, joined, notes] = join_texts({table}, clinical);
  CHECK(blocks[0].column(0) == vec({3, 4}));
  CHECK(joined.numbers(joined.column("t")) == vec({10, 20}));
  check_contains(joined_text(notes), {"2 of 5 samples, which are normal tissue",
                                      "1 of 5 samples, which are further tumours", "01B'"});
}

TEST_CASE("Barcodes join patients to samples either way round", "[io]") {
  const auto joined =
      join_texts({"g,TCGA-AA-0001\nA,1\n"}, "id,t\nTCGA-AA-0001-11,0\nTCGA-AA-0001-01,10\n");
  CHECK(joined.clinical.numbers(1) == vec({10}));
  CHECK(join_texts({"g,TCGA-AA-0001-11A\nA,1\n"}, "id,t\nTCGA-AA-0001,1\n").clinical.rows() == 1);
  check_refused(
      [] { join_texts({"g,TCGA-AA-0001-01A\nA,1\n"}, "id,t\nTCGA-AA-0001,1\nTCGA-AA-0001,2\n"); },
      {"line 2", "line 3"});
}

TEST_CASE("Names match after R, a spreadsheet or a new Ensembl release", "[io]") {
  const Index none = oc::Axis::absent;
  CHECK(oc::io::match_names({"hsa-let-7a", "1007_s_at", "007", "Actb", "TGF-α", "X"},
                            {"hsa.let.7a", "X1007_s_at", "7", "ACTB", "TGF-β", "x"}) ==
        Indices{0, 1, 2, 3, none, 5});
  CHECK(oc::io::match_names({"ENSG00000182378", "ENSMUSG00000000001.4", "ENSA.1"},
                            {"ENSG00000182378.14_PAR_Y", "ENSG00000182378.14",
                             "ENSMUSG00000000001.5", "ENSA.2"}) == Indices{1, 2, none});
  // No column serves two features, and no guess is made between two columns.
  CHECK(oc::io::match_names({"A-1", "A.1", "b"}, {"A.1", "B", "b."}) == Indices{none, 0, 1});
  CHECK(oc::io::match_names({"a1"}, {"A1", "A1 "}) == Indices{0});
  CHECK(oc::io::match_names({"a-1"}, {"A.1", "A_1"}) == Indices{none});
}

TEST_CASE("A row counter never wins over another column that matches", "[io]") {
  const std::string table = "g,1,2,3\nA,10,20,30\n";
  const auto joined = join_texts({table}, "No,Patient No,t\n1,3,30\n2,1,10\n3,2,20\n");
  CHECK(joined.blocks[0].column(0) == joined.clinical.numbers(2));
  check_refused([&] { join_texts({table}, "No,PatNr,t\n1,3,30\n2,1,10\n3,2,20\n"); },
                {"unclear", "'PatNr'"});
}

TEST_CASE("Plus and minus are two things", "[io]") {
  const auto table = clinical_of("id,ER,size\na,+,-\nb,-,2\nc,NA,3\nd,+,4\n");
  CHECK(gap(oc::io::CovariateCoding(table, {"ER"}).encode(table).column(0),
            vec({0, 1, oc::undefined, 0})) == 0);
  CHECK(gap(table.events(1, {"+"}), vec({1, 0, oc::undefined, 1})) == 0);
  CHECK_FALSE(table.is_present(0, 2));
  CHECK(oc::io::match_names({"CD8+"}, {"CD8-"}).front() == oc::Axis::absent);
}
