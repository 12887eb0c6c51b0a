#include <omicast/simulate/modules.hpp>
#include <omicast/stats/concordance.hpp>

#include "programs/workspace.hpp"

namespace {

void write_modular_cohort(const Workspace& space, const std::string& name, std::uint64_t number) {
  const auto cohort = oc::simulate_modules(
      {.features = 500, .cohort = number, .platform_shift = number > 0 ? 0.7 : 0});
  Names header = cohort.x.samples().names();
  header.insert(header.begin(), "gene");
  oc::io::Tsv values(header);
  for (Index j = 0; j < cohort.x.cols(); ++j) {
    values.add(cohort.x.features().name(j));
    for (Index i = 0; const double value : cohort.x.column(j)) {
      values.add((++i + 7 * j) % 97 == 0 ? oc::undefined : value);
    }
    values.end_row();
  }
  space.write(name + ".tsv", std::move(values).text());
  oc::io::Tsv clinical(number == 0 ? Names{"sample", "class"}
                                   : Names{"sample", "time", "event", "rival", "site"});
  for (Index i = 0; i < cohort.x.rows(); ++i) {
    clinical.add(header[i + 1]);
    if (number == 0) {
      clinical.add(cohort.label.labels()[i] == 1 ? "high" : "low");
    } else {
      clinical.add(cohort.survival.time()[i])
          .add(cohort.survival.event()[i])
          .add(static_cast<double>(i % 11))
          .add(i % 2 == 0 ? "north" : "south");
    }
    clinical.end_row();
  }
  space.write(name + "-clinical.tsv", std::move(clinical).text());
  std::string sets;
  for (const oc::GeneSet& set : cohort.pathways) {
    sets += set.name + "\t";
    for (const std::string& gene : set.genes) sets += "\tGENE" + gene.substr(4);
    sets += '\n';
  }
  space.write("sets.gmt", sets);
}

}  // namespace

TEST_CASE("Planted modules are recovered, and their score transfers to another platform",
          "[programs]") {
  const Workspace space;
  for (std::uint64_t number = 0; const std::string name : {"train", "a", "b", "test"}) {
    write_modular_cohort(space, name, number++);
  }
  const std::string start =
      "module-signature --folds 4 --expr train.tsv --clinical train-clinical.tsv " + classes +
      "--reference-expr a.tsv ";
  const std::string command = start + "--reference-expr b.tsv ";
  const auto summary =
      space.summary_of(command + survival +
                       "--pathways sets.gmt --validate-expr test.tsv --validate-clinical "
                       "test-clinical.tsv --rivals rival --compare site --refit --refit-times 2,4");
  std::set<std::string> functions;
  for (const auto& module : summary["modules"]) {
    functions.insert(module["gene_set"].get<std::string>());
  }
  CHECK(functions == std::set<std::string>{"pathway1", "pathway2", "pathway3", "pathway4"});
  CHECK(summary["cross_validated"] > 0.8);
  const auto& test = summary["validation"][0];
  CHECK((test["metric"] == "c_index" && test["interval"][0] > 0.6));
  CHECK((test["scores"][1]["name"] == "rival" && test["scores"][1]["lead_p_value"] < 0.01));
  CHECK(test["multivariate"][0]["p_value"] < 1e-4);
  space.check_figures({"soft-power", "network-up", "network-down", "leave-one-out",
                       "survival-validation-1", "roc"});
  CHECK(gap(space.score("--expr test.tsv --align --allow-missing 0.5"),
            space.column("out/scores.tsv", "score").tail(120)) < 1e-12);
  REQUIRE(space.run(
      "score-cohort --model out/refit.json --expr test.tsv --allow-missing 0.5 --out refit"));
  const oc::Survival y(space.column("test-clinical.tsv", "time"),
                       space.column("test-clinical.tsv", "event"));
  CHECK(gap(oc::concordance(y, space.column("refit/scores.tsv", "score")).value,
            summary["refit"]["apparent"].get<double>()) < 1e-12);

  space.check_refuses(start, {"two or more"});
  space.check_refuses(start + "--reference-expr ./a.tsv", {"same cohort"});
  space.check_refuses(command + "--fdr 1e-30", {"too few candidates", "--fdr"});
  space.write("other.gmt", "T cells\t\tCD3E\tCD8A\n");
  space.check_refuses(command + "--cell-types other.gmt", {"'CD3E'", "'gene001'"});
}

TEST_CASE("simulate-cohort writes all that module-signature needs", "[programs]") {
  const Workspace space;
  REQUIRE(space.run("simulate-cohort --modules 4 --features 300 --samples 120 --out ."));
  const auto summary = space.summary_of(
      "module-signature --folds 3 --expr expression.tsv --clinical clinical.tsv " + classes +
      "--reference-expr reference-1.tsv --reference-expr reference-2.tsv --pathways pathways.gmt");
  CHECK(summary["cross_validated"] > 0.7);
}
