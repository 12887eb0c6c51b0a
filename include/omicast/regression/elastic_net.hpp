#pragma once

#include <algorithm>
#include <cstdint>
#include <omicast/regression/net_path.hpp>
#include <omicast/workflow/fit.hpp>
#include <omicast/workflow/pipeline.hpp>
#include <optional>
#include <utility>

namespace omicast {

enum class NetError : std::uint8_t {
  /// For Cox, what a fold adds to the deviance of the rest (Verweij and van Houwelingen 1993).
  deviance,
  /// Of the probabilities, for classes. Other outcomes keep their deviance.
  squared,
};

enum class PenaltyRule : std::uint8_t {
  least_error,
  /// The largest penalty whose error is within one standard error of the least.
  one_standard_error,
};

struct NetCurve {
  /// On all samples.
  NetPath path{};
  /// The mean held-out error at each penalty. Its least value is optimistic, for it was chosen.
  Vector error{};
  Vector standard_error{};

  /// A position in the path.
  [[nodiscard]] Index choose(PenaltyRule rule) const {
    const Index best = rising_order(error).front();
    if (rule == PenaltyRule::least_error) return best;
    Index first = 0;
    while (error[first] > error[best] + standard_error[best]) ++first;
    return first;
  }
};

namespace detail {

/// Twice the loss, or the squared error, of the samples that have no weight in `training`.
template <Outcome Y>
std::function<double(const Vector& scores)> held_out_error(const NetProblem& problem, const Y& y,
                                                           const Vector& training, NetError error) {
  const Vector held_out = problem.weights() - training;
  if constexpr (std::same_as<Y, Binary>) {
    if (error == NetError::squared) {
      return [&y, held_out](const Vector& scores) {
        return 2 * held_out.dot((y.labels() - logistic(scores)).cwiseAbs2());
      };
    }
  }
  const std::shared_ptr<const Loss> all = problem.losses()(problem.weights());
  const std::shared_ptr<const Loss> rest = problem.losses()(training);
  return [all, rest](const Vector& scores) {
    return 2 * (all->at(scores).loss - all->least() - rest->at(scores).loss + rest->least());
  };
}

}  // namespace detail

/// The path, with the held-out error of each of its penalties. As in glmnet, a squared error counts
/// both classes' probabilities.
template <Outcome Y>
NetCurve net_curve(const Features& x, const Y& y, const Splits& splits,
                   const NetOptions& options = {}, NetError error = NetError::deviance,
                   const Run& run = {}) {
  const detail::NetProblem problem(x, y, options, run);
  detail::check_splits("net_curve", splits, y.groups());
  const Index folds = std::ssize(splits);
  detail::check_at_least("net_curve", "the number of splits", folds, 2);
  const auto whole = problem.whole(run);
  const auto samples = problem.without(splits, run);
  const Vector penalties = problem.penalties(whole, run);
  NetCurve curve;
  Matrix errors(penalties.size(), folds);
  Vector sizes(folds);
  parallel_for(folds + 1, run, [&](Index task, const Run& own) {
    if (task == 0) {
      curve.path = problem.path(whole, penalties, own);
      return;
    }
    const Index s = task - 1;
    sizes[s] = detail::pick(problem.weights(), splits[s].test).sum();
    detail::check_positive("net_curve", "the weight of a fold", sizes[s]);
    Index done = 0;
    const auto record = [&](double sum) {
      // A path that ends early keeps its last model.
      errors.col(s).tail(penalties.size() - done++).setConstant(sum / sizes[s]);
      return true;
    };
    if constexpr (std::same_as<Y, Continuous>) {
      if (problem.suits_stand_ins(penalties)) {
        const Features tested = x.select_rows(splits[s].test).in_memory();
        const Vector trait = detail::pick(y.values(), splits[s].test);
        const Vector weights = detail::pick(problem.weights(), splits[s].test);
        for (const LinearModel& model : problem.path(samples[s], penalties, own).models) {
          record(weights.dot((trait - model.predict(tested)).cwiseAbs2()));
        }
        return;
      }
    }
    const Vector training = problem.weights().cwiseProduct(samples[s].weights.cwiseSign());
    const auto error_of = detail::held_out_error(problem, y, training, error);
    (void)problem.path(samples[s], penalties, own, [&](const detail::NetSolver& solver) {
      return record(error_of(solver.scores()));
    });
  });

  sizes /= sizes.sum();
  // Repeats steady the curve, but bring no new patients.
  const Index each = std::ranges::count(splits, splits.front().repeat, &Split::repeat);
  errors.conservativeResize(curve.path.penalties.size(), folds);
  curve.error = detail::ab(errors, sizes);
  curve.standard_error = (detail::ab((errors.colwise() - curve.error).cwiseAbs2(), sizes) /
                          static_cast<double>((each > 1 ? each : folds) - 1))
                             .cwiseSqrt();
  return curve;
}

struct NetModel : LinearModel {
  double penalty = undefined;
  bool converged = true;
  bool is_separated = false;

  [[nodiscard]] Fields details() const {
    return Fields()
        .set("penalty", penalty)
        .set("converged", converged ? 1 : 0)
        .set("is_separated", is_separated ? 1 : 0);
  }
};

/// The lasso, ridge or a mix, for any outcome. See `NetOptions` for the problem that it solves.
struct ElasticNet {
  double alpha = 1;
  /// If not given, it is chosen by `rule` from `folds` of the training samples; fewer if need be.
  std::optional<double> penalty{};
  PenaltyRule rule = PenaltyRule::least_error;
  NetError error = NetError::deviance;
  KFold folds{};
  bool standardize = true;
  Ties ties = Ties::efron;

  [[nodiscard]] NetOptions options() const {
    return {.alpha = alpha,
            .standardize = standardize,
            .penalties = Vector::Constant(penalty ? 1 : 0, penalty.value_or(0)),
            .ties = ties};
  }

  template <Outcome Y>
  [[nodiscard]] NetModel fit(const Features& x, const Y& y, const Run& run) const {
    const auto at = [](const NetPath& path, Index k) {
      return NetModel{path.models[k], path.penalties[k], path.converged, path.is_separated};
    };
    if (penalty) return at(net_path(x, y, options(), run), 0);
    const NetCurve curve =
        net_curve(x, y, detail::fillable(folds, y).split(y, run.seed), options(), error, run);
    return at(curve.path, curve.choose(rule));
  }
};

/// Its `alpha` is 1 unless set.
using Lasso = ElasticNet;

}  // namespace omicast
