#pragma once

#include <array>
#include <cmath>
#include <omicast/classify/naive_bayes.hpp>
#include <omicast/screen/detail/gene_lanes.hpp>
#include <omicast/screen/screen.hpp>
#include <omicast/workflow/splits.hpp>
#include <optional>
#include <span>
#include <vector>

namespace omicast {

namespace detail {

/// One-feature naive Bayes for all folds at once, from each fold's sums by class.
class BayesFolds {
 public:
  /// `wanted` marks the class whose F1 counts.
  BayesFolds(const Splits& splits, const Vector& wanted) {
    for (const Split& split : splits) {
      for (const double label : {0.0, 1.0}) {
        for (const Index i : split.test) {
          if (wanted[i] == label) order_.push_back(i);
        }
        starts_.push_back(std::ssize(order_));
      }
    }
    if (std::ssize(order_) != wanted.size() || without_repeats(order_) != order_) {
      fail("bayes_f1", "the folds must hold out every sample exactly once");
    }
  }

  [[nodiscard]] const Indices& order() const { return order_; }

  /// Undefined for a constant feature, and infinite for one whose squares are not finite.
  [[nodiscard]] Lanes mean_f1(const std::vector<Lanes>& values) const {
    const Index parts = std::ssize(starts_) - 1;
    const Lanes& origin = values.front();
    std::vector<LaneSums> sums(parts);
    Lanes spread = Lanes::Zero();
    for (Index part = 0; part < parts; ++part) {
      LaneSums own;
      for (const Lanes& value : samples(values, part)) own.add(value - origin, 1);
      sums[part] = own;
      spread += own.second;
    }
    Lanes total = Lanes::Zero();
    for (Index held = 0; held < parts; held += 2) {
      std::array<LaneSums, 2> training;
      for (Index part = 0; part < parts; ++part) {
        if (part / 2 != held / 2) training[part % 2].add(sums[part]);
      }
      const Rule rule = rule_of(training[0], training[1], origin);
      const Lanes hits = rule.calls(samples(values, held + 1));
      total += 2 * hits / (hits + rule.calls(samples(values, held)) + sums[held + 1].count).max(1);
    }
    const Lanes mean = (spread > 0).select(2 * total / static_cast<double>(parts), undefined);
    return spread.isFinite().select(mean, infinity);
  }

 private:
  /// Calls a value wanted if its squared distances favour that class by more than `margin`.
  struct Rule {
    std::array<Lanes, 2> mean;
    std::array<Lanes, 2> precision;
    Lanes margin;

    [[nodiscard]] Lanes calls(std::span<const Lanes> values) const {
      Lanes count = Lanes::Zero();
      for (const Lanes& value : values) {
        const Lanes lead =
            (value - mean[0]).square() * precision[0] - (value - mean[1]).square() * precision[1];
        // A step function, since Eigen 3.4 does not vectorise comparisons.
        count += ((lead - margin) * 1e200).max(0).min(1);
      }
      return count;
    }
  };

  static Rule rule_of(const LaneSums& other, const LaneSums& wanted, const Lanes& origin) {
    constexpr double rounding = 1e-13;
    LaneSums both = other;
    both.add(wanted);
    const Lanes overall = both.variance();
    // A feature that is constant in training leaves the call to the prior.
    Lanes varies;
    for (Index k = 0; k < lane_count; ++k) {
      varies[k] = overall[k] * both.count > rounding * both.second[k] ? 1.0 : 0.0;
    }
    const auto variance = [&](const LaneSums& own) {
      return Lanes(varies * own.variance().max(least_class_variance * overall) + (1 - varies));
    };
    const std::array variances{variance(other), variance(wanted)};
    return {{origin + other.first / other.count, origin + wanted.first / wanted.count},
            {varies / variances[0], varies / variances[1]},
            (variances[1] / variances[0]).log() + 2 * std::log(other.count / wanted.count)};
  }

  [[nodiscard]] std::span<const Lanes> samples(const std::vector<Lanes>& values, Index part) const {
    return std::span(values).subspan(starts_[part], starts_[part + 1] - starts_[part]);
  }

  /// By fold, and within it by class.
  Indices order_;
  Indices starts_{0};
};

}  // namespace detail

/// For each column, the mean F1 over the folds of a `NaiveBayes` on it alone. A fold without a true
/// positive counts as 0, and a constant column is undefined. F1 is that of `positive_class`, by
/// default the rarer: calling everyone the commoner class scores too well.
inline Vector bayes_f1(const Features& x, const Binary& y, const Splits& splits,
                       std::optional<int> positive_class = {}, const Run& run = {}) {
  constexpr std::string_view where = "bayes_f1";
  detail::check_classes(where, x, y, 2);
  detail::check_splits(where, splits, y.groups());
  detail::check_between(where, "positive_class", positive_class.value_or(0), 0, 1);
  const Vector wanted = positive_class
                            ? Vector((y.labels().array() == *positive_class).cast<double>())
                            : detail::strata_of(y).marked;
  const detail::BayesFolds folds(splits, wanted);
  Vector scores(x.cols());
  detail::for_gene_lanes(
      x, folds.order(), run, [](Index, const ColumnRef&) {},
      [&](const detail::GeneLanes& genes) {
        scores.segment(genes.first, genes.count) = folds.mean_f1(genes.values).head(genes.count);
      });
  for (Index j = 0; j < x.cols(); ++j) {
    if (scores[j] != infinity) continue;
    Vector values = x.column(j);
    x.check_finite(where, j, values);
    detail::fail(where, "feature ", x.features().describe(j), " has values too large to square");
  }
  return scores;
}

/// Scores a feature by `bayes_f1`, over stratified folds; fewer if need be.
struct BayesF1 {
  KFold folds{.folds = 5};
  std::optional<int> positive_class{};

  Vector operator()(const Features& x, const Binary& y, const Run& run) const {
    detail::check_classes("BayesF1", x, y, 2);
    return bayes_f1(x, y, detail::fillable(folds, y).split(y, run.seed), positive_class, run);
  }
};

}  // namespace omicast
