#pragma once

#include <omicast/core/huge_pages.hpp>
#include <omicast/mixed/detail/trait.hpp>
#include <omicast/regression/detail/bayes_b_chain.hpp>
#include <omicast/stats/chains.hpp>
#include <omicast/workflow/linear_model.hpp>
#include <omicast/workflow/step.hpp>
#include <vector>

namespace omicast {

/// The coefficients are posterior means: of the omics features that vary, then of the covariates.
struct BayesBModel : LinearModel {
  /// For each of those features, the posterior probability that it has an effect.
  Vector inclusion{};
  /// The variance of the residuals, and that of the features' part of the fit.
  ChainSummary ve{};
  ChainSummary va{};
  /// Of the features that have an effect. With thousands of features it moves slowly, and the
  /// predictions hardly depend on it.
  ChainSummary share{};

  /// Whether the chains agree on both variances.
  [[nodiscard]] bool converged() const { return !(ve.r_hat > 1.1) && !(va.r_hat > 1.1); }

  [[nodiscard]] Fields details() const {
    Fields fields;
    for (const auto& [name, summary] : {std::pair("ve", ve), {"va", va}, {"share", share}}) {
      fields.set(name, Fields()
                           .set("mean", summary.mean)
                           .set("r_hat", summary.r_hat)
                           .set("effective_draws", summary.effective_draws));
    }
    return fields.set("inclusion", inclusion).set("converged", converged() ? 1 : 0);
  }
};

/// BayesB (Meuwissen et al. 2001) on z-scored features: each has no effect, or one from a Student
/// distribution. The priors are those of BGLR (Perez and de los Campos 2014). Covariates are not
/// shrunk.
struct BayesB {
  /// Of each chain, with its burn-in. By default 1,000 beyond that, and again up to five times
  /// until the chains agree.
  std::optional<Index> sweeps{};
  Index burn_in = 500;
  Index chains = 2;
  /// The share of features expected to have an effect, and how many features that belief is worth.
  double share = 0.5;
  double share_weight = 10;
  /// The share of the trait's variance that they are expected to explain.
  double explained = 0.5;

  [[nodiscard]] BayesBModel fit(const Features& x, const Continuous& y, const Run& run) const {
    check(x, y);
    const detail::Trait trait(where, y, x.select_columns(x.covariate_columns()));
    const Indices omics = x.omics_columns();
    const double unit = trait.residual().norm() / std::sqrt(trait.degrees_of_freedom());
    std::vector<Moments> moments(omics.size());
    const detail::BayesBProblem problem =
        problem_of(x.select_columns(omics), trait, unit, moments, run);

    detail::BayesBDraws draws(problem, chains, run);
    const Index round = sweeps ? *sweeps - burn_in : 1000;
    BayesBModel model;
    for (Index done = 0; done == 0 || (!sweeps && done < 6 && !model.converged()); ++done) {
      draws.extend(done == 0 ? burn_in : 0, round, run);
      model.ve = summarize_chains(unit * unit * draws.ve);
      model.va = summarize_chains(unit * unit * draws.va);
    }
    model.share = summarize_chains(draws.share);

    Indices varying = index_range(0, std::ssize(omics));
    std::erase_if(varying, [&](Index j) { return problem.squares[j] == 0; });
    const auto total = static_cast<double>(draws.ve.size());
    model.columns = detail::pick(omics, varying);
    model.coefficients = detail::pick<Vector>(draws.sums.rowwise().sum(), varying) * (unit / total);
    for (Index k = 0; k < model.coefficients.size(); ++k) {
      model.coefficients[k] /= moments[varying[k]].sd;
    }
    model.add(detail::fixed_part(x, trait.fixed().effects(y.values() - model.predict(x))));
    model.inclusion =
        detail::pick<Vector>(draws.counts.cast<double>().rowwise().sum(), varying) / total;
    return model;
  }

 private:
  static constexpr std::string_view where = "BayesB";

  void check(const Features& x, const Continuous& y) const {
    detail::check_cohort(where, x, y);
    detail::check_between(where, "sweeps", static_cast<double>(sweeps.value_or(4)), 4, 1e6);
    detail::check_between(where, "burn_in", static_cast<double>(burn_in), 0,
                          static_cast<double>(sweeps.value_or(1'000'000) - 4));
    detail::check_between(where, "chains", static_cast<double>(chains), 1, 100);
    detail::check_between(where, "share", share, 1e-7, 1);
    detail::check_between(where, "share_weight", share_weight, 0, 1e12);
    detail::check_between(where, "explained", explained, 0.001, 0.999);
  }

  /// A flat prior on the fixed effects amounts to taking them out of the trait and the features.
  detail::BayesBProblem problem_of(const Features& omics, const detail::Trait& trait, double unit,
                                   std::vector<Moments>& moments, const Run& run) const {
    using Problem = detail::BayesBProblem;
    const Index n = omics.rows();
    const Index padded = Problem::lanes * detail::ceil_div(n, Problem::lanes);
    const Index width = Problem::lanes * detail::ceil_div(omics.cols(), Problem::lanes);
    Problem problem{
        Eigen::MatrixXf(padded, width),
        Eigen::VectorXf::Zero(padded),
        Eigen::ArrayXf::Zero(Problem::batch * detail::ceil_div(omics.cols(), Problem::batch)),
        {Problem::lanes, width},
        omics.cols(),
        trait.degrees_of_freedom(),
        explained,
        share,
        share_weight};
    detail::prefer_huge_pages(problem.z.data(), problem.z.size() * sizeof(float));
    problem.y.head(n) = (trait.residual() / unit).cast<float>();
    for_each_column(omics, run, [&](Index j, ColumnRef values) {
      moments[j] = detail::center(where, omics, j, values);
      trait.fixed().adjust_centered(values);
      values *= values.norm() > 1e-8 * moments[j].sd ? 1 / moments[j].sd : 0;
      problem.z.col(j) << values.cast<float>(), Eigen::VectorXf::Zero(padded - n);
      problem.squares[j] = problem.z.col(j).squaredNorm();
    });
    problem.z.rightCols(width - omics.cols()).setZero();
    parallel_chunks(width, Problem::batch, run, [&](Index first, Index count) {
      for (Index j = first; j < first + count; j += Problem::lanes) problem.arrange_group(j);
    });
    return problem;
  }
};

}  // namespace omicast
