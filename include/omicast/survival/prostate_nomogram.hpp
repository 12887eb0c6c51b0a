#pragma once

#include <array>
#include <cmath>
#include <omicast/core/error.hpp>
#include <omicast/core/types.hpp>
#include <string_view>

namespace omicast {

/// What is known of a man before prostatectomy.
struct ProstatePatient {
  double age = undefined;
  /// In ng/mL.
  double psa = undefined;
  /// Of the biopsy, from 1 to 5.
  int grade_group = 1;
  /// The clinical stage: 0 for T1, then T2a, T2b, T2c, and 4 for T3 and beyond.
  int stage = 0;
};

/// The grade group of a biopsy's two Gleason patterns (Epstein et al. 2016).
inline int grade_group(int primary, int secondary) {
  detail::check_between("grade_group", "the primary pattern", primary, 1, 5);
  detail::check_between("grade_group", "the secondary pattern", secondary, 1, 5);
  const int sum = primary + secondary;
  if (sum == 7) return primary <= 3 ? 2 : 3;
  return sum < 7 ? 1 : std::min(sum - 4, 5);
}

/// The pre-operative nomogram of the Memorial Sloan Kettering Cancer Center. The centre revises its
/// coefficients, so none are built in; `io::read_prostate_nomogram` reads them.
struct ProstateNomogram {
  struct Model {
    double intercept = 0;
    double age = 0;
    /// PSA, and its two spline terms.
    std::array<double, 3> psa{};
    /// The first of each is 0.
    std::array<double, 5> grade_group{};
    std::array<double, 5> stage{};
  };

  /// The traits of Li et al. (2021), all probabilities: to be free of progression after 5 and 10
  /// years; of organ-confined disease, extracapsular extension, lymph node involvement and seminal
  /// vesicle invasion.
  static constexpr auto trait_names =
      std::to_array<std::string_view>({"PFR5YR", "PFR10YR", "OCD", "ECE", "LNI", "SVI"});

  std::array<double, 4> knots{};
  /// A log-logistic model of the years to progression.
  Model progression{};
  double scale = 1;
  /// Logistic models of the last four traits.
  std::array<Model, 4> findings{};

  /// In the order of `trait_names`.
  [[nodiscard]] Vector traits(const ProstatePatient& patient) const {
    constexpr std::string_view where = "ProstateNomogram";
    detail::check_between(where, "the age in years", patient.age, 18, 110);
    detail::check_between(where, "PSA", patient.psa, 0, 1e5);
    detail::check_between(where, "the grade group", patient.grade_group, 1, 5);
    detail::check_between(where, "the stage", patient.stage, 0, 4);
    const double ahead = score(progression, patient);
    const auto free_after = [&](double years) { return (ahead - std::log(years)) / scale; };
    Vector log_odds{{free_after(5), free_after(10), 0, 0, 0, 0}};
    for (Index k = 0; k < 4; ++k) log_odds[2 + k] = score(findings.at(k), patient);
    return logistic(log_odds);
  }

 private:
  [[nodiscard]] double score(const Model& model, const ProstatePatient& patient) const {
    const auto cube = [&](std::size_t k) {
      return std::pow(std::max(patient.psa - knots.at(k), 0.0), 3);
    };
    const auto spline = [&](std::size_t k) {
      return cube(k) - (cube(2) * (knots[3] - knots.at(k)) - cube(3) * (knots[2] - knots.at(k))) /
                           (knots[3] - knots[2]);
    };
    return model.intercept + model.age * patient.age + model.psa[0] * patient.psa +
           model.psa[1] * spline(0) + model.psa[2] * spline(1) +
           model.grade_group.at(patient.grade_group - 1) + model.stage.at(patient.stage);
  }
};

}  // namespace omicast
