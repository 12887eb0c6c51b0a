#include "programs/workspace.hpp"

namespace {

const std::string quick_panel =
    "kmer-signature --subsamples 100 --keep 40 --folds 3 --panel-repeats 2 ";

std::string prostate_risk(const std::string& table) {
  return "kmer-signature --class class --positive HR --clinical " +
         public_word("prostate-risk/tcga-clinical.tsv") + "--expr " +
         public_word("prostate-risk/" + table);
}

}  // namespace

TEST_CASE("Stability selection finds planted genes, and draws the paper's figures", "[programs]") {
  const Workspace space;
  simulate(space, "--heritability 0.95 --planted 4");
  const std::string command = quick_panel + tables + classes + second_cohort + "--sampling up ";
  const auto summary = space.summary_of(command);
  CHECK(summary["cross_validated"] > 0.8);
  CHECK(summary["validation"][0]["value"] > 0.8);
  check_contains(space.text("truth.tsv"), {summary["signature"][0]});
  space.check_figures({"stability", "features", "roc", "precision-recall"});
  CHECK(space.score("--expr validation-expression.tsv") ==
        space.column("out/scores.tsv", "score").tail(80));
  CHECK(space.summary_of(command + "--threads 1") == summary);
}

TEST_CASE("On noise the fixed panel flatters and the nested estimate does not", "[programs]") {
  const Workspace space;
  simulate(space, "--heritability 0");
  const auto summary = space.summary_of(quick_panel + tables + classes);
  CHECK(summary["fixed_panel"]["auc"] > summary["cross_validated"]);
  CHECK(summary["beats_chance"] == false);
  CHECK(space
            .summary_of("kmer-signature --threshold 1 --folds 2 " + tables + classes +
                        second_cohort)["signature"]
            .empty());
  check_contains(space.said(), {"No feature is stable"});
}

TEST_CASE("The published prostate panels come back, and the genes transfer", "[data]") {
  const Workspace space;
  for (const auto& [kind, list, least] :
       {std::tuple("genes", "genes.tsv", 12), std::tuple("contigs", "contigs.fa", 22)}) {
    const std::string published =
        oc::io::read_text(public_data(std::string("prostate-risk/published-") + list));
    const Names found = space.summary_of(
        prostate_risk(std::string("tcga-top500-") + kind + ".tsv.gz"))["signature"];
    CHECK(std::ranges::count_if(found, [&](const std::string& name) {
            return published.find(name.substr(0, name.find('.')) + '\n') != std::string::npos;
          }) >= least);
  }
  const auto summary =
      space.summary_of(prostate_risk("tcga-top500-genes.tsv.gz") + "--signature " +
                       public_word("prostate-risk/published-genes.tsv") + "--validate-expr " +
                       public_word("prostate-risk/icgc-genes.tsv") + "--validate-clinical " +
                       public_word("prostate-risk/icgc-clinical.tsv"));
  CHECK(gap(summary["validation"][0]["value"].get<double>(), 0.86739) < 1e-5);
  CHECK(gap(summary["fixed_panel"]["auc"].get<double>(), 0.901) < 0.005);
}
