#include <omicast/io/join.hpp>
#include <omicast/io/name_lists.hpp>
#include <omicast/omicast.hpp>

#include "support/checks.hpp"

namespace {

oc::io::JoinedSamples public_cohort(const std::string& features, const std::string& clinical) {
  return oc::io::join_samples({oc::io::read_number_table(public_data(features))},
                              oc::io::ClinicalTable(public_data(clinical)));
}

}  // namespace

TEST_CASE("The wheat lines give the values of rrBLUP and of the BLUP-HAT code", "[data]") {
  const auto [blocks, clinical, notes] = public_cohort("wheat/markers.tsv.gz", "wheat/traits.tsv");
  const Eigen::VectorX<Index> folds = clinical.numbers(clinical.column("fold")).cast<Index>();
  const oc::Kernel kernel = oc::linear_kernel(blocks[0]);
  // va, ve, exact predictability, its published form, and r^2 over the file's folds.
  const std::vector<std::pair<std::string, Vector>> table{
      {"yield1", vec({0.52876, 0.53200, 0.29061, 0.29385, 0.27420})},
      {"yield2", vec({0.46710, 0.57443, 0.25664, 0.25993, 0.21615})},
      {"yield4", vec({0.45403, 0.62048, 0.15862, 0.16238, 0.15255})},
      {"yield5", vec({0.44933, 0.59684, 0.21470, 0.21817, 0.20425})}};
  for (const auto& [trait, expected] : table) {
    const oc::Continuous y(clinical.numbers(clinical.column(trait)));
    const oc::MixedModel model(blocks[0], y);
    const oc::MixedFit fit = oc::reml(model);
    const oc::CrossValidation cv =
        oc::cross_validate(oc::KernelBlup{kernel}, oc::kernel_samples(kernel), y,
                           oc::GivenFolds{{folds.begin(), folds.end()}});
    const Vector actual = vec({fit.va, fit.ve, oc::press(model, fit.lambda).predictability,
                               oc::published_hat_press(model, fit.lambda).predictability,
                               std::pow(oc::correlation(y.values(), cv.held_out_scores()), 2)});
    CAPTURE(actual);
    CHECK(gap(actual, expected) < 2e-5);
  }
}

TEST_CASE("Forward selection on TCGA prostate miRNAs gives the 53 of a naive refit", "[data]") {
  const auto [blocks, clinical, notes] =
      public_cohort("prostate-mirna/tcga.tsv.gz", "prostate-mirna/tcga-clinical.tsv");
  const oc::Survival y(clinical.numbers(clinical.column("time")),
                       clinical.events(clinical.column("event")));
  CHECK(oc::relapse_trait(y, 5).rows.size() == 145);
  const auto model = oc::fit(oc::RelapseTrait{} | oc::ForwardSelection{}, blocks[0], y);
  Names expected = oc::io::read_names(public_data("expected/tcga-mirna-forward-selection.tsv"));
  expected.erase(expected.begin());
  CHECK(expected.size() == 53);
  CHECK(model.feature_names() == expected);
  CHECK(gap(model.model().last().steps.back().predictability, 0.41993) < 1e-5);
}
