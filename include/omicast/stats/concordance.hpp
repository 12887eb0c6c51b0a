#pragma once

#include <cmath>
#include <cstdint>
#include <omicast/core/outcome.hpp>
#include <omicast/stats/censoring.hpp>
#include <omicast/stats/distributions.hpp>
#include <omicast/stats/ranks.hpp>
#include <optional>
#include <ranges>
#include <vector>

namespace omicast {
namespace detail {

/// A growing set of scores that tells in O(log n) how many lie below a score (a Fenwick tree).
class RankCounter {
 public:
  explicit RankCounter(const Vector& scores) : ranks_(scores.size()), tree_(scores.size() + 1) {
    Ranker().doubled_ranks({scores.data(), ranks_.size()}, ranks_);
    // Distinct scores' doubled ranks differ by at least 2.
    for (std::int32_t& rank : ranks_) rank = rank / 2 + 1;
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

  std::vector<std::int32_t> ranks_;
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

/// Calls `action` for those of a time's samples that have an event, or those that have none.
template <class Action>
void for_each_with(double event, const Survival& y, const Survival::Tie& tie,
                   const Action& action) {
  for (const Index i : tie.samples) {
    if (y.event()[i] == event) action(i);
  }
}

/// Shows `visit` each event's sample, of how many that outlive it its risk is the higher, and how
/// many outlive it. `outliving` starts empty.
template <class Visit>
void look_ahead(const Survival& y, const std::vector<Survival::Tie>& ties, RankCounter outliving,
                const Visit& visit) {
  for (const Survival::Tie& tie : std::views::reverse(ties)) {
    for_each_with(0, y, tie, [&](Index i) { outliving.add(i); });
    for_each_with(1, y, tie, [&](Index i) { visit(i, outliving.below(i), outliving.size()); });
    for_each_with(1, y, tie, [&](Index i) { outliving.add(i); });
  }
}

/// Harrell's concordance of finite scores, without its standard error.
inline double plain_concordance(const Survival& y, const Vector& risk) {
  double concordant = 0;
  double pairs = 0;
  look_ahead(y, y.ties(), RankCounter(risk), [&](Index /*sample*/, double below, double all) {
    concordant += below;
    pairs += all;
  });
  return concordant / pairs;
}

/// Each pair weighs what its earlier sample does.
inline PairShare concordant_share(std::string_view where, const Survival& y, const Vector& risk,
                                  const Vector& weights) {
  check_size(where, "risk scores", risk.size(), y.size());
  check_finite(where, "risk", risk);
  const std::vector<Survival::Tie> ties = y.ties();

  // Each pair is counted for both of its samples: once looking ahead in time, once looking back.
  Vector concordant = Vector::Zero(y.size());
  Vector comparable = Vector::Zero(y.size());
  RankCounter failed(risk);
  look_ahead(y, ties, failed, [&](Index i, double below, double all) {
    concordant[i] = weights[i] * below;
    comparable[i] = weights[i] * all;
  });
  const double pairs = comparable.sum();
  if (pairs == 0) return {};
  const double value = std::min(concordant.sum() / pairs, 1.0);

  const auto look_back = [&](Index i) {
    concordant[i] += failed.size() - failed.below(i);
    comparable[i] += failed.size();
  };
  for (const Survival::Tie& tie : ties) {
    for_each_with(1, y, tie, look_back);
    for_each_with(1, y, tie, [&](Index i) { failed.add(i, weights[i]); });
    for_each_with(0, y, tie, look_back);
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
  return detail::plain_concordance(Survival(Vector::Zero(y.size()), y.labels()), scores);
}

}  // namespace omicast
