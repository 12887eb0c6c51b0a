#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <omicast/core/features.hpp>
#include <omicast/core/random.hpp>
#include <omicast/stats/descriptive.hpp>
#include <set>
#include <unordered_map>
#include <vector>

/// Finding samples that would be on both sides of a validation.
namespace omicast {
namespace detail {

/// On fewer features, different patients can be alike by chance.
inline constexpr Index features_that_identify = 20;

inline std::vector<std::uint64_t> row_hashes(const Features& x) {
  std::vector<std::uint64_t> hashes(x.rows());
  Vector values(x.rows());
  for (Index j = 0; j < x.cols(); ++j) {
    x.read(j, values);
    for (Index i = 0; i < x.rows(); ++i) {
      hashes[i] = Random(hashes[i] ^ std::bit_cast<std::uint64_t>(values[i])).bits();
    }
  }
  return hashes;
}

/// Missing values count as the mean.
inline Vector z_scores(const Vector& values) {
  const Vector present = defined_values(values);
  const double sd = standard_deviation(present);
  if (!is_defined(sd) || sd == 0) return Vector::Zero(values.size());
  return values.array().isNaN().select(0, (values.array() - present.mean()) / sd);
}

/// The correlation of paired rows, after each feature is z-scored in its own cohort.
inline double paired_correlation(const Features& a, const Indices& rows_a, const Features& b,
                                 const Indices& rows_b) {
  double product = 0;
  double length_a = 0;
  double length_b = 0;
  for (Index j = 0; j < a.cols(); ++j) {
    const Vector in_a = pick(z_scores(a.column(j)), rows_a);
    const Vector in_b = pick(z_scores(b.column(j)), rows_b);
    product += in_a.dot(in_b);
    length_a += in_a.squaredNorm();
    length_b += in_b.squaredNorm();
  }
  return product / std::sqrt(length_a * length_b);
}

}  // namespace detail

/// `groups`, merged wherever two samples have identical omics values. Give it to `grouped_by`.
inline Indices merge_identical_samples(const Features& x, Indices groups) {
  detail::check_size("merge_identical_samples", "groups", std::ssize(groups), x.rows());
  const Features omics = x.select_columns(x.omics_columns());
  if (omics.cols() < detail::features_that_identify) return groups;
  const std::vector<std::uint64_t> hashes = detail::row_hashes(omics);
  std::unordered_map<std::uint64_t, Index> first_row;
  for (Index i = 0; i < x.rows(); ++i) {
    const Index own = groups[i];
    const Index earlier = groups[first_row.emplace(hashes[i], i).first->second];
    if (own != earlier) std::ranges::replace(groups, own, earlier);
  }
  return groups;
}

/// The rows of a validation cohort that are training samples too. Those are rows with identical
/// values, and rows with the name of a training sample, unless such names recur by chance, as P1
/// and P2 do: then neither the outcomes (traits or times) nor the features of the pairs agree.
inline Indices samples_seen_in_training(const Features& cohort, const Vector& outcomes,
                                        const Features& training, const Vector& training_outcomes) {
  constexpr std::string_view where = "samples_seen_in_training";
  detail::check_size(where, "outcomes", outcomes.size(), cohort.rows());
  detail::check_size(where, "training outcomes", training_outcomes.size(), training.rows());
  const Features own = cohort.select_columns(cohort.omics_columns());
  const Features known = own.features().has_names()
                             ? training.select_named(own.features().names())
                             : training.select_columns(training.omics_columns());
  detail::check_size(where, "features", own.cols(), known.cols());

  const Indices namesakes = training.samples().find(cohort.samples().names());
  Indices rows;
  double same_outcome = 0;
  for (Index i = 0; i < cohort.rows(); ++i) {
    if (namesakes[i] == Axis::absent) continue;
    rows.push_back(i);
    const double difference = outcomes[i] - training_outcomes[namesakes[i]];
    same_outcome += std::abs(difference) <= 0.01 * std::abs(outcomes[i]) ? 1 : 0;
  }
  std::set<Index> seen;
  if (!rows.empty() &&
      (same_outcome > 0.8 * static_cast<double>(rows.size()) ||
       detail::paired_correlation(own, rows, known, detail::pick(namesakes, rows)) > 0.25)) {
    seen.insert(rows.begin(), rows.end());
  }
  if (own.cols() >= detail::features_that_identify) {
    const std::vector<std::uint64_t> known_hashes = detail::row_hashes(known);
    const std::set<std::uint64_t> known_rows(known_hashes.begin(), known_hashes.end());
    const std::vector<std::uint64_t> hashes = detail::row_hashes(own);
    for (Index i = 0; i < cohort.rows(); ++i) {
      if (known_rows.contains(hashes[i])) seen.insert(i);
    }
  }
  return {seen.begin(), seen.end()};
}

/// Whether their first features have the same values, in any order of the samples.
inline bool are_one_cohort(const Features& a, const Features& b) {
  constexpr Index compared = 20;
  const Names names = a.features().select(index_range(0, std::min(compared, a.cols()))).names();
  if (a.rows() != b.rows() || !b.features().missing(names).empty()) return false;
  const auto values = [&](const Features& x) {
    return defined_values(x.select_named(names).to_matrix().reshaped());
  };
  return std::abs(sum_of_squares(values(a)) - sum_of_squares(values(b))) <=
         1e-10 * sum_of_squares(values(a));
}

}  // namespace omicast
