#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <omicast/core/features.hpp>
#include <omicast/core/linalg.hpp>
#include <omicast/core/outcome.hpp>
#include <omicast/core/parallel.hpp>
#include <omicast/core/variable.hpp>
#include <string>
#include <utility>

namespace omicast {

/// A population with a known answer, and how many patients to draw from it.
struct CohortDesign {
  Index samples = 153;
  Index features = 2000;
  /// The features that have an effect.
  Index planted = 20;
  /// They rise and fall together, like the genes of one pathway, which explains this share of the
  /// variance of each.
  double pathway_share = 0.4;
  /// The share of the trait's variance that they explain. 0 gives outcomes of pure noise.
  double heritability = 0.8;
  /// Latent factors make the features correlate, as genes do. They explain `factor_share` of each
  /// feature's variance.
  Index factors = 10;
  double factor_share = 0.3;
  /// Cohorts with other numbers hold other patients of the same population.
  std::uint64_t cohort = 0;
  /// The spread of each feature's own shift, and of the log of its own stretch, in this cohort.
  double platform_shift = 0;
};

/// Log-scale expression, and three outcomes of the same signal.
struct SimulatedCohort {
  Features x;
  Continuous trait;
  /// Whether the trait is above the population's mean.
  Binary label;
  /// In years. The median is near 3, and follow-up ends between 2 and 15.
  Survival survival;
  /// The planted columns in rising order, and the effect of one standard deviation of each.
  Indices planted;
  Vector effects;
  /// Each patient's expected trait: the best score that there is.
  Vector signal;
  /// An age and a stage, which go with the signal a little and somewhat, and a sex, which does not.
  std::vector<Variable> variables;
};

namespace detail {

/// Each feature has random streams of its own, so a cohort does not depend on the thread count.
class Population {
 public:
  Population(const CohortDesign& design, std::uint64_t seed)
      : design_(design),
        seed_(seed),
        cohort_seed_(Random::task_seed(Random::task_seed(seed, cohorts), design.cohort)),
        factor_share_(design.factors > 0 ? design.factor_share : 0),
        latent_(Random(cohort_seed_, latent_values).normals(design.samples, design.factors + 1)),
        effects_(Vector::Zero(design.features)) {
    Random random(seed, truth);
    planted_ = random.sample(design.features, design.heritability > 0 ? design.planted : 0);
    Vector loadings = Vector::Zero(design.factors + 1);
    double variance = 0;
    for (Index k = 0; k < std::ssize(planted_); ++k) {
      // Falling sizes, as in real signatures: a few strong features and many weak ones.
      const double effect = (random.below(2) == 0 ? 1 : -1) / std::sqrt(static_cast<double>(k + 1));
      effects_[planted_[k]] = effect;
      const Feature own = feature(planted_[k]);
      loadings += effect * own.loadings;
      variance += effect * effect * (1 - own.loadings.squaredNorm());
    }
    if (variance > 0) {
      effects_ *= std::sqrt(design.heritability / (variance + loadings.squaredNorm()));
    }
    std::ranges::sort(planted_);
  }

  [[nodiscard]] const Indices& planted() const { return planted_; }
  [[nodiscard]] Vector effects() const { return pick(effects_, planted_); }
  [[nodiscard]] Random outcome_stream() const { return {cohort_seed_, outcomes}; }

  [[nodiscard]] Vector signal() const {
    Vector sum = Vector::Zero(design_.samples);
    for (const Index j : planted_) sum += effects_[j] * standard_values(j, feature(j));
    return sum;
  }

  [[nodiscard]] Vector measured_values(Index j) const {
    const Feature own = feature(j);
    Random platform(cohort_seed_, first_feature + 2 * j + 1);
    const double shift = design_.platform_shift * platform.normal();
    const double stretch = std::exp(design_.platform_shift * platform.normal());
    return own.mean + shift + own.sd * stretch * standard_values(j, own).array();
  }

 private:
  enum Stream : std::uint8_t { truth, cohorts, latent_values, outcomes, first_feature };

  struct Feature {
    /// On the factors, then on the pathway.
    Vector loadings;
    double mean;
    double sd;
  };

  [[nodiscard]] Feature feature(Index j) const {
    Random random(seed_, first_feature + j);
    const double pathway = effects_[j] != 0 ? design_.pathway_share : 0;
    const Vector direction = random.normals(design_.factors, 1).normalized();
    Vector loadings(design_.factors + 1);
    loadings << std::sqrt(factor_share_ * (1 - pathway)) * direction,
        std::copysign(std::sqrt(pathway), effects_[j]);
    const double mean = 8 + 1.5 * random.normal();
    return {std::move(loadings), mean, std::exp(0.3 * random.normal())};
  }

  /// Feature j of each patient, in the population's standard deviations.
  [[nodiscard]] Vector standard_values(Index j, const Feature& own) const {
    Vector values = Random(cohort_seed_, first_feature + 2 * j).normals(design_.samples, 1);
    values *= std::sqrt(1 - own.loadings.squaredNorm());
    add_ab(values, latent_, own.loadings);
    return values;
  }

  CohortDesign design_;
  std::uint64_t seed_;
  std::uint64_t cohort_seed_;
  double factor_share_;
  Matrix latent_;
  Vector effects_;
  Indices planted_;
};

inline Names numbered_names(const std::string& stem, Index count) {
  const std::size_t digits = std::to_string(count).size();
  Names names(count);
  for (Index i = 0; i < count; ++i) {
    const std::string number = std::to_string(i + 1);
    names[i].append(stem).append(digits - number.size(), '0').append(number);
  }
  return names;
}

/// Weibull times of shape 2 whose log hazard is the signal, scaled so that it explains
/// `heritability` of the variance of log time.
inline Survival survival_from(const Vector& signal, double heritability, Random& random) {
  constexpr double gumbel_sd = 1.282549830161864;
  const double strength = gumbel_sd / std::sqrt(std::max(1 - heritability, 0.01));
  Vector time(signal.size());
  Vector event(signal.size());
  for (Index i = 0; i < signal.size(); ++i) {
    const double failure = 3.6 * std::sqrt(random.exponential() * std::exp(-strength * signal[i]));
    const double follow_up = 2 + 13 * random.uniform();
    time[i] = std::min(failure, follow_up);
    event[i] = failure <= follow_up ? 1 : 0;
  }
  return {time, event};
}

inline std::vector<Variable> variables_from(const Vector& signal, Random& random) {
  const Matrix noise = random.normals(signal.size(), 3);
  const Eigen::ArrayXd advance = signal + noise.col(0);
  return {{"age", (62 + 3 * signal.array() + 9 * noise.col(1).array()).round()},
          {"sex", (noise.col(2).array() > 0).cast<double>(), {"female", "male"}},
          {"stage",
           (advance > -0.4).cast<double>() + (advance > 0.8).cast<double>(),
           {"I", "II", "III"}}};
}

inline void check_design(const CohortDesign& design) {
  constexpr std::string_view where = "simulate_cohort";
  constexpr double most_values = 2e9;
  const auto samples = static_cast<double>(design.samples);
  const auto features = static_cast<double>(design.features);
  check_between(where, "samples", samples, 1, 1e6);
  check_between(where, "features", features, 1, 1e7);
  check_between(where, "samples times features", samples * features, 1, most_values);
  if (design.heritability > 0) {
    check_between(where, "planted", static_cast<double>(design.planted), 0, features);
  }
  check_between(where, "pathway_share", design.pathway_share, 0, 0.99);
  check_between(where, "heritability", design.heritability, 0, 1);
  check_between(where, "factors", static_cast<double>(design.factors), 0, 1000);
  check_between(where, "factor_share", design.factor_share, 0, 0.99);
  check_between(where, "platform_shift", design.platform_shift, 0, 10);
}

}  // namespace detail

/// Draws a cohort. The run's seed fixes the population.
inline SimulatedCohort simulate_cohort(const CohortDesign& design = {}, const Run& run = {}) {
  detail::check_design(design);
  // An analysis with the same seed must not draw the numbers that chose the planted features.
  constexpr std::uint64_t simulation_task = 0x73696D756C617465;
  const detail::Population population(design, run.for_task(simulation_task).seed);
  Matrix x(design.samples, design.features);
  parallel_chunks(design.features, 256, run, [&](Index first, Index count) {
    for (Index j = first; j < first + count; ++j) x.col(j) = population.measured_values(j);
  });

  const double heritability = population.planted().empty() ? 0 : design.heritability;
  const Vector signal = population.signal();
  Random noise = population.outcome_stream();
  const Vector trait = signal + std::sqrt(1 - heritability) * noise.normals(design.samples, 1);
  const std::string stem = "cohort" + std::to_string(design.cohort) + "-patient";
  return {.x = Features(std::move(x))
                   .with_feature_names(detail::numbered_names("gene", design.features))
                   .with_sample_names(detail::numbered_names(stem, design.samples)),
          .trait = Continuous(trait),
          .label = Binary(trait.array() > 0),
          .survival = detail::survival_from(signal, heritability, noise),
          .planted = population.planted(),
          .effects = population.effects(),
          .signal = signal,
          .variables = detail::variables_from(signal, noise)};
}

}  // namespace omicast
