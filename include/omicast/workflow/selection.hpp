#pragma once

#include <omicast/core/features.hpp>
#include <omicast/core/fields.hpp>
#include <omicast/core/run.hpp>
#include <utility>
#include <vector>

namespace omicast {

/// The model of every selector. It keeps the chosen columns and, after them, all covariates.
class Selection {
 public:
  Selection(const Features& x, Indices selected) : selected_(std::move(selected)) {
    detail::check_indices("Selection", "selected", selected_, x.cols());
    std::erase_if(selected_, [&](Index j) { return x.block(j) == Features::covariate_block; });
    columns_ = selected_;
    for (const Index j : x.covariate_columns()) columns_.push_back(j);
  }

  /// In order of choice, without the covariates. It may be empty.
  [[nodiscard]] const Indices& selected() const { return selected_; }

  [[nodiscard]] Features transform(const Features& x) const { return x.select_columns(columns_); }

  [[nodiscard]] Indices inputs(const Indices& outputs) const {
    return detail::pick(columns_, outputs);
  }

  [[nodiscard]] Fields save() const { return Fields("selection").set("columns", columns_); }

  static Selection load(const Fields& fields, Index width) {
    return Selection(fields.indices("columns", width));
  }

 private:
  explicit Selection(const Indices& columns) : selected_(columns), columns_(columns) {}

  Indices selected_;
  Indices columns_;
};

/// Selects a fixed panel of features by name.
struct Panel {
  Names names{};

  [[nodiscard]] Selection fit(const Features& x, const Run& /*run*/) const {
    if (const Names missing = x.features().missing(names); !missing.empty()) {
      detail::fail("Panel", "x lacks ", detail::list_names(missing));
    }
    return {x, detail::without_repeats(x.features().find(names))};
  }
};

/// Selects every feature: the baseline beside a list of selectors.
struct KeepAll {
  [[nodiscard]] static Selection fit(const Features& x, const Run& /*run*/) {
    return {x, x.omics_columns()};
  }
};

}  // namespace omicast
