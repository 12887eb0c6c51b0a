#pragma once

#include <omicast/screen/cox_screen.hpp>
#include <omicast/stats/descriptive.hpp>

namespace omicast {

/// For each column, the log-rank test of the samples above its median against the others, as a
/// standard normal that is positive if they fare worse. Undefined for covariates, and if the split
/// leaves nothing to compare.
inline Vector log_rank_screen(const Features& x, const Survival& y, const Run& run = {}) {
  constexpr std::string_view where = "log_rank_screen";
  detail::check_events(where, x, y);
  const detail::RiskSets sets(y, {where, {}, y.size()}, {});
  const auto split = [&](Index j, ColumnRef values) {
    x.check_finite(where, j, values);
    const double middle = x.block(j) == Features::covariate_block ? infinity : median(values);
    for (double& value : values) value = value > middle ? 1 : 0;
  };
  Vector z(x.cols());
  detail::for_gene_lanes(x, sets.order(), run, split, [&](const detail::GeneLanes& genes) {
    detail::Lanes high = detail::Lanes::Zero();
    detail::Lanes excess = high;
    detail::Lanes variance = high;
    Index place = 0;
    for (const detail::RiskSets::Step& step : sets.steps()) {
      for (; place < step.end; ++place) high += genes.values[place];
      for (Index i = step.end - step.events; i < step.end; ++i) excess += genes.values[i];
      const auto all = static_cast<double>(step.end);
      const auto events = static_cast<double>(step.events);
      excess -= events / all * high;
      if (all > 1) {
        variance += events * (all - events) / (all * all * (all - 1)) * high * (all - high);
      }
    }
    z.segment(genes.first, genes.count) =
        (variance > 0).select(excess / variance.sqrt(), undefined).head(genes.count);
  });
  return z;
}

/// Scores a feature by the size of its `log_rank_screen` statistic.
struct MedianLogRank {
  Vector operator()(const Features& x, const Survival& y, const Run& run) const {
    return log_rank_screen(x, y, run).cwiseAbs();
  }

  [[nodiscard]] static Vector p_values(const Features& x, const Survival& y, const Run& run) {
    return detail::normal_p_values(log_rank_screen(x, y, run));
  }
};

}  // namespace omicast
