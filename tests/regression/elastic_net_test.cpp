#include <omicast/omicast.hpp>

#include "support/class_cohort.hpp"

namespace {

/// The mean negative log-likelihood and its fall along each score, by the textbook formulas.
std::pair<double, Vector> plain_loss(const oc::Continuous& y, const Vector& eta, const Vector& w,
                                     oc::Ties /*ties*/) {
  const Vector residuals = w.cwiseProduct(y.values() - eta);
  return {residuals.dot(y.values() - eta) / 2, residuals};
}

std::pair<double, Vector> plain_loss(const oc::Binary& y, const Vector& eta, const Vector& w,
                                     oc::Ties /*ties*/) {
  const Eigen::ArrayXd odds = eta.array().exp();
  return {(w.array() * (odds.log1p() - y.labels().array() * eta.array())).sum(),
          w.array() * (y.labels().array() - odds / (1 + odds))};
}

std::pair<double, Vector> plain_loss(const oc::Survival& y, const Vector& eta, const Vector& w,
                                     oc::Ties ties) {
  Vector residuals = w.cwiseProduct(y.event());
  double loss = -residuals.dot(eta);
  for (const oc::Survival::Tie& tie : y.ties()) {
    const Eigen::ArrayXd failing =
        (y.time().array() == tie.time).cast<double>() * y.event().array();
    const auto count = static_cast<double>(tie.events);
    for (Index k = 0; k < tie.events; ++k) {
      const double gone = ties == oc::Ties::efron ? static_cast<double>(k) / count : 0;
      const Vector risks = w.array() * eta.array().exp() *
                           ((y.time().array() >= tie.time).cast<double>() - gone * failing);
      const double weight = (failing * w.array()).sum() / count;
      loss += weight * std::log(risks.sum());
      residuals -= weight / risks.sum() * risks;
    }
  }
  return {loss, residuals};
}

struct Judgement {
  double objective = 0;
  /// The largest breach of an optimality condition, as a share of the penalty.
  double breach = 0;
};

template <class Y>
Judgement judge_net(const oc::Features& x, const Y& y, const oc::NetOptions& options,
                    double penalty, const oc::LinearModel& model) {
  const Vector w = options.weights.size() > 0 ? options.weights : Vector::Ones(y.size());
  const Vector shares = w / w.sum();
  const auto sd = [&](const Vector& values) {
    return std::sqrt(shares.dot((values.array() - shares.dot(values)).square().matrix()));
  };
  double ridge = (1 - options.alpha) * penalty;
  if constexpr (std::same_as<Y, oc::Continuous>) ridge /= sd(y.values());
  const auto [loss, residuals] = plain_loss(y, model.predict(x), shares, options.ties);
  Vector beta = Vector::Zero(x.cols());
  beta(model.columns) = model.coefficients;
  Judgement result{loss, std::abs(residuals.sum()) / penalty};
  for (Index j = 0; j < x.cols(); ++j) {
    const Vector values = x.column(j);
    if (sd(values) < 1e-12) continue;
    const double unit = options.standardize ? sd(values) : 1;
    const double on = x.block(j) == oc::Features::covariate_block ? 0 : 1;
    const double b = beta[j] * unit;
    const double lasso = on * options.alpha * penalty;
    const double slope =
        (values.array() - shares.dot(values)).matrix().dot(residuals) / unit - on * ridge * b;
    result.objective += lasso * std::abs(b) + on * ridge * b * b / 2;
    result.breach = std::max(
        result.breach,
        (b != 0 ? std::abs(slope - std::copysign(lasso, b)) : std::abs(slope) - lasso) / penalty);
  }
  return result;
}

template <class Y>
void check_like_glmnet(const std::string& name, const oc::Features& x, const Y& y,
                       oc::NetOptions options) {
  CAPTURE(name);
  options.steps = 6;
  options.min_penalty_share = 0.15;
  // glmnet's first penalty rests on a rough fit of the covariates.
  const Vector penalties = ClassCohort::known(name + ".penalties");
  const Vector own_penalties = oc::net_path(x, y, options).penalties;
  CHECK(gap(own_penalties, penalties) < (x.covariate_columns().empty() ? 1e-8 : 1e-2));
  options.penalties = own_penalties[0] * vec({1, 0.9999});
  const oc::NetPath entry = oc::net_path(x, y, options);
  CHECK(entry.models[0].columns == x.covariate_columns());
  CHECK(entry.models[1].columns.size() == x.covariate_columns().size() + 1);
  options.penalties = penalties;
  const oc::NetPath path = oc::net_path(x, y, options);
  CHECK(path.converged);
  CHECK(gap(path.explained.tail(5), ClassCohort::known(name + ".explained")) < 1e-4);
  const Matrix loose = ClassCohort::known(name + ".loose", 3);
  for (Index k = 1; k < 6; ++k) {
    const Vector scores = path.models[k].predict(x);
    CHECK(gap(scores.head(3).array() - scores[3],
              ClassCohort::known(name + ".scores", 5).col(k - 1)) < 1e-4);
    const Judgement own = judge_net(x, y, options, penalties[k], path.models[k]);
    CHECK(own.breach < 1e-5);
    if (k % 2 == 0) continue;
    const oc::LinearModel theirs{loose(0, k / 2), oc::index_range(0, x.cols()),
                                 loose.col(k / 2).tail(x.cols())};
    CHECK(own.objective <= judge_net(x, y, options, penalties[k], theirs).objective + 1e-12);
  }
}

template <class Y>
void check_family(const std::string& family, const ClassCohort& cohort, const Y& y) {
  check_like_glmnet(family + ".lasso", cohort.x, y, {});
  check_like_glmnet(family + ".plain", cohort.x, y, {.alpha = 0.8, .standardize = false});
  check_like_glmnet(family + ".mixed", oc::with_covariates(cohort.x.leftCols(89), cohort.x.col(89)),
                    y, {.alpha = 0.3, .weights = cohort.weights, .ties = oc::Ties::breslow});
}

template <class Y>
void check_optimal(const oc::Features& x, const Y& y, const oc::NetOptions& options,
                   double tolerance = 1e-4) {
  const oc::NetPath path = oc::net_path(x, y, options);
  CHECK(path.converged);
  double worst = 0;
  for (Index k = 0; k < path.penalties.size(); ++k) {
    worst = std::max(worst, judge_net(x, y, options, path.penalties[k], path.models[k]).breach);
  }
  CHECK(worst < tolerance);
}

}  // namespace

TEST_CASE("The elastic net is glmnet's, with an objective no worse", "[regression]") {
  const ClassCohort cohort;
  check_family("gaussian", cohort, cohort.trait);
  check_family("binomial", cohort, cohort.label);
  check_family("cox", cohort, cohort.follow_up);
  const auto check_ridge = [&](const std::string& name, const oc::NetPath& path) {
    for (const Index k : {0, 1}) {
      Vector own(91);
      own << path.models[k].intercept, path.models[k].coefficients;
      CHECK(gap(own, ClassCohort::known(name, 2).col(k)) < 1e-6);
    }
  };
  const oc::NetOptions ridge{.alpha = 0, .penalties = vec({20, 2})};
  check_ridge("gaussian.ridge", oc::net_path(cohort.x, cohort.trait, ridge));
  check_ridge("binomial.ridge", oc::net_path(cohort.x, cohort.label, ridge));
}

TEST_CASE("The penalty is chosen as cv.glmnet chooses it", "[regression]") {
  const ClassCohort cohort;
  const oc::NetOptions options{.penalties =
                                   0.3 * Eigen::pow(0.7, Eigen::ArrayXd::LinSpaced(7, 0, 6))};
  for (const std::string measure : {"deviance", "mse"}) {
    const oc::NetCurve curve =
        oc::net_curve(cohort.x, cohort.label, cohort.folds(), options,
                      measure == "mse" ? oc::NetError::squared : oc::NetError::deviance);
    CHECK(gap(oc::detail::side_by_side({curve.error, curve.standard_error}),
              ClassCohort::known("curve." + measure, 2)) < 1e-5);
    CHECK(curve.choose(oc::PenaltyRule::least_error) == ClassCohort::known("chosen." + measure)(0));
    CHECK(curve.choose(oc::PenaltyRule::one_standard_error) ==
          ClassCohort::known("chosen." + measure)(1));
  }
}

TEST_CASE("A fold's weights of 0 give what leaving its samples out gives", "[regression]") {
  const ClassCohort cohort;
  const Indices rows = oc::index_range(7, 33);
  Matrix x = cohort.x;
  x.col(5).tail(33).setConstant(2);
  for (const double alpha : {1.0, 0.0}) {
    oc::NetOptions options{.alpha = alpha, .penalties = vec({0.3, 0.08})};
    const oc::NetPath cut = oc::net_path(oc::Features(x).select_rows(rows),
                                         cohort.follow_up.select_rows(rows), options);
    options.weights = Vector::Ones(40);
    options.weights.head(7).setZero();
    const oc::NetPath weighted = oc::net_path(x, cohort.follow_up, options);
    CHECK(weighted.models[1].columns == cut.models[1].columns);
    CHECK(gap(weighted.models[1].predict(x), cut.models[1].predict(x)) < 1e-4);
  }
}

TEST_CASE("The optimality conditions hold on awkward inputs", "[regression]") {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    oc::Random random(seed);
    const auto cohort = oc::simulate_cohort({.samples = 24 + random.below(50),
                                             .features = 8 + random.below(150),
                                             .planted = 4,
                                             .factors = 2,
                                             .factor_share = 0.9 * random.uniform()},
                                            {.seed = seed});
    Matrix x = cohort.x.to_matrix();
    x.col(0).setConstant(0.1);
    x.col(1) = -3 * x.col(cohort.planted.back());
    x.col(2) = (x.col(2).array() > x.col(2).mean() + 1).cast<double>();
    x.col(3) = 1e6 + 1e-3 * x.col(3).array();
    x(0, 4) = 1e4;
    const oc::Features all =
        oc::with_covariates(x, random.normals(x.rows(), static_cast<Index>(seed % 2)));
    const oc::NetOptions options{
        .alpha = std::array{1.0, 0.5, 0.0}.at(seed % 3), .steps = 12, .min_penalty_share = 0.01};
    check_optimal(all, cohort.trait, options);
    check_optimal(all, cohort.label, options);
    check_optimal(all, cohort.survival, options);
  }
}

TEST_CASE("With over a thousand features in the model, it is still optimal", "[regression]") {
  const auto cohort = oc::simulate_cohort({.samples = 30, .features = 2500});
  const oc::NetOptions options{.alpha = 0.001, .steps = 4, .min_penalty_share = 0.03};
  CHECK(oc::net_path(cohort.x, cohort.label, options).models.back().columns.size() > 1000);
  check_optimal(cohort.x, cohort.label, options, 1e-5);
  check_optimal(cohort.x, cohort.survival, options, 1e-5);
  // Near saturation, Cox's curvature is far from diagonal.
  check_optimal(oc::with_covariates(cohort.x, oc::Random(1).normals(30, 1)), cohort.survival,
                {.alpha = 0.01, .steps = 10});
}

TEST_CASE("The elastic net is free of units, and says what is wrong with its input",
          "[regression]") {
  const ClassCohort cohort;
  const oc::ElasticNet net{.alpha = 0.5};
  const Vector scores = oc::fit(net, cohort.x, cohort.trait).predict(cohort.x);
  const Matrix tiny = 1e-9 * cohort.x;
  CHECK(gap(oc::fit(net, tiny, oc::Continuous(1e7 * cohort.trait.values())).predict(tiny) / 1e7,
            scores) < 1e-5);
  const auto flat = oc::fit(net, cohort.x, oc::Continuous(Vector::Constant(40, 0.1)));
  CHECK(flat.features().empty());
  CHECK(gap(flat.predict(cohort.x), Vector::Constant(40, 0.1)) < 1e-14);
  CHECK(oc::fit(net, cohort.x.leftCols(0), cohort.label).features().empty());
  check_refused([&] { oc::net_path(cohort.x, oc::Binary(Vector::Ones(40))); }, {"40", "one class"});
  check_refused([&] { oc::net_path(cohort.x, oc::Survival(Vector::Ones(40), Vector::Zero(40))); },
                {"no events"});
  check_refused([&] { oc::net_path(cohort.x, cohort.trait, {.penalties = vec({1, 2})}); },
                {"must fall"});
  check_refused([&] { oc::net_path(cohort.x, cohort.trait, {.weights = -cohort.weights}); },
                {"weight", "sample 0"});
}

TEST_CASE("A tall cohort's path and folds are those of single fits", "[regression]") {
  const auto cohort = oc::simulate_cohort({.samples = 700, .features = 24, .planted = 5});
  Matrix values = cohort.x.to_matrix();
  values.col(1) = values.col(0) + values.col(2);
  values.col(3).setConstant(0.1);
  values.col(4) = Vector::Unit(700, 5);
  values.col(5).array() += 1e5;
  const oc::Features x = oc::with_covariates(values.leftCols(23), values.col(23));
  const oc::Continuous y(cohort.trait.values().array() + 1000);
  oc::NetOptions options{.alpha = GENERATE(1.0, 0.3, 0.0),
                         .standardize = GENERATE(true, false),
                         .steps = 12,
                         .min_penalty_share = 1e-3,
                         .weights = oc::Random(1).normals(700, 1).cwiseAbs()};
  check_optimal(x, y, options);

  const oc::Splits splits = oc::KFold{3}.split(y, 1);
  const oc::NetCurve curve = oc::net_curve(x, y, splits, options);
  options.penalties = curve.path.penalties.tail(4);
  CHECK(gap(curve.error.tail(4), oc::net_curve(x, y, splits, options).error) < 1e-6);
}

TEST_CASE("A covariate's level without events does not run off along the path", "[regression]") {
  const auto cohort =
      oc::simulate_cohort({.samples = 80, .features = 32}, {.seed = GENERATE(0U, 1U, 2U, 3U)});
  Vector rare = Vector::Zero(80);
  for (Index i = 0; rare.sum() < 3; ++i) rare[i] = 1 - cohort.survival.event()[i];
  const oc::NetPath path = oc::net_path(oc::with_covariates(cohort.x, rare), cohort.survival);
  CHECK((path.converged && path.is_separated));
  CHECK(path.models.back().coefficients.tail(1)[0] > -60);
}
