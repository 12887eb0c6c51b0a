#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <omicast/core/allowed_memory.hpp>
#include <omicast/core/columns.hpp>
#include <omicast/core/linalg.hpp>
#include <omicast/stats/descriptive.hpp>
#include <vector>

namespace omicast {

enum class CorrelationKind : std::uint8_t {
  pearson,
  /// The biweight midcorrelation, which outliers hardly move. A feature whose median absolute
  /// deviation is 0 enters as in Pearson's.
  biweight,
};

namespace detail {

/// Refuses work on square matrices before any is allocated.
inline void check_room(std::string_view where, Index features, double bytes_for_a_pair,
                       double allowed) {
  const double needed =
      bytes_for_a_pair * static_cast<double>(features) * static_cast<double>(features);
  if (needed <= allowed) return;
  fail(where, "a network of ", features, " features needs ", std::ceil(needed / 1e7) / 100,
       " GB of memory, and ", std::floor(allowed / 1e7) / 100,
       " GB may be used; keep fewer features");
}

/// Consecutive columns.
struct ColumnRange {
  Index first = 0;
  Index count = 0;
};

/// Columns of length 1 whose products are correlations, with 0 for a missing value.
class UnitColumns {
 public:
  UnitColumns(std::string_view where, const Features& x, CorrelationKind kind, const Run& run)
      : kind_(kind), values_(x.rows(), x.cols()), gaps_(x.cols()) {
    check_at_least(where, "the number of samples", x.rows(), 3);
    for_each_column(x, run, [&](Index j, ColumnRef column) {
      const Vector present = defined_values(column);
      for (Index i = 0; present.size() < column.size() && i < column.size(); ++i) {
        if (std::isnan(column[i])) gaps_[j].push_back(i);
      }
      const double middle = present.size() > 0 ? present.mean() : 0;
      for (const Index i : gaps_[j]) column[i] = std::isfinite(middle) ? middle : 0;
      const Vector given = column;
      center(where, x, j, column);
      if (kind == CorrelationKind::biweight && present.size() > 0) {
        weigh_down(given, present, column);
      }
      for (const Index i : gaps_[j]) column[i] = 0;
      values_.col(j) = column.normalized();
    });
  }

  [[nodiscard]] Index size() const { return values_.cols(); }

  /// Of some of these columns, in rows, with some of another's. Each pair uses the samples that
  /// both have. It is 0 where there are under three, or one side is constant on them.
  [[nodiscard]] Matrix tile(ColumnRange ours, const UnitColumns& other, ColumnRange theirs) const {
    Matrix products = atb(values_.middleCols(ours.first, ours.count),
                          other.values_.middleCols(theirs.first, theirs.count));
    if (has_gaps(ours) || other.has_gaps(theirs)) {
      const Sums own = sums_beside(ours, other, theirs);
      const Sums others = other.sums_beside(theirs, *this, ours);
      const Eigen::ArrayXXd shared = own.counts.max(1);
      // The biweight's centre is the median, which is not found anew for each pair.
      const double recentre = kind_ == CorrelationKind::pearson ? 1 : 0;
      const Eigen::ArrayXXd a = own.squares - recentre * own.values.square() / shared;
      const Eigen::ArrayXXd b =
          others.squares.transpose() - recentre * others.values.transpose().square() / shared;
      products.array() -= recentre * own.values * others.values.transpose() / shared;
      products = (shared >= 3 && a > 1e-12 && b > 1e-12)
                     .select(products.array() / (a * b).max(1e-24).sqrt(), 0);
    }
    return products.cwiseMin(1).cwiseMax(-1);
  }

 private:
  struct Sums {
    Eigen::ArrayXXd counts;
    Eigen::ArrayXXd values;
    Eigen::ArrayXXd squares;
  };

  static void weigh_down(const Vector& given, const Vector& present, ColumnRef column) {
    const double middle = median(present);
    const double reach = 9 * median((present.array() - middle).abs());
    if (reach == 0) return;
    const Eigen::ArrayXd distance = ((given.array() - middle) / reach).max(-1).min(1);
    column = distance * (1 - distance.square()).square();
  }

  [[nodiscard]] bool has_gaps(ColumnRange range) const {
    const auto [first, count] = range;
    return !std::all_of(gaps_.begin() + first, gaps_.begin() + first + count,
                        std::mem_fn(&Indices::empty));
  }

  /// Over the samples that each of the other's columns has: the whole sums, less those of its gaps.
  [[nodiscard]] Sums sums_beside(ColumnRange range, const UnitColumns& other,
                                 ColumnRange beside) const {
    const auto [first, count] = range;
    const Eigen::ArrayXXd by_sample = values_.middleCols(first, count).transpose();
    Eigen::ArrayXXd present = Eigen::ArrayXXd::Ones(count, values_.rows());
    for (Index k = 0; k < count; ++k) {
      for (const Index i : gaps_[first + k]) present(k, i) = 0;
    }
    const auto whole = [&](const Eigen::ArrayXXd& terms) {
      return Eigen::ArrayXd(terms.rowwise().sum()).replicate(1, beside.count).eval();
    };
    Sums sums{whole(present), whole(by_sample), whole(by_sample.square())};
    for (Index k = 0; k < beside.count; ++k) {
      for (const Index i : other.gaps_[beside.first + k]) {
        sums.counts.col(k) -= present.col(i);
        sums.values.col(k) -= by_sample.col(i);
        sums.squares.col(k) -= by_sample.col(i).square();
      }
    }
    return sums;
  }

  CorrelationKind kind_;
  Matrix values_;
  std::vector<Indices> gaps_;
};

/// Visits the square tiles on and below the diagonal. All those of one band of columns come on one
/// thread, from the diagonal down.
inline void for_lower_tiles(
    Index size, Index tile, const Run& run,
    const std::function<void(Index row, Index rows, Index column, Index columns)>& visit) {
  parallel_for(ceil_div(size, tile), run.quiet(), [&](Index band, const Run& own) {
    for (Index row = band * tile; row < size; row += tile) {
      own.stop_if_cancelled();
      visit(row, std::min(tile, size - row), band * tile, std::min(tile, size - band * tile));
    }
  });
}

inline constexpr Index correlation_tile = 192;

}  // namespace detail

/// The correlation of each two columns, over the samples in which neither is NaN. It is 0 for a
/// constant column, and for a pair with under three such samples.
inline Matrix correlations(const Features& x, CorrelationKind kind = CorrelationKind::pearson,
                           const Run& run = {}) {
  detail::check_room("correlations", x.cols(), sizeof(double), allowed_memory());
  const detail::UnitColumns columns("correlations", x, kind, run);
  Matrix all(x.cols(), x.cols());
  detail::for_lower_tiles(x.cols(), detail::correlation_tile, run,
                          [&](Index row, Index rows, Index column, Index width) {
                            all.block(row, column, rows, width) =
                                columns.tile({row, rows}, columns, {column, width});
                          });
  detail::mirror_lower(all);
  all.diagonal().setOnes();
  return all;
}

/// The same of each column of `x`, in rows, with each of `others`.
inline Matrix correlations(const Features& x, const Features& others,
                           CorrelationKind kind = CorrelationKind::pearson, const Run& run = {}) {
  detail::check_size("correlations", "samples in the others", others.rows(), x.rows());
  const detail::UnitColumns own("correlations", x, kind, run);
  const detail::UnitColumns other("correlations", others, kind, run);
  Matrix all(x.cols(), others.cols());
  parallel_chunks(x.cols(), 1024, run.quiet(), [&](Index first, Index count) {
    all.middleRows(first, count) = own.tile({first, count}, other, {0, others.cols()});
  });
  return all;
}

}  // namespace omicast
