#pragma once

#include <algorithm>
#include <array>
#include <omicast/screen/detail/gene_lanes.hpp>
#include <omicast/survival/cox.hpp>
#include <type_traits>
#include <vector>

namespace omicast::detail {

/// The model that each gene is added to.
struct NullCoxModel {
  RiskSets sets;
  Ties ties = Ties::efron;
  /// The z-scored covariates that have an estimate, with a column for each place of the order.
  Matrix covariates{};
  /// By place, the score of the fitted covariates.
  Vector score{};
  /// Its exponential.
  Vector risk{};
};

/// Newton's method for several genes at once, each in its own model. Coefficient 0 is the gene's,
/// and the others are changes to those of the null model. `Fixed` is their number, or 0 if it is
/// known only at run time.
template <Index Fixed>
class CoxLanes {
 public:
  CoxLanes(const NullCoxModel& null, const std::vector<Lanes>& genes) : null_(null), genes_(genes) {
    if constexpr (Fixed == 0) {
      for (Sums* sums : {&beta_, &step_, &gradient_, &information_}) sums->resize(slots());
    }
    std::ranges::fill(beta_, Lanes::Zero());
    survey();
  }

  /// 0 where the gene is constant among those at risk, and else 1.
  [[nodiscard]] const Lanes& varies() const { return varies_; }
  /// 1 where every event has the highest value of its risk set, or the lowest.
  [[nodiscard]] const Lanes& is_monotone() const { return monotone_; }

  [[nodiscard]] Lanes coefficient() const { return beta_[0] + step_[0]; }
  /// The gene's information, beyond what the covariates tell.
  [[nodiscard]] const Lanes& information() const { return information_[0]; }
  [[nodiscard]] const Lanes& step() const { return step_[0]; }
  /// How far the step would move a log risk. NaN where the arithmetic has failed.
  [[nodiscard]] const Lanes& movement() const { return movement_; }

  void evaluate() {
    Sums all = gradient_;
    Sums failing = gradient_;
    Sums row = gradient_;
    for (Sums* sums : {&all, &gradient_, &information_}) std::ranges::fill(*sums, Lanes::Zero());
    Index place = 0;
    for (const RiskSets::Step& step : null_.sets.steps()) {
      const bool gradually = step.events > 1 && null_.ties == Ties::efron;
      if (gradually) std::ranges::fill(failing, Lanes::Zero());
      for (; place < step.end - step.events; ++place) add_sample(place, row, all);
      for (; place < step.end; ++place) {
        add_sample(place, row, gradually ? failing : all);
        for (Index a = 0; a < size(); ++a) gradient_[a] += row[a];
      }
      const auto events = static_cast<double>(step.events);
      for (Index k = 0; gradually && k < step.events; ++k) {
        for (Index a = 0; a < slots(); ++a) all[a] += failing[a] * (1 / events);
        add_events(all, 1, row);
      }
      if (!gradually) add_events(all, events, row);
    }
    solve();
  }

  /// Long steps are shortened, since an outlier can make Newton's method swing ever wider.
  void advance(const Lanes& active) {
    constexpr double trusted = 3;
    has_moved_ = true;
    const Lanes length = movement_.max(trusted);
    const Lanes share = (trusted + (length / trusted).log()) / length;
    for (Index a = 0; a < size(); ++a) beta_[a] += (active > 0).select(share * step_[a], 0);
  }

  /// How far the gene alone spreads the log risks.
  [[nodiscard]] Lanes reach() const { return beta_[0].abs() * range_; }

  /// Of a monotone gene, before any `advance`. In the limit only the samples that share the events'
  /// value are left in each risk set.
  [[nodiscard]] double limit_gain(Index lane) const {
    const double sign = std::copysign(1.0, step()[lane]);
    double top = -infinity;
    double all = 0;
    double at_top = 0;
    double gain = 0;
    Index place = 0;
    for (const RiskSets::Step& step : null_.sets.steps()) {
      for (; place < step.end; ++place) {
        const double value = sign * genes_[place][lane];
        at_top = (value > top ? 0 : at_top) + (value >= top ? null_.risk[place] : 0);
        top = std::max(top, value);
        all += null_.risk[place];
      }
      const double each = null_.ties == Ties::efron
                              ? null_.risk.segment(step.end - step.events, step.events).mean()
                              : 0;
      for (Index k = 0; k < step.events; ++k) {
        const double gone = static_cast<double>(k) * each;
        gain += std::log((all - gone) / (at_top - gone));
      }
    }
    return gain;
  }

 private:
  /// The risk, then risk times each variable, then risk times each pair.
  static constexpr Index slots_for(Index size) { return 1 + size + size * (size + 1) / 2; }
  using Sums =
      std::conditional_t<Fixed == 0, std::vector<Lanes>, std::array<Lanes, slots_for(Fixed)>>;

  [[nodiscard]] Index size() const { return Fixed > 0 ? Fixed : 1 + null_.covariates.rows(); }
  [[nodiscard]] Index slots() const { return slots_for(size()); }
  static Index pair(Index a, Index b) { return a * (a + 1) / 2 + b; }

  void survey() {
    Lanes lowest = genes_.front();
    Lanes highest = lowest;
    Lanes below_top = Lanes::Zero();
    Lanes above_bottom = Lanes::Zero();
    Index place = 0;
    for (const RiskSets::Step& step : null_.sets.steps()) {
      for (; place < step.end; ++place) {
        lowest = lowest.min(genes_[place]);
        highest = highest.max(genes_[place]);
      }
      for (Index i = step.end - step.events; i < step.end; ++i) {
        below_top += highest - genes_[i];
        above_bottom += genes_[i] - lowest;
      }
    }
    range_ = highest - lowest;
    varies_ = (range_ > 0).cast<double>();
    monotone_ = (below_top.min(above_bottom) == 0).cast<double>();
  }

  [[gnu::always_inline]] void add_sample(Index place, Sums& row, Sums& sums) const {
    row[0] = genes_[place];
    Lanes eta = beta_[0] * row[0] + null_.score[place];
    for (Index a = 1; a < size(); ++a) {
      row[a] = null_.covariates(a - 1, place);
      eta += beta_[a] * row[a];
    }
    const Lanes risk = has_moved_ ? Lanes(eta.exp()) : Lanes(Lanes::Constant(null_.risk[place]));
    sums[0] += risk;
    for (Index a = 0; a < size(); ++a) {
      const Lanes weighted = risk * row[a];
      sums[1 + a] += weighted;
      for (Index b = 0; b <= a; ++b) sums[1 + size() + pair(a, b)] += weighted * row[b];
    }
  }

  [[gnu::always_inline]] void add_events(const Sums& sums, double count, Sums& means) {
    const Lanes inverse = sums[0].inverse();
    for (Index a = 0; a < size(); ++a) {
      means[a] = sums[1 + a] * inverse;
      gradient_[a] -= count * means[a];
      for (Index b = 0; b <= a; ++b) {
        information_[pair(a, b)] +=
            count * (sums[1 + size() + pair(a, b)] * inverse - means[a] * means[b]);
      }
    }
  }

  /// Eliminates the covariates, last first, which leaves the gene's own information in slot 0.
  void solve() {
    constexpr double explained = 1e-6;
    const Lanes whole = information_[0];
    for (Index k = size() - 1; k > 0; --k) {
      for (Index a = 0; a < k; ++a) {
        const Lanes factor = information_[pair(k, a)] / information_[pair(k, k)];
        gradient_[a] -= factor * gradient_[k];
        for (Index b = 0; b <= a; ++b) {
          information_[pair(a, b)] -= factor * information_[pair(k, b)];
        }
      }
    }
    movement_.setZero();
    for (Index k = 0; k < size(); ++k) {
      for (Index a = 0; a < k; ++a) gradient_[k] -= information_[pair(k, a)] * step_[a];
      step_[k] = gradient_[k] / information_[pair(k, k)];
      movement_ += step_[k].abs() * (k == 0 ? range_ : Lanes(Lanes::Constant(4)));
    }
    // Rounding may have eaten an information that is small beside the sums behind it.
    movement_ = (information_[0] > explained * whole.max(1e-2 * range_.square()))
                    .select(movement_, undefined);
  }

  const NullCoxModel& null_;
  const std::vector<Lanes>& genes_;
  bool has_moved_ = false;
  Sums beta_{};
  Sums step_{};
  Sums gradient_{};
  Sums information_{};
  Lanes movement_ = Lanes::Zero();
  Lanes range_;
  Lanes varies_;
  Lanes monotone_;
};

}  // namespace omicast::detail
