#pragma once

#include <algorithm>
#include <omicast/screen/screen.hpp>
#include <omicast/stats/fdr.hpp>
#include <omicast/workflow/patient_means.hpp>
#include <utility>
#include <vector>

namespace omicast {

/// Gives each column a p-value, undefined for one that has no test.
template <class T, class Y>
concept FeatureTest = requires(const T& test, const Features& x, const Y& y, const Run& run) {
  { test.p_values(x, y, run) } -> std::convertible_to<Vector>;
};

struct Discoveries : Selection {
  Vector p_values{};
  /// By `benjamini_hochberg`.
  Vector fdr{};

  [[nodiscard]] Fields details() const {
    return Fields().set("p_values", p_values).set("fdr", fdr);
  }
};

/// Keeps the features that a test finds below a false discovery rate, best first. That may be none.
/// A rate of 1 keeps all, even those without a test. The test sees `patient_means`.
template <class Test>
struct Significant {
  Test test{};
  double fdr = 0.05;

  template <Outcome Y>
    requires FeatureTest<Test, Y>
  [[nodiscard]] Discoveries fit(const Features& x, const Y& y, const Run& run) const {
    detail::check_between("Significant", "fdr", fdr, 0, 1);
    detail::check_cohort("Significant", x, y);
    const auto [own_x, own_y] = patient_means(x, y);
    Vector p_values = test.p_values(own_x, own_y, run);
    detail::check_size("Significant", "p-values", p_values.size(), x.cols());
    for (const Index j : x.covariate_columns()) p_values[j] = undefined;
    Vector rates = benjamini_hochberg(p_values);
    Indices found = rising_order(p_values.array().isNaN().select(infinity, p_values));
    if (fdr < 1) {
      std::erase_if(found, [&](Index j) { return !is_defined(rates[j]) || rates[j] >= fdr; });
    }
    return {Selection(x, std::move(found)), std::move(p_values), std::move(rates)};
  }
};

template <class FirstModel, class SecondModel>
struct Intersection : Selection {
  FirstModel first;
  SecondModel second;
};

template <class First, class Second>
struct Both {
  First first;
  Second second;

  template <Outcome Y>
    requires Selector<First, Y> && Selector<Second, Y>
  [[nodiscard]] Intersection<ModelOf<First, Y>, ModelOf<Second, Y>> fit(const Features& x,
                                                                        const Y& y,
                                                                        const Run& run) const {
    auto one = detail::fit_step(first, x, y, run.for_task(0));
    auto other = detail::fit_step(second, x, y, run.for_task(1));
    std::vector<bool> in_other(x.cols());
    for (const Index j : other.selected()) in_other[j] = true;
    Indices shared = one.selected();
    std::erase_if(shared, [&](Index j) { return !in_other[j]; });
    return {Selection(x, std::move(shared)), std::move(one), std::move(other)};
  }
};

/// Keeps the features that two selectors both choose from all of them, in the order of the first.
template <class First, class Second>
Both<First, Second> both(First first, Second second) {
  return {std::move(first), std::move(second)};
}

}  // namespace omicast
