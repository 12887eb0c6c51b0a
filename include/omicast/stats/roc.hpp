#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <omicast/stats/concordance.hpp>
#include <utility>
#include <vector>

/// How well scores tell two classes apart. A higher score always speaks for class 1.
namespace omicast {

struct RocCurve {
  struct Point {
    /// Scores from here up are called positive.
    double threshold = infinity;
    double false_positive_rate = 0;
    double true_positive_rate = 0;
  };

  /// From (0, 0) to (1, 1). Empty without cases or without controls.
  std::vector<Point> points{};
  Estimate area{};
};

namespace detail {

/// Each sample is a case, a control or neither, by its weights. Controls must weigh alike.
inline std::pair<std::vector<RocCurve::Point>, PairShare> weighted_roc(std::string_view where,
                                                                       const Vector& cases,
                                                                       const Vector& controls,
                                                                       const Vector& scores) {
  check_size(where, "scores", scores.size(), cases.size());
  check_finite(where, "scores", scores);
  const double all_cases = cases.sum();
  const double all_controls = controls.sum();
  if (all_cases == 0 || all_controls == 0) return {};
  std::vector<RocCurve::Point> points(1);
  double cases_above = 0;
  double controls_above = 0;
  for (const Index i : rising_order(-scores)) {
    if (cases[i] + controls[i] == 0) continue;
    if (scores[i] != points.back().threshold) points.emplace_back();
    cases_above += cases[i];
    controls_above += controls[i];
    points.back() = {scores[i], std::min(controls_above / all_controls, 1.0),
                     std::min(cases_above / all_cases, 1.0)};
  }
  // The area is the concordance of cases that fail while the controls are watched.
  const Survival pairs((cases + controls).cwiseMin(1), cases.cwiseSign());
  return {std::move(points), concordant_share(where, pairs, scores, cases)};
}

/// The same for classes, with the influences scaled to give DeLong's variance.
inline std::pair<std::vector<RocCurve::Point>, PairShare> class_roc(std::string_view where,
                                                                    const Binary& y,
                                                                    const Vector& scores) {
  auto roc = weighted_roc(where, y.labels(), 1 - y.labels().array(), scores);
  Vector& influence = roc.second.influence;
  const Index positives = y.positives();
  for (Index i = 0; i < influence.size(); ++i) {
    const auto peers = static_cast<double>(y.labels()[i] == 1 ? positives : y.size() - positives);
    influence[i] *= peers > 1 ? std::sqrt(peers / (peers - 1)) : undefined;
  }
  return roc;
}

/// The variance of an AUC whose true value is given (Newcombe 2006).
inline double auc_variance(double auc, Index positives, Index negatives) {
  const double others = static_cast<double>(positives + negatives) / 2 - 1;
  return auc * (1 - auc) * (1 + others * ((1 - auc) / (2 - auc) + auc / (1 + auc))) /
         static_cast<double>(positives * negatives);
}

/// Widens the interval of a share to all values that it lies within `margin(value)` of.
inline Estimate widened(Estimate estimate, const std::function<double(double)>& margin) {
  const auto edge = [&](double outer) {
    double inner = estimate.value;
    for (int halving = 0; halving < 50; ++halving) {
      const double middle = (inner + outer) / 2;
      (std::abs(middle - estimate.value) <= margin(middle) ? inner : outer) = middle;
    }
    return inner;
  };
  if (!is_defined(estimate.lower)) return estimate;
  estimate.lower = std::min(estimate.lower, edge(0));
  estimate.upper = std::max(estimate.upper, edge(1));
  return estimate;
}

inline double ratio(Index part, Index whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : undefined;
}

}  // namespace detail

/// The area has the interval of DeLong et al. (1988). Samples of one patient count together.
/// Where that would be a point, as at an area of 1, it is the score interval of Newcombe (2006).
inline RocCurve roc_curve(const Binary& y, const Vector& scores) {
  const auto [points, share] = detail::class_roc("roc_curve", y, scores);
  const Estimate area = detail::clamped(share.estimate(y.groups()), 0, 1);
  const auto margin = [&](double value) {
    return detail::normal_975 *
           std::sqrt(detail::auc_variance(value, y.positives(), y.size() - y.positives()));
  };
  return {points, area.standard_error < 1e-12 ? detail::widened(area, margin) : area};
}

/// By how much the AUC of `a` exceeds that of `b` on the same patients, with DeLong's test.
inline Difference compare_auc(const Binary& y, const Vector& a, const Vector& b) {
  return detail::lead_of(detail::class_roc("compare_auc", y, a).second,
                         detail::class_roc("compare_auc", y, b).second, y.groups());
}

struct PrecisionRecallCurve {
  struct Point {
    /// Scores from here up are called positive.
    double threshold = infinity;
    double recall = 0;
    double precision = 0;
  };

  /// Empty for a single class.
  std::vector<Point> points{};
  /// The average precision, since straight lines between the points would flatter. Chance is about
  /// the share of class 1.
  double area = undefined;
};

inline PrecisionRecallCurve precision_recall_curve(const Binary& y, const Vector& scores) {
  const auto roc = detail::class_roc("precision_recall_curve", y, scores).first;
  if (roc.empty()) return {};
  const double prevalence = y.labels().mean();
  PrecisionRecallCurve curve{.area = 0};
  for (std::size_t k = 1; k < roc.size(); ++k) {
    const double recall = roc[k].true_positive_rate;
    const double precision =
        recall * prevalence / (recall * prevalence + roc[k].false_positive_rate * (1 - prevalence));
    curve.points.push_back({roc[k].threshold, recall, precision});
    curve.area += (recall - roc[k - 1].true_positive_rate) * precision;
  }
  return curve;
}

/// Each share is undefined if it is a share of nothing.
struct Confusion {
  Index true_positives = 0;
  Index false_positives = 0;
  Index true_negatives = 0;
  Index false_negatives = 0;

  [[nodiscard]] double sensitivity() const {
    return detail::ratio(true_positives, true_positives + false_negatives);
  }
  [[nodiscard]] double specificity() const {
    return detail::ratio(true_negatives, true_negatives + false_positives);
  }
  [[nodiscard]] double precision() const {
    return detail::ratio(true_positives, true_positives + false_positives);
  }
  [[nodiscard]] double f1() const {
    return detail::ratio(2 * true_positives,
                         2 * true_positives + false_positives + false_negatives);
  }
};

/// Scores above the cutoff are called positive. For log odds, 0 is a probability of one half.
inline Confusion confusion(const Binary& y, const Vector& scores, double cutoff = 0) {
  detail::check_size("confusion", "scores", scores.size(), y.size());
  detail::check_finite("confusion", "scores", scores);
  detail::check_between("confusion", "cutoff", cutoff, -infinity, infinity);
  const Index called = (scores.array() > cutoff).count();
  const Index hits = (scores.array() > cutoff && y.labels().array() == 1).count();
  return {hits, called - hits, y.size() - y.positives() - called + hits, y.positives() - hits};
}

}  // namespace omicast
