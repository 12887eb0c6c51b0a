#pragma once

#include <cmath>
#include <omicast/network/enrichment.hpp>
#include <omicast/simulate/cohort.hpp>
#include <omicast/stats/descriptive.hpp>
#include <vector>

namespace omicast {

/// A population whose first features form modules of equal size.
struct ModuleDesign {
  Index samples = 120;
  Index features = 3000;
  Index modules = 6;
  Index module_size = 50;
  /// How many of the modules differ between the classes: up in class 1, down, up, and so on.
  Index prognostic = 4;
  /// By so many standard deviations of the module's common factor.
  double effect = 1.2;
  /// The share of a module's features that run against it.
  double opposed_share = 0;
  /// As in `CohortDesign`.
  std::uint64_t cohort = 0;
  double platform_shift = 0;
};

struct ModularCohort {
  Features x;
  Binary label;
  /// Its risk follows the prognostic modules.
  Survival survival;
  /// Each feature's module, or 0.
  Indices labels;
  /// For each module, every other one of its features, and as many from no module.
  std::vector<GeneSet> pathways;
};

/// The run's seed fixes the population. Members follow their factor at correlations from 0.9 to
/// 0.55.
inline ModularCohort simulate_modules(const ModuleDesign& design = {}, const Run& run = {}) {
  constexpr std::string_view where = "simulate_modules";
  constexpr std::uint64_t simulation_task = 0x6D6F64756C6573;
  detail::check_design({.samples = design.samples,
                        .features = design.features,
                        .planted = 0,
                        .platform_shift = design.platform_shift});
  detail::check_between(where, "module_size", static_cast<double>(design.module_size), 2, 1e7);
  detail::check_between(
      where, "modules", static_cast<double>(design.modules), 0,
      static_cast<double>(design.features) / static_cast<double>(design.module_size));
  detail::check_between(where, "prognostic", static_cast<double>(design.prognostic), 0,
                        static_cast<double>(design.modules));
  Random population(run.for_task(simulation_task).seed);
  Random random(population.bits(), design.cohort);
  Vector classes(design.samples);
  for (double& label : classes) label = random.uniform() < 0.4 ? 1 : 0;
  Matrix factors = random.normals(design.samples, design.modules);
  Vector risk = Vector::Zero(design.samples);
  for (Index m = 0; m < design.prognostic; ++m) {
    const double direction = m % 2 == 0 ? 1 : -1;
    factors.col(m) += direction * design.effect * classes;
    risk += direction * factors.col(m);
  }
  const Names names = detail::numbered_names("gene", design.features);
  Matrix x = random.normals(design.samples, design.features);
  Indices labels(design.features);
  std::vector<GeneSet> pathways(design.modules);
  for (Index j = 0; j < design.features; ++j) {
    const Index m = j / design.module_size;
    const Index place = j % design.module_size;
    if (m < design.modules) {
      const double r =
          0.9 - 0.35 * static_cast<double>(place) / static_cast<double>(design.module_size);
      x.col(j) = std::sqrt(1 - r * r) * x.col(j) +
                 (population.uniform() < design.opposed_share ? -r : r) * factors.col(m);
      labels[j] = m + 1;
      pathways[m].name = detail::concat("pathway", m + 1);
      pathways[m].genes.push_back(names[place % 2 == 0 ? j : design.features - 1 - j]);
    }
    const double level = 8 + 1.5 * population.normal() + design.platform_shift * random.normal();
    const double log_sd = 0.3 * population.normal();
    x.col(j) =
        level + std::exp(log_sd + design.platform_shift * random.normal()) * x.col(j).array();
  }
  const double sd = standard_deviation(risk);
  const Vector signal = (risk.array() - risk.mean()) * (sd > 0 ? std::sqrt(0.5) / sd : 0);
  return {Features(std::move(x))
              .with_feature_names(names)
              .with_sample_names(detail::numbered_names(
                  detail::concat("cohort", design.cohort, "-patient"), design.samples)),
          Binary(classes), detail::survival_from(signal, 0.5, random), std::move(labels),
          std::move(pathways)};
}

}  // namespace omicast
