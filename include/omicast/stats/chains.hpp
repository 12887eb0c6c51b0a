#pragma once

#include <omicast/core/error.hpp>
#include <omicast/core/types.hpp>

namespace omicast {

/// What Markov chains say of one quantity (Gelman et al. 2013, section 11.4). The last two are
/// undefined for a quantity that never moves.
struct ChainSummary {
  double mean = undefined;
  /// Near 1 if the halves of all chains agree. Above 1.1 they need to run longer.
  double r_hat = undefined;
  /// How many independent draws would tell as much.
  double effective_draws = undefined;
};

/// `draws` has a column for each chain.
inline ChainSummary summarize_chains(const Matrix& draws) {
  detail::check_at_least("summarize_chains", "the number of draws", draws.rows(), 4);
  detail::check_at_least("summarize_chains", "the number of chains", draws.cols(), 1);
  const Index length = draws.rows() / 2;
  Matrix halves(length, 2 * draws.cols());
  halves << draws.topRows(length), draws.bottomRows(length);
  const auto n = static_cast<double>(length);
  const auto m = static_cast<double>(halves.cols());
  const Vector means = halves.colwise().mean();
  for (Index k = 0; k < halves.cols(); ++k) halves.col(k).array() -= means[k];
  const double within = halves.squaredNorm() / (m * (n - 1));
  const double total =
      (n - 1) / n * within + (means.array() - means.mean()).square().sum() / (m - 1);
  if (draws.minCoeff() == draws.maxCoeff()) return {draws(0, 0)};

  const auto autocorrelation = [&](Index lag) {
    const double squares =
        (halves.topRows(length - lag) - halves.bottomRows(length - lag)).squaredNorm();
    return 1 - squares / (2 * m * static_cast<double>(length - lag) * total);
  };
  // Geyer's rule: pairs of lags are summed while they stay positive.
  double time = -1;
  for (Index lag = 0; lag + 1 < length; lag += 2) {
    const double pair = autocorrelation(lag) + autocorrelation(lag + 1);
    if (pair < 0) break;
    time += 2 * pair;
  }
  return {draws.mean(), std::sqrt(total / within), m * n / std::max(time, 1.0)};
}

}  // namespace omicast
