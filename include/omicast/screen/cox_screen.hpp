#pragma once

#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>
#include <omicast/screen/detail/cox_lanes.hpp>
#include <vector>

namespace omicast {

struct CoxScreenOptions {
  Ties ties = Ties::efron;
  /// Whether each gene's model also holds the covariates of `x`.
  bool adjust = true;
  /// Gives only the score test, which needs no iterations.
  bool score_only = false;
};

/// One Cox model for each column. All is undefined for covariates, and for a column that is
/// constant or that they determine.
struct CoxScreen {
  /// These two are undefined where there is no finite estimate.
  Vector coefficient{};
  Vector standard_error{};
  /// Standard normal if the column is of no account, and positive if it raises the risk.
  Vector score_z{};
  /// Only where there is no finite estimate: how far the log-likelihood rises on the way there,
  /// with the covariates held at their own fit. It is 0 if the column needs them to get there.
  Vector limit_gain{};

  [[nodiscard]] Vector wald_z() const { return coefficient.cwiseQuotient(standard_error); }
};

namespace detail {

class CoxScreener {
 public:
  CoxScreener(const Features& x, const Survival& y, const CoxScreenOptions& options, const Run& run)
      : x_(x),
        y_(y),
        options_(options),
        null_{{y, Strata(where, {}, y.size()), {}}, options.ties},
        sds_(x.cols()) {
    const Features covariates =
        x.select_columns(options.adjust ? x.covariate_columns() : Indices());
    const CoxFit fit = cox_ph(covariates, y, {.ties = options.ties, .robust = false}, run);
    // A covariate without a finite estimate stays where the fit left it, as part of the offset.
    Indices kept = index_range(0, covariates.cols());
    std::erase_if(kept, [&](Index j) { return fit.terms[j].status != Term::Status::estimated; });
    covariates_ = covariates.select_columns(kept);
    offset_ = fit.predict(covariates);
    Matrix z(x.rows(), covariates_.cols());
    read_centered(where, covariates_, 0, true, z);
    null_.covariates = pick_block(z, null_.sets.order(), index_range(0, z.cols())).transpose();
    null_.score = pick(offset_, null_.sets.order());
    null_.risk = null_.score.array().exp();

    const Vector nothing = Vector::Constant(x.cols(), undefined);
    result_ = {nothing, nothing, nothing, nothing};
    const auto standardize = [&](Index j, ColumnRef values) {
      sds_[j] = center(where, x, j, values).sd;
      values *= sds_[j] > 0 && x.block(j) != Features::covariate_block ? 1 / sds_[j] : 0;
    };
    for_gene_lanes(x, null_.sets.order(), run, standardize, [&](const GeneLanes& genes) {
      if (kept.empty()) {
        solve<1>(genes);
      } else {
        solve<0>(genes);
      }
    });
  }

  [[nodiscard]] CoxScreen result() && { return std::move(result_); }

 private:
  static constexpr std::string_view where = "cox_screen";

  template <Index Fixed>
  void solve(const GeneLanes& genes) {
    constexpr int most_iterations = 20;
    constexpr double converged = 1e-8;
    constexpr double widest_reach = 300;
    CoxLanes<Fixed> lanes(null_, genes.values);
    lanes.evaluate();
    Lanes active = lanes.varies();
    for (Index k = 0; k < genes.count; ++k) {
      if (active[k] == 0) continue;
      result_.score_z[genes.first + k] = lanes.step()[k] * std::sqrt(lanes.information()[k]);
      const bool is_sound = is_defined(lanes.movement()[k]);
      if (!is_sound) fit_alone(genes.first + k);
      if (!is_sound || options_.score_only) active[k] = 0;
      if (active[k] == 0 || lanes.is_monotone()[k] == 0) continue;
      result_.limit_gain[genes.first + k] = lanes.limit_gain(k);
      active[k] = 0;
    }
    for (int iteration = 1; active.sum() > 0; ++iteration) {
      lanes.advance(active);
      lanes.evaluate();
      for (Index k = 0; k < genes.count; ++k) {
        const Index j = genes.first + k;
        if (active[k] == 0) continue;
        const bool is_lost = !is_defined(lanes.movement()[k]) || lanes.reach()[k] > widest_reach;
        if (is_lost || iteration == most_iterations) {
          fit_alone(j);
          active[k] = 0;
        } else if (lanes.movement()[k] < converged) {
          result_.coefficient[j] = lanes.coefficient()[k] / sds_[j];
          result_.standard_error[j] = 1 / (std::sqrt(lanes.information()[k]) * sds_[j]);
          active[k] = 0;
        }
      }
    }
  }

  /// The careful way, for the few genes on which the quick one fails.
  void fit_alone(Index j) {
    const Features x = Features::join({covariates_, x_.select_columns({j})});
    const CoxFit fit = cox_ph(x, y_, {.ties = options_.ties, .offset = offset_, .robust = false});
    const Term& term = fit.terms.back();
    result_.score_z[j] =
        term.status == Term::Status::redundant
            ? undefined
            : std::copysign(std::sqrt(fit.score.statistic), fit.risk.coefficients[x.cols() - 1]);
    if (options_.score_only) return;
    result_.coefficient[j] = term.coefficient.value;
    result_.standard_error[j] = term.coefficient.standard_error;
    // Only with the covariates' help does this gene order the events, which luck does far more
    // often.
    if (term.status == Term::Status::no_finite_estimate) result_.limit_gain[j] = 0;
  }

  const Features& x_;
  const Survival& y_;
  CoxScreenOptions options_;
  NullCoxModel null_;
  Features covariates_;
  Vector offset_;
  Vector sds_;
  CoxScreen result_;
};

/// The size of a normal statistic with the two-sided p-value 2 exp(-gain).
inline double z_of_gain(double gain) {
  constexpr double underflow = 700;
  if (!(gain < underflow)) return std::sqrt(2 * gain);
  return std::numbers::sqrt2 *
         boost::math::erfc_inv(std::min(2 * std::exp(-gain), 1.0), InDouble());
}

inline Vector normal_p_values(const Vector& z) { return z.unaryExpr(&two_sided_normal_p); }

}  // namespace detail

inline CoxScreen cox_screen(const Features& x, const Survival& y,
                            const CoxScreenOptions& options = {}, const Run& run = {}) {
  detail::check_events("cox_screen", x, y);
  return detail::CoxScreener(x, y, options, run).result();
}

/// Scores a feature by the size of its Wald statistic. That tends to 0 without a finite estimate,
/// so such a feature is judged by exp(-limit_gain), the chance that the events follow it so well.
struct CoxWald {
  Ties ties = Ties::efron;
  bool adjust = true;

  Vector operator()(const Features& x, const Survival& y, const Run& run) const {
    const CoxScreen screen = cox_screen(x, y, {ties, adjust}, run);
    return screen.coefficient.array().isNaN().select(
        screen.limit_gain.unaryExpr(&detail::z_of_gain), screen.wald_z().cwiseAbs());
  }

  [[nodiscard]] Vector p_values(const Features& x, const Survival& y, const Run& run) const {
    return detail::normal_p_values((*this)(x, y, run));
  }
};

/// Scores a feature by the size of its score statistic, which is quicker and always finite.
struct CoxScore {
  Ties ties = Ties::efron;
  bool adjust = true;

  Vector operator()(const Features& x, const Survival& y, const Run& run) const {
    return cox_screen(x, y, {ties, adjust, true}, run).score_z.cwiseAbs();
  }

  [[nodiscard]] Vector p_values(const Features& x, const Survival& y, const Run& run) const {
    return detail::normal_p_values((*this)(x, y, run));
  }
};

}  // namespace omicast
