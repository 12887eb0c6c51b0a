#pragma once

#include <memory>
#include <omicast/mixed/kernel.hpp>
#include <omicast/workflow/linear_model.hpp>

namespace omicast {

enum class KernelKind : std::uint8_t {
  /// exp(-gamma * squared distance)
  rbf,
  /// (product + 1) to the power `degree`
  polynomial,
};

/// A kernel as a function of the products of scaled samples.
struct KernelShape {
  KernelKind kind = KernelKind::rbf;
  /// Gamma, or the degree.
  double parameter = 1;

  [[nodiscard]] Matrix of(Matrix products, const Vector& row_squares,
                          const Vector& column_squares) const {
    return kind == KernelKind::rbf
               ? detail::gaussian_of(std::move(products), row_squares, column_squares, parameter)
               : detail::polynomial_of(std::move(products), static_cast<int>(parameter), 1.0);
  }
};

/// A weighted sum of a sample's kernel values with some training samples, plus a linear part. It
/// holds those samples' values, and so does its file.
struct KernelMachine {
  KernelShape shape{};
  /// Each enters as (value - mean) * factor.
  Indices columns{};
  Vector means{};
  Vector factors{};
  /// A row for each training sample that has a weight. Copies share it.
  std::shared_ptr<const Eigen::MatrixXf> support{};
  Vector weights{};
  LinearModel fixed{};

  [[nodiscard]] Vector predict(const Features& x) const {
    Matrix products = Matrix::Zero(x.rows(), weights.size());
    Vector squares = Vector::Zero(x.rows());
    Vector support_squares = Vector::Zero(weights.size());
    for (Index first = 0; first < means.size(); first += detail::panel_width) {
      const Index width = std::min(detail::panel_width, means.size() - first);
      const Matrix known = support->middleCols(first, width).cast<double>();
      Matrix z(x.rows(), width);
      for (Index k = 0; k < width; ++k) {
        x.read(columns[first + k], z.col(k));
        x.check_finite("predict", columns[first + k], z.col(k));
        z.col(k) = (z.col(k).array() - means[first + k]) * factors[first + k];
        squares += z.col(k).cwiseAbs2();
        support_squares += known.col(k).cwiseAbs2();
      }
      detail::add_abt(products, z, known);
    }
    return fixed.predict(x) +
           detail::ab(shape.of(std::move(products), squares, support_squares), weights);
  }

  [[nodiscard]] Indices inputs() const {
    Indices all = columns;
    all.insert(all.end(), fixed.columns.begin(), fixed.columns.end());
    return all;
  }

  [[nodiscard]] Fields save() const {
    return Fields("kernel_machine")
        .set(shape.kind == KernelKind::rbf ? "gamma" : "degree", shape.parameter)
        .set("columns", columns)
        .set("means", means)
        .set("factors", factors)
        .set("weights", weights)
        .set(
            "support",
            Vector(
                Eigen::Map<const Eigen::VectorXf>(support->data(), support->size()).cast<double>()))
        .set("fixed", fixed.save());
  }

  static KernelMachine load(const Fields& fields, Index width) {
    const Indices read = fields.indices("columns", width);
    const Index count = fields.numbers("weights").size();
    const Vector values = fields.numbers("support", count * std::ssize(read));
    const KernelShape shape =
        fields.has("gamma")
            ? KernelShape{KernelKind::rbf, fields.number("gamma")}
            : KernelShape{KernelKind::polynomial, static_cast<double>(fields.index("degree", 101))};
    return {shape,
            read,
            fields.numbers("means", std::ssize(read)),
            fields.numbers("factors", std::ssize(read)),
            std::make_shared<const Eigen::MatrixXf>(
                Eigen::Map<const Matrix>(values.data(), count, std::ssize(read)).cast<float>()),
            fields.numbers("weights", count),
            LinearModel::load(fields.part("fixed"), width)};
  }
};

}  // namespace omicast
