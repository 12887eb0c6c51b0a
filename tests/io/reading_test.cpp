#include <charconv>

#include "io/texts.hpp"

TEST_CASE("A table reads the same however it was saved", "[io]") {
  const std::string text = GENERATE(
      "gene\ts1\ts2\nA\t1.5\t-2\nB\tNA\t4e2\n", "gene,s1,s2\r\nA,1.5,-2\r\nB,,400",
      "\"s1\" \"s2\"\n\"A\" 1.5 -2\n\"B\" NA 400\n",
      "My table of two genes\ngene s1 s2\nA 1.5 -2\nB NA 400\n",
      "gene   s1  s2  \r\n   A  1.5  -2  \r\n   B   NA 400 \r\n",
      "gene,s1,s2\rA,1.5,-2\rB,nan,400\r",
      "\xEF\xBB\xBF\"\",\"s1\",\"s2\"\n\"A\",\"1.5\",-2\n\"B\",#N/A,+400\n",
      "s1\ts2\nA\t1.5\t-2\nB\tNaN\t400\n", "gene;s1;s2\nA;1,5;-2\nB;n/a;400,0\n",
      "gene\ts1\ts2\nA\t1,5\t-2\nB\t\t400\n",
      "Expression, by lab\n\ngene,s1,s2\nA,1.5,-2\n,,\nB,NA,400\n\n",
      "My title,,,\ngene,s1,s2,\nA,1.5,-2,\nB,NA,400,\n",
      "# one\ttwo\tthree\ngene\t s1\ts2 \n A \t1.5 \t -2\n# note\nB\tNA\t400\n",
      "# title\n#gene\ts1\ts2\nA\t1.5\t-2\nB\tNA\t400\n", "sep=;\ngene;s1;s2\nA;1.5;-2\nB;NA;400\n",
      "\"\",\"gene\",\"s1\",\"s2\"\n\"1\",\"A\",1.5,-2\n\"2\",\"B\",NA,400\n",
      ",gene,s1,s2\n0,A,1.5,-2.0\n1,B,,400.0\n", "s1,s2,gene\n1.5,-2,A\n,400,B\n",
      "gene,s1,s2\nA,\"1,5\",-2\nB,,400\n# made by, \"someone\n",
      "#1.2\n2\t2\nName\tDescription\ts1\ts2\nA\t7\t1.5\t-2\nB\t8\t\t400\n",
      "#1.2;;;\r\n2;2;;\r\nName;Description;s1;s2\r\nA;x;1,5;-2\r\nB;y;;400\r\n");
  CAPTURE(text);
  const oc::Features x = read_table(text);
  CHECK(x.samples().names() == Names{"s1", "s2"});
  CHECK(x.features().names() == Names{"A", "B"});
  CHECK(gap(x.to_matrix(), Matrix{{1.5, oc::undefined}, {-2, 400}}) == 0);
}

TEST_CASE("Quoted cells keep separators, quotes and line breaks", "[io]") {
  CHECK(read_table("id,s\n\"a,\"\"b\"\"\nc\",1\n5\" disk,2\n").features().names() ==
        Names{"a,\"b\"\nc", "5\" disk"});
  check_refused([] { read_table("id,s\n\"a\nb\",1\nc,x\n"); }, {"line 4"});
}

TEST_CASE("A bad table is refused with its file and line", "[io]") {
  const auto check = [](const std::string& text, Names parts) {
    parts.emplace_back("table.txt");
    check_refused([&] { read_table(text); }, parts);
  };
  check("g\ts1\ts2\nA\t1\t2\nB\t3\tlow\n", {"line 3", "column 's2'", "'low'"});
  check("g\ts1\ts2\nA\t1\t2\nB\t3\tInf\n", {"line 3", "finite"});
  check("g\ts1\ts2\nA\t1\t1,234\n", {"'1,234'"});
  check("g;s1;s2\nA;1,5;1.234\n", {"'1.234'", "decimal comma"});
  check("g\ts1\ts2\nA\t1\t2\nB\t3\nC\t1\t2\n", {"line 3 has 2 cells", "header has 3"});
  check("g\ts1\ts2\nA\t1\t2\nB\t3\t4\t5\nC\t1\t2\n", {"line 3 has 4 cells"});
  check("g\ts1\ts1\nA\t1\t2\n", {"'s1' twice"});
  check("g\ts1\nna\xEFve\t1\n", {"line 2", "UTF-8"});
  check("g\ts1\t\ts3\nA\t1\t2\t3\n", {"column 3 has no name"});
  check("g,s1\n\"A,1\nB,2\n", {"line 2", "never closed"});
  check("", {"empty"});
  check("g\ts1\ts2\n", {"no header with rows"});
  check("g|s1|s2\nA|1|2\n", {"separated by"});
  check("g s1 s2\nA 1 2\nB 3 \nC 1 2\n", {"line 3 has 2 cells"});
  check("g s1 s2\nA 1 2\nB  3\nC 1 2\n", {"line 3 has 2 cells"});
  check(std::string("g\0,\0", 4), {"UTF-8"});
  check_refused([] { oc::io::read_feature_table("no-such-file"); },
                {"no-such-file", "No such file"});
}

TEST_CASE("Gzip is read whole or refused", "[io]") {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "x.tsv.gz";
  std::string text = "g\ts\n";
  for (int i = 0; i < 100'000; ++i) text += oc::detail::concat("g", i, "\t", i, "\n");
  gzFile file = gzopen(path.c_str(), "wb");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  const Matrix values = oc::io::read_feature_table(path, {.threads = 3}).values.to_matrix();
  CHECK(values == Vector::LinSpaced(100'000, 0, 99'999).transpose());
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - GENERATE(4, 1000));
  check_refused([&] { oc::io::read_feature_table(path); }, {"x.tsv.gz", "cut short", "line"});
}

TEST_CASE("Any text gives a table or a clear error", "[io]") {
  const TemporaryFolder folder;
  const std::string alphabet = "\t\t,;\"\n\n\r #a1.5";
  oc::Random random(1);
  int tables = 0;
  int refusals = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = "g\ta\tb\nx\t1\t2\ny\t3\t4\n";
    for (Index edits = random.below(9); edits > 0; --edits) {
      text.replace(random.below(std::ssize(text)), random.below(2), 1,
                   alphabet[random.below(std::ssize(alphabet))]);
    }
    try {
      tables += oc::io::read_feature_table(folder.write("t", text)).values.rows() > 0 ? 1 : 0;
    } catch (const oc::InputError&) {
      ++refusals;
    }
  }
  CHECK(tables + refusals == 3000);
  CHECK(std::min(tables, refusals) > 300);
}

TEST_CASE("A list of names ignores blanks, comments and further columns", "[io]") {
  const TemporaryFolder folder;
  CHECK(oc::io::read_names(folder.write("p", "# mine\r\nA\r\n\r\n\"B\",0.3\r\n C\t1")) ==
        Names{"A", "B", "C"});
}

TEST_CASE("Numbers of every length are read as the standard library reads them", "[io]") {
  oc::Random random(GENERATE(1, 2));
  const auto digits = [&](Index count) {
    std::string text;
    while (std::ssize(text) < count) text += static_cast<char>('0' + random.below(10));
    return text;
  };
  const Index samples = GENERATE(3, 700, 40'000);
  Matrix expected(samples, 120'000 / samples);
  std::string text = "gene";
  for (Index i = 0; i < samples; ++i) text += oc::detail::concat("\ts", i);
  for (Index j = 0; j < expected.cols(); ++j) {
    text += oc::detail::concat("\r\n\"g\n", j, "\"");
    for (double& value : expected.col(j)) {
      std::string cell = (random.below(3) == 0 ? "-" : "") + digits(1 + random.below(10));
      if (random.below(4) > 0) cell += "." + digits(random.below(19));
      if (random.below(20) == 0) cell += "e-" + digits(2);
      value = std::strtod(cell.c_str(), nullptr);
      text += '\t' + cell;
    }
  }
  CHECK((table_of(text, {.threads = 3}).values.to_matrix().array() == expected.array()).all());
  // Of the faults in several blocks, the first is reported.
  text += "\nlast\t1\n";
  text.insert(text.rfind("\r\n", text.size() / 2 + text.size() / 4), "\nshort\t1");
  const auto line = 1 + std::count(text.begin(), text.begin() + text.find("short"), '\n');
  check_refused([&] { table_of(text, {.threads = 3}); },
                {oc::detail::concat("line ", line, " has 2 cells")});
}

TEST_CASE("Annotation columns are left out, and listed", "[io]") {
  const auto table = table_of(
      "Hugo_Symbol\tEntrez_Gene_Id\tband\tStartPosition\ts1\ts2\tnote\n"
      "A\t1\t1p36\t100\t1\t2\tok\nB\t\tXq28\t200\t3\t4\t\n\t3\t2q1\t5\t6\t7\tok\n");
  CHECK(table.values.samples().names() == Names{"s1", "s2"});
  CHECK(table.values.to_matrix() == Matrix{{1, 3}, {2, 4}});
  check_contains(joined_text(table.notes), {"'Entrez_Gene_Id', 'band', 'StartPosition', 'note'",
                                            "1 features without a name", "line 4"});
  check_refused([] { join_texts({"g,p,q\nA,1,failed\nB,2,failed\n"}, "id,t\np,1\nq,2\n"); },
                {"sample 'q' holds text"});
}

TEST_CASE("Gene symbols turned into dates are reported, never guessed or merged", "[io]") {
  const auto table =
      table_of("g\ts1\n2-Sep\t1\n1-Mar\t2\nMAR1\t5\n1-Mar\t3\n2021-09-03\t4\nmiR-1-2\t6\n");
  CHECK(table.values.features().names() == Names{"2-Sep", "MAR1", "2021-09-03", "miR-1-2"});
  check_contains(joined_text(table.notes),
                 {"4 feature names",
                  "'2-Sep' (line 2), '1-Mar' (line 3), '1-Mar' (line 5), '2021-09-03' (line 6)"});
}

TEST_CASE("A feature twice keeps each sample's largest value; a sample twice is an error", "[io]") {
  const std::string text =
      GENERATE("g,p,q\nA,1,5\nB,7,8\nA,2,NA\n", "id,A,B,A\np,1,7,2\nq,5,8,NA\n");
  const auto joined = join_texts({text}, "id,t\np,1\nq,2\n");
  CHECK(joined.blocks[0].features().names() == Names{"A", "B"});
  CHECK(joined.blocks[0].to_matrix() == Matrix{{2, 7}, {5, 8}});
  check_contains(joined_text(joined.notes),
                 {"keeps its largest value: 'A' (", " 2), 'A' (", " 4)"});
  check_refused([] { join_texts({"id,A,B\np,1,2\nq,1,2\np,3,4\n"}, "id,t\np,1\nq,2\n"); },
                {"sample 'p' twice, at line 2 and line 4"});
}

TEST_CASE("One sample's values need no header", "[io]") {
  const oc::Features x = read_table("A\t10\nB\t0\n");
  CHECK(x.samples().names() == Names{"table"});
  CHECK(x.features().names() == Names{"A", "B"});
  CHECK(read_table("gene\t17\nB\t0\n").samples().names() == Names{"17"});
}

TEST_CASE("Tables past the limits are refused", "[io]") {
  const auto repeated = [](const std::string& text, Index times) {
    std::string all;
    for (Index i = 0; i < times; ++i) all += text;
    return all;
  };
  check_refused([] { read_table("#1.2\n999999999999\t2\nName\tDescription\ta\tb\n"); },
                {"line 2 claims a size of 999999999999", "limit"});
  check_refused([] { read_table("#1.3\n2\t1e9\t0\t0\nid\ta\n"); }, {"claims a size", "limit"});
  check_refused([&] { read_table("g,s\n" + repeated("a,1\n", 1'000'001)); }, {"limit of 1000000"});
  check_refused(
      [&] { read_table("g" + repeated(",s", 100'001) + "\na" + repeated(",1", 100'001)); },
      {"100001 samples", "limit"});
}

TEST_CASE("What would shift or shrink values is refused", "[io]") {
  check_refused([] { read_table("gene\ts1\ts3\nA\t1\t2\t3\nB\t4\t5\t6\n"); },
                {"line 1", "one name fewer"});
  check_refused([] { read_table("gene;s1;s2\nA;76.213;45.441\nB;812;0\n"); }, {"'76.213'"});
  CHECK(read_table("gene;s1;s2\nA;76.213;5.400\nB;8.120;0\n").column(0)[0] == 76.213);
}

TEST_CASE("Counting tools' tallies and extra columns are not taken for data", "[io]") {
  const auto gdc = table_of(
      "# gene-model: GENCODE v36\n"
      "gene_id\tgene_name\tunstranded\tstranded_first\tstranded_second\ttpm_unstranded\n"
      "N_unmapped\t\t9\t9\t9\t\nENSG00000000003.15\tTSPAN6\t50\t24\t26\t1.5\n");
  CHECK(gdc.values.to_matrix() == Matrix{{50}});
  check_contains(joined_text(gdc.notes), {"'stranded_first'", "'N_unmapped' (line 3)"});
  CHECK(read_table("A\t1\n__no_feature\t7\n").cols() == 1);
  CHECK(join_texts({"Geneid,Chr,Start,End,Strand,Length,out/p.bam\nA,1;1,5;9,7;12,+;+,6,50\n"},
                   "id,t\np,1\n")
            .blocks[0]
            .column(0)[0] == 50);
}

TEST_CASE("Short cells are read as the standard library reads them, or left to it", "[io]") {
  constexpr std::string_view letters = "0123456789000111.,--+e /:\x80\xBA";
  oc::Random random(1);
  Index taken = 0;
  Index wrong = 0;
  for (int trial = 0; trial < 200'000; ++trial) {
    std::string cell(16, ' ');
    for (char& letter : cell) letter = letters[random.below(letters.size())];
    const auto size = static_cast<std::uint32_t>(random.below(11));
    const char mark = trial % 2 == 0 ? '.' : ',';
    double value = 0;
    if (!oc::detail::parse_short_cells(cell.data(), {&size, 1}, mark, &value)) continue;
    ++taken;
    wrong += oc::io::parse_number(cell.substr(0, size), mark) == value ? 0 : 1;
  }
  CHECK(taken > 20'000);
  CHECK(wrong == 0);
  CHECK(gap(read_table("g,a,b,c,d\nx,-1.25,NA,123456.789,7\n").to_matrix(),
            vec({-1.25, oc::undefined, 123456.789, 7})) == 0);
}

TEST_CASE("Spaces and commas within text shift no column of a table that spaces separate", "[io]") {
  check_refused([] { clinical_of("patient time stage\np1 3.5 Stage II\np2 1.5 Stage I\n"); },
                {"separated by spaces", "quote"});
  const std::string text = GENERATE(
      "\"time\" \"stage\"\n\"p1\" 3.5 \"Stage, II\"\n\"p2\" 1.5 \"Stage, I\"\n",
      "\"time\" \"stage\"\n\"p1\" 3,5 \"II\"\n\"p2\" 1,5 \"I\"\n",
      "patient time stage\n1 p1 3.5 II\n2 p2 1.5 I\n", "patient time age\np1 3,5 61,5\np2 1,5 70\n",
      "patient ,time ,age\np1 ,3.5 ,7\np2 ,1.5 ,8\n",
      "id,seen,age,time\nPatient 1,5 Jan 2020,30 y,3.5\nPatient 2,6 Jan 2020,31 y,1.5\n",
      "# 20,531 genes in 1,097 samples\npatient id,time\np 1,3.5\np 2,1.5\n",
      "patient;note;time\np1;at 1,5 2,5 mg;3,5\np2;no dose;1,5\n");
  const oc::io::ClinicalTable table = clinical_of(text);
  CHECK(table.numbers(table.column("time")) == vec({3.5, 1.5}));
}
