#pragma once

#include <numbers>
#include <omicast/core/parallel.hpp>
#include <omicast/core/random.hpp>
#include <omicast/core/types.hpp>

namespace omicast::detail {

/// The data and priors that the chains share. The sampler's own noise is far above the rounding of
/// `float`, which halves the memory that a sweep reads.
struct BayesBProblem {
  /// Features are handled in batches, and those in groups of `lanes`.
  static constexpr Index batch = 256;
  static constexpr Index lanes = 16;
  /// Of both inverse chi-squared priors, and the shape of the gamma prior on the effects' scale.
  static constexpr double prior_df = 5;
  static constexpr double scale_shape = 1.1;

  /// Free of the fixed effects, and padded with zeros to whole `lanes` both ways. A group's
  /// columns are interleaved, `lanes` rows at a time, so that a sweep reads memory in order. The
  /// trait has a variance of 1.
  Eigen::MatrixXf z{};
  Eigen::VectorXf y{};
  /// Of each column, with zeros up to a whole batch.
  Eigen::ArrayXf squares{};
  /// Each column's products with those of its group.
  Eigen::Matrix<float, lanes, Eigen::Dynamic> neighbours{};
  Index features = 0;
  double df = 0;
  /// The prior modes of the features' share of the variance, and of the share with an effect.
  double explained = 0.5;
  double share = 0.5;
  double share_weight = 10;

  /// Turns the plain columns of a group into what the members above describe.
  void arrange_group(Index first) {
    const Eigen::MatrixXf plain = z.middleCols(first, lanes);
    for (Index k = 0; k < lanes; ++k) {
      for (Index other = 0; other < lanes; ++other) {
        neighbours(other, first + k) = plain.col(k).dot(plain.col(other));
      }
      for (Index i = 0; i < z.rows(); i += lanes) {
        std::copy_n(&plain(i, k), lanes, &z(0, first) + (i + k) * lanes);
      }
    }
  }

  [[nodiscard]] double prior_scale() const {
    return explained * (prior_df + 2) * df / (share * std::max(squares.cast<double>().sum(), 1.0));
  }
};

/// A Gibbs sampler that draws whether a feature has an effect with that effect integrated out. All
/// that does not depend on the residuals is computed ahead for a batch, with vector instructions.
/// Chains run side by side, so each has its own cache lines.
class alignas(128) BayesBChain {
 public:
  /// Each chain starts from its own draw of the share, and a scale up to three times off.
  BayesBChain(const BayesBProblem& problem, Random random)
      : problem_(problem),
        random_(random),
        residuals_(problem.y),
        effects_(Eigen::ArrayXf::Zero(problem.squares.size())),
        scale_(problem.prior_scale() * std::exp(2.2 * random_.uniform() - 1.1)),
        share_(draw_share(0, 0)),
        ve_(1 - problem.explained) {
    precisions_.setConstant(effects_.size(), static_cast<float>((prior_df + 2) / scale_));
  }

  /// 1 for an effect, else 0; without a comparison, which Eigen 3.4 would not vectorise.
  [[nodiscard]] auto inclusion() const { return (effects_.abs() * 1e30F).min(1.0F); }

  void sweep() {
    const auto features = static_cast<double>(problem_.features);
    double precision_sum = 0;
    for (Index first = 0; first < problem_.features; first += batch) {
      precision_sum += update_batch(first);
    }
    const double rate = (BayesBProblem::scale_shape - 1) / problem_.prior_scale();
    scale_ = random_.gamma(features * prior_df / 2 + BayesBProblem::scale_shape) /
             (precision_sum / 2 + rate);
    const auto included = static_cast<double>(inclusion().sum());
    share_ = draw_share(included, features - included);
    rescale(rate);
    const double squares = residuals_.squaredNorm() + (1 - problem_.explained) * (prior_df + 2);
    ve_ = squares / (2 * random_.gamma((problem_.df + prior_df) / 2));
  }

  [[nodiscard]] const Eigen::ArrayXf& effects() const { return effects_; }
  [[nodiscard]] double ve() const { return ve_; }
  [[nodiscard]] double va() const { return (problem_.y - residuals_).squaredNorm() / problem_.df; }
  [[nodiscard]] double share() const { return share_; }

 private:
  static constexpr Index batch = BayesBProblem::batch;
  static constexpr double prior_df = BayesBProblem::prior_df;
  static constexpr Index lanes = BayesBProblem::lanes;
  using Batch = Eigen::Array<float, batch, 1>;
  using Group = Eigen::Array<float, lanes, 1>;

  double draw_share(double included, double excluded) {
    const double in = random_.gamma(included + problem_.share_weight * problem_.share + 1);
    const double out = random_.gamma(excluded + problem_.share_weight * (1 - problem_.share) + 1);
    return in / (in + out);
  }

  /// Returns the sum of the batch's new precisions.
  double update_batch(Index first) {
    Eigen::Array<float, batch, 5> u;
    random_.fill_uniform(u.data(), u.size());
    const auto radius = (-2 * u.col(0).head<batch / 2>().log()).sqrt().eval();
    const auto angle = (2 * std::numbers::pi_v<float> * u.col(0).tail<batch / 2>()).eval();
    Batch normals;
    normals << radius * angle.cos(), radius * angle.sin();

    const auto ve = static_cast<float>(ve_);
    auto precisions = precisions_.segment<batch>(first);
    const Batch sharpness = problem_.squares.segment<batch>(first) + ve * precisions;
    const Batch odds_against =
        u.col(1) / (1 - u.col(1)) * static_cast<float>((1 - share_) / share_);
    // A feature is in if its squared product with the others' residuals is above the bar.
    Batch bars = ve * sharpness * (odds_against.square() * sharpness / (ve * precisions)).log();
    const Batch slopes = sharpness.inverse();
    const Batch noise = normals * (ve * slopes).sqrt();

    const Index count = std::min(batch, problem_.features - first);
    bars.tail(batch - count).setConstant(std::numeric_limits<float>::max());
    for (Index start = 0; start < count; start += lanes) {
      update_group(first + start, bars.segment<lanes>(start), slopes.segment<lanes>(start),
                   noise.segment<lanes>(start));
    }

    // A feature that is out has an effect all the same, drawn from its prior. Three uniforms make a
    // chi-squared of prior_df + 1.
    const auto effects = effects_.segment<batch>(first);
    const Batch squares =
        effects.square() + (1 - inclusion().segment<batch>(first)) * normals.square() / precisions;
    precisions =
        -2 * (u.col(2) * u.col(3) * u.col(4)).log() / (static_cast<float>(scale_) + squares);
    return precisions.head(count).sum();
  }

  /// Each draw waits for the one before. Within a group that wait is kept short, by passing changes
  /// on through the features' own products, and touching the residuals only before and after.
  void update_group(Index first, const Group& bars, const Group& slopes, const Group& noise) {
    using Tile = Eigen::Matrix<float, lanes, lanes>;
    const Index rows = residuals_.size();
    const float* z = problem_.z.col(first).data();
    const auto part = [&](Index i, Index k) { return Group::MapAligned(z + (i + k) * lanes); };
    const float* next = first + lanes < problem_.features ? z + lanes * rows : z;
    Tile sums = Tile::Zero();
    for (Index i = 0; i < rows; i += lanes) {
      const Group own = residuals_.segment<lanes>(i);
      for (Index k = 0; k < lanes; ++k) sums.col(k).array() += part(i, k) * own;
    }
    sums.transposeInPlace();
    const Group old = effects_.segment<lanes>(first);
    Group products = problem_.squares.segment<lanes>(first) * old;
    for (Index k = 0; k < lanes; ++k) products += sums.col(k).array();

    Group changes;
    for (Index k = 0; k < lanes; ++k) {
      const float product = products[k];
      const float fresh =
          static_cast<float>(product * product > bars[k]) * (product * slopes[k] + noise[k]);
      effects_[first + k] = fresh;
      changes[k] = old[k] - fresh;
      products += changes[k] * problem_.neighbours.col(first + k).array();
    }
    for (Index i = 0; i < rows; i += lanes) {
      Group own = residuals_.segment<lanes>(i);
      for (Index k = 0; k < lanes; ++k) {
        own += changes[k] * part(i, k);
        __builtin_prefetch(next + (i + k) * lanes, 0, 2);
      }
      residuals_.segment<lanes>(i) = own;
    }
  }

  /// A Metropolis step that stretches all effects and their variances together. One at a time, many
  /// features would pin the scale, and it would take thousands of sweeps to move.
  void rescale(double rate) {
    const Eigen::VectorXf fitted = problem_.y - residuals_;
    const double squares = fitted.squaredNorm();
    const double log_stretch = 2 * random_.normal() / std::sqrt(4 + problem_.df / 10);
    const double stretch = std::exp(log_stretch);
    const double gain =
        (stretch - 1) * (2 * fitted.dot(residuals_) - (stretch - 1) * squares) / (2 * ve_) +
        2 * BayesBProblem::scale_shape * log_stretch - rate * scale_ * (stretch * stretch - 1);
    if (gain < -random_.exponential()) return;
    effects_ *= static_cast<float>(stretch);
    precisions_ /= static_cast<float>(stretch * stretch);
    residuals_ -= static_cast<float>(stretch - 1) * fitted;
    scale_ *= stretch * stretch;
  }

  const BayesBProblem& problem_;
  Random random_;
  Eigen::VectorXf residuals_;
  Eigen::ArrayXf effects_;
  /// One over the prior variance of each effect.
  Eigen::ArrayXf precisions_;
  double scale_;
  double share_;
  double ve_;
};

/// Several chains and what they have drawn, with a column for each.
struct BayesBDraws {
  std::vector<BayesBChain> chains;
  Matrix ve;
  Matrix va;
  Matrix share;
  /// Of each feature's effects, and of how often it had one.
  Matrix sums;
  Eigen::MatrixXf counts;

  BayesBDraws(const BayesBProblem& problem, Index count, const Run& run)
      : sums(Matrix::Zero(problem.squares.size(), count)),
        counts(Eigen::MatrixXf::Zero(sums.rows(), count)) {
    chains.reserve(count);
    for (Index c = 0; c < count; ++c) chains.emplace_back(problem, Random(run.for_task(c).seed));
  }

  void extend(Index discarded, Index kept, const Run& run) {
    const Index first = ve.rows();
    for (Matrix* draws : {&ve, &va, &share}) draws->conservativeResize(first + kept, sums.cols());
    const auto advance = [&](Index c, const Run& own) {
      BayesBChain& chain = chains[c];
      for (Index k = first - discarded; k < first + kept; ++k) {
        own.stop_if_cancelled();
        chain.sweep();
        if (k < first) continue;
        sums.col(c).array() += chain.effects().cast<double>();
        counts.col(c).array() += chain.inclusion();
        ve(k, c) = chain.ve();
        va(k, c) = chain.va();
        share(k, c) = chain.share();
      }
    };
    parallel_for(sums.cols(), run, advance, "chains");
  }
};

}  // namespace omicast::detail
