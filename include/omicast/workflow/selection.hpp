#pragma once

#include <algorithm>
#include <omicast/core/features.hpp>
#include <omicast/core/fields.hpp>
#include <omicast/core/run.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace omicast {

/// The model of every selector. It keeps the chosen columns and, after them, all covariates.
class Selection {
 public:
  Selection(const Features& x, Indices selected)
      : Selection(x, std::move(selected), x.covariate_columns()) {}

  /// With only these of the covariates' columns.
  Selection(const Features& x, Indices selected, const Indices& covariates)
      : selected_(std::move(selected)) {
    detail::check_indices("Selection", "selected", selected_, x.cols());
    detail::check_indices("Selection", "covariates", covariates, x.cols());
    std::erase_if(selected_, [&](Index j) { return x.block(j) == Features::covariate_block; });
    columns_ = selected_;
    columns_.insert(columns_.end(), covariates.begin(), covariates.end());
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

/// Selects omics features at random: what a panel of that size has to beat. The run's seed plays no
/// part, so that every fold draws the same ones.
struct RandomPanel {
  Index keep = 10;
  Index draw = 0;

  [[nodiscard]] Selection fit(const Features& x, const Run& /*run*/) const {
    detail::check_at_least("RandomPanel", "keep", keep, 0);
    // Lots go by name, so that a feature that one fold filters out does not shift the others.
    Indices omics = x.omics_columns();
    detail::sort_by(omics, [&](Index j) {
      auto lot = static_cast<std::uint64_t>(draw);
      for (const unsigned char letter : x.features().name(j)) lot = Random::task_seed(lot, letter);
      return Random(lot).uniform();
    });
    omics.resize(std::min(keep, std::ssize(omics)));
    return {x, std::move(omics)};
  }
};

/// Keeps the first omics columns, as after a step that ranks them, and only some covariates.
struct KeepFirst {
  Index keep = no_limit;
  /// Their positions among the covariates; all if not given.
  std::optional<Indices> covariates{};

  [[nodiscard]] Selection fit(const Features& x, const Run& /*run*/) const {
    detail::check_at_least("KeepFirst", "keep", keep, 0);
    Indices first = x.omics_columns();
    first.resize(std::min(keep, std::ssize(first)));
    const Indices all = x.covariate_columns();
    if (covariates) detail::check_indices("KeepFirst", "covariates", *covariates, std::ssize(all));
    return {x, std::move(first), covariates ? detail::pick(all, *covariates) : all};
  }
};

/// Selects every feature: the baseline beside a list of selectors.
struct KeepAll {
  [[nodiscard]] static Selection fit(const Features& x, const Run& /*run*/) {
    return {x, x.omics_columns()};
  }
};

}  // namespace omicast
