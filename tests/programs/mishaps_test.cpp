#include "programs/workspace.hpp"

namespace {

std::map<std::string, std::string> contents_of(const std::filesystem::path& folder) {
  std::map<std::string, std::string> contents;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    contents[entry.path().string()] = entry.is_directory() ? "" : oc::io::read_text(entry.path());
  }
  return contents;
}

}  // namespace

TEST_CASE("Earlier results survive a cancelled run, a full disk and a folder that cannot be made",
          "[programs]") {
  const std::string command =
      GENERATE("blup-signature " + survival, "cox-signature " + survival,
               "pair-signature --search-repeats 1 " + classes, "kmer-signature " + classes,
               "module-signature " + classes, "compare-methods --methods blup,pls --trait trait ") +
      tables + "--signature panel.txt --folds 3 ";
  CAPTURE(command);
  const Workspace space;
  simulate(space);
  space.write("panel.txt", "gene001\ngene002\ngene003\n");
  (void)space.summary_of(command);
  const auto before = contents_of(space.path() / "out");

  CHECK_FALSE(
      space.run(command + "--out out --repeats 1000 --permutations 100000", "timeout -s INT 0.2"));
  CHECK_FALSE(space.run(command + "--out out --seed 2", "ulimit -f 8 &&"));
  check_contains(space.said(), {"cannot write"});
  CHECK_FALSE(space.run(command + "--out out/summary.json/inside"));
  check_contains(space.said(), {"cannot write"});
  CHECK(contents_of(space.path() / "out") == before);
}
