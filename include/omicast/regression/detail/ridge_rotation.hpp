#pragma once

#include <omicast/core/cholesky.hpp>
#include <omicast/regression/detail/sketch.hpp>
#include <omicast/workflow/linear_model.hpp>
#include <vector>

namespace omicast::detail {

/// A ridge penalty sees the features only through their products between samples. So n columns with
/// the same products can stand in for any number of them.
class RidgeRotation {
 public:
  /// The penalty is on the coefficients of the columns over their `units`. A unit of 0 drops one.
  RidgeRotation(const Sketch& sketch, const Vector& units, const Run& run)
      : sketch_(sketch), per_unit_(units.size()) {
    const Features& x = sketch.x();
    for (Index j = 0; j < x.cols(); ++j) {
      if (units[j] == 0 || x.block(j) == Features::covariate_block) continue;
      per_unit_[j] = 1 / units[j];
      columns_.push_back(j);
    }
    Matrix products = Matrix::Zero(x.rows(), x.rows());
    for_each_panel(run,
                   [&](Index /*first*/, const Matrix& panel) { add_aat_lower(products, panel); });
    products.diagonal().array() += 1e-12 * products.trace() + 1e-300;
    if (!cholesky(products)) fail("elastic net", "the features are too large to square");
    lower_ = products.triangularView<Eigen::Lower>();
  }

  /// The stand-ins, then the covariates.
  [[nodiscard]] Features features() const {
    return with_covariates(lower_, sketch_.x().select_columns(sketch_.x().covariate_columns()));
  }

  /// Turns models of `features()` into models of the original columns.
  void restore(std::vector<LinearModel>& models, const Run& run) const {
    const Index samples = lower_.rows();
    const Indices covariates = sketch_.x().covariate_columns();
    Matrix given = Matrix::Zero(samples + std::ssize(covariates), std::ssize(models));
    for (Index m = 0; m < given.cols(); ++m) {
      for (Index k = 0; k < models[m].coefficients.size(); ++k) {
        given(models[m].columns[k], m) = models[m].coefficients[k];
      }
    }
    Matrix duals = ab(lower_, given.topRows(samples));
    solve_cholesky(lower_, duals);
    Matrix effects = Matrix::Zero(std::ssize(columns_), given.cols());
    for_each_panel(run, [&](Index first, const Matrix& panel) {
      add_atb(effects.middleRows(first, panel.cols()), panel, duals);
    });
    Indices columns = columns_;
    columns.insert(columns.end(), covariates.begin(), covariates.end());
    for (Index m = 0; m < given.cols(); ++m) {
      LinearModel& model = models[m];
      model = {model.intercept, columns, Vector(columns.size())};
      model.coefficients.tail(std::ssize(covariates)) = given.col(m).tail(std::ssize(covariates));
      for (Index k = 0; k < effects.rows(); ++k) {
        model.coefficients[k] = effects(k, m) * per_unit_[columns[k]];
        model.intercept -= model.coefficients[k] * sketch_.mean(columns[k]);
      }
    }
  }

 private:
  void for_each_panel(const Run& run,
                      const std::function<void(Index first, const Matrix&)>& visit) const {
    constexpr Index width = 256;
    Matrix panel;
    for (Index first = 0; first < std::ssize(columns_); first += width) {
      run.stop_if_cancelled();
      panel.resize(sketch_.x().rows(), std::min(width, std::ssize(columns_) - first));
      for (Index k = 0; k < panel.cols(); ++k) {
        const Index j = columns_[first + k];
        sketch_.x().read(j, panel.col(k));
        panel.col(k) = (panel.col(k).array() - sketch_.mean(j)) * per_unit_[j];
      }
      visit(first, panel);
    }
  }

  const Sketch& sketch_;
  Indices columns_;
  Vector per_unit_;
  Matrix lower_;
};

}  // namespace omicast::detail
