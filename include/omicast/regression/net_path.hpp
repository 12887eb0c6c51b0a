#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/regression/detail/net_solver.hpp>
#include <omicast/regression/detail/ridge_rotation.hpp>
#include <omicast/regression/detail/stand_in_rows.hpp>
#include <omicast/workflow/splits.hpp>
#include <omicast/workflow/step.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace omicast {

/// The problem is glmnet's: the weighted mean of the negative log-likelihood, plus the penalty
/// times the sum of alpha |b| + (1 - alpha) b^2 / 2. Covariates are not penalised.
struct NetOptions {
  /// 1 is the lasso and 0 is ridge.
  double alpha = 1;
  /// Whether b is the effect of one standard deviation. Results are in the input's units anyway.
  bool standardize = true;
  /// Falling. If none are given, `steps` of them lead from the one at which the first feature
  /// enters to `min_penalty_share` of that.
  Vector penalties{};
  Index steps = 100;
  /// By default 0.01, or 0.0001 with no more features than samples.
  std::optional<double> min_penalty_share{};
  /// None, or one for each sample.
  Vector weights{};
  Ties ties = Ties::efron;
};

struct NetPath {
  /// A path of its own making ends early if it explains 99.9% of the deviance.
  Vector penalties{};
  /// Each lists only the columns that it uses. Scores are the trait, the log odds, or the log
  /// hazard ratio to the mean training patient.
  std::vector<LinearModel> models{};
  /// The share of the deviance.
  Vector explained{};
  bool converged = true;
  /// Whether the covariates alone fit some or all samples without error. No penalty holds them, so
  /// their coefficients are then merely large.
  bool is_separated = false;
};

namespace detail {

/// One cohort, to be fitted under any weights: all of it, folds or subsamples.
class NetProblem {
 public:
  /// Some samples' weights, which sum to 1, and the columns' standard deviations under them.
  struct Sample {
    Vector weights{};
    Vector spreads{};
  };

  /// Is shown the solution at each penalty, and says whether to go on.
  using Visitor = std::function<bool(const NetSolver&)>;

  template <Outcome Y>
  NetProblem(const Features& x, const Y& y, const NetOptions& options, const Run& run)
      : options_(checked(x, y.size(), options)),
        losses_(losses_of(y, options.ties)),
        sketch_(where, x, run) {
    if constexpr (std::same_as<Y, Continuous>) trait_ = y.values();
  }

  [[nodiscard]] const Losses& losses() const { return losses_; }
  [[nodiscard]] const Vector& weights() const { return options_.weights; }

  [[nodiscard]] Sample whole(const Run& run) const {
    if ((weights().array() != weights()[0]).any()) return without({{}}, run).front();
    return {weights() / weights().sum(), sketch_.spreads()};
  }

  /// The training samples of each split, for one pass over the features.
  [[nodiscard]] std::vector<Sample> without(const Splits& splits, const Run& run) const {
    Matrix shares = weights().replicate(1, std::ssize(splits));
    for (Index s = 0; s < shares.cols(); ++s) {
      for (const Index i : splits[s].test) shares(i, s) = 0;
      check_positive(where, "the weight of a fold's training samples", shares.col(s).sum());
      shares.col(s) /= shares.col(s).sum();
    }
    const Matrix spreads = sketch_.spreads(shares, run);
    std::vector<Sample> samples(splits.size());
    for (Index s = 0; s < shares.cols(); ++s) samples[s] = {shares.col(s), spreads.col(s)};
    return samples;
  }

  [[nodiscard]] NetSolver solver(const Sample& sample, const Run& run) const {
    return {sketch_, losses_, sample.weights, sample.spreads, options_.alpha, options_.standardize,
            run};
  }

  [[nodiscard]] Vector penalties(const Sample& sample, const Run& run) const {
    if (options_.penalties.size() > 0) return options_.penalties;
    // Ridge has no penalty at which all is 0, so it starts where glmnet does.
    const double largest = solver(sample, run).entry_penalty() / std::max(options_.alpha, 1e-3);
    if (largest == 0) return Vector::Constant(1, infinite_penalty);
    const double share =
        options_.min_penalty_share.value_or(sketch_.x().cols() > weights().size() ? 1e-2 : 1e-4);
    Vector values(options_.steps);
    for (Index k = 0; k < values.size(); ++k) {
      values[k] =
          largest * std::pow(share, static_cast<double>(k) /
                                        static_cast<double>(std::max<Index>(values.size() - 1, 1)));
    }
    return values;
  }

  /// Whether a path is quicker on `StandInRows`, which only a path without a visitor may use.
  [[nodiscard]] bool suits_stand_ins(const Vector& penalties) const {
    return trait_.size() >= 2 * (sketch_.x().cols() + 2) && penalties.size() >= 10;
  }

  /// With a visitor, the models are not kept.
  [[nodiscard]] NetPath path(const Sample& sample, const Vector& penalties, const Run& run,
                             const Visitor& visit = {}) const {
    if (const auto rows = !visit && suits_stand_ins(penalties)
                              ? stand_in_rows(sketch_, trait_, sample.weights, run)
                              : std::nullopt) {
      const Sketch few(where, rows->x, run);
      const Vector weights =
          Vector::Constant(rows->x.rows(), 1 / static_cast<double>(rows->x.rows()));
      return follow({few, losses_of(Continuous(rows->trait), options_.ties), weights,
                     sample.spreads, options_.alpha, options_.standardize, run},
                    penalties, visit);
    }
    if (options_.alpha > 0 || sketch_.x().cols() <= 2 * weights().size()) {
      return follow(solver(sample, run), penalties, visit);
    }
    const RidgeRotation rotation(
        sketch_, options_.standardize ? sample.spreads : Vector(sample.spreads.cwiseSign()), run);
    const Sketch rotated(where, rotation.features(), run);
    NetPath path = follow(
        {rotated, losses_, sample.weights, rotated.spreads(sample.weights, run), 0, false, run},
        penalties, visit);
    if (!visit) rotation.restore(path.models, run);
    return path;
  }

 private:
  static constexpr std::string_view where = "elastic net";
  /// Stands alone in the path of a cohort in which no feature can explain anything.
  static constexpr double infinite_penalty = 1e100;

  static NetOptions checked(const Features& x, Index samples, NetOptions options) {
    check_cohort(where, x, samples);
    check_between(where, "alpha", options.alpha, 0, 1);
    check_between(where, "steps", static_cast<double>(options.steps), 1, 10'000);
    check_between(where, "min_penalty_share", options.min_penalty_share.value_or(0.5), 1e-12, 1);
    for (Index k = 0; k < options.penalties.size(); ++k) {
      check_positive(where, "a penalty", options.penalties[k]);
      if (k > 0 && options.penalties[k] > options.penalties[k - 1]) {
        fail(where, "penalties[", k, "] is above the one before; they must fall");
      }
    }
    if (options.weights.size() == 0) options.weights.setOnes(samples);
    check_size(where, "weights", options.weights.size(), samples);
    check_samples(
        where, "the weight", options.weights, {}, [](double w) { return w >= 0 && w < infinity; },
        "finite and not negative");
    check_positive(where, "the sum of the weights", options.weights.sum());
    return options;
  }

  [[nodiscard]] NetPath follow(NetSolver solver, const Vector& penalties,
                               const Visitor& visit) const {
    constexpr double saturated = 0.999;
    NetPath path{.explained = Vector(penalties.size())};
    Index done = 0;
    // A long leap lets in many features that must leave again, so it is made in stages.
    const double entry = solver.entry_penalty();
    path.is_separated = solver.drifts();
    double last = options_.alpha > 0 ? entry / options_.alpha : 0;
    for (bool goes_on = true; goes_on && done < penalties.size(); ++done) {
      for (last /= 2; last > penalties[done] && solver.explained() < saturated; last /= 2) {
        solver.solve(last);
      }
      last = penalties[done];
      path.converged = solver.solve(last) && path.converged;
      path.explained[done] = solver.explained();
      if (!visit) path.models.push_back(solver.model());
      goes_on = (!visit || visit(solver)) &&
                (options_.penalties.size() > 0 || solver.explained() < saturated);
    }
    path.penalties = penalties.head(done);
    path.explained.conservativeResize(done);
    return path;
  }

  NetOptions options_;
  Losses losses_;
  Sketch sketch_;
  /// Empty for other outcomes.
  Vector trait_;
};

}  // namespace detail

/// Linear, logistic or Cox regression, as the outcome has it, at each of a falling row of
/// penalties.
template <Outcome Y>
NetPath net_path(const Features& x, const Y& y, const NetOptions& options = {},
                 const Run& run = {}) {
  const detail::NetProblem problem(x, y, options, run);
  const detail::NetProblem::Sample whole = problem.whole(run);
  return problem.path(whole, problem.penalties(whole, run), run);
}

}  // namespace omicast
