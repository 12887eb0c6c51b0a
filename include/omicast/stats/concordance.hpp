#pragma once

#include <cmath>
#include <omicast/core/outcome.hpp>
#include <omicast/stats/censoring.hpp>
#include <omicast/stats/distributions.hpp>
#include <optional>
#include <ranges>
#include <vector>

namespace omicast {
namespace detail {

/// A growing set of scores that tells in O(log n) how many lie below a score (a Fenwick tree).
class RankCounter {
 public:
  explicit RankCounter(const Vector& scores) : ranks_(scores.size()), tree_(scores.size() + 1) {
    Index rank = 0;
    double last = undefined;
    for (const Index i : rising_order(scores)) {
      if (scores[i] != last) ++rank;
      last = scores[i];
      ranks_[i] = rank;
    }
  }

  void add(Index sample, double weight = 1) {
    for (Index k = ranks_[sample]; k < std::ssize(tree_); k += k & -k) tree_[k] += weight;
    size_ += weight;
  }

  [[nodiscard]] double size() const { return size_; }

  /// Equal scores count half.
  [[nodiscard]] double below(Index sample) const {
    return (up_to(ranks_[sample] - 1) + up_to(ranks_[sample])) / 2;
  }

 private:
  [[nodiscard]] double up_to(Index rank) const {
    double count = 0;
    for (Index k = rank; k > 0; k -= k & -k) count += tree_[k];
    return count;
  }

  Indices ranks_;
  std::vector<double> tree_;
  double size_ = 0;
};

/// A share of concordant pairs, and how much each sample moves it.
struct PairShare {
  double value = undefined;
  Vector influence{};

  /// Samples of one patient move it together.
  [[nodiscard]] Estimate estimate(const Indices& groups) const {
    if (!is_defined(value)) return {};
    Vector sums = Vector::Zero(influence.size());
    for (Index i = 0; i < influence.size(); ++i) sums[groups[i]] += influence[i];
    return symmetric_interval(value, sums.norm());
  }
};

/// Of the concordance of a score that knows nothing, from Gehan's scores of the samples.
inline double null_concordance_variance(const Survival& y) {
  double pairs = 0;
  double squares = 0;
  double earlier = 0;
  for (const Survival::Tie& tie : y.ties()) {
    const auto events = static_cast<double>(tie.events);
    const double outliving = static_cast<double>(tie.at_risk) - events;
    pairs += events * outliving;
    squares += events * std::pow(outliving - earlier, 2);
    earlier += events;
    squares += (static_cast<double>(tie.samples.size()) - events) * earlier * earlier;
  }
  return pairs > 0 ? (pairs + squares) / (12 * pairs * pairs) : 0;
}

inline Difference lead_of(const PairShare& a, const PairShare& b, const Indices& groups) {
  const Estimate lead = PairShare{a.value - b.value, a.influence - b.influence}.estimate(groups);
  return {lead, two_sided_normal_p(lead.value / lead.standard_error)};
}

/// Each pair weighs what its earlier sample does.
inline PairShare concordant_share(std::string_view where, const Survival& y, const Vector& risk,
                                  const Vector& weights) {
  check_size(where, "risk scores", risk.size(), y.size());
  check_finite(where, "risk", risk);
  const std::vector<Survival::Tie> ties = y.ties();
  const auto each = [&](const Survival::Tie& tie, double event, const auto& action) {
    for (const Index i : tie.samples) {
      if (y.event()[i] == event) action(i);
    }
  };

  // Each pair is counted for both of its samples: once looking ahead in time, once looking back.
  Vector concordant = Vector::Zero(y.size());
  Vector comparable = Vector::Zero(y.size());
  RankCounter outliving(risk);
  RankCounter failed = outliving;
  for (const Survival::Tie& tie : std::views::reverse(ties)) {
    each(tie, 0, [&](Index i) { outliving.add(i); });
    each(tie, 1, [&](Index i) {
      concordant[i] += weights[i] * outliving.below(i);
      comparable[i] += weights[i] * outliving.size();
    });
    each(tie, 1, [&](Index i) { outliving.add(i); });
  }
  const double pairs = comparable.sum();
  if (pairs == 0) return {};
  const double value = std::min(concordant.sum() / pairs, 1.0);

  const auto look_back = [&](Index i) {
    concordant[i] += failed.size() - failed.below(i);
    comparable[i] += failed.size();
  };
  for (const Survival::Tie& tie : ties) {
    each(tie, 1, look_back);
    each(tie, 1, [&](Index i) { failed.add(i, weights[i]); });
    each(tie, 0, look_back);
  }
  return {value, (concordant - value * comparable) / pairs};
}

inline Vector uno_weights(const Survival& y, double horizon) {
  check_between("uno_concordance", "horizon", horizon, 0, infinity);
  Vector weights = censoring_weights(y).array().square();
  for (Index i = 0; i < y.size(); ++i) weights[i] *= is_later(y.time()[i], horizon) ? 0 : 1;
  return weights;
}

}  // namespace detail

/// Harrell's concordance, with its infinitesimal-jackknife standard error, in O(n log n).
/// An event precedes a censoring at the same time, and two events at one time are not compared.
/// Undefined if no pair can be compared.
inline Estimate concordance(const Survival& y, const Vector& risk) {
  const auto share = detail::concordant_share("concordance", y, risk, Vector::Ones(y.size()));
  return detail::clamped(share.estimate(y.groups()), 0, 1);
}

/// The concordance of Uno et al. (2011), whose weights undo the censoring, over the events up to
/// the horizon. Late events weigh much, so give a horizon at which some patients are left.
inline Estimate uno_concordance(const Survival& y, const Vector& risk, double horizon = infinity) {
  const auto share =
      detail::concordant_share("uno_concordance", y, risk, detail::uno_weights(y, horizon));
  return detail::clamped(share.estimate(y.groups()), 0, 1);
}

/// By how much the concordance of `a` exceeds that of `b` on the same patients: Harrell's, or with
/// a horizon Uno's.
inline Difference compare_concordance(const Survival& y, const Vector& a, const Vector& b,
                                      std::optional<double> uno_horizon = {}) {
  const Vector weights =
      uno_horizon ? detail::uno_weights(y, *uno_horizon) : Vector::Ones(y.size());
  const auto first = detail::concordant_share("compare_concordance", y, a, weights);
  const auto second = detail::concordant_share("compare_concordance", y, b, weights);
  return detail::lead_of(first, second, y.groups());
}

/// The area under the ROC curve; equal scores count half. Undefined for a single class.
inline double auc(const Binary& y, const Vector& scores) {
  detail::check_size("auc", "scores", scores.size(), y.size());
  detail::check_finite("auc", "scores", scores);
  // Cases that fail at a time which all controls survive give exactly the case-control pairs.
  return concordance(Survival(Vector::Zero(y.size()), y.labels()), scores).value;
}

}  // namespace omicast
