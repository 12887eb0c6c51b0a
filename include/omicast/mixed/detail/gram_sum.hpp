#pragma once

#include <algorithm>
#include <array>
#include <omicast/core/types.hpp>
#include <utility>

namespace omicast::detail {

/// A sum of z z' over columns z. Both factors are the same panel, so it is packed once, as it
/// arrives; Eigen's rank update packs it twice, and is a third slower at a cohort's size.
class GramSum {
 public:
  static constexpr Index depth = 128;

  explicit GramSum(Index size)
      : size_(size),
        blocks_(ceil_div(size, height)),
        packed_(Matrix::Zero(height, blocks_ * depth + 1)),
        sum_(Matrix::Zero(size, size)) {}

  void add(const Vector& z) {
    for (Index b = 0; b + 1 < blocks_; ++b) {
      packed_.block<height, 1>(0, b * depth + waiting_) = z.segment<height>(b * height);
    }
    const Index rest = size_ - (blocks_ - 1) * height;
    packed_.col((blocks_ - 1) * depth + waiting_).head(rest) = z.tail(rest);
    if (++waiting_ == depth) flush();
  }

  /// Only its lower triangle is right.
  [[nodiscard]] Matrix lower() && {
    flush();
    return std::move(sum_);
  }

 private:
  /// A tile of three vectors by `width` columns fills the registers.
  static constexpr Index width =
      std::clamp<Index>(EIGEN_MAX_STATIC_ALIGN_BYTES / sizeof(double), 4, 8);
  static constexpr Index height = 3 * width;
  using Strip = Eigen::Matrix<double, height, 1>;

  template <std::size_t... Column>
  void add_tile(Index row, Index column, std::index_sequence<Column...> /*columns*/) {
    const double* a = packed_.data() + row * depth;
    const double* b = packed_.data() + (column - column % height) * depth + column % height;
    std::array<Strip, width> tile{(b[Column] * Strip::Map(a))...};
    // A strip is read a turn ahead, or GCC reads it anew for each column.
    Strip strip = Strip::Map(a + height);
    for (Index k = 1; k < waiting_; ++k) {
      ((tile[Column] += b[k * height + Column] * strip), ...);
      strip = Strip::Map(a + (k + 1) * height);
    }
    const std::array<Strip, width> done{tile[Column]...};
    const Index rows = std::min(height, size_ - row);
    for (Index k = 0; k < std::min(width, size_ - column); ++k) {
      sum_.col(column + k).segment(row, rows) += done[k].head(rows);
    }
  }

  void flush() {
    if (waiting_ == 0) return;
    for (Index row = 0; row < size_; row += height) {
      for (Index column = 0; column < std::min(row + height, size_); column += width) {
        add_tile(row, column, std::make_index_sequence<width>());
      }
    }
    waiting_ = 0;
  }

  Index size_;
  Index blocks_;
  /// For each block of rows, its part of each waiting column; then one to read ahead into.
  Matrix packed_;
  Matrix sum_;
  Index waiting_ = 0;
};

}  // namespace omicast::detail
