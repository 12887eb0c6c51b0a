#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/core/columns.hpp>
#include <omicast/core/linalg.hpp>
#include <omicast/workflow/fit.hpp>
#include <omicast/workflow/pipeline.hpp>

namespace omicast {

namespace detail {

/// A class in which a feature is constant gets this share of the feature's overall variance. Being
/// a share, it leaves the result free of the feature's unit.
inline constexpr double least_class_variance = 1e-9;

}  // namespace detail

/// Its score is the log odds of class 1.
struct NaiveBayesModel {
  struct Class {
    Vector mean{};
    Vector sd{};
  };

  double prior_log_odds = 0;
  /// Those that varied in training.
  Indices columns{};
  Class negative{};
  Class positive{};

  [[nodiscard]] Vector predict(const Features& x) const {
    Vector scores = Vector::Constant(x.rows(), prior_log_odds);
    Vector values(x.rows());
    for (Index k = 0; k < std::ssize(columns); ++k) {
      x.read(columns[k], values);
      x.check_finite("predict", columns[k], values);
      const auto squared = [&](const Class& own) {
        return ((values.array() - own.mean[k]) / own.sd[k]).square();
      };
      scores.array() +=
          std::log(negative.sd[k] / positive.sd[k]) + (squared(negative) - squared(positive)) / 2;
    }
    return scores;
  }

  [[nodiscard]] Vector probabilities(const Features& x) const { return logistic(predict(x)); }

  /// How fast the score rises with each of its columns, midway between the classes' means.
  [[nodiscard]] Vector slopes() const {
    return (positive.mean - negative.mean).array() *
           (positive.sd.array().square().inverse() + negative.sd.array().square().inverse()) / 2;
  }

  [[nodiscard]] const Indices& inputs() const { return columns; }

  [[nodiscard]] Fields save() const {
    return Fields("naive_bayes")
        .set("prior_log_odds", prior_log_odds)
        .set("columns", columns)
        .set("mean_0", negative.mean)
        .set("sd_0", negative.sd)
        .set("mean_1", positive.mean)
        .set("sd_1", positive.sd);
  }

  static NaiveBayesModel load(const Fields& fields, Index width) {
    const Indices read = fields.indices("columns", width);
    const auto read_class = [&](const std::string& label) {
      const Class own{fields.numbers("mean_" + label, std::ssize(read)),
                      fields.numbers("sd_" + label, std::ssize(read))};
      if ((own.sd.array() <= 0).any()) Fields::refuse("sd_" + label, "must be positive");
      return own;
    };
    return {fields.number("prior_log_odds"), read, read_class("0"), read_class("1")};
  }
};

/// Gaussian naive Bayes, with n - 1 in the variances and the training classes' shares as the prior.
struct NaiveBayes {
  [[nodiscard]] static NaiveBayesModel fit(const Features& x, const Binary& y, const Run& run) {
    detail::check_classes("NaiveBayes", x, y, 2);
    const Matrix members = detail::side_by_side({Vector(1 - y.labels().array()), y.labels()});
    const Vector sizes = members.colwise().sum();
    Matrix means(x.cols(), 2);
    Matrix sds(x.cols(), 2);
    for_each_column(x, run, [&](Index j, const ColumnRef& values) {
      const Moments overall = detail::center("NaiveBayes", x, j, values);
      for (const Index c : {0, 1}) {
        const double mean = values.dot(members.col(c)) / sizes[c];
        const double squares = ((values.array() - mean).square() * members.col(c).array()).sum();
        means(j, c) = overall.mean + mean;
        sds(j, c) = std::max(std::sqrt(squares / (sizes[c] - 1)),
                             std::sqrt(detail::least_class_variance) * overall.sd);
      }
      // A level of a factor that one class happens to lack must not outweigh all else.
      const bool is_level =
          (values.array() == values.minCoeff() || values.array() == values.maxCoeff()).all();
      if (x.block(j) == Features::covariate_block &&
          (is_level || sds.row(j).minCoeff() < 1e-4 * overall.sd)) {
        sds.row(j).setConstant(overall.sd);
      }
    });
    Indices columns = index_range(0, x.cols());
    std::erase_if(columns, [&](Index j) { return sds(j, 0) == 0; });
    const auto of = [&](Index c) {
      return NaiveBayesModel::Class{detail::pick<Vector>(means.col(c), columns),
                                    detail::pick<Vector>(sds.col(c), columns)};
    };
    return {std::log(sizes[1] / sizes[0]), columns, of(0), of(1)};
  }
};

}  // namespace omicast
