// A step of one's own: it is checked, and then compared with the library's.

#include <iostream>
#include <omicast/catalog/conformance.hpp>
#include <omicast/mixed/blup.hpp>
#include <omicast/screen/screen.hpp>
#include <omicast/simulate/cohort.hpp>
#include <omicast/workflow/compare.hpp>

namespace oc = omicast;

/// Keeps the features whose ranks follow the trait's, which outliers cannot fake.
struct RankScreen {
  oc::Index keep = 20;

  [[nodiscard]] oc::Selection fit(const oc::Features& x, const oc::Continuous& y,
                                  const oc::Run& run) const {
    const oc::Vector ranks = oc::midranks(y.values());
    oc::Vector scores(x.cols());
    oc::for_each_column(x, run, [&](oc::Index j, const oc::ColumnRef& values) {
      x.check_finite("RankScreen", j, values);
      scores[j] = std::abs(oc::correlation(oc::midranks(values), ranks));
    });
    return {x, oc::rank_features(x, scores, keep)};
  }
};

int main() {
  const oc::Names faults = oc::conformance_failures<oc::Continuous>(RankScreen{});
  for (const std::string& rule : faults) std::cout << "It breaks the rule that it " << rule << '\n';

  const auto cohort = oc::simulate_cohort();
  const auto comparison = oc::compare({{"mine", RankScreen{} | oc::Blup{}}, {"blup", oc::Blup{}}},
                                      cohort.x, cohort.trait);
  const oc::Estimate lead = comparison.lead(0, 1);
  std::cout << "It leads by " << lead.lower << " to " << lead.upper << '\n';
  return faults.empty() ? 0 : 1;
}
