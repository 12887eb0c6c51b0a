#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <omicast/core/axis.hpp>
#include <omicast/core/column_source.hpp>
#include <omicast/core/error.hpp>
#include <omicast/core/types.hpp>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace omicast {

template <class T>
concept DenseExpression = requires(const T& expression) { expression.derived().eval().data(); };

/// Any dense Eigen expression of `float` or `double`.
template <class T>
concept DenseMatrix =
    DenseExpression<T> && (std::same_as<typename std::remove_cvref_t<T>::Scalar, double> ||
                           std::same_as<typename std::remove_cvref_t<T>::Scalar, float>);

/// A read-only view of a matrix with samples in rows, and the type that every step takes. Taking
/// rows or columns, joining and mapping copy no values; algorithms read a few columns at a time.
///
/// A matrix passed as a temporary, or an expression that needs evaluating, is owned. All else is
/// borrowed, as by `Eigen::Ref`, and must outlive the view. That includes a block or transpose of a
/// temporary: to keep one beyond the statement, use `Features::owning`.
class Features {
 public:
  /// The block number of clinical covariates, which selection passes by and no model shrinks.
  static constexpr int covariate_block = -1;

  Features() : Features(Matrix()) {}

  template <DenseMatrix X>
  Features(X&& x)  // NOLINT(bugprone-forwarding-reference-overload): constrained
      : samples_(x.rows()), features_(x.cols()) {
    using Expression = std::remove_cvref_t<X>;
    using Plain = typename Expression::PlainObject;
    constexpr bool in_memory = (Expression::Flags & Eigen::DirectAccessBit) != 0;
    constexpr bool temporary = !std::is_lvalue_reference_v<X> && std::same_as<Expression, Plain>;
    if constexpr (in_memory && !temporary) {
      source_ = strided(x, nullptr);
    } else {
      const auto owned = std::make_shared<const Plain>(std::forward<X>(x));
      source_ = strided(*owned, owned);
    }
  }

  /// A view of its own copy of `x`.
  template <DenseMatrix X>
  static Features owning(const X& x) {
    return typename X::PlainObject(x);
  }

  Features(ColumnSource::Pointer source, Axis samples, Axis features)
      : source_(std::move(source)), samples_(std::move(samples)), features_(std::move(features)) {}

  [[nodiscard]] Index rows() const { return samples_.size(); }
  [[nodiscard]] Index cols() const { return features_.size(); }
  [[nodiscard]] const Axis& samples() const { return samples_; }
  [[nodiscard]] const Axis& features() const { return features_; }

  /// Copies one column into `out`, which has `rows()` elements.
  void read(Index column, ColumnRef out) const {
    if (column < 0 || column >= cols() || out.size() != rows()) {
      detail::fail("Features::read", "column ", column, " with ", out.size(),
                   " rows is not in a matrix of ", rows(), " x ", cols());
    }
    source_->read(column, out);
  }

  /// The same for the columns from `first` on, which is quicker if the samples lie row by row.
  void read_panel(Index first, PanelRef out) const {
    if (first < 0 || first + out.cols() > cols() || out.rows() != rows()) {
      detail::fail("Features::read_panel", out.cols(), " columns from ", first, " on with ",
                   out.rows(), " rows are not in a matrix of ", rows(), " x ", cols());
    }
    if (out.cols() > 0) source_->read_panel(first, out);
  }

  [[nodiscard]] Vector column(Index index) const {
    Vector values(rows());
    read(index, values);
    return values;
  }

  [[nodiscard]] Matrix to_matrix() const {
    constexpr Index panel = 16;
    Matrix values(rows(), cols());
    for (Index j = 0; j < cols(); j += panel) {
      read_panel(j, values.middleCols(j, std::min(panel, cols() - j)));
    }
    return values;
  }

  /// The same with its own copy of the values, which reads faster than a deep view.
  [[nodiscard]] Features in_memory() const {
    Features copy = *this;
    copy.source_ = Features(to_matrix()).source_;
    return copy;
  }

  /// Throws, naming the sample and the feature, unless the `values` of `column` are all finite.
  void check_finite(std::string_view where, Index column, const ColumnRef& values) const {
    if (std::isfinite(values.sum())) return;
    for (Index i = 0; i < values.size(); ++i) {
      if (std::isfinite(values[i])) continue;
      detail::fail(where, "x is ", std::isnan(values[i]) ? "missing (NaN)" : "infinite",
                   " at sample ", samples_.describe(i), ", feature ", features_.describe(column),
                   "; values must be finite");
    }
  }

  [[nodiscard]] Features select_rows(const Indices& indices) const {
    detail::check_indices("Features::select_rows", "indices", indices, rows());
    Features selected = *this;
    selected.source_ = source_->select_rows(indices);
    selected.samples_ = samples_.select(indices);
    return selected;
  }

  [[nodiscard]] Features select_columns(const Indices& indices) const {
    detail::check_indices("Features::select_columns", "indices", indices, cols());
    Features selected(picked(indices), samples_, features_.select(indices));
    return blocks_ ? selected.with_blocks(detail::pick(*blocks_, indices)) : selected;
  }

  /// The columns with the given names. Names that are absent are an error that lists them.
  [[nodiscard]] Features select_named(const Names& names) const {
    if (const Names missing = features_.missing(names); !missing.empty()) {
      detail::fail("Features::select_named", "x lacks ", detail::list_names(missing));
    }
    return select_columns(features_.find(names));
  }

  /// A view laid out like `features`, whose column j is this one's column `columns[j]`, or NaN
  /// where that is `Axis::absent`.
  [[nodiscard]] Features arranged_as(const Axis& features, const Indices& columns) const {
    detail::check_size("Features::arranged_as", "columns", std::ssize(columns), features.size());
    for (const Index j : columns) {
      if (j < Axis::absent || j >= cols()) detail::fail("Features::arranged_as", "no column ", j);
    }
    return {picked(columns), samples_, features};
  }

  /// A view that applies `map` to each column as it is read.
  [[nodiscard]] Features map_columns(ColumnMap map) const {
    Features mapped = *this;
    mapped.source_ = std::make_shared<detail::MappedColumns>(
        source_, std::make_shared<const ColumnMap>(std::move(map)));
    return mapped;
  }

  /// A view in which each sample's values are multiplied by its factor.
  [[nodiscard]] Features scale_rows(Vector factors) const {
    detail::check_size("Features::scale_rows", "factors", factors.size(), rows());
    Features scaled = *this;
    scaled.source_ = std::make_shared<detail::ScaledRows>(source_, std::move(factors));
    return scaled;
  }

  /// A view in which the given columns are those of `replacement`, under their old names.
  [[nodiscard]] Features with_columns(const Indices& columns, const Features& replacement) const {
    detail::check_indices("Features::with_columns", "columns", columns, cols());
    detail::check_size("Features::with_columns", "columns", replacement.cols(),
                       std::ssize(columns));
    detail::check_size("Features::with_columns", "rows", replacement.rows(), rows());
    Indices sources = index_range(0, cols());
    for (Index k = 0; k < replacement.cols(); ++k) sources[columns[k]] = cols() + k;
    Features changed = *this;
    changed.source_ = std::make_shared<detail::JoinedColumns>(
        std::vector{source_, replacement.source_}, Indices{0, cols()});
    changed.source_ = changed.picked(sources);
    return changed;
  }

  [[nodiscard]] Features with_feature_names(Names names) const {
    detail::check_size("Features", "feature names", std::ssize(names), cols());
    Features named = *this;
    named.features_ = Axis(std::move(names));
    return named;
  }

  [[nodiscard]] Features with_sample_names(Names names) const {
    detail::check_size("Features", "sample names", std::ssize(names), rows());
    Features named = *this;
    named.samples_ = Axis(std::move(names));
    return named;
  }

  /// The omics block of a column: 0 unless set, or `covariate_block`.
  [[nodiscard]] int block(Index column) const { return blocks_ ? (*blocks_)[column] : 0; }

  [[nodiscard]] Features with_blocks(std::vector<int> blocks) const {
    detail::check_size("Features::with_blocks", "blocks", std::ssize(blocks), cols());
    Features marked = *this;
    marked.blocks_ = std::make_shared<const std::vector<int>>(std::move(blocks));
    return marked;
  }

  [[nodiscard]] Features as_block(int block) const {
    return with_blocks(std::vector<int>(cols(), block));
  }

  [[nodiscard]] Indices block_columns(int wanted) const {
    Indices columns;
    for (Index j = 0; j < cols(); ++j) {
      if (block(j) == wanted) columns.push_back(j);
    }
    return columns;
  }

  [[nodiscard]] Indices covariate_columns() const { return block_columns(covariate_block); }
  [[nodiscard]] Indices omics_columns() const { return complement(covariate_columns(), cols()); }

  /// The parts side by side. Each column keeps its block.
  static Features join(const std::vector<Features>& parts) {
    detail::check_at_least("Features::join", "the number of parts", std::ssize(parts), 1);
    if (parts.size() == 1) return parts.front();
    std::vector<ColumnSource::Pointer> sources;
    std::vector<Axis> axes;
    std::vector<int> blocks;
    Indices first_columns;
    Axis samples = parts.front().samples_;
    for (const Features& part : parts) {
      check_same_samples(samples, part.samples_);
      if (part.samples_.has_names()) samples = part.samples_;
      sources.push_back(part.source_);
      axes.push_back(part.features_);
      first_columns.push_back(std::ssize(blocks));
      for (Index j = 0; j < part.cols(); ++j) blocks.push_back(part.block(j));
    }
    const auto source = std::make_shared<detail::JoinedColumns>(sources, first_columns);
    return Features(source, samples, Axis::join(axes)).with_blocks(std::move(blocks));
  }

 private:
  template <class X>
  static ColumnSource::Pointer strided(const X& x, const std::shared_ptr<const void>& owner) {
    return std::make_shared<detail::StridedColumns<typename X::Scalar>>(x.data(), x.rowStride(),
                                                                        x.colStride(), owner);
  }

  static void check_same_samples(const Axis& a, const Axis& b) {
    detail::check_size("Features::join", "samples in a part", b.size(), a.size());
    for (Index i = 0; a.has_names() && b.has_names() && i < a.size(); ++i) {
      if (a.name(i) == b.name(i)) continue;
      detail::fail("Features::join", "row ", i, " is ", a.describe(i), " in one part and ",
                   b.describe(i), " in another; samples must be in the same order");
    }
  }

  [[nodiscard]] ColumnSource::Pointer picked(const Indices& columns) const {
    return std::make_shared<detail::PickedColumns>(source_,
                                                   std::make_shared<const Indices>(columns));
  }

  ColumnSource::Pointer source_;
  Axis samples_;
  Axis features_;
  std::shared_ptr<const std::vector<int>> blocks_;
};

/// A view whose columns `fill` makes as they are read, on any thread.
inline Features computed_columns(const Axis& samples, Axis features, ColumnMap fill) {
  const auto shared = std::make_shared<const ColumnMap>(std::move(fill));
  return {std::make_shared<detail::ComputedColumns>(shared, samples.size()), samples,
          std::move(features)};
}

/// Several omics tables on the same samples, as blocks 0, 1, ... of one view.
inline Features join_blocks(std::vector<Features> blocks) {
  for (int b = 0; b < std::ssize(blocks); ++b) blocks[b] = blocks[b].as_block(b);
  return Features::join(blocks);
}

/// `x` followed by clinical covariates.
inline Features with_covariates(const Features& x, const Features& covariates) {
  if (covariates.cols() == 0) return x;
  return Features::join({x, covariates.as_block(Features::covariate_block)});
}

}  // namespace omicast
