#pragma once

#include <omicast/mixed/kernel.hpp>
#include <omicast/workflow/linear_model.hpp>
#include <vector>

namespace omicast::detail {

/// Z Z' as something to multiply by, where Z holds the scaled omics columns of `x`. It is formed
/// only if that is quicker than a pass over the features for each product.
class FeatureProducts {
 public:
  /// It is to make so many `products`, each with so many `vectors`.
  FeatureProducts(std::string_view where, const Features& x, Scaling scaling, Index products,
                  Index vectors, const Run& run)
      : columns_(x.omics_columns()),
        x_(x.select_columns(columns_)),
        moments_(columns_.size()),
        weights_(x_.cols()) {
    if (x.rows() < std::min(products * (40 + 2 * vectors), x_.cols()) &&
        x.rows() <= most_kernel_samples) {
      gram_ = gram(where, x_, scaling, run, moments_.data());
    } else {
      for_each_column(x_, run, [&](Index j, const ColumnRef& values) {
        moments_[j] = center(where, x_, j, values);
      });
    }
    for (Index j = 0; j < x_.cols(); ++j) {
      const double variance = moments_[j].sd * moments_[j].sd;
      weights_[j] = variance > 0 ? 1 : 0;
      if (variance > 0 && scaling == Scaling::z_score) weights_[j] /= variance;
      trace_ += weights_[j] * variance * static_cast<double>(x.rows() - 1);
    }
  }

  [[nodiscard]] double trace() const { return trace_; }

  [[nodiscard]] Matrix times(const Matrix& m, const Run& run) const {
    constexpr Index values_per_task = 1 << 18;
    constexpr Index most_tasks = 16;
    if (gram_.size() > 0) return ab(gram_, m);
    const Index width = m.cols() == 1 ? 8 : 64;
    const Index chunk =
        std::max(ceil_div(x_.cols(), most_tasks), ceil_div(values_per_task, x_.rows()));
    std::vector<Matrix> parts(ceil_div(x_.cols(), chunk), Matrix::Zero(m.rows(), m.cols()));
    parallel_chunks(x_.cols(), chunk, run, [&](Index first, Index count) {
      Matrix panel(x_.rows(), width);
      Matrix& sum = parts[first / chunk];
      for (Index start = first; start < first + count; start += width) {
        auto z = panel.leftCols(std::min(width, first + count - start));
        x_.read_panel(start, z);
        for (Index k = 0; k < z.cols(); ++k) {
          z.col(k).array() -= moments_[start + k].mean;
          if (m.cols() == 1) sum.col(0) += weights_[start + k] * z.col(k).dot(m.col(0)) * z.col(k);
        }
        if (m.cols() > 1) {
          add_ab(sum, z, weights_.segment(start, z.cols()).asDiagonal() * atb(z, m));
        }
      }
    });
    Matrix sum = Matrix::Zero(m.rows(), m.cols());
    for (const Matrix& part : parts) sum += part;
    return sum;
  }

  /// The model whose training scores are Z Z' `duals`, without the features of no effect.
  [[nodiscard]] LinearModel model_of(const Vector& duals, const Run& run) const {
    Vector effects(x_.cols());
    for_each_column(x_, run, [&](Index j, const ColumnRef& values) {
      effects[j] = weights_[j] * ((values.array() - moments_[j].mean) * duals.array()).sum();
    });
    Indices used = index_range(0, x_.cols());
    std::erase_if(used, [&](Index j) { return effects[j] == 0; });
    LinearModel model{0, pick(columns_, used), pick(effects, used)};
    for (const Index j : used) model.intercept -= effects[j] * moments_[j].mean;
    return model;
  }

 private:
  Indices columns_;
  Features x_;
  std::vector<Moments> moments_;
  /// The square of what each centred column is multiplied by.
  Vector weights_;
  double trace_ = 0;
  Matrix gram_;
};

}  // namespace omicast::detail
