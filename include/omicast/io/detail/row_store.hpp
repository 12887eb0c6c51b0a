#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <omicast/core/column_source.hpp>
#include <omicast/core/huge_pages.hpp>
#include <span>
#include <utility>
#include <vector>

namespace omicast::detail {

/// Memory for the rows of a table whose length is known only at its end. Nothing is ever moved.
class RowStore {
 public:
  explicit RowStore(Index width) : width_(width) {}

  /// Room for the rows from `first` on, one after the other.
  double* add(Index first, Index count) {
    if (std::ssize(free_) < count * width_) add_slab(count * width_);
    double* room = free_.data();
    free_ = free_.subspan(count * width_);
    rows_.resize(std::max(std::ssize(rows_), first + count));
    for (Index i = 0; i < count; ++i) rows_[first + i] = room + i * width_;
    return room;
  }

  [[nodiscard]] const double* row(Index i) const { return rows_[i]; }

 private:
  void add_slab(Index least) {
    constexpr Index largest_slab = 1 << 23;
    slab_size_ = std::max(least, std::min(4 * slab_size_, largest_slab));
    free_ = {slabs_.emplace_back(slab_size_).data(), static_cast<std::size_t>(slab_size_)};
    prefer_huge_pages(free_.data(), free_.size_bytes());
  }

  Index width_;
  Index slab_size_ = 0;
  std::vector<Vector> slabs_;
  std::span<double> free_;
  std::vector<const double*> rows_;
};

/// Each row of a store as a column, of which some cells are read.
class StoredRows final : public ColumnSource {
 public:
  StoredRows(std::shared_ptr<const RowStore> store, Indices cells)
      : store_(std::move(store)),
        cells_(std::move(cells)),
        adjacent_(!cells_.empty() && cells_ == index_range(cells_.front(), std::ssize(cells_))) {}

  void read(Index column, ColumnRef& out) const override {
    const double* row = store_->row(column);
    double* values = out.data();
    if (adjacent_) {
      out = Eigen::Map<const Vector>(row + cells_.front(), out.size());
    } else {
      for (std::size_t i = 0; i < cells_.size(); ++i) values[i] = row[cells_[i]];
    }
  }

  [[nodiscard]] Pointer select_rows(const Indices& rows) const override {
    return std::make_shared<StoredRows>(store_, pick(cells_, rows));
  }

 private:
  std::shared_ptr<const RowStore> store_;
  Indices cells_;
  bool adjacent_;
};

}  // namespace omicast::detail
