#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <omicast/core/linalg.hpp>
#include <omicast/core/parallel.hpp>
#include <utility>

/// The eigendecomposition of diag(d) + w w', from the secular equation, in O(n^2).
namespace omicast::detail {

inline constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// The step to the root of a model of the secular function that keeps its two nearest poles, at
/// distances `below` and `above` (the middle way of Li 1993).
inline double secular_step(double f, double below, double slope_below, double above,
                           double slope_above) {
  const double c = f - below * slope_below - above * slope_above;
  if (slope_above == 0) return below + below * below * slope_below / c;
  const double a = (below + above) * f - below * above * (slope_below + slope_above);
  const double b = below * above * f;
  const double root = std::sqrt(std::abs(a * a - 4 * b * c));
  return a <= 0 ? (a - root) / (2 * c) : 2 * b / (a + root);
}

/// Root i of 1 + sum of squares / (d - x), for strictly rising d. `gaps` becomes d - root. The root
/// is sought as an offset from its nearer pole, which keeps every gap accurate.
inline double secular_root(const Vector& d, const Vector& squares, Index i, Eigen::Ref<Vector> gaps,
                           Vector& inverse) {
  constexpr int most_steps = 200;
  const Index rest = d.size() - 1 - i;
  const double width = rest > 0 ? d[i + 1] - d[i] : squares.sum();
  double origin = d[i];
  double low = 0;
  double high = width;
  double offset = rest > 0 ? width / 2 : width;
  for (int step = 0; step < most_steps; ++step) {
    gaps = (d.array() - origin) - offset;
    inverse = gaps.cwiseInverse();
    const double left = squares.head(i + 1).dot(inverse.head(i + 1));
    const double right = squares.tail(rest).dot(inverse.tail(rest));
    const double f = 1 + left + right;
    if (std::abs(f) <= 8 * epsilon * (1 - left + right)) break;
    if (step == 0 && rest > 0 && f < 0) {
      origin = d[i + 1];
      offset -= width;
      high = 0;
    }
    (f < 0 ? low : high) = offset;
    if (high - low <= 4 * epsilon * std::abs(offset)) break;
    const double next =
        offset + secular_step(f, gaps[i], squares.head(i + 1).dot(inverse.head(i + 1).cwiseAbs2()),
                              rest > 0 ? gaps[i + 1] : 0,
                              squares.tail(rest).dot(inverse.tail(rest).cwiseAbs2()));
    offset = next > low && next < high ? next : (low + high) / 2;
  }
  return origin + offset;
}

/// Replaces d by the new eigenvalues and returns the eigenvectors. These are computed from the w
/// for which the computed roots are exact, which makes them orthogonal (Gu and Eisenstat 1994).
inline Matrix solve_secular(Vector& d, const Vector& w) {
  const Index size = d.size();
  const Vector squares = w.cwiseAbs2();
  Matrix gaps(size, size);
  Vector roots(size);
  Vector exact = Vector::Ones(size);
  Vector work(size);
  for (Index i = 0; i < size; ++i) {
    roots[i] = secular_root(d, squares, i, gaps.col(i), work);
    work = d.array() - d[i];
    work[i] = 1;
    exact.array() *= gaps.col(i).array() / work.array();
  }
  exact = exact.array().abs().sqrt() * w.array().sign();
  for (Index i = 0; i < size; ++i) {
    gaps.col(i) = exact.cwiseQuotient(gaps.col(i));
    gaps.col(i) *= 1 / gaps.col(i).norm();
  }
  d = roots;
  return gaps;
}

/// U diag(d) U' with orthonormal columns in U and rising d.
struct Spectrum {
  Matrix u;
  Vector d;

  /// Adds (U w) (U w)'.
  void update(Vector w, const Run& run) {
    constexpr Index columns_per_task = 192;
    const Indices active = deflate(w);
    Vector values = pick(d, active);
    const Matrix rotation = solve_secular(values, pick(w, active));
    const Matrix before = columns(active);
    Matrix after = Matrix::Zero(u.rows(), rotation.cols());
    parallel_chunks(after.cols(), columns_per_task, run, [&](Index first, Index count) {
      add_ab(after.middleCols(first, count), before, rotation.middleCols(first, count));
    });
    for (Index k = 0; k < values.size(); ++k) {
      d[active[k]] = values[k];
      u.col(active[k]) = after.col(k);
    }
    if (std::ranges::is_sorted(d.data(), d.data() + d.size())) return;
    const Indices order = rising_order(d);
    d = pick(d, order);
    u = columns(order);
  }

 private:
  [[nodiscard]] Matrix columns(const Indices& indices) const {
    Matrix picked(u.rows(), std::ssize(indices));
    for (Index k = 0; k < picked.cols(); ++k) picked.col(k) = u.col(indices[k]);
    return picked;
  }

  /// The directions that the update changes. Among equal eigenvalues, a rotation gathers all of w
  /// in one.
  Indices deflate(Vector& w) {
    Indices active;
    if (d.size() == 0) return active;
    const double length = w.norm();
    const double tolerance = 8 * epsilon * std::max(d.maxCoeff(), length * length);
    for (Index j = 0; j < d.size(); ++j) {
      if (std::abs(w[j]) * length <= tolerance) continue;
      if (!active.empty() && d[j] - d[active.back()] <= tolerance) {
        const Index i = active.back();
        const double both = std::hypot(w[i], w[j]);
        const Vector gathered = (w[i] * u.col(i) + w[j] * u.col(j)) / both;
        u.col(i) = (w[j] * u.col(i) - w[i] * u.col(j)) / both;
        u.col(j) = gathered;
        w[j] = both;
        active.pop_back();
      }
      active.push_back(j);
    }
    return active;
  }
};

}  // namespace omicast::detail
