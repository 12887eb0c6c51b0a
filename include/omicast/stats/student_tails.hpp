#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <omicast/stats/distributions.hpp>
#include <utility>
#include <vector>

namespace omicast::detail {

/// Two-sided p-values of many t statistics with the same degrees of freedom, to about 1e-12 of
/// their size. The log of p is smooth in a nearly normal form of t, so polynomials stand in for it.
class StudentTails {
 public:
  /// For statistics up to `largest` in size; others take the slow way.
  StudentTails(double degrees_of_freedom, double largest) : df_(degrees_of_freedom) {
    constexpr double farthest = 30;
    pieces_.resize(static_cast<std::size_t>(std::fmin(normal_form(largest), farthest) * per_unit) +
                   1);
    for (std::size_t k = 0; k < pieces_.size(); ++k) {
      for (int node = 0; node < terms; ++node) {
        const double angle = std::numbers::pi * (node + 0.5) / terms;
        const double u = (static_cast<double>(k) + (1 + std::cos(angle)) / 2) / per_unit;
        const double log_p =
            std::log(two_sided_student_p(std::sqrt(df_ * std::expm1(u * u / df_)), df_));
        for (int j = 0; j < terms; ++j) {
          pieces_[k][j] += (j == 0 ? 1.0 : 2.0) / terms * log_p * std::cos(j * angle);
        }
      }
    }
  }

  [[nodiscard]] double p_value(double t) const {
    const double place = normal_form(t) * per_unit;
    if (std::isnan(place) || place >= static_cast<double>(pieces_.size())) {
      return two_sided_student_p(t, df_);
    }
    const auto& piece = pieces_[static_cast<std::size_t>(place)];
    const double x = 2 * (place - std::floor(place)) - 1;
    double next = 0;
    double sum = 0;
    for (int j = terms - 1; j > 0; --j) next = std::exchange(sum, piece[j] - next + 2 * x * sum);
    const double p = std::exp(piece[0] - next + x * sum);
    return is_defined(p) ? std::min(p, 1.0) : two_sided_student_p(t, df_);
  }

 private:
  static constexpr int terms = 10;
  static constexpr double per_unit = 2;

  [[nodiscard]] double normal_form(double t) const {
    return std::sqrt(df_ * std::log1p(t * t / df_));
  }

  double df_;
  /// Chebyshev coefficients.
  std::vector<std::array<double, terms>> pieces_;
};

}  // namespace omicast::detail
