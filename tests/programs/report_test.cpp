#include <boost/algorithm/string/replace.hpp>

#include "programs/workspace.hpp"

namespace {

Names files_in(const std::filesystem::path& folder) {
  Names names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace

TEST_CASE("The report leads with the verdict and holds all its figures", "[programs]") {
  const Workspace space;
  simulate(space);
  space.write("second.tsv", space.text("expression.tsv"));
  space.write("panel.txt", "gene001\ngene002\n");
  const auto summary = space.discover(tables + survival + "--folds 3 --expr second.tsv " +
                                      second_cohort + "--validate-expr validation-expression.tsv");
  const std::string page = space.text("out/report.html");
  std::size_t at = 0;
  for (const std::string& part :
       Names{summary["headline"], "Apparent (optimistic)", "Cross-validated",
             "Independent: ", "Number at risk", "<h2>The signature</h2>", "Data notes",
             "blup-signature --out out --expr"}) {
    CAPTURE(part);
    CHECK((at = page.find(part, at)) != std::string::npos);
  }
  for (const std::string name : {"performance", "survival-training", "survival-validation-1",
                                 "forest", "selection-path", "top-n-curve", "omics-blocks"}) {
    const std::string svg = space.text("out/figures/" + name + ".svg");
    CHECK(page.find(svg.substr(svg.find("<svg"))) != std::string::npos);
    CHECK(svg.find('~') == std::string::npos);
    CHECK(oc::io::ClinicalTable(space.path() / "out/figures" / (name + ".tsv")).rows() > 1);
  }
  for (const std::string outside :
       {"<script", "<link", "src=", "@import", "href=\"http", "href='http"}) {
    CHECK(page.find(outside) == std::string::npos);
  }
  CHECK(space.column("out/figures/performance.tsv", "estimate")[1] == summary["cross_validated"]);
  CHECK(space.column("out/figures/survival-validation-1.tsv", "censored").sum() ==
        80 - space.column("validation-clinical.tsv", "event").sum());

  // A later run removes the figures that it does not draw, and nothing else.
  space.write("out/figures/mine.svg", "");
  (void)space.discover(tables + "--trait trait --folds 3 --signature panel.txt");
  CHECK(files_in(space.path() / "out/figures") == Names{"mine.svg", "performance.svg",
                                                        "performance.tsv", "scatter-training.svg",
                                                        "scatter-training.tsv"});
}

TEST_CASE("Names stay text in the report, the figures and a spreadsheet", "[programs]") {
  const Workspace space;
  simulate(space);
  for (const std::string file : {"expression.tsv", "clinical.tsv"}) {
    std::string text = boost::replace_all_copy(space.text(file), "gene", "<script>");
    boost::replace_all(text, "cohort0-patient001", "=1+1");
    boost::replace_all(text, "cohort0-patient002", "<script>");
    space.write(file, boost::replace_all_copy(text, "\ttime", "\t`touch x`<script>~0~"));
  }
  space.write("<script>\"&`touch x`.tsv",
              boost::replace_all_copy(space.text("validation-expression.tsv"), "gene", "<script>"));
  space.write("v.tsv", boost::replace_all_copy(space.text("validation-clinical.tsv"), "\ttime",
                                               "\t`touch x`<script>~0~"));
  (void)space.discover(
      tables +
      "--time '`touch x`<script>~0~' --event event --folds 3 --validate-clinical v.tsv "
      "--validate-expr '<script>\"&`touch x`.tsv'");
  (void)space.score("--expr expression.tsv");
  for (const std::string file : {"out/report.html", "out/figures/forest.svg",
                                 "out/figures/survival-training.svg", "scored/report.html"}) {
    CHECK(space.text(file).find("<script") == std::string::npos);
    check_contains(space.text(file), {"&lt;script&gt;"});
  }
  check_contains(space.text("out/figures/survival-training.svg"), {"`touch x`&lt;script&gt;~0~"});
  check_contains(space.text("out/scores.tsv"), {"\n'=1+1\t"});
  check_contains(space.text("scored/scores.tsv"), {"\n'=1+1\t"});
}

TEST_CASE("Without gnuplot the results are whole but for the drawings", "[programs]") {
  const Workspace space;
  simulate(space);
  REQUIRE(space.run("blup-signature --out out --folds 3 " + tables + survival, "PATH=/nowhere"));
  check_contains(space.text("out/report.html"),
                 {"The figures were not drawn (gnuplot does not start"});
  CHECK(std::filesystem::exists(space.path() / "out/figures/performance.tsv"));
}
