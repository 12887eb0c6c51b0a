#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/mixed/detail/band_likelihood.hpp>
#include <omicast/mixed/detail/curve_stretch.hpp>
#include <omicast/mixed/detail/prefix_sweep.hpp>
#include <omicast/mixed/kernel.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace omicast::detail {

/// Cuts the top-N curve into stretches, and finds where in each the best lambdas lie.
class CurveTracer {
 public:
  CurveTracer(const RankedFeatures& ranked, const Run& run)
      : ranked_(ranked),
        trait_(ranked.trait()),
        predictability_(ranked.size()),
        lambda_(ranked.size()) {
    const Index few = std::min(ranked.size(), std::max<Index>(trait_.size(), 128));
    check_kernel_size(where, few);
    if (few > 0) trace_first_features(few, few > 64 ? run : run.serial());
    if (few < ranked.size()) trace_later_features(few, run);
  }

  [[nodiscard]] const Vector& predictability() const { return predictability_; }
  [[nodiscard]] const Vector& lambda() const { return lambda_; }

 private:
  static constexpr std::string_view where = "top_n_curve";

  /// The Gram matrix of the top `count` features, and what its whole likelihood shows.
  struct Checkpoint {
    Index count = 0;
    Matrix gram{};
    Warp eigenvalues{};
    /// The values of log lambda that could hold the optimum of a panel nearby.
    Bracket plausible{};
  };

  void solve(Index first, Index end, const Warp& warp, const Bracket& bracket,
             CurveStretch::SweepAt sweep_at, const Run& run) {
    CurveStretch stretch(trait_, first, end, warp, std::move(sweep_at));
    stretch.solve(bracket, run);
    for (Index k = first; k < end; ++k) {
      predictability_[k] = stretch.predictability(k - first);
      lambda_[k] = stretch.lambda(k - first);
    }
  }

  /// While there are few features one of them can reshape the likelihood, so each N is scanned over
  /// the whole range of lambda.
  void trace_first_features(Index count, const Run& run) {
    const FirstFeatures features(ranked_, count);
    const auto lowest_log_a = [&](Index size) {
      return -log_lambda_limit - std::log(trait_.mean_diagonal(size));
    };
    const auto a_at = [&](Index i) {
      return std::exp(lowest_log_a(count) + grid_step * static_cast<double>(i));
    };
    const auto first_point = [&](Index size) {
      return static_cast<Index>((lowest_log_a(size) - lowest_log_a(count)) / grid_step);
    };
    Matrix scan(first_point(1) + grid_size + 1, count);
    parallel_for(scan.rows(), run,
                 [&](Index i, const Run&) { scan.row(i) = features.deviance(a_at(i)); });

    // A sweep to N costs N^2, so small panels, whose lambda strays most, get stretches of their
    // own.
    for (Index end = count; end > 0;) {
      const Index first = end > 32 ? end / 2 : 0;
      const Warp warp{.high = static_cast<double>(end * trait_.size())};
      Bracket bracket;
      for (Index k = first; k < end; ++k) {
        const Index from = first_point(k + 1);
        // The scan overshoots the limits, which flatters them a little: hence the margin.
        for_each_promising_minimum(scan.col(k).segment(from, grid_size + 1), 1, [&](Index i) {
          bracket.include(warp.of(a_at(from + i - 1)), warp.of(a_at(from + i + 1)));
        });
      }
      solve(
          first, end, warp, bracket, [&](double a, const Run&) { return features.sweep(end, a); },
          run);
      end = first;
    }
  }

  /// Past n features the kernel changes slowly. Each stretch adds a quarter to it, and is searched
  /// wherever either end's likelihood is near its highest.
  void trace_later_features(Index first, const Run& run) {
    std::vector<Checkpoint> points{{.count = first, .gram = gram(0, first, run)}};
    survey(points.front(), run);
    while (points.back().count < ranked_.size()) {
      // A few stretches at a time bound the Gram matrices that are held.
      points.erase(points.begin(), points.end() - 1);
      while (std::ssize(points) <= 3 * Index{run.threads} && points.back().count < ranked_.size()) {
        const Index count = points.back().count;
        points.push_back({.count = std::min(count + ceil_div(count, 4), ranked_.size())});
      }
      const Index stretches = std::ssize(points) - 1;
      const auto longest_first = [&](const auto& action) {
        parallel_for(stretches, run, [&](Index i, const Run& own) {
          action(points[stretches - 1 - i], points[stretches - i], own);
        });
      };
      longest_first([&](const Checkpoint& start, Checkpoint& end, const Run& own) {
        end.gram = gram(start.count, end.count, own);
      });
      for (Index s = 0; s < stretches; ++s) points[s + 1].gram += points[s].gram;
      longest_first([&](const Checkpoint&, Checkpoint& end, const Run& own) { survey(end, own); });
      for (Index s = 0; s < stretches; ++s) {
        solve_between(points[s], points[s + 1], run);
        run.report("features", points[s + 1].count, ranked_.size());
      }
    }
  }

  [[nodiscard]] Matrix gram(Index first, Index end, const Run& run) const {
    Matrix sum = partial_gram(where, ranked_.features(), first, end - first, Scaling::z_score, run);
    mirror_lower(sum);
    return sum;
  }

  void survey(Checkpoint& point, const Run& run) const {
    // In deviance: a flat part can grow a new optimum, and a rival optimum can take the lead.
    constexpr double flat = 1;
    constexpr double rival = 4;
    const auto likelihood =
        BandLikelihood::of_kernel(point.gram, trait_.fixed(), trait_.residual(), run);
    const Vector deviance = likelihood.restricted_deviance(
        grid_points().array().exp() / trait_.mean_diagonal(point.count), run);
    const auto include = [&](Index i) {
      point.plausible.include(grid_point(i) - grid_step / 2, grid_point(i) + grid_step / 2);
    };
    for_each_promising_minimum(deviance, rival, include);
    for (Index i = 0; i < grid_size; ++i) {
      if (deviance[i] < deviance.minCoeff() + flat) include(i);
    }
    std::tie(point.eigenvalues.low, point.eigenvalues.high) =
        likelihood.eigenvalue_bounds(point.gram.trace() / trait_.degrees_of_freedom());
  }

  void solve_between(const Checkpoint& start, const Checkpoint& end, const Run& run) {
    // More features only raise each eigenvalue.
    const Warp warp{.low = start.eigenvalues.low, .high = end.eigenvalues.high};
    Bracket bracket;
    for (const Checkpoint* point : {&start, &end}) {
      const auto warped = [&](double log_lambda) {
        return warp.of(std::exp(log_lambda) / trait_.mean_diagonal(point->count));
      };
      bracket.include(warped(point->plausible.lower), warped(point->plausible.upper));
    }
    // With few samples the likelihood is at its bumpiest, and the whole range costs little.
    if (trait_.size() <= 64) bracket = {-infinity, infinity};
    const auto sweep_at = [&](double a, const Run& own) {
      return sweep_later_features(ranked_, start.gram, start.count, end.count - start.count, a,
                                  own);
    };
    solve(start.count, end.count, warp, bracket, sweep_at, run);
  }

  const RankedFeatures& ranked_;
  const Trait& trait_;
  Vector predictability_;
  Vector lambda_;
};

}  // namespace omicast::detail
