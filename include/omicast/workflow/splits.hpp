#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <map>
#include <omicast/core/outcome.hpp>
#include <omicast/core/random.hpp>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace omicast {

/// The samples held out of one fit. All others train it.
struct Split {
  Indices test{};
  Index repeat = 0;
};

using Splits = std::vector<Split>;

template <class S, class Y>
concept Splitter = requires(const S& splitter, const Y& y, std::uint64_t seed) {
  { splitter.split(y, seed) } -> std::convertible_to<Splits>;
};

namespace detail {

/// The samples of one patient, and how many of them are of the kind that stratification spreads.
struct Patient {
  Indices samples{};
  Index marked = 0;
};

struct PatientStrata {
  Vector marked{};
  std::string_view noun{};
};

inline PatientStrata strata_of(const Continuous& y) { return {.marked = Vector::Zero(y.size())}; }
inline PatientStrata strata_of(const Survival& y) { return {y.event(), "patients with an event"}; }
inline PatientStrata strata_of(const Binary& y) {
  const bool positives_are_rarer = 2 * y.positives() <= y.size();
  return {positives_are_rarer ? y.labels() : Vector(1 - y.labels().array()),
          "patients in the rarer class"};
}

inline std::vector<Patient> patients_of(const Indices& groups, const Vector& marked) {
  std::vector<Patient> patients;
  for (Index i = 0; i < std::ssize(groups); ++i) {
    if (groups[i] == std::ssize(patients)) patients.emplace_back();
    patients[groups[i]].samples.push_back(i);
    patients[groups[i]].marked += static_cast<Index>(marked[i]);
  }
  return patients;
}

template <Outcome Y>
std::vector<Patient> patients_of(const Y& y, bool stratify) {
  return patients_of(y.groups(), stratify ? strata_of(y).marked : Vector::Zero(y.size()));
}

inline Index count_marked(const std::vector<Patient>& patients) {
  return std::ranges::count_if(patients, [](const Patient& p) { return p.marked > 0; });
}

inline void add_patient(Indices& test, const Patient& patient) {
  test.insert(test.end(), patient.samples.begin(), patient.samples.end());
}

/// Deals the patients, in random order but the weightiest first, to the fold that has least.
inline std::vector<Indices> deal(const std::vector<Patient>& patients, Index folds, Random random) {
  const Indices lots = random.permutation(std::ssize(patients));
  Indices order = lots;
  std::ranges::sort(order, std::greater(), [&](Index i) {
    return std::tuple(patients[i].marked, patients[i].samples.size(), lots[i]);
  });
  std::vector<Indices> tests(folds);
  Indices marked(folds);
  for (const Index i : order) {
    const auto load = [&](Index f) {
      return std::pair(patients[i].marked > 0 ? marked[f] : 0, tests[f].size());
    };
    Index lightest = 0;
    for (Index f = 1; f < folds; ++f) lightest = load(f) < load(lightest) ? f : lightest;
    add_patient(tests[lightest], patients[i]);
    marked[lightest] += patients[i].marked;
  }
  for (Indices& test : tests) std::ranges::sort(test);
  return tests;
}

/// Refuses splits that would test on nothing, train on nothing, or leak a patient.
inline void check_splits(std::string_view where, const Splits& splits, const Indices& groups) {
  check_at_least(where, "the number of splits", std::ssize(splits), 1);
  const Index samples = std::ssize(groups);
  for (Index s = 0; s < std::ssize(splits); ++s) {
    const Indices& test = splits[s].test;
    check_indices(where, "test", test, samples);
    if (test.empty() || std::ssize(test) >= samples || without_repeats(test) != test) {
      fail(where, "split ", s, " must hold out some samples, but not all and none twice");
    }
    std::vector<bool> held_out(samples);
    for (const Index i : test) held_out[groups[i]] = true;
    for (const Index i : complement(test, samples)) {
      if (!held_out[groups[i]]) continue;
      fail(where, "split ", s, " trains on sample ", i, " and tests on the same patient");
    }
  }
}

}  // namespace detail

/// K-fold splits. A patient's samples (`grouped_by`) always share a fold.
struct KFold {
  Index folds = 10;
  Index repeats = 1;
  /// Spreads events, or the rarer class, evenly over the folds.
  bool stratify = true;

  template <Outcome Y>
  [[nodiscard]] Splits split(const Y& y, std::uint64_t seed) const {
    detail::check_at_least("KFold", "folds", folds, 2);
    detail::check_between("KFold", "repeats", static_cast<double>(repeats), 1, 100'000);
    const std::vector<detail::Patient> patients = detail::patients_of(y, stratify);
    require("patients", std::ssize(patients));
    if (stratify && !std::same_as<Y, Continuous>) {
      require(detail::strata_of(y).noun, detail::count_marked(patients));
    }
    Splits splits;
    for (Index repeat = 0; repeat < repeats; ++repeat) {
      for (Indices& test : detail::deal(patients, folds, Random(seed, repeat))) {
        splits.push_back({.test = std::move(test), .repeat = repeat});
      }
    }
    return splits;
  }

 private:
  void require(std::string_view noun, Index count) const {
    if (count >= folds) return;
    detail::fail("KFold", folds, " folds need at least ", folds, " ", noun, ", but there are ",
                 count, "; use fewer folds");
  }
};

namespace detail {

/// Folds for a step's own use: as many of those asked for as the training samples can fill.
template <Outcome Y>
KFold fillable(KFold wanted, const Y& y) {
  const std::vector<Patient> patients = patients_of(y, wanted.stratify);
  const bool by_kind = wanted.stratify && !std::same_as<Y, Continuous>;
  const Index most = by_kind ? count_marked(patients) : std::ssize(patients);
  if (most < 2) {
    fail("inner cross-validation", "it needs at least 2 ", by_kind ? strata_of(y).noun : "patients",
         ", and there are ", most);
  }
  wanted.folds = std::min(wanted.folds, most);
  return wanted;
}

}  // namespace detail

/// Holds out one patient at a time. Rank metrics are undefined on one sample, so use it for r2.
struct LeaveOneOut {
  template <Outcome Y>
  [[nodiscard]] static Splits split(const Y& y, std::uint64_t /*seed*/) {
    Splits splits;
    for (detail::Patient& patient : detail::patients_of(y, false)) {
      splits.push_back({.test = std::move(patient.samples)});
    }
    return splits;
  }
};

/// Holds out a random share of the patients. An interval needs more than one repeat.
struct HoldOut {
  double test_share = 1.0 / 3;
  Index repeats = 1;
  bool stratify = true;

  template <Outcome Y>
  [[nodiscard]] Splits split(const Y& y, std::uint64_t seed) const {
    detail::check_between("HoldOut", "test_share", test_share, 0, 1);
    detail::check_between("HoldOut", "repeats", static_cast<double>(repeats), 1, 100'000);
    const std::vector<detail::Patient> patients = detail::patients_of(y, stratify);
    const auto share = [&](Index count) {
      return std::lround(test_share * static_cast<double>(count));
    };
    const Index total = share(std::ssize(patients));
    if (total == 0 || total == std::ssize(patients)) {
      detail::fail("HoldOut", "a test_share of ", test_share, " of ", patients.size(),
                   " patients leaves one side empty");
    }
    Splits splits(repeats);
    for (Index repeat = 0; repeat < repeats; ++repeat) {
      Index marked = share(detail::count_marked(patients));
      Index others = total - marked;
      for (const Index i : Random(seed, repeat).permutation(std::ssize(patients))) {
        Index& wanted = patients[i].marked > 0 ? marked : others;
        if (wanted-- > 0) detail::add_patient(splits[repeat].test, patients[i]);
      }
      std::ranges::sort(splits[repeat].test);
      splits[repeat].repeat = repeat;
    }
    return splits;
  }
};

/// Folds of the user's choosing, as one label per sample. They come in order of label.
struct GivenFolds {
  Indices labels{};

  template <Outcome Y>
  [[nodiscard]] Splits split(const Y& y, std::uint64_t /*seed*/) const {
    detail::check_size("GivenFolds", "labels", std::ssize(labels), y.size());
    std::map<Index, Split> by_label;
    for (Index i = 0; i < y.size(); ++i) by_label[labels[i]].test.push_back(i);
    Splits splits;
    for (auto& [label, split] : by_label) splits.push_back(std::move(split));
    return splits;
  }
};

}  // namespace omicast
