#include <omicast/io/io.hpp>

#include "support/checks.hpp"

TEST_CASE("Written text stays text and numbers stay exact", "[io]") {
  oc::io::Tsv table({"a", "b"});
  table.add("=1+1").add(0.1 + 0.2).end_row();
  table.add("x\t\"y\"").add(oc::undefined).end_row();
  table.add("-3").add("@cmd").end_row();
  const std::string text = std::move(table).text();
  CHECK(text == "a\tb\n'=1+1\t0.30000000000000004\n\"x\t\"\"y\"\"\"\tNA\n-3\t'@cmd\n");
}

TEST_CASE("An output folder appears only with its files, and spares inputs", "[io]") {
  const TemporaryFolder folder;
  const std::filesystem::path out = folder.path() / "new" / "out";
  const oc::io::OutputFolder output(out, {"a"}, {});
  CHECK(std::filesystem::is_empty(folder.path()));
  output.write({{"a", "first"}});
  CHECK_THROWS_AS(output.write({{"a", "second"}, {"a/b", ""}}), std::system_error);
  CHECK(oc::io::read_text(out / "a") == "first");
  CHECK(std::distance(std::filesystem::directory_iterator(out), {}) == 1);
  check_refused([&] { oc::io::OutputFolder(out, {"a"}, {out / ".." / "out" / "a"}); },
                {"is an input"});
  check_refused([&] { oc::io::OutputFolder(out / "a", {"b"}, {}); }, {"cannot write"});
  CHECK(oc::io::read_text(out / "a") == "first");
}
