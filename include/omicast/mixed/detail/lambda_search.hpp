#pragma once

#include <algorithm>
#include <omicast/core/types.hpp>
#include <omicast/mixed/detail/interpolant.hpp>

/// The search for the log lambda with the least deviance (-2 log likelihood, up to a constant).
/// The deviance may have several minima, so a grid finds them and interpolation refines them. It
/// is analytic within pi of the real axis, so twelve nodes on a grid cell reach rounding error.
namespace omicast::detail {

inline constexpr double log_lambda_limit = 10;
inline constexpr double grid_step = 0.5;
inline constexpr Index grid_size = 41;
inline constexpr double deviance_rounding = 1e-10;

inline double grid_point(Index i) { return grid_step * static_cast<double>(i) - log_lambda_limit; }
inline Vector grid_points() {
  return Vector::LinSpaced(grid_size, -log_lambda_limit, log_lambda_limit);
}
inline Window window_around(Index i) { return {.center = grid_point(i), .radius = grid_step}; }

/// Calls `visit(i)` for each local minimum of a sampled curve that may, between the samples, come
/// within `margin` of the lowest one.
template <class Visit>
void for_each_promising_minimum(const Eigen::Ref<const Vector>& curve, double margin,
                                const Visit& visit) {
  const Index last = curve.size() - 1;
  const double lowest = curve.minCoeff();
  for (Index i = 0; i <= last; ++i) {
    const double left = curve[i > 0 ? i - 1 : 1] - curve[i];
    const double right = curve[i < last ? i + 1 : last - 1] - curve[i];
    if (left >= 0 && right >= 0 && curve[i] - (left + right) <= lowest + margin) visit(i);
  }
}

/// The lowest allowed point of `window_around(i)`, given the deviance at its nodes.
inline Minimum minimum_around(Index i, const Eigen::Ref<const Vector>& at_nodes) {
  const Window window = window_around(i);
  return Interpolant(window, at_nodes)
      .minimum(std::max(window.lower(), -log_lambda_limit),
               std::min(window.upper(), log_lambda_limit));
}

/// `in_window(i)` gives the deviance at the nodes of `window_around(i)`. Of minima that differ only
/// by rounding, the smallest lambda wins.
template <class InWindow>
Minimum least_deviance(const Eigen::Ref<const Vector>& on_grid, const InWindow& in_window) {
  Minimum best;
  for_each_promising_minimum(on_grid, deviance_rounding, [&](Index i) {
    const Minimum found = minimum_around(i, in_window(i));
    if (found.value < best.value - deviance_rounding) best = found;
  });
  return best;
}

}  // namespace omicast::detail
