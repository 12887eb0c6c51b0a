#pragma once

#include <algorithm>
#include <array>
#include <omicast/core/random.hpp>
#include <omicast/workflow/pipeline.hpp>
#include <utility>

/// Steps that make the classes equally large for the steps after them. Held-out and new samples are
/// left alone. Probabilities then hold for equally common classes, and no longer for the cohort.
namespace omicast {

namespace detail {

/// The rows of the rarer class, and of the other.
inline std::array<Indices, 2> classes_by_size(std::string_view where, const Binary& y) {
  std::array<Indices, 2> rows;
  for (Index i = 0; i < y.size(); ++i) rows.at(y.labels()[i] == 1 ? 0 : 1).push_back(i);
  if (rows[0].size() > rows[1].size()) std::swap(rows[0], rows[1]);
  if (rows[0].empty()) fail(where, "all ", y.size(), " samples are of one class");
  return rows;
}

}  // namespace detail

/// Adds copies of samples of the rarer class, drawn with replacement.
struct UpSample {
  [[nodiscard]] static TrainingSet<Binary> training_set(const Binary& y, const Run& run) {
    const auto [rare, common] = detail::classes_by_size("UpSample", y);
    Indices rows = index_range(0, y.size());
    Random random(run.seed);
    while (rows.size() < 2 * common.size()) rows.push_back(rare[random.below(std::ssize(rare))]);
    return {rows, y.select_rows(rows)};
  }
};

/// Leaves out samples of the commoner class at random.
struct DownSample {
  [[nodiscard]] static TrainingSet<Binary> training_set(const Binary& y, const Run& run) {
    auto [rows, common] = detail::classes_by_size("DownSample", y);
    for (const Index k : Random(run.seed).sample(std::ssize(common), std::ssize(rows))) {
      rows.push_back(common[k]);
    }
    std::ranges::sort(rows);
    return {rows, y.select_rows(rows)};
  }
};

/// Trains later steps on the labels as a trait of 0 and 1, so that regression methods can learn
/// classes. Their scores then rank patients, but are not log odds.
struct ClassAsTrait {
  [[nodiscard]] static TrainingSet<Continuous> training_set(const Binary& y, const Run& /*run*/) {
    return {index_range(0, y.size()), Continuous(y.labels())};
  }
};

}  // namespace omicast
