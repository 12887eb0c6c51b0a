#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <omicast/core/axis.hpp>
#include <omicast/core/types.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace omicast {

/// One column of doubles, to be filled or changed in place.
using ColumnRef = Eigen::Ref<Vector>;

/// The same for several.
using PanelRef = Eigen::Ref<Matrix>;

/// Changes the values of the column with the given index, each without regard to the others.
using ColumnMap = std::function<void(Index column, ColumnRef values)>;

/// Where the numbers behind a `Features` come from. `read` is called from several threads.
class ColumnSource {
 public:
  using Pointer = std::shared_ptr<const ColumnSource>;

  virtual ~ColumnSource() = default;
  virtual void read(Index column, ColumnRef& out) const = 0;
  [[nodiscard]] virtual Pointer select_rows(const Indices& rows) const = 0;

  /// Reads the columns from `first` on. Override it if neighbours are quicker to read together.
  virtual void read_panel(Index first, PanelRef& out) const {
    for (Index k = 0; k < out.cols(); ++k) {
      ColumnRef column = out.col(k);
      read(first + k, column);
    }
  }
};

namespace detail {

/// A square of so many doubles can be transposed in registers.
inline constexpr Index tile_side =
    std::clamp<Index>(EIGEN_MAX_STATIC_ALIGN_BYTES / sizeof(double), 2, 8);
using RegisterTile = Eigen::Matrix<double, tile_side, tile_side>;

template <class Scalar>
class StridedColumns final : public ColumnSource {
 public:
  StridedColumns(const Scalar* data, Index row_stride, Index column_stride,
                 std::shared_ptr<const void> owner)
      : data_(data),
        row_stride_(row_stride),
        column_stride_(column_stride),
        owner_(std::move(owner)) {}

  void read(Index column, ColumnRef& out) const override {
    const Scalar* in = data_ + column * column_stride_;
    double* values = out.data();
    const Index size = out.size();
    if (!offsets_.empty()) {
      for (Index i = 0; i < size; ++i) values[i] = in[offsets_[i]];
    } else if (row_stride_ == 1) {
      // Not std::copy: at a column's length, memmove turns to a string instruction that is far
      // slower.
      out = Eigen::Map<const Eigen::Matrix<Scalar, Eigen::Dynamic, 1>>(in, size)
                .template cast<double>();
    } else {
      for (Index i = 0; i < size; ++i) values[i] = in[i * row_stride_];
    }
  }

  void read_panel(Index first, PanelRef& out) const override {
    if (column_stride_ != 1 || std::min(out.rows(), out.cols()) < tile_side) {
      ColumnSource::read_panel(first, out);
      return;
    }
    // The last tile each way overlaps the one before.
    for (Index i = 0; i < out.rows(); i += tile_side) {
      const Index top = std::min(i, out.rows() - tile_side);
      for (Index j = 0; j < out.cols(); j += tile_side) {
        const Index left = std::min(j, out.cols() - tile_side);
        RegisterTile tile;
        for (Index k = 0; k < tile_side; ++k) {
          const Index row = offsets_.empty() ? (top + k) * row_stride_ : offsets_[top + k];
          tile.col(k) = Eigen::Matrix<Scalar, tile_side, 1>::Map(data_ + row + first + left)
                            .template cast<double>();
        }
        tile.transposeInPlace();
        out.block<tile_side, tile_side>(top, left) = tile;
      }
    }
  }

  [[nodiscard]] Pointer select_rows(const Indices& rows) const override {
    auto selected = std::make_shared<StridedColumns>(data_, row_stride_, column_stride_, owner_);
    selected->offsets_ = rows;
    for (Index& row : selected->offsets_) {
      row = offsets_.empty() ? row * row_stride_ : offsets_[row];
    }
    return selected;
  }

 private:
  const Scalar* data_;
  Index row_stride_;
  Index column_stride_;
  std::shared_ptr<const void> owner_;
  Indices offsets_;
};

/// Some columns of a source. A column given as `Axis::absent` reads as NaN.
class PickedColumns final : public ColumnSource {
 public:
  PickedColumns(Pointer source, std::shared_ptr<const Indices> columns)
      : source_(std::move(source)), columns_(std::move(columns)) {}

  void read(Index column, ColumnRef& out) const override {
    if (const Index picked = (*columns_)[column]; picked == Axis::absent) {
      out.setConstant(undefined);
    } else {
      source_->read(picked, out);
    }
  }

  void read_panel(Index first, PanelRef& out) const override {
    const Index start = (*columns_)[first];
    for (Index k = 0; k < out.cols(); ++k) {
      if (start == Axis::absent || (*columns_)[first + k] != start + k) {
        ColumnSource::read_panel(first, out);
        return;
      }
    }
    source_->read_panel(start, out);
  }

  [[nodiscard]] Pointer select_rows(const Indices& rows) const override {
    return std::make_shared<PickedColumns>(source_->select_rows(rows), columns_);
  }

 private:
  Pointer source_;
  std::shared_ptr<const Indices> columns_;
};

class MappedColumns final : public ColumnSource {
 public:
  MappedColumns(Pointer source, std::shared_ptr<const ColumnMap> map)
      : source_(std::move(source)), map_(std::move(map)) {}

  void read(Index column, ColumnRef& out) const override {
    source_->read(column, out);
    (*map_)(column, out);
  }

  void read_panel(Index first, PanelRef& out) const override {
    source_->read_panel(first, out);
    for (Index k = 0; k < out.cols(); ++k) (*map_)(first + k, out.col(k));
  }

  [[nodiscard]] Pointer select_rows(const Indices& rows) const override {
    return std::make_shared<MappedColumns>(source_->select_rows(rows), map_);
  }

 private:
  Pointer source_;
  std::shared_ptr<const ColumnMap> map_;
};

class ScaledRows final : public ColumnSource {
 public:
  ScaledRows(Pointer source, Vector factors)
      : source_(std::move(source)), factors_(std::move(factors)) {}

  void read(Index column, ColumnRef& out) const override {
    source_->read(column, out);
    out.array() *= factors_.array();
  }

  [[nodiscard]] Pointer select_rows(const Indices& rows) const override {
    return std::make_shared<ScaledRows>(source_->select_rows(rows), pick(factors_, rows));
  }

 private:
  Pointer source_;
  Vector factors_;
};

/// Columns that a function makes whole, of which some rows are kept.
class ComputedColumns final : public ColumnSource {
 public:
  ComputedColumns(std::shared_ptr<const ColumnMap> compute, Index size,
                  std::optional<Indices> rows = {})
      : compute_(std::move(compute)), size_(size), rows_(std::move(rows)) {}

  void read(Index column, ColumnRef& out) const override {
    if (rows_) {
      Vector whole(size_);
      (*compute_)(column, whole);
      for (Index i = 0; i < out.size(); ++i) out[i] = whole[(*rows_)[i]];
    } else {
      (*compute_)(column, out);
    }
  }

  [[nodiscard]] Pointer select_rows(const Indices& rows) const override {
    return std::make_shared<ComputedColumns>(compute_, size_, rows_ ? pick(*rows_, rows) : rows);
  }

 private:
  std::shared_ptr<const ColumnMap> compute_;
  Index size_;
  std::optional<Indices> rows_;
};

class JoinedColumns final : public ColumnSource {
 public:
  JoinedColumns(std::vector<Pointer> sources, Indices first_columns)
      : sources_(std::move(sources)), first_columns_(std::move(first_columns)) {}

  void read(Index column, ColumnRef& out) const override {
    const auto first = std::ranges::upper_bound(first_columns_, column) - 1;
    sources_[first - first_columns_.begin()]->read(column - *first, out);
  }

  void read_panel(Index first, PanelRef& out) const override {
    const auto next = std::ranges::upper_bound(first_columns_, first);
    if (next != first_columns_.end() && *next < first + out.cols()) {
      ColumnSource::read_panel(first, out);
      return;
    }
    sources_[next - 1 - first_columns_.begin()]->read_panel(first - *(next - 1), out);
  }

  [[nodiscard]] Pointer select_rows(const Indices& rows) const override {
    std::vector<Pointer> selected = sources_;
    for (Pointer& source : selected) source = source->select_rows(rows);
    return std::make_shared<JoinedColumns>(std::move(selected), first_columns_);
  }

 private:
  std::vector<Pointer> sources_;
  Indices first_columns_;
};

}  // namespace detail
}  // namespace omicast
