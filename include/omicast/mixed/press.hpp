#pragma once

#include <omicast/mixed/detail/projection.hpp>
#include <omicast/mixed/reml.hpp>
#include <omicast/stats/descriptive.hpp>
#include <omicast/workflow/splits.hpp>
#include <utility>

namespace omicast {

/// How well a mixed model predicts samples left out of it, with lambda and the kernel held fixed.
/// If the features were chosen on the same samples, it is optimistic: use `cross_validate`.
struct Press {
  /// Undefined for a sample that was not held out, or whose covariates occur in no other.
  Vector predictions{};
  /// The sum of the squared errors.
  double press = undefined;
  /// 1 - PRESS/SS
  double predictability = undefined;
  /// With the trait. A useless model's is negative, so do not square it.
  double correlation = undefined;
};

namespace detail {

inline Press press_of(const Vector& y, const Vector& errors) {
  Indices judged;
  for (Index i = 0; i < y.size(); ++i) {
    if (is_defined(errors[i])) judged.push_back(i);
  }
  Press result{.predictions = y - errors};
  const double total = sum_of_squares(pick(y, judged));
  if (total == 0) return result;
  result.press = pick(errors, judged).squaredNorm();
  result.predictability = 1 - result.press / total;
  result.correlation = correlation(pick(y, judged), pick(result.predictions, judged));
  return result;
}

/// Whether the other samples still determine every fixed effect.
inline bool can_hold_out(const Matrix& basis, const Indices& rows) {
  const Matrix held = pick_block(basis, rows, index_range(0, basis.cols()));
  Matrix rest = (1 - 1e-8) * Matrix::Identity(basis.cols(), basis.cols()) - atb(held, held);
  return cholesky(rest);
}

}  // namespace detail

/// Exact k-fold errors, (P_BB)^-1 (P y)_B for each held-out block B. No sample may be in two.
inline Press k_fold_press(const MixedModel& model, double lambda, const Splits& splits,
                          const Run& run = {}) {
  const detail::Trait& y = model.trait();
  detail::check_splits("k_fold_press", splits, y.groups());
  Indices all;
  for (const Split& split : splits) all.insert(all.end(), split.test.begin(), split.test.end());
  if (detail::without_repeats(all) != all) {
    detail::fail("k_fold_press", "a sample is held out twice; give one repeat at a time");
  }
  const detail::Projection p(model, lambda, y.fixed().basis(), run);
  const Vector py = p.times(y.residual());
  Vector errors = Vector::Constant(y.size(), undefined);
  parallel_for(std::ssize(splits), run, [&](Index s, const Run&) {
    const Indices& rows = splits[s].test;
    if (!detail::can_hold_out(y.fixed().basis(), rows)) return;
    const Vector block = p.solve_block(rows, detail::pick(py, rows));
    for (Index k = 0; k < block.size(); ++k) errors[rows[k]] = block[k];
  });
  return detail::press_of(y.values(), errors);
}

/// Exact leave-one-out errors, (P y)_i / P_ii, at the cost of one fit. A patient with
/// several samples (`grouped_by`) is left out whole.
inline Press press(const MixedModel& model, double lambda, const Run& run = {}) {
  const detail::Trait& y = model.trait();
  if (std::ranges::max(y.groups()) + 1 < y.size()) {
    const Splits patients = LeaveOneOut::split(Continuous(y.values()).grouped_by(y.groups()), 0);
    return k_fold_press(model, lambda, patients, run);
  }
  const detail::Projection p(model, lambda, y.fixed().basis(), run);
  const Vector errors = p.times(y.residual()).cwiseQuotient(p.diagonal());
  return detail::press_of(y.values(), (y.judged().array() > 0).select(errors, undefined));
}

/// The hat-matrix form of Li et al. (2021), e_i / (1 - h_ii) with H = lambda K V^-1. Use it only to
/// reproduce their figures: it ignores that the mean is estimated, and with centred features and
/// a large lambda its predictability tends to 1 on any data.
inline Press published_hat_press(const MixedModel& model, double lambda, const Run& run = {}) {
  const detail::Trait& y = model.trait();
  const Vector py = detail::Projection(model, lambda, y.fixed().basis(), run).times(y.residual());
  const detail::Projection inverse(model, lambda, Matrix(y.size(), 0), run);
  return detail::press_of(y.values(), py.cwiseQuotient(inverse.diagonal()));
}

/// Leave-one-out PRESS on all features of `x`, at the REML estimate of lambda.
inline Press press(const Features& x, const Continuous& y, const Run& run = {}) {
  const MixedModel model(x, y, Scaling::z_score, run);
  return press(model, reml(model, Likelihood::reml, run).lambda, run);
}

}  // namespace omicast
