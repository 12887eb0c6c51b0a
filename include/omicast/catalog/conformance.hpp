#pragma once

#include <exception>
#include <functional>
#include <omicast/catalog/library_steps.hpp>
#include <omicast/workflow/metric.hpp>
#include <string>
#include <utility>
#include <vector>

namespace omicast {
namespace detail {

/// The rules that every step must keep, tried on a small cohort with one strong feature.
template <Outcome Y>
class ConformanceSuite {
 public:
  /// A fitted step, with a predictor's scores as a matrix of one column.
  struct Subject {
    std::function<Features(const Features&)> apply;
    Indices inputs;
    /// The same after saving and loading.
    std::function<Features(const Features&)> apply_reloaded;
  };
  using Fit = std::function<Subject(const Features&, const Y&, const Run&)>;

  explicit ConformanceSuite(Fit fit) : fit_(std::move(fit)) {}

  [[nodiscard]] const Names& failures() const { return failures_; }

  void check_common_rules() {
    check("is repeatable", [&] { return result(x_) == result(x_); });
    check("ignores the thread count", [&] { return result(x_, 1) == result(x_, 3); });
    check("gives finite values", [&] { return result(x_).allFinite(); });
    check("ignores the memory layout", [&] { return ignores_layout(); });
    check("outlives its training data", [&] { return outlives_its_data(); });
    check("treats new samples one by one", [&] { return treats_samples_singly(); });
    check("reads only the inputs it declares", [&] { return reads_only_its_inputs(); });
    check("can be shared between threads", [&] { return can_be_shared(); });
    check("copes with constant and repeated columns", [&] { return copes_with_dull_columns(); });
    check("refuses or fills missing values", [&] { return spreads_no(undefined); });
    check("refuses infinite values", [&] { return spreads_no(infinity); });
    check("saves and loads", [&] { return saves_and_loads(); });
  }

  void check_transformer_rules() {
    check("passes covariates on", [&] {
      const Features x = with_two_covariates(x_);
      return fit_(x, y_, {}).apply(x).covariate_columns().size() >= 2;
    });
  }

  void check_predictor_rules(const AnyPredictor<Y>& recipe) {
    check("scores higher for a higher outcome", [&] {
      const Y outcome = outcome_of(fresh_);
      const Metric<Y> metric = default_metric(outcome);
      return metric.value(outcome, result(x_).col(0)) > metric.scale.chance + 0.1;
    });
    check("shares work between folds without changing the result", [&] {
      const Splits splits = KFold{.folds = 3}.split(y_, 0);
      const auto same = [](const HeldOut& a, const HeldOut& b) {
        return a.uses == b.uses && near(a.scores, b.scores);
      };
      return std::ranges::equal(recipe.predict_folds(x_, y_, splits, {}),
                                refit_folds(recipe, x_, y_, splits, {}), same);
    });
  }

 private:
  static constexpr Index samples = 60;
  static constexpr Index width = 12;

  /// Positive values, exact as `float`.
  static Matrix cohort(std::uint64_t seed) {
    const Matrix values = Random(seed).normals(samples, width).array() + 8;
    return values.cast<float>().cast<double>();
  }

  static Y outcome_of(const Matrix& x) {
    const Vector signal = x.col(3).array() - 8 + 0.3 * Random(0).normals(samples, 1).array();
    if constexpr (std::same_as<Y, Continuous>) {
      return Continuous(signal);
    } else if constexpr (std::same_as<Y, Binary>) {
      return Binary(signal.array() > 0);
    } else {
      const Vector time = 4 * (-signal).array().exp();
      return Survival(time.cwiseMin(8), time.array() < 8);
    }
  }

  static bool near(const Matrix& a, const Matrix& b) {
    return a.rows() == b.rows() && a.cols() == b.cols() && (a - b).norm() <= 1e-6 * (1 + b.norm());
  }

  void check(const std::string& rule, const std::function<bool()>& holds) {
    try {
      if (!holds()) failures_.push_back(rule);
    } catch (const std::exception& error) {
      failures_.push_back(rule + " (threw: " + error.what() + ")");
    }
  }

  [[nodiscard]] Matrix result(const Features& x, int threads = 1) const {
    return fit_(x, y_, {.threads = threads}).apply(fresh_).to_matrix();
  }

  [[nodiscard]] bool ignores_layout() const {
    const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> by_row = x_;
    Matrix larger = Matrix::Zero(samples + 3, width + 2);
    larger.block(1, 1, samples, width) = x_;
    const Matrix expected = result(x_);
    return near(result(by_row), expected) && near(result(x_.cast<float>()), expected) &&
           near(result(larger.block(1, 1, samples, width)), expected);
  }

  [[nodiscard]] bool outlives_its_data() const {
    Matrix x = x_;
    const Subject subject = fit_(x, y_, {});
    const Matrix before = subject.apply(fresh_).to_matrix();
    x.setZero();
    return subject.apply(fresh_).to_matrix() == before;
  }

  [[nodiscard]] bool treats_samples_singly() const {
    const Subject subject = fit_(x_, y_, {});
    const Matrix together = subject.apply(fresh_).to_matrix();
    for (Index i = 0; i < samples; ++i) {
      if (!near(subject.apply(fresh_.row(i)).to_matrix(), together.row(i))) return false;
    }
    return true;
  }

  [[nodiscard]] bool reads_only_its_inputs() const {
    const Subject subject = fit_(x_, y_, {});
    Matrix blanked = fresh_;
    for (const Index j : complement(subject.inputs, width)) blanked.col(j).setConstant(undefined);
    return near(subject.apply(blanked).to_matrix(), subject.apply(fresh_).to_matrix());
  }

  [[nodiscard]] bool can_be_shared() const {
    const Subject subject = fit_(x_, y_, {});
    std::vector<Matrix> results(12);
    parallel_for(std::ssize(results), {.threads = 3},
                 [&](Index i, const Run&) { results[i] = subject.apply(fresh_).to_matrix(); });
    return std::ranges::count(results, results.front()) == std::ssize(results);
  }

  [[nodiscard]] bool copes_with_dull_columns() const {
    Matrix x = x_;
    x.col(0).setConstant(0.1);
    x.col(1) = x.col(3);
    return result(x).allFinite();
  }

  [[nodiscard]] bool saves_and_loads() const {
    const auto survives = [&](const Features& x, const Features& fresh) {
      const Subject subject = fit_(x, y_, {});
      return subject.apply_reloaded(fresh).to_matrix() == subject.apply(fresh).to_matrix();
    };
    return survives(x_, fresh_) && survives(with_two_covariates(x_), with_two_covariates(fresh_));
  }

  static Features with_two_covariates(const Matrix& x) {
    return with_covariates(x.rightCols(width - 2), x.leftCols(2));
  }

  [[nodiscard]] bool spreads_no(double bad_value) const {
    Matrix x = x_;
    x(5, 3) = bad_value;
    try {
      return result(x).allFinite();
    } catch (const InputError&) {
      return true;
    }
  }

  Fit fit_;
  Matrix x_ = cohort(1);
  Matrix fresh_ = cohort(2);
  Y y_ = outcome_of(x_);
  Names failures_;
};

}  // namespace detail

/// The rules that a predictor breaks on outcomes of type Y; empty if it conforms. The cohort has 60
/// samples and 12 unnamed features. It needs no test framework, so run it on your own steps, with
/// `types` that can load them.
template <Outcome Y>
Names conformance_failures(const AnyPredictor<Y>& recipe,
                           const StepTypes& types = library_steps()) {
  using Suite = detail::ConformanceSuite<Y>;
  Suite suite([&](const Features& x, const Y& y, const Run& run) -> typename Suite::Subject {
    const auto model = fit(recipe, x, y, run);
    return {[model](const Features& fresh) { return model.predict(fresh); },
            model.needed_features(),
            [model, &types](const Features& fresh) {
              return types.load_predictor(model.save()).predict(fresh);
            }};
  });
  suite.check_common_rules();
  suite.check_predictor_rules(recipe);
  return suite.failures();
}

/// The same for a transformer or selector.
template <Outcome Y>
Names conformance_failures(const AnyTransformer<Y>& recipe,
                           const StepTypes& types = library_steps()) {
  using Suite = detail::ConformanceSuite<Y>;
  Suite suite([&](const Features& x, const Y& y, const Run& run) -> typename Suite::Subject {
    const auto model = fit(recipe, x, y, run);
    return {[model](const Features& fresh) { return model.transform(fresh); },
            model.needed_features(),
            [model, &types](const Features& fresh) {
              return types.load_transformer(model.save()).transform(fresh);
            }};
  });
  suite.check_common_rules();
  suite.check_transformer_rules();
  return suite.failures();
}

}  // namespace omicast
