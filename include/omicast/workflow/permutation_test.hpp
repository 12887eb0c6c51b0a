#pragma once

#include <cstddef>
#include <map>
#include <omicast/workflow/cross_validate.hpp>
#include <vector>

namespace omicast {

struct Permutations {
  Index count = 199;
};

struct PermutationTest {
  double observed = undefined;
  /// The cross-validated value under each permutation.
  Vector null_values{};
  /// (1 + permutations that did at least as well) / (1 + permutations). An undefined permutation
  /// counts against the recipe.
  double p_value = undefined;
};

namespace detail {

/// Rows that swap whole patients, among those with equally many samples.
inline Indices permuted_rows(const Indices& groups, Random random) {
  std::map<std::size_t, std::vector<Indices>> by_size;
  for (Patient& patient : patients_of(groups, Vector::Zero(std::ssize(groups)))) {
    by_size[patient.samples.size()].push_back(std::move(patient.samples));
  }
  Indices rows(groups.size());
  for (const auto& [size, patients] : by_size) {
    const Indices donors = random.permutation(std::ssize(patients));
    for (Index p = 0; p < std::ssize(patients); ++p) {
      for (std::size_t k = 0; k < size; ++k) rows[patients[p][k]] = patients[donors[p]][k];
    }
  }
  return rows;
}

}  // namespace detail

/// Tests whether the recipe finds any link between `x`, covariates included, and `y`, by running
/// the whole cross-validation again on shuffled outcomes.
template <Outcome Y, Predictor<Y> R, Splitter<Y> S = KFold>
PermutationTest permutation_test(const R& recipe, const Features& x, const Y& y,
                                 const S& splitter = {}, Permutations permutations = {},
                                 const Run& run = {}) {
  detail::check_between("permutation_test", "count", static_cast<double>(permutations.count), 1,
                        1e7);
  PermutationTest test{.observed = cross_validate(recipe, x, y, splitter, run).estimate.value};
  const auto shuffle = [&](Index, const Run& own) {
    const Y shuffled = y.select_rows(detail::permuted_rows(y.groups(), Random(own.seed)));
    return cross_validate(recipe, x, shuffled, splitter, own).estimate.value;
  };
  test.null_values =
      Numbers(parallel_map<double>(permutations.count, run.for_task(1), shuffle, "permutations"))
          .values;
  if (is_defined(test.observed)) {
    // Rank metrics tie exactly but for the order of summation.
    const Index worse = (test.null_values.array() < test.observed - 1e-12).count();
    test.p_value = static_cast<double>(1 + permutations.count - worse) /
                   static_cast<double>(1 + permutations.count);
  }
  return test;
}

}  // namespace omicast
