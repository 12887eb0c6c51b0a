#pragma once

#include <omicast/core/partial_inverse.hpp>
#include <omicast/mixed/blup.hpp>
#include <omicast/mixed/detail/dense_projection.hpp>
#include <set>
#include <vector>

namespace omicast {
namespace detail {

/// REML for V = sum of v_b K_b + ve I, by Newton steps with the average information (Gilmour et al.
/// 1995). The variances come in that order, in units of the trait's.
class BlockLikelihood {
 public:
  struct Point {
    Vector variances{};
    double deviance = infinity;
    Vector gradient{};
    Matrix information{};
  };

  explicit BlockLikelihood(const std::vector<MixedModel>& blocks)
      : df_(blocks.front().trait().degrees_of_freedom()),
        fixed_(blocks.front().trait().fixed().basis()),
        y_(blocks.front().trait().residual().normalized() * std::sqrt(df_)) {
    Matrix joined = side_by_side({fixed_, y_});
    bool is_tall = true;
    for (const MixedModel& block : blocks) {
      is_tall = is_tall && !block.kernel();
      if (is_tall) joined = side_by_side({joined, block.factor()});
    }
    if (!is_tall || joined.cols() >= joined.rows()) {
      check_kernel_size("block_reml", y_.size());
      for (const MixedModel& block : blocks) {
        const std::optional<Kernel>& kernel = block.kernel();
        kernels_.push_back(kernel ? *kernel : Kernel(abt(block.factor(), block.factor())));
      }
      return;
    }
    // Only products of these columns matter, and as many rows as there are columns can have them.
    Matrix products = atb(joined, joined);
    products.diagonal().array() = products.diagonal().array() * (1 + 1e-11) + 1e-30;
    if (!cholesky(products)) refuse_indefinite_kernel();
    const Matrix rows = Matrix(products.triangularView<Eigen::Lower>()).transpose();
    unseen_ = static_cast<double>(y_.size() - rows.rows());
    Index next = fixed_.cols();
    fixed_ = rows.leftCols(next);
    y_ = rows.col(next++);
    for (const MixedModel& block : blocks) {
      const auto z = rows.middleCols(next, block.factor().cols());
      kernels_.emplace_back(abt(z, z));
      next += z.cols();
    }
  }

  /// Climbs from `start`, and says whether it reached a peak.
  bool maximize(Point& point, const Vector& start, const Run& run) const {
    constexpr int most_steps = 200;
    Vector floor = Vector::Zero(start.size());
    floor[floor.size() - 1] = std::exp(-log_lambda_limit);
    point = at(start.cwiseMax(floor), run);
    for (int iteration = 0; iteration < most_steps; ++iteration) {
      const Vector is_free =
          (point.variances.array() > floor.array() || point.gradient.array() < 0).cast<double>();
      Matrix information = point.information.cwiseProduct(abt(is_free, is_free));
      // Keeps a step defined for blocks that the data cannot tell apart.
      information.diagonal() *= 1 + 1e-8;
      const Vector step = -ab(partial_inverse(information).inverse, point.gradient);
      if (-step.dot(point.gradient) < 1e-11) return true;
      Point next;
      for (int halvings = 0; next.deviance >= point.deviance; ++halvings) {
        if (halvings == 20) return -step.dot(point.gradient) < 1e-5;
        next = at((point.variances + std::ldexp(1.0, -halvings) * step).cwiseMax(floor), run);
      }
      point = std::move(next);
    }
    return false;
  }

 private:
  [[nodiscard]] Point at(const Vector& variances, const Run& run) const {
    const Index count = std::ssize(kernels_);
    const double ve = variances[count];
    Matrix sum = Matrix::Zero(y_.size(), y_.size());
    for (Index b = 0; b < count; ++b) sum += variances[b] * kernels_[b].matrix();
    auto [p, log_determinant] = dense_projection(std::move(sum), 1 / ve, fixed_, run);
    p /= ve;
    const Vector py = ab(p, y_);
    Matrix pulls(y_.size(), count + 1);
    Vector traces(count + 1);
    for (Index b = 0; b < count; ++b) {
      pulls.col(b) = ab(kernels_[b].matrix(), py);
      traces[b] = p.cwiseProduct(kernels_[b].matrix()).sum();
    }
    pulls.col(count) = py;
    traces[count] = p.trace() + unseen_ / ve;
    return {variances, log_determinant + df_ * std::log(ve) + y_.dot(py), traces - atb(pulls, py),
            atb(pulls, ab(p, pulls))};
  }

  double df_;
  Matrix fixed_;
  Vector y_;
  std::vector<Kernel> kernels_;
  /// The dimensions that were left out, in which there is nothing but noise.
  double unseen_ = 0;
};

/// The model whose kernel is the blocks' in these shares.
inline MixedModel mixture(const std::vector<MixedModel>& blocks, const Vector& shares,
                          const Features& covariates, const Continuous& y, const Run& run) {
  Matrix kernel;
  std::vector<Features> factors;
  for (Index b = 0; b < shares.size(); ++b) {
    if (const std::optional<Kernel>& own = blocks[b].kernel()) {
      if (kernel.size() == 0) kernel.setZero(y.size(), y.size());
      kernel += shares[b] * own->matrix();
    } else {
      factors.emplace_back(Matrix(std::sqrt(shares[b]) * blocks[b].factor()));
    }
  }
  if (kernel.size() == 0) {
    return {with_covariates(Features::join(factors), covariates), y, Scaling::center, run};
  }
  for (const Features& factor : factors) add_aat_lower(kernel, factor.to_matrix());
  mirror_lower(kernel);
  return {Kernel(std::move(kernel)), y, covariates};
}

}  // namespace detail

struct BlockFit {
  /// The numbers of the omics blocks in rising order, and each as a model of its own.
  Indices numbers;
  std::vector<MixedModel> blocks;
  /// Each block's share of the variance va. They sum to 1.
  Vector shares;
  /// The model with the blocks' kernels in those shares. Give it to `press`, with `fit.lambda`.
  MixedModel mixed;
  MixedFit fit;
  bool converged;

  [[nodiscard]] Vector variances() const { return fit.va * shares; }
};

/// The mixed model with one variance component for each omics block of `x`, by REML.
inline BlockFit block_reml(const Features& x, const Continuous& y,
                           Scaling scaling = Scaling::z_score, const Run& run = {}) {
  constexpr Index most_blocks = 50;
  std::set<Index> numbers;
  for (const Index j : x.omics_columns()) numbers.insert(x.block(j));
  if (numbers.empty()) numbers.insert(0);
  const Index count = std::ssize(numbers);
  detail::check_between("block_reml", "the number of blocks", static_cast<double>(count), 1,
                        most_blocks);
  const Features covariates = x.select_columns(x.covariate_columns());
  std::vector<MixedModel> blocks;
  Vector varies(count);
  for (const Index b : numbers) {
    blocks.emplace_back(
        with_covariates(x.select_columns(x.block_columns(static_cast<int>(b))), covariates), y,
        scaling, run);
    varies[std::ssize(blocks) - 1] = blocks.back().mean_diagonal();
  }

  Vector shares = varies / std::max(varies.sum(), 1.0);
  bool converged = true;
  if (varies.sum() > 1) {
    // The likelihood may have several peaks, so the climb starts from the best of some global
    // searches.
    MixedFit best =
        reml(detail::mixture(blocks, shares, covariates, y, run), Likelihood::reml, run);
    for (Index b = 0; b < count; ++b) {
      if (MixedFit own = reml(blocks[b], Likelihood::reml, run);
          varies[b] > 0 && own.log_likelihood > best.log_likelihood + 1e-8) {
        best = std::move(own);
        shares = Vector::Unit(count, b);
      }
    }
    const detail::Trait& trait = blocks.front().trait();
    Vector start(count + 1);
    start << best.va * shares, best.ve;
    detail::BlockLikelihood::Point peak;
    converged = detail::BlockLikelihood(blocks).maximize(
        peak, start * trait.degrees_of_freedom() / trait.residual().squaredNorm(), run);
    const Vector found = peak.variances.head(count).cwiseProduct(varies);
    if (found.sum() > 0) shares = found / found.sum();
  }
  MixedModel mixed = detail::mixture(blocks, shares, covariates, y, run);
  MixedFit fit = reml(mixed, Likelihood::reml, run);
  return {{numbers.begin(), numbers.end()},
          std::move(blocks),
          shares,
          std::move(mixed),
          std::move(fit),
          converged};
}

struct BlockBlupModel : BlupModel {
  /// Of each block, in rising order of their numbers.
  Vector block_variances{};
  bool converged = true;

  [[nodiscard]] Fields details() const {
    return BlupModel::details()
        .set("block_variances", block_variances)
        .set("converged", converged ? 1 : 0);
  }
};

/// `Blup` with a penalty of its own for each omics block, so that a small block that matters is not
/// drowned by a large one that does not.
struct BlockBlup {
  Scaling scaling = Scaling::z_score;

  [[nodiscard]] BlockBlupModel fit(const Features& x, const Continuous& y, const Run& run) const {
    const BlockFit found = block_reml(x, y, scaling, run);
    const LinearModel fixed = detail::fixed_part(x, found.fit.fixed_effects);
    BlockBlupModel model{{fixed, found.fit}, found.variances(), found.converged};
    for (Index b = 0; b < found.shares.size(); ++b) {
      MixedFit own = found.fit;
      own.lambda *= found.shares[b];
      const BlupModel part = linear_blup(found.blocks[b], own, run);
      const Indices columns = x.block_columns(static_cast<int>(found.numbers[b]));
      const Index width = std::ssize(part.columns) - std::ssize(fixed.columns);
      model.constant_columns += part.constant_columns;
      model.add({part.intercept - fixed.intercept,
                 detail::pick(columns, Indices(part.columns.begin(), part.columns.begin() + width)),
                 part.coefficients.head(width)});
    }
    return model;
  }
};

}  // namespace omicast
