#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <omicast/core/huge_pages.hpp>
#include <omicast/network/correlation.hpp>
#include <vector>

/// Weighted co-expression networks (Zhang and Horvath 2005).
namespace omicast {

/// How alike each two features are, from 0 to 1; symmetric. Floats halve the memory, and keep seven
/// digits of even the weakest link.
using Similarity = Eigen::MatrixXf;

enum class Network : std::uint8_t {
  /// |r| to the power.
  unsigned_links,
  /// (1 + r) / 2 to the power.
  signed_links,
  /// r to the power if it is positive, and else 0.
  positive_links,
};

struct NetworkOptions {
  CorrelationKind correlation = CorrelationKind::pearson;
  Network network = Network::unsigned_links;
};

namespace detail {

inline Similarity square_matrix(Index size) {
  Similarity matrix(size, size);
  prefer_huge_pages(matrix.data(), matrix.size() * sizeof(float));
  return matrix;
}

/// What the power is taken of.
inline Eigen::ArrayXXd link_bases(const Matrix& r, Network network) {
  if (network == Network::signed_links) return (1 + r.array()) / 2;
  return network == Network::unsigned_links ? Eigen::ArrayXXd(r.array().abs()) : r.array().max(0);
}

inline Eigen::ArrayXXd whole_power(Eigen::ArrayXXd base, int power) {
  Eigen::ArrayXXd result = Eigen::ArrayXXd::Ones(base.rows(), base.cols());
  for (; power > 0; power /= 2, base = base.square()) {
    if (power % 2 == 1) result *= base;
  }
  return result;
}

/// Writes a tile of a symmetric matrix, and its mirror image.
inline void put_tile(Similarity& all, Index row, Index column, const Eigen::ArrayXXf& tile) {
  constexpr Index strip = 16;
  all.block(row, column, tile.rows(), tile.cols()) = tile;
  for (Index first = 0; first < tile.cols(); first += strip) {
    for (Index i = 0; i < tile.rows(); ++i) {
      const Index end = std::min({first + strip, tile.cols(), row == column ? i : no_limit});
      for (Index j = first; j < end; ++j) all(column + j, row + i) = tile(i, j);
    }
  }
}

}  // namespace detail

/// The strength of each link, with 0 on the diagonal.
inline Similarity adjacency(const Features& x, int power, const NetworkOptions& options = {},
                            const Run& run = {}) {
  detail::check_between("adjacency", "power", power, 1, 100);
  detail::check_room("adjacency", x.cols(), sizeof(float), allowed_memory());
  const detail::UnitColumns columns("adjacency", x, options.correlation, run);
  Similarity links = detail::square_matrix(x.cols());
  detail::for_lower_tiles(
      x.cols(), detail::correlation_tile, run,
      [&](Index row, Index rows, Index column, Index width) {
        const Eigen::ArrayXXd tile = detail::whole_power(
            detail::link_bases(columns.tile({row, rows}, columns, {column, width}),
                               options.network),
            power);
        // Products of weaker links would be subnormal, which some processors take a hundred times
        // as long over.
        detail::put_tile(links, row, column, tile.max(1e-18).cast<float>());
      });
  links.diagonal().setZero();
  return links;
}

/// How much two features share their neighbours: (a_ij + sum_u a_iu a_uj) / (min(k_i, k_j) + 1 -
/// a_ij), where k is a feature's sum of links. The diagonal of `links` must be 0, and the result's
/// is 1.
inline Similarity topological_overlap(const Similarity& links, const Run& run = {}) {
  constexpr std::string_view where = "topological_overlap";
  const Index size = links.cols();
  detail::check_size(where, "rows", links.rows(), size);
  detail::check_room(where, size, 2 * sizeof(float), allowed_memory());
  Eigen::ArrayXf degrees(size);
  parallel_chunks(size, 256, run.quiet(), [&](Index first, Index count) {
    for (Index j = first; j < first + count; ++j) {
      degrees[j] = links.col(j).sum();
      if (std::isfinite(degrees[j]) && links(j, j) == 0 && links.col(j).minCoeff() >= 0 &&
          links.col(j).maxCoeff() <= 1) {
        continue;
      }
      detail::fail(where, "the links of feature ", j, " must lie from 0 to 1, with 0 to itself");
    }
  });
  Similarity overlap = detail::square_matrix(size);
  const Index tile = std::clamp<Index>(size / 8 / 48 * 48, 96, 768);
  detail::for_lower_tiles(size, tile, run, [&](Index row, Index rows, Index column, Index width) {
    Eigen::ArrayXXf shared(rows, width);
    shared.matrix().noalias() = links.middleRows(row, rows) * links.middleCols(column, width);
    for (Index j = 0; j < width; ++j) {
      const auto direct = links.col(column + j).segment(row, rows).array();
      shared.col(j) = ((shared.col(j) + direct) /
                       (degrees.segment(row, rows).min(degrees[column + j]) + 1 - direct))
                          .min(1);
    }
    detail::put_tile(overlap, row, column, shared);
  });
  overlap.diagonal().setOnes();
  return overlap;
}

struct SoftPower {
  struct Trial {
    int power = 0;
    /// Of the log frequency of a degree on its log; negative where the line rises.
    double r2 = undefined;
    double slope = undefined;
    double mean_degree = undefined;
  };

  std::vector<Trial> trials{};
  /// The lowest that fits well enough at a mean degree of 1 or more. If none does, the one that
  /// WGCNA's authors advise for the number of samples.
  int power = 0;
  bool is_scale_free = false;
};

namespace detail {

/// Over ten bins of equal width, of which an empty one counts as having 1e-9 of the features.
inline SoftPower::Trial scale_free_fit(int power, const Vector& degrees) {
  constexpr Index bins = 10;
  const double low = degrees.minCoeff();
  const double width = (degrees.maxCoeff() - low) / bins;
  SoftPower::Trial trial{.power = power, .mean_degree = degrees.mean()};
  if (width <= 0) return trial;
  Vector counts = Vector::Zero(bins);
  Vector levels = Vector::Zero(bins);
  for (const double degree : degrees) {
    const Index bin =
        std::clamp<Index>(std::lround(std::ceil((degree - low) / width)) - 1, 0, bins - 1);
    ++counts[bin];
    levels[bin] += degree;
  }
  for (Index b = 0; b < bins; ++b) {
    levels[b] = std::log10(levels[b] > 0 ? levels[b] / counts[b]
                                         : low + (static_cast<double>(b) + 0.5) * width);
  }
  const Vector shares = (counts.array() / counts.sum() + 1e-9).log10();
  const double r = correlation(levels, shares);
  trial.r2 = -r * std::abs(r);
  trial.slope = r * standard_deviation(shares) / standard_deviation(levels);
  return trial;
}

}  // namespace detail

/// Tries the powers 1 to 10 and the even ones to 20 for how nearly the degrees follow a power law.
/// It holds no square matrix.
inline SoftPower soft_power(const Features& x, const NetworkOptions& options = {},
                            double least_r2 = 0.85, const Run& run = {}) {
  constexpr std::array powers{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 18, 20};
  detail::check_at_least("soft_power", "the number of features", x.cols(), 1);
  const detail::UnitColumns columns("soft_power", x, options.correlation, run);
  Matrix degrees = Matrix::Zero(x.cols(), std::ssize(powers));
  parallel_in_order(detail::ceil_div(x.cols(), detail::correlation_tile), run.quiet(),
                    [&](Index band) -> std::function<void()> {
                      const Index first = band * detail::correlation_tile;
                      const Index width = std::min(detail::correlation_tile, x.cols() - first);
                      Matrix sums = Matrix::Zero(x.cols(), degrees.cols());
                      for (Index row = first; row < x.cols(); row += detail::correlation_tile) {
                        const Index rows = std::min(detail::correlation_tile, x.cols() - row);
                        Eigen::ArrayXXd bases = detail::link_bases(
                            columns.tile({row, rows}, columns, {first, width}), options.network);
                        if (row == first) bases.matrix().triangularView<Eigen::Upper>().setZero();
                        Eigen::ArrayXd links(rows);
                        for (Index j = 0; j < width; ++j) {
                          links.setOnes();
                          for (int k = 0, reached = 0; k < std::ssize(powers); ++k) {
                            for (; reached < powers[k]; ++reached) links *= bases.col(j);
                            sums.col(k).segment(row, rows) += links.matrix();
                            sums(first + j, k) += links.sum();
                          }
                        }
                      }
                      return [&degrees, sums = std::move(sums)] { degrees += sums; };
                    });
  SoftPower result{.power = (options.network == Network::signed_links ? 2 : 1) *
                            static_cast<int>(std::clamp<Index>(10 - x.rows() / 10, 6, 9))};
  for (int k = 0; k < std::ssize(powers); ++k) {
    result.trials.push_back(detail::scale_free_fit(powers[k], degrees.col(k)));
    // A network that has fallen apart fits by chance, and has no modules.
    const SoftPower::Trial& trial = result.trials.back();
    if (!result.is_scale_free && trial.r2 > least_r2 && trial.mean_degree >= 1) {
      result.power = powers[k];
      result.is_scale_free = true;
    }
  }
  return result;
}

}  // namespace omicast
