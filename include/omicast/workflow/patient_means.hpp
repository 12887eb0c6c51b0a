#pragma once

#include <algorithm>
#include <omicast/workflow/step.hpp>
#include <utility>
#include <vector>

namespace omicast {
namespace detail {

/// The samples of each patient, or of each patient in each class.
inline std::vector<Indices> replicate_sets(const Indices& patients, const Vector& classes) {
  std::vector<Indices> sets(2 * patients.size());
  for (Index i = 0; i < std::ssize(patients); ++i) {
    sets[2 * patients[i] + (classes.size() > 0 && classes[i] == 1 ? 1 : 0)].push_back(i);
  }
  std::erase(sets, Indices());
  return sets;
}

inline std::vector<Indices> replicate_sets(const Binary& y) {
  return replicate_sets(y.groups(), y.labels());
}

inline std::vector<Indices> replicate_sets(const Continuous& y) {
  if (y.size() == 0) return {};
  const auto [low, high] = std::ranges::minmax(y.values());
  const auto values = y.values().array();
  const bool is_classes = (values == low || values == high).all();
  return replicate_sets(y.groups(), is_classes ? Vector((values > low).cast<double>()) : Vector());
}

inline std::vector<Indices> replicate_sets(const Survival& y) {
  const auto follow_up = [&](Index i) { return std::pair(y.time()[i], y.event()[i]); };
  std::vector<Indices> sets = replicate_sets(y.groups(), {});
  for (Indices& set : sets) {
    const auto longest = follow_up(std::ranges::max(set, {}, follow_up));
    std::erase_if(set, [&](Index i) { return follow_up(i) != longest; });
  }
  return sets;
}

/// A mean of more samples varies less, which would mislead a test that pools variances.
inline void cut_to_one_size(std::vector<Indices>& sets, const Axis& samples) {
  const std::size_t size = std::ranges::min_element(sets, {}, std::ranges::size)->size();
  for (Indices& set : sets) {
    std::ranges::sort(set, {}, [&](Index i) { return samples.name(i); });
    set.resize(size);
  }
}

/// Equal values give exactly that value, so that ties stay ties.
inline Vector set_means(const Vector& values, const std::vector<Indices>& sets) {
  Vector means(sets.size());
  for (Index k = 0; k < means.size(); ++k) {
    const double first = values[sets[k].front()];
    double excess = 0;
    for (const Index i : sets[k]) excess += values[i] == first ? 0 : values[i] - first;
    means[k] = first + excess / static_cast<double>(sets[k].size());
  }
  return means;
}

}  // namespace detail

/// A cohort whose rows may be taken as independent: each is the mean of a patient's samples.
/// Classes stay apart, as do the values of a trait that has only two. Of samples with different
/// follow-up, those with the longest count, since they were taken first. Every mean takes as many
/// samples as the smallest has, the first by name, and is missing if one of them is.
template <Outcome Y>
std::pair<Features, Y> patient_means(const Features& x, const Y& y) {
  detail::check_cohort("patient_means", x, y);
  std::vector<Indices> sets = detail::replicate_sets(y);
  if (std::ssize(sets) == y.size()) return {x, y};
  detail::cut_to_one_size(sets, x.samples());
  Indices firsts(sets.size());
  std::ranges::transform(sets, firsts.begin(), [](const Indices& set) { return set.front(); });
  Y outcome = y.select_rows(firsts);
  if constexpr (std::same_as<Y, Continuous>) {
    outcome = Continuous(detail::set_means(y.values(), sets)).grouped_by(outcome.groups());
  }
  const Features means = computed_columns(
      x.samples().select(firsts), x.features(),
      [x, sets](Index j, ColumnRef out) { out = detail::set_means(x.column(j), sets); });
  return {x.select_rows(firsts).with_columns(index_range(0, x.cols()), means), std::move(outcome)};
}

}  // namespace omicast
