#pragma once

#include <algorithm>
#include <memory>
#include <omicast/core/columns.hpp>
#include <omicast/core/linalg.hpp>
#include <omicast/mixed/detail/gram_sum.hpp>
#include <string_view>
#include <utility>
#include <vector>

namespace omicast {

/// The similarity of every pair of samples: square, finite and symmetric. Copies share the values.
class Kernel {
 public:
  explicit Kernel(Matrix values) {
    detail::check_size("Kernel", "columns", values.cols(), values.rows());
    detail::check_at_least("Kernel", "the number of rows", values.rows(), 1);
    check_symmetric(values);
    values_ = std::make_shared<const Matrix>(std::move(values));
  }

  [[nodiscard]] Index size() const { return values_->rows(); }
  [[nodiscard]] const Matrix& matrix() const { return *values_; }

  [[nodiscard]] Kernel select(const Indices& samples) const {
    detail::check_indices("Kernel::select", "samples", samples, size());
    return Kernel(detail::pick_block(*values_, samples, samples));
  }

 private:
  static void check_symmetric(const Matrix& k) {
    constexpr Index tile = 16;
    const double tolerance = 1e-6 * k.diagonal().cwiseAbs().maxCoeff();
    for (Index first = 0; first < k.cols(); first += tile) {
      for (Index i = first; i < k.rows(); ++i) {
        for (Index j = first; j < std::min(first + tile, i + 1); ++j) {
          if (std::abs(k(i, j) - k(j, i)) <= tolerance) continue;
          detail::fail("Kernel", "entry (", i, ", ", j, ") is ", k(i, j), " and entry (", j, ", ",
                       i, ") is ", k(j, i), "; they must be finite and equal");
        }
      }
    }
  }

  std::shared_ptr<const Matrix> values_;
};

/// What is done to features before they enter a kernel.
enum class Scaling : std::uint8_t {
  z_score,
  /// For features that already share a unit.
  center,
};

namespace detail {

/// An n x n matrix of this size takes 3.2 GB, and a fit needs two.
inline constexpr Index most_kernel_samples = 20'000;
inline constexpr Index panel_width = 256;

inline void check_kernel_size(std::string_view where, Index samples) {
  if (samples <= most_kernel_samples) return;
  fail(where, "a kernel on ", samples, " samples is needed; the limit is ", most_kernel_samples);
}

[[noreturn]] inline void refuse_indefinite_kernel() {
  fail("Kernel", "it has a negative eigenvalue; it must be positive semi-definite");
}

inline Matrix gaussian_of(Matrix products, const Vector& row_squares, const Vector& column_squares,
                          double gamma) {
  check_positive("gaussian_kernel", "gamma", gamma);
  for (Index j = 0; j < products.cols(); ++j) {
    products.col(j) =
        (-gamma * (row_squares.array() + column_squares[j] - 2 * products.col(j).array()).max(0.0))
            .exp();
  }
  return products;
}

inline Matrix polynomial_of(Matrix products, int degree, double offset) {
  check_between("polynomial_kernel", "degree", degree, 1, 100);
  check_between("polynomial_kernel", "offset", offset, 0, infinity);
  for (Index j = 0; j < products.cols(); ++j) {
    const Eigen::ArrayXd base = products.col(j).array() + offset;
    products.col(j) = base;
    for (int power = 1; power < degree; ++power) products.col(j).array() *= base;
  }
  return products;
}

/// The lower triangle of Z Z' over some columns of `x`.
inline Matrix partial_gram(std::string_view where, const Features& x, Index first, Index count,
                           Scaling scaling, const Run& run, Moments* moments = nullptr) {
  GramSum sum(x.rows());
  Vector z(x.rows());
  for (Index j = first; j < first + count; ++j) {
    if ((j - first) % panel_width == 0) run.stop_if_cancelled();
    read_centered(where, x, j, scaling == Scaling::z_score, z,
                  moments != nullptr ? moments + j : nullptr);
    sum.add(z);
  }
  return std::move(sum).lower();
}

/// Z Z'. Partial sums are added in a fixed order, so the thread count cannot change rounding.
inline Matrix gram(std::string_view where, const Features& x, Scaling scaling, const Run& run,
                   Moments* moments = nullptr) {
  constexpr Index most_chunks = 12;
  check_kernel_size(where, x.rows());
  check_at_least("Run", "threads", run.threads, 1);
  const Index chunks = std::clamp<Index>(x.cols() / (4 * panel_width) * 2, 1, most_chunks);
  Matrix sum;
  for (Index done = 0; done < chunks; done += run.threads) {
    std::vector<Matrix> parts(std::min<Index>(run.threads, chunks - done));
    parallel_for(std::ssize(parts), run, [&](Index k, const Run& own) {
      const Index first = x.cols() * (done + k) / chunks;
      const Index end = x.cols() * (done + k + 1) / chunks;
      parts[k] = partial_gram(where, x, first, end - first, scaling, own, moments);
    });
    for (Matrix& part : parts) {
      if (sum.size() > 0) part += sum;
      sum = std::move(part);
    }
  }
  mirror_lower(sum);
  return sum;
}

}  // namespace detail

/// Z Z' over its mean diagonal, where Z holds the scaled omics columns of `x`. Constant columns
/// add nothing.
inline Kernel linear_kernel(const Features& x, Scaling scaling = Scaling::z_score,
                            const Run& run = {}) {
  detail::check_at_least("linear_kernel", "the number of samples", x.rows(), 2);
  Matrix values = detail::gram("linear_kernel", x.select_columns(x.omics_columns()), scaling, run);
  if (const double size = values.diagonal().mean(); size > 0) values /= size;
  return Kernel(std::move(values));
}

/// exp(-gamma * squared distance), with the distances that a linear kernel implies. Those of
/// `linear_kernel` average 2.
inline Kernel gaussian_kernel(const Kernel& linear, double gamma = 0.5) {
  const Vector squares = linear.matrix().diagonal();
  return Kernel(detail::gaussian_of(linear.matrix(), squares, squares, gamma));
}

/// (linear + offset) to the power `degree`.
inline Kernel polynomial_kernel(const Kernel& linear, int degree = 2, double offset = 1) {
  return Kernel(detail::polynomial_of(linear.matrix(), degree, offset));
}

}  // namespace omicast
