#include <boost/algorithm/string/replace.hpp>

#include "io/texts.hpp"
#include "support/prostate.hpp"

namespace {

Matrix traits_of(const std::string& rows,
                 const std::string& coefficients = prostate_coefficients()) {
  const TemporaryFolder folder;
  return oc::io::prostate_traits(
      oc::io::read_prostate_nomogram(folder.write("mskcc.tsv", coefficients)),
      clinical_of("id,Age,PSA,Gleason primary,Gleason secondary,Clinical stage\n" + rows));
}

}  // namespace

TEST_CASE("The prostate nomogram follows its formula", "[io]") {
  const Matrix traits =
      traits_of("a,60,10,4,3,cT2b\nb,50,1,3,3,T1c\nc,60,10,4,3,T2\nd,NA,10,4,3,T3a\n");
  // With knots 1, 4, 9 and 16, the spline terms of a PSA of 10 are 9^3 - 15/7 and 6^3 - 12/7.
  const double a = 0.6 + 1 - 0.001 * (729 - 15.0 / 7) + 0.002 * (216 - 12.0 / 7) + 0.3 + 0.5;
  for (const auto& [row, score] : {std::pair(0, a), {1, 0.6}}) {
    const auto logistic = [](double value) { return 1 / (1 + std::exp(-value)); };
    CHECK(gap(traits.row(row).transpose(),
              vec({1 / (1 + std::sqrt(5 * std::exp(-score))),
                   1 / (1 + std::sqrt(10 * std::exp(-score))), logistic(score - 1),
                   logistic(score - 2), logistic(score - 3), logistic(score - 4)})) < 1e-12);
  }
  CHECK(traits.bottomRows(2).array().isNaN().all());
  CHECK(std::vector{oc::grade_group(3, 3), oc::grade_group(3, 4), oc::grade_group(4, 3),
                    oc::grade_group(3, 5), oc::grade_group(5, 4),
                    oc::grade_group(5, 5)} == std::vector{1, 2, 3, 4, 5, 5});
}

TEST_CASE("The prostate nomogram refuses what it would get wrong", "[io]") {
  check_refused([] { traits_of("a,60,10,7,3,T1c\n"); }, {"line 2", "7 is not a Gleason pattern"});
  check_refused([] { traits_of("a,21900,10,3,3,T1c\n"); }, {"line 2", "age in years"});
  check_refused([] { traits_of("a,60,10,3,3,pT2a\n"); }, {"'pT2a' is not a clinical stage"});
  const auto check_file = [](const std::string& text, const Names& parts) {
    check_refused([&] { traits_of("a,60,10,3,3,T1c\n", text); }, parts);
  };
  const std::string whole = prostate_coefficients();
  check_file(boost::replace_first_copy(whole, "Patient Age", "AUC"),
             {"no value for 'Patient Age' of 'Preoperative BCR'"});
  check_file(whole + "any\tPreoperative BCR\tPositive Cores\t0.1\n",
             {"unknown term 'Positive Cores'"});
  check_file(whole + "any\tPreoperative BCR\tIntercept\t9\n", {"several values"});
}
