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

/// Changes the values of the column with the given index, each without regard to the others.
using ColumnMap = std::function<void(Index column, ColumnRef values)>;

/// Where the numbers behind a `Features` come from. `read` is called from several threads.
class ColumnSource {
 public:
  using Pointer = std::shared_ptr<const ColumnSource>;

  virtual ~ColumnSource() = default;
  virtual void read(Index column, ColumnRef& out) const = 0;
  [[nodiscard]] virtual Pointer select_rows(const Indices& rows) const = 0;
};

namespace detail {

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
