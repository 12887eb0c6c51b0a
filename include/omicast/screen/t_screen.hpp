#pragma once

#include <cmath>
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

/// Scores a feature by the size of its `t_screen` statistic.
struct TTest {
  bool equal_variances = false;

  Vector operator()(const Features& x, const Binary& y, const Run& run) const {
    return t_screen(x, y, equal_variances, run).t.cwiseAbs();
  }

  [[nodiscard]] Vector p_values(const Features& x, const Binary& y, const Run& run) const {
    return t_screen(x, y, equal_variances, run).p_values();
  }
};

}  // namespace omicast
