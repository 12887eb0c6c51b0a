#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <omicast/core/types.hpp>

namespace omicast::detail {

struct Minimum {
  double at = undefined;
  double value = infinity;
};

/// An interval and the Chebyshev nodes at which a smooth function is sampled on it.
struct Window {
  static constexpr int most_nodes = 12;

  double center = 0;
  double radius = 1;
  int count = most_nodes;

  [[nodiscard]] double lower() const { return center - radius; }
  [[nodiscard]] double upper() const { return center + radius; }

  [[nodiscard]] Vector nodes() const {
    Vector points(count);
    for (int i = 0; i < count; ++i) points[i] = center + radius * std::cos(angle(i));
    return points;
  }

  [[nodiscard]] double angle(int node) const { return std::numbers::pi * (node + 0.5) / count; }
};

/// The polynomial through a function's values at the nodes of a window.
class Interpolant {
 public:
  Interpolant(const Window& window, const Eigen::Ref<const Vector>& values) : window_(window) {
    const Square& weights = monomial_weights()[window.count];
    const double level = values[0];
    for (int i = 0; i < window.count; ++i) add(coefficients_, values[i] - level, weights[i]);
    coefficients_[0] += level;
  }

  double operator()(double t) const { return at(local(t)).value; }

  /// The lowest point between `lower` and `upper`, which may be one of them.
  [[nodiscard]] Minimum minimum(double lower, double upper) const {
    const int pieces = 4 + static_cast<int>(6 * (upper - lower));
    double left = local(lower);
    Point before = at(left);
    Minimum best{.at = lower, .value = before.value};
    for (int piece = 1; piece <= pieces; ++piece) {
      const double right = local(lower + (upper - lower) * piece / pieces);
      const Point after = at(right);
      if (before.slope < 0 && after.slope >= 0) {
        const double x = stationary_point(left, right);
        const double value = at(x).value;
        if (value <= best.value) best = {.at = window_.center + window_.radius * x, .value = value};
      }
      left = right;
      before = after;
    }
    return before.value < best.value ? Minimum{.at = upper, .value = before.value} : best;
  }

 private:
  using Coefficients = std::array<double, Window::most_nodes>;
  using Square = std::array<Coefficients, Window::most_nodes>;
  using Squares = std::array<Square, Window::most_nodes + 1>;

  struct Point {
    double value = 0;
    double slope = 0;
    double half_curvature = 0;
  };

  static void add(Coefficients& sum, double factor, const Coefficients& term) {
    for (int k = 0; k < Window::most_nodes; ++k) sum[k] += factor * term[k];
  }

  /// For each node count and node, what its value adds to the coefficients of 1, x, x^2, ...
  static const Squares& monomial_weights() {
    static const Squares all = [] {
      Square chebyshev{{{1}, {0, 1}}};
      for (int k = 2; k < Window::most_nodes; ++k) {
        add(chebyshev[k], -1, chebyshev[k - 2]);
        for (int j = 1; j <= k; ++j) chebyshev[k][j] += 2 * chebyshev[k - 1][j - 1];
      }
      Squares squares{};
      for (int count = 1; count <= Window::most_nodes; ++count) {
        for (int i = 0; i < count; ++i) {
          const double angle = Window{.count = count}.angle(i);
          for (int k = 0; k < count; ++k) {
            add(squares[count][i], (k == 0 ? 1 : 2) * std::cos(k * angle) / count, chebyshev[k]);
          }
        }
      }
      return squares;
    }();
    return all;
  }

  [[nodiscard]] double local(double t) const { return (t - window_.center) / window_.radius; }

  [[nodiscard]] Point at(double x) const {
    Point point;
    for (int k = window_.count - 1; k >= 0; --k) {
      point.half_curvature = point.half_curvature * x + point.slope;
      point.slope = point.slope * x + point.value;
      point.value = point.value * x + coefficients_[k];
    }
    return point;
  }

  /// Newton's method on the slope, bisecting whenever it would leave the bracket.
  [[nodiscard]] double stationary_point(double left, double right) const {
    double x = (left + right) / 2;
    while (right - left > 1e-12) {
      const Point point = at(x);
      (point.slope < 0 ? left : right) = x;
      const double next = x - point.slope / (2 * point.half_curvature);
      const bool inside = next >= left && next <= right;
      if (inside && std::abs(next - x) < 1e-7) return next;
      x = inside && next != left && next != right ? next : (left + right) / 2;
    }
    return x;
  }

  Window window_;
  Coefficients coefficients_{};
};

}  // namespace omicast::detail
