#pragma once

#include <omicast/core/huge_pages.hpp>
#include <omicast/mixed/detail/trait.hpp>
#include <omicast/regression/detail/svr_solver.hpp>
#include <omicast/regression/kernel_machine.hpp>
#include <omicast/workflow/splits.hpp>
#include <omicast/workflow/step.hpp>
#include <optional>
#include <vector>

namespace omicast {

struct SvrModel : KernelMachine {
  double cost = undefined;
  bool converged = true;

  [[nodiscard]] Fields details() const {
    return Fields()
        .set("cost", cost)
        .set(shape.kind == KernelKind::rbf ? "gamma" : "degree", shape.parameter)
        .set("support_vectors", static_cast<double>(weights.size()))
        .set("converged", converged ? 1 : 0);
  }
};

/// Support-vector regression. The features are z-scored, and then scaled together so that a
/// sample's squares sum to 1 on average. The trait is z-scored too, once the covariates' part is
/// taken from it. What is not given is chosen by `folds`, from one matrix of products.
struct Svr {
  KernelKind kernel = KernelKind::rbf;
  /// From 1/16 to 16, over the kernel's mean diagonal.
  std::optional<double> cost{};
  /// Of the RBF kernel: 1/16, 1/4 or 1.
  std::optional<double> gamma{};
  /// Of the polynomial kernel: 1, 2 or 3.
  std::optional<int> degree{};
  /// Smaller errors cost nothing.
  double epsilon = 0.1;
  /// On the optimality conditions, as in LIBSVM.
  double tolerance = 1e-3;
  KFold folds{.folds = 5};

  [[nodiscard]] SvrModel fit(const Features& x, const Continuous& y, const Run& run) const {
    detail::check_cohort(where, x, y);
    detail::check_positive(where, "cost", cost.value_or(1));
    detail::check_between(where, "epsilon", epsilon, 0, 100);
    detail::check_between(where, "tolerance", tolerance, 1e-12, 1);
    const detail::Trait trait(where, y, x.select_columns(x.covariate_columns()));
    const double unit = trait.residual().norm() / std::sqrt(static_cast<double>(y.size() - 1));
    const Vector target = trait.residual() / unit;

    const Indices omics = x.omics_columns();
    std::vector<Moments> moments(omics.size());
    Matrix products =
        detail::gram(where, x.select_columns(omics), Scaling::z_score, run, moments.data());
    const double size = std::max(products.diagonal().mean(), 1e-300);
    products /= size;

    SvrModel model = tuned(products, target, y, run);
    const Vector squares = products.diagonal();
    const Matrix values = model.shape.of(std::move(products), squares, squares);
    detail::SvrSolver solver(values, target, epsilon, {});
    model.converged = solver.solve(model.cost, tolerance, run);

    Indices rows = index_range(0, y.size());
    std::erase_if(rows, [&](Index i) { return solver.weights()[i] == 0; });
    model.weights = unit * detail::pick(solver.weights(), rows);
    model.fixed = detail::fixed_part(x, trait.fixed().effects(y.values()));
    model.fixed.intercept += unit * solver.intercept();
    keep_support(model, x.select_rows(rows), moments, 1 / std::sqrt(size), run);
    return model;
  }

 private:
  static constexpr std::string_view where = "Svr";

  /// The smoothest come first, and win ties.
  [[nodiscard]] std::vector<double> parameters() const {
    if (kernel == KernelKind::rbf) {
      return gamma ? std::vector{*gamma} : std::vector{0.0625, 0.25, 1.0};
    }
    return degree ? std::vector{static_cast<double>(*degree)} : std::vector{1.0, 2.0, 3.0};
  }

  /// A model with nothing but its shape and cost.
  [[nodiscard]] SvrModel tuned(const Matrix& products, const Vector& target, const Continuous& y,
                               const Run& run) const {
    constexpr double rough = 0.01;
    const std::vector<double> candidates = parameters();
    SvrModel best{{.shape = {kernel, candidates.front()}}, cost.value_or(1)};
    if (cost && candidates.size() == 1) return best;
    const Splits splits = detail::fillable(folds, y).split(y, run.seed);
    const Vector squares = products.diagonal();
    double least = infinity;
    for (const double parameter : candidates) {
      const KernelShape shape{kernel, parameter};
      const Matrix values = shape.of(products, squares, squares);
      const Vector costs =
          cost ? Vector{{*cost}}
               : Vector(Vector{{0.0625, 0.25, 1, 4, 16}} / values.diagonal().mean());
      Matrix errors(costs.size(), std::ssize(splits));
      parallel_for(errors.cols(), run, [&](Index s, const Run& own) {
        detail::SvrSolver solver(values, target, epsilon, splits[s].test);
        for (Index k = 0; k < costs.size(); ++k) {
          solver.solve(costs[k], std::max(tolerance, rough), own);
          errors(k, s) = detail::pick(solver.errors(), splits[s].test).squaredNorm();
        }
      });
      for (Index k = 0; k < costs.size(); ++k) {
        if (errors.row(k).sum() >= least) continue;
        least = errors.row(k).sum();
        best = {{.shape = shape}, costs[k]};
      }
    }
    return best;
  }

  static void keep_support(SvrModel& model, const Features& x, const std::vector<Moments>& moments,
                           double factor, const Run& run) {
    Indices varying = index_range(0, std::ssize(moments));
    std::erase_if(varying, [&](Index j) { return moments[j].sd == 0; });
    model.columns = detail::pick(x.omics_columns(), varying);
    model.means.resize(std::ssize(varying));
    model.factors.resize(std::ssize(varying));
    const auto support = std::make_shared<Eigen::MatrixXf>(x.rows(), std::ssize(varying));
    detail::prefer_huge_pages(support->data(), support->size() * sizeof(float));
    for_each_column(x.select_columns(model.columns), run, [&](Index k, const ColumnRef& values) {
      model.means[k] = moments[varying[k]].mean;
      model.factors[k] = factor / moments[varying[k]].sd;
      support->col(k) = ((values.array() - model.means[k]) * model.factors[k]).cast<float>();
    });
    model.support = support;
  }
};

}  // namespace omicast
