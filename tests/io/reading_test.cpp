#include <omicast/io/io.hpp>

#include "support/checks.hpp"

namespace {

oc::Features read_table(const std::string& text) {
  const TemporaryFolder folder;
  return oc::io::read_feature_table(folder.write("table.txt", text)).values;
}

}  // namespace

TEST_CASE("A table reads the same however it was saved", "[io]") {
  const std::string text =
      GENERATE("gene\ts1\ts2\nA\t1.5\t-2\nB\tNA\t4e2\n", "gene,s1,s2\r\nA,1.5,-2\r\nB,,400",
               "gene,s1,s2\rA,1.5,-2\rB,nan,400\r",
               "\xEF\xBB\xBF\"\",\"s1\",\"s2\"\n\"A\",\"1.5\",-2\n\"B\",#N/A,+400\n",
               "s1\ts2\nA\t1.5\t-2\nB\tNaN\t400\n", "gene;s1;s2\nA;1,5;-2\nB;n/a;400,0\n",
               "gene\ts1\ts2\nA\t1,5\t-2\nB\t\t400\n",
               "Expression, by lab\n\ngene,s1,s2\nA,1.5,-2\n,,\nB,NA,400\n\n",
               "My title,,,\ngene,s1,s2,\nA,1.5,-2,\nB,NA,400,\n",
               "# one\ttwo\tthree\ngene\t s1\ts2 \n A \t1.5 \t -2\n# note\nB\tNA\t400\n",
               "# title\n#gene\ts1\ts2\nA\t1.5\t-2\nB\tNA\t400\n",
               "sep=;\ngene;s1;s2\nA;1.5;-2\nB;NA;400\n");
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
  check("g\ts1\n1-Mar\t1\nB\t1\n1-Mar\t2\n", {"'1-Mar'", "line 2", "line 4"});
  check("g,s1\n\"A,1\nB,2\n", {"line 2", "never closed"});
  check("", {"empty"});
  check("g\ts1\ts2\n", {"no header with rows"});
  check("g s1 s2\nA 1 2\n", {"separated by"});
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
