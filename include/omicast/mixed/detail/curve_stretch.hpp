#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <omicast/mixed/detail/lambda_search.hpp>
#include <omicast/mixed/detail/prefix_sweep.hpp>
#include <utility>
#include <vector>

namespace omicast::detail {

/// The coordinate s = log((1 + a high) / (1 + a low)), for kernels whose eigenvalues lie between
/// `low` and `high`. Like log a, it keeps the likelihood analytic within pi of the real axis, but
/// it shrinks the plateaus at both ends to nothing, so that few nodes cover a wide range of a.
struct Warp {
  double low = 0;
  double high = 1;

  [[nodiscard]] double of(double a) const { return std::log1p(a * high) - std::log1p(a * low); }
  [[nodiscard]] double back(double s) const { return std::expm1(s) / (high - std::exp(s) * low); }
};

struct Bracket {
  double lower = infinity;
  double upper = -infinity;

  void include(double from, double to) {
    lower = std::min(lower, from);
    upper = std::max(upper, to);
  }
};

/// Solves a stretch of the top-N curve. Each N has its own best lambda, but deviance and
/// predictability are smooth, so sweeps at a few shared nodes give both by interpolation.
class CurveStretch {
 public:
  using SweepAt = std::function<Sweep(double a, const Run&)>;

  /// The panels of `first + 1` to `end` features. A sweep ends with their values.
  CurveStretch(const Trait& trait, Index first, Index end, Warp warp, SweepAt sweep_at)
      : warp_(warp), sweep_at_(std::move(sweep_at)) {
    for (Index size = first + 1; size <= end; ++size) {
      const double unit = 1 / trait.mean_diagonal(size);
      const Bracket limits{warp.of(unit * std::exp(-log_lambda_limit)),
                           warp.of(unit * std::exp(log_lambda_limit))};
      panels_.push_back({.unit = unit, .limits = limits});
      allowed_.include(limits.lower, limits.upper);
    }
  }

  /// Searches `bracket`, and beyond it for as long as some panel's best point lies on its edge.
  void solve(Bracket bracket, const Run& run) {
    bracket = {std::clamp(bracket.lower, allowed_.lower, panels_.back().limits.upper),
               std::clamp(bracket.upper, panels_.front().limits.lower, allowed_.upper)};
    search(bracket, run);
    for (double step = 0.3;; step *= 2) {
      Bracket more;
      if (bracket.lower > allowed_.lower && any_stuck_at(bracket.lower)) {
        more = {std::max(bracket.lower - step, allowed_.lower), bracket.lower};
      } else if (bracket.upper < allowed_.upper && any_stuck_at(bracket.upper)) {
        more = {bracket.upper, std::min(bracket.upper + step, allowed_.upper)};
      } else {
        return;
      }
      search(more, run);
      bracket.include(more.lower, more.upper);
    }
  }

  [[nodiscard]] double predictability(Index k) const { return panels_[k].predictability; }

  [[nodiscard]] double lambda(Index k) const {
    const Panel& panel = panels_[k];
    if (panel.best.at == panel.limits.lower) return std::exp(-log_lambda_limit);
    if (panel.best.at == panel.limits.upper) return std::exp(log_lambda_limit);
    return warp_.back(panel.best.at) / panel.unit;
  }

 private:
  struct Panel {
    /// a / lambda
    double unit = 0;
    Bracket limits{};
    Minimum best{};
    double predictability = undefined;
  };

  [[nodiscard]] bool any_stuck_at(double edge) const {
    return std::ranges::any_of(panels_, [&](const Panel& panel) { return panel.best.at == edge; });
  }

  void search(const Bracket& bracket, const Run& run) {
    constexpr double widest_window = 2;
    const auto pieces = static_cast<int>((bracket.upper - bracket.lower) / widest_window) + 1;
    for (int piece = 0; piece < pieces; ++piece) {
      const auto edge = [&](int k) {
        return std::lerp(bracket.lower, bracket.upper, 1.0 * k / pieces);
      };
      search_window({edge(piece), edge(piece + 1)}, run);
    }
  }

  void search_window(const Bracket& range, const Run& run) {
    constexpr double accuracy = 1e-10;
    constexpr int fewest_nodes = 3;
    const double radius = std::max((range.upper - range.lower) / 2, 1e-12);
    const double needed = -std::log(accuracy) / std::asinh(std::numbers::pi / radius);
    const Window window{
        .center = std::midpoint(range.lower, range.upper),
        .radius = radius,
        .count = std::clamp(static_cast<int>(std::ceil(needed)), fewest_nodes, Window::most_nodes)};
    const Index count = std::ssize(panels_);
    const Vector nodes = window.nodes();
    Matrix deviance(window.count, count);
    Matrix predictability(window.count, count);
    parallel_for(window.count, run, [&](Index i, const Run& own) {
      const Sweep sweep = sweep_at_(warp_.back(nodes[i]), own);
      deviance.row(i) = sweep.deviance.tail(count);
      predictability.row(i) = sweep.predictability.tail(count);
    });
    for (Index k = 0; k < count; ++k) {
      Panel& panel = panels_[k];
      const double lower = std::max(range.lower, panel.limits.lower);
      const double upper = std::min(range.upper, panel.limits.upper);
      if (lower > upper) continue;
      Minimum found = Interpolant(window, deviance.col(k)).minimum(lower, upper);
      // Windows differ where they meet by the interpolation error, which must not let that point
      // beat a true minimum beside it.
      const bool at_limit = found.at == panel.limits.lower || found.at == panel.limits.upper;
      if (!at_limit && (found.at == lower || found.at == upper)) found.value += 1e-5;
      if (found.value >= panel.best.value - deviance_rounding) continue;
      panel.best = found;
      panel.predictability = Interpolant(window, predictability.col(k))(found.at);
    }
  }

  Warp warp_;
  SweepAt sweep_at_;
  std::vector<Panel> panels_;
  Bracket allowed_;
};

}  // namespace omicast::detail
