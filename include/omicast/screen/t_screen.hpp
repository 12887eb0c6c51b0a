#pragma once

#include <cmath>
#include <omicast/screen/detail/gene_lanes.hpp>
#include <omicast/screen/screen.hpp>
#include <omicast/stats/distributions.hpp>

namespace omicast {

struct TScreen {
  /// Positive if class 1 is higher. Undefined for a constant column, and infinite for one that is
  /// constant only within the classes.
  Vector t{};
  Vector degrees_of_freedom{};

  /// Two-sided.
  [[nodiscard]] Vector p_values() const {
    Vector p(t.size());
    for (Index j = 0; j < t.size(); ++j) {
      p[j] = detail::two_sided_student_p(t[j], degrees_of_freedom[j]);
    }
    return p;
  }
};

/// Each column's two-sample t-test: Welch's, or with `equal_variances` Student's.
inline TScreen t_screen(const Features& x, const Binary& y, bool equal_variances = false,
                        const Run& run = {}) {
  constexpr std::string_view where = "t_screen";
  detail::check_classes(where, x, y, 2);
  const Vector& cases = y.labels();
  const Vector controls = 1 - cases.array();
  const double n1 = cases.sum();
  const double n0 = controls.sum();
  TScreen result{Vector::Constant(x.cols(), undefined), Vector::Constant(x.cols(), n1 + n0 - 2)};
  for_each_column(x, run, [&](Index j, ColumnRef values) {
    const double sd = detail::center(where, x, j, values).sd;
    if (sd == 0) return;
    values *= 1 / sd;
    const double mean1 = values.dot(cases) / n1;
    const double mean0 = values.dot(controls) / n0;
    values = (values - mean1 * cases - mean0 * controls).cwiseAbs2();
    const double error1 = values.dot(cases) / (n1 * (n1 - 1));
    const double error0 = values.dot(controls) / (n0 * (n0 - 1));
    const double variance =
        equal_variances ? values.sum() / (n1 + n0 - 2) * (1 / n1 + 1 / n0) : error1 + error0;
    result.t[j] = (mean1 - mean0) / (variance > 1e-26 ? std::sqrt(variance) : 0);
    if (equal_variances || variance == 0) return;
    result.degrees_of_freedom[j] =
        variance * variance / (error1 * error1 / (n1 - 1) + error0 * error0 / (n0 - 1));
  });
  return result;
}

namespace detail {

/// The size of t. It is infinite where rounding in `all_squares` could have spoilt it.
inline Lanes t_of_sums(const std::array<LaneSums, 2>& sums, const Lanes& all_squares,
                       bool equal_variances) {
  const auto& [a, b] = sums;
  const double pooled = (1 / a.count + 1 / b.count) / (a.count + b.count - 2);
  const auto weight = [&](const LaneSums& own) {
    return equal_variances ? pooled : 1 / (own.count * (own.count - 1));
  };
  const Lanes variance = weight(a) * a.squares() + weight(b) * b.squares();
  Lanes t = (a.first * (1 / a.count) - b.first * (1 / b.count)).abs() / variance.max(1e-300).sqrt();
  const Lanes least = 1e-7 * std::max(weight(a), weight(b)) * all_squares;
  for (Index k = 0; k < lane_count; ++k) t[k] = variance[k] > least[k] ? t[k] : infinity;
  return t;
}

}  // namespace detail

/// Scores a feature by the size of its `t_screen` statistic.
struct TTest {
  bool equal_variances = false;

  Vector operator()(const Features& x, const Binary& y, const Run& run) const {
    return t_screen(x, y, equal_variances, run).t.cwiseAbs();
  }

  [[nodiscard]] Vector p_values(const Features& x, const Binary& y, const Run& run) const {
    return t_screen(x, y, equal_variances, run).p_values();
  }

  /// The score in the training samples of each split, from the whole cohort's sums less those of
  /// the held-out samples.
  [[nodiscard]] Matrix estimates(const Features& x, const Binary& y, const Splits& splits,
                                 const Run& run) const {
    detail::check_cohort("t_screen", x, y);
    const auto class_of = [&](Index i) { return y.labels()[i] == 1 ? 1U : 0U; };
    Matrix all(x.cols(), std::ssize(splits));
    Vector levels(x.cols());
    const auto center = [&](Index j, ColumnRef values) {
      values.array() -= levels[j] = values.mean();
    };
    detail::for_gene_lanes(
        x, index_range(0, y.size()), run, center, [&](const detail::GeneLanes& genes) {
          std::array<detail::LaneSums, 2> whole;
          for (Index i = 0; i < y.size(); ++i) whole[class_of(i)].add(genes.values[i], 1);
          // The level counts too, since a feature that varies only in its last digits is constant.
          detail::Lanes squares = whole[0].second + whole[1].second;
          squares.head(genes.count) +=
              1e-12 * levels.segment(genes.first, genes.count).array().square();
          for (Index s = 0; s < all.cols(); ++s) {
            std::array<detail::LaneSums, 2> rest = whole;
            for (const Index i : splits[s].test) rest[class_of(i)].add(genes.values[i], -1);
            all.col(s).segment(genes.first, genes.count) =
                detail::t_of_sums(rest, squares, equal_variances).head(genes.count);
          }
        });
    return all;
  }
};

}  // namespace omicast
