#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <omicast/core/columns.hpp>
#include <omicast/core/linalg.hpp>
#include <span>
#include <utility>
#include <vector>

namespace omicast::detail {

/// A matrix with a copy of its centred columns in one byte a value. The copy fits a cache that the
/// matrix does not, and bounds any column's product with a residual. All folds share one.
class Sketch {
 public:
  /// A vector that sums to 0, rounded so that its products with the bytes fit 32 bits.
  struct Probe {
    std::vector<std::int16_t> values{};
    double step = 0;
    double norm = 0;
    double error = 0;
  };

  Sketch(std::string_view where, const Features& x, const Run& run)
      : x_(x),
        stride_(ceil_div(x.rows(), padding) * padding),
        bytes_(stride_, x.cols()),
        columns_(x.cols()) {
    // Small inputs are read often enough to be worth a plain copy.
    constexpr Index small = 1 << 19;
    if (x.rows() * x.cols() <= small) x_ = x.in_memory();
    for_each_column(x_, run, [&](Index j, ColumnRef values) {
      add(j, center(where, x, j, values).mean, values);
    });
  }

  [[nodiscard]] const Features& x() const { return x_; }
  [[nodiscard]] double mean(Index j) const { return columns_[j].mean; }
  /// Of the centred column.
  [[nodiscard]] double norm(Index j) const { return columns_[j].norm; }

  [[nodiscard]] Probe probe(const Vector& residuals) const {
    Probe probe{.values = std::vector<std::int16_t>(stride_), .norm = residuals.norm()};
    probe.step =
        std::max(residuals.cwiseAbs().maxCoeff() / 32'000, residuals.cwiseAbs().sum() / 8e6);
    if (probe.step == 0) return probe;
    const Eigen::ArrayXd rounded = (residuals.array() / probe.step).rint();
    for (Index i = 0; i < rounded.size(); ++i) {
      probe.values[i] = static_cast<std::int16_t>(rounded[i]);
    }
    probe.error = (probe.step * rounded - residuals.array()).matrix().norm();
    return probe;
  }

  /// At least the size of the product of column j with the probe's vector.
  [[nodiscard]] double bound(Index j, const Probe& probe) const {
    const std::int8_t* bytes = bytes_.data() + j * stride_;
    const std::int16_t* values = probe.values.data();
    std::int32_t sum = 0;
    // The mask tells the compiler that the loop has no remainder.
    for (Index i = 0; i < (stride_ & -padding); ++i) sum += std::int16_t{bytes[i]} * values[i];
    const Column& own = columns_[j];
    return own.step * probe.step * std::abs(sum) + own.error * (probe.norm + probe.error) +
           own.norm * probe.error;
  }

  /// The standard deviations of the columns under each column of `weights`, which sums to 1. They
  /// are 0 where the weighted values differ by no more than rounding.
  [[nodiscard]] Matrix spreads(const Matrix& weights, const Run& run) const {
    constexpr Index panel = 64;
    constexpr double rounding = 1e-13;
    Matrix spreads(x_.cols(), weights.cols());
    parallel_chunks(x_.cols(), 32 * panel, run, [&](Index first, Index count) {
      Matrix values(x_.rows(), 2 * panel);
      for (Index start = first; start < first + count; start += panel) {
        const Index width = std::min(panel, first + count - start);
        x_.read_panel(start, values.leftCols(width));
        for (Index k = 0; k < width; ++k) {
          values.col(k).array() -= mean(start + k);
          values.col(width + k) = values.col(k).cwiseAbs2();
        }
        const Matrix sums = atb(values.leftCols(2 * width), weights);
        for (Index f = 0; f < weights.cols(); ++f) {
          for (Index k = 0; k < width; ++k) {
            const double variance = sums(width + k, f) - sums(k, f) * sums(k, f);
            const bool varies = norm(start + k) > 0 && variance > rounding * sums(width + k, f);
            spreads(start + k, f) = varies ? std::sqrt(variance) : 0;
          }
        }
      }
    });
    return spreads;
  }

  /// The same under equal weights.
  [[nodiscard]] Vector spreads() const {
    Vector spreads(x_.cols());
    for (Index j = 0; j < x_.cols(); ++j) {
      spreads[j] = norm(j) / std::sqrt(static_cast<double>(x_.rows()));
    }
    return spreads;
  }

 private:
  static constexpr Index padding = 64;

  struct Column {
    double mean = 0;
    double norm = 0;
    double step = 0;
    /// The norm of what rounding lost.
    double error = 0;
  };

  void add(Index j, double mean, ColumnRef& centered) {
    const double step = centered.cwiseAbs().maxCoeff() / 127;
    const double norm = centered.norm();
    centered *= step > 0 ? 1 / step : 0;
    std::int8_t* __restrict bytes = bytes_.data() + j * stride_;
    double* __restrict values = centered.data();
    for (Index i = 0, size = centered.size(); i < size; ++i) {
      const int rounded = static_cast<int>(values[i] + 128.5) - 128;
      bytes[i] = static_cast<std::int8_t>(rounded);
      values[i] -= rounded;
    }
    std::fill(bytes + centered.size(), bytes + stride_, std::int8_t{0});
    columns_[j] = {mean, norm, step, step * centered.norm()};
  }

  Features x_;
  Index stride_;
  Eigen::Matrix<std::int8_t, Eigen::Dynamic, Eigen::Dynamic> bytes_;
  std::vector<Column> columns_;
};

/// Finds the columns whose product with a residual exceeds a limit, without reading most of them. A
/// column's last product, widened by how far the residual has turned since, rules out many. The
/// sketch rules out nearly all others.
class ProductBounds {
 public:
  struct Excess {
    Index column = 0;
    double product = 0;
  };

  /// Products are in the given units. Columns whose unit is 0 are never reported.
  ProductBounds(const Sketch& sketch, const Vector& units)
      : sketch_(&sketch),
        per_unit_(units.size()),
        reach_(units.size()),
        bounds_(units.size()),
        doubtful_(units.size() + 1) {
    for (Index j = 0; j < units.size(); ++j) {
      per_unit_[j] = units[j] > 0 ? 1 / units[j] : 0;
      reach_[j] = sketch.norm(j) * per_unit_[j];
      bounds_[j] = units[j] > 0 ? infinity : -infinity;
    }
  }

  void ignore(Index j) { bounds_[j] = -infinity; }
  void watch(Index j) { bounds_[j] = infinity; }

  /// Largest first. `residuals` must sum to 0.
  std::vector<Excess> above(double limit, const Vector& residuals, const Run& run) {
    constexpr Index values_per_task = 1 << 16;
    const Indices columns = tighten(limit, residuals, run);
    std::vector<Excess> found(columns.size());
    parallel_chunks(std::ssize(columns), ceil_div(values_per_task, residuals.size()), run,
                    [&](Index first, Index count) {
                      Vector values(residuals.size());
                      for (Index k = first; k < first + count; ++k) {
                        found[k] = {columns[k], exact(columns[k], residuals, values)};
                      }
                    });
    std::erase_if(found, [&](const Excess& e) { return std::abs(e.product) <= limit; });
    sort_by(found, [](const Excess& e) { return -std::abs(e.product); });
    return found;
  }

  /// The size of the largest product.
  double largest(const Vector& residuals, const Run& run) {
    if (tighten(0, residuals, run).empty()) return 0;
    Vector values(residuals.size());
    const double first =
        std::abs(exact(std::ranges::max_element(bounds_) - bounds_.begin(), residuals, values));
    const std::vector<Excess> larger = above(first, residuals, run);
    return larger.empty() ? first : std::abs(larger.front().product);
  }

 private:
  double exact(Index j, const Vector& residuals, Vector& values) {
    sketch_->x().read(j, values);
    const double product =
        ((values.array() - sketch_->mean(j)) * residuals.array()).sum() * per_unit_[j];
    bounds_[j] = std::abs(product);
    return product;
  }

  /// Returns the columns whose bounds still exceed the limit.
  Indices tighten(double limit, const Vector& residuals, const Run& run) {
    constexpr Index bytes_per_task = 1 << 23;
    const double length = last_.squaredNorm();
    // Kept above 0, so that infinite bounds stay as they are.
    const double along = std::max(length > 0 ? last_.dot(residuals) / length : 0, 1e-300);
    const double across = length > 0 ? (residuals - along * last_).norm() : residuals.norm();
    last_ = residuals;
    Index count = 0;
    for (Index j = 0; j < std::ssize(bounds_); ++j) {
      bounds_[j] = along * bounds_[j] + across * reach_[j];
    }
    for (Index j = 0; j < std::ssize(bounds_); ++j) {
      doubtful_[count] = j;
      count += bounds_[j] > limit ? 1 : 0;
    }
    if (count == 0) return {};
    const Sketch::Probe probe = sketch_->probe(residuals);
    parallel_chunks(count, ceil_div(bytes_per_task, residuals.size()), run,
                    [&](Index first, Index size) {
                      for (const Index j : std::span(doubtful_).subspan(first, size)) {
                        bounds_[j] = sketch_->bound(j, probe) * per_unit_[j];
                      }
                    });
    Indices left;
    for (const Index j : std::span(doubtful_).first(count)) {
      if (bounds_[j] > limit) left.push_back(j);
    }
    return left;
  }

  const Sketch* sketch_;
  std::vector<double> per_unit_;
  /// How far a product can move when the residual moves by 1.
  std::vector<double> reach_;
  std::vector<double> bounds_;
  Indices doubtful_;
  Vector last_;
};

}  // namespace omicast::detail
