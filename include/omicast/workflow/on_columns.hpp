#pragma once

#include <algorithm>
#include <omicast/workflow/step.hpp>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace omicast {

/// Models side by side, each on its own columns, followed by covariates that pass them by.
template <TransformerModel Model>
class SideBySide {
 public:
  struct Part {
    Indices columns;
    Model model;
    /// The model's outputs that are kept.
    Indices outputs;
    /// The block that they are given, if not their own.
    std::optional<int> block;
  };

  SideBySide(std::vector<Part> parts, Indices covariates)
      : parts_(std::move(parts)), covariates_(std::move(covariates)) {}

  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }

  [[nodiscard]] Features transform(const Features& x) const {
    std::vector<Features> results;
    for (const Part& part : parts_) {
      const Features all = part.model.transform(x.select_columns(part.columns));
      const Features kept = all.select_columns(part.outputs);
      results.push_back(part.block ? kept.as_block(*part.block) : kept);
    }
    results.push_back(x.select_columns(covariates_).as_block(Features::covariate_block));
    return Features::join(results);
  }

  [[nodiscard]] Indices inputs(const Indices& outputs) const {
    Indices found;
    Index first = 0;
    const auto among = [&](const Indices& next) {
      Indices own;
      for (const Index j : outputs) {
        if (j >= first && j < first + std::ssize(next)) own.push_back(next[j - first]);
      }
      first += std::ssize(next);
      return own;
    };
    for (const Part& part : parts_) {
      const Index width = std::ssize(part.columns);
      for (const Index j : detail::transformer_inputs(part.model, width, among(part.outputs))) {
        found.push_back(part.columns[j]);
      }
    }
    for (const Index j : among(covariates_)) found.push_back(j);
    return found;
  }

  [[nodiscard]] Indices background() const {
    Indices found;
    for (const Part& part : parts_) {
      for (const Index j : detail::background_of(part.model)) found.push_back(part.columns[j]);
    }
    return found;
  }

  [[nodiscard]] Fields save() const {
    std::vector<Fields> parts(parts_.size());
    for (std::size_t k = 0; k < parts.size(); ++k) {
      parts[k].set("columns", parts_[k].columns).set("model", detail::saved(parts_[k].model));
      parts[k].set("outputs", parts_[k].outputs);
      if (const std::optional<int> block = parts_[k].block) parts[k].set("block", *block);
    }
    return Fields("side_by_side").set("parts", std::move(parts)).set("covariates", covariates_);
  }

 private:
  std::vector<Part> parts_;
  Indices covariates_;
};

template <class Inner>
struct OnColumns {
  Indices columns;
  Inner step;

  template <Outcome Y>
    requires Transformer<Inner, Y>
  [[nodiscard]] SideBySide<ModelOf<Inner, Y>> fit(const Features& x, const Y& y,
                                                  const Run& run) const {
    detail::check_indices("on_columns", "columns", columns, x.cols());
    const Features own = x.select_columns(columns);
    if (Selector<Inner, Y> && own.cols() > 0 && own.omics_columns().empty()) {
      detail::fail("on_columns",
                   "these columns are all covariates, which no selector drops; to select in "
                   "several tables, use each_block");
    }
    auto model = detail::fit_step(step, own, y, run);
    Indices outputs = index_range(0, Features(model.transform(own)).cols());
    return {{{columns, std::move(model), std::move(outputs), std::nullopt}},
            complement(columns, x.cols())};
  }
};

/// Applies a transformer to some columns. The others pass by it, and reach later steps as
/// covariates.
template <class Inner>
OnColumns<Inner> on_columns(Indices columns, Inner step) {
  return {std::move(columns), std::move(step)};
}

template <class Inner>
struct EachBlock {
  Inner step;

  template <Outcome Y>
    requires Transformer<Inner, Y>
  [[nodiscard]] SideBySide<ModelOf<Inner, Y>> fit(const Features& x, const Y& y,
                                                  const Run& run) const {
    const Indices covariates = x.covariate_columns();
    std::set<int> blocks;
    for (const Index j : x.omics_columns()) blocks.insert(x.block(j));
    std::vector<typename SideBySide<ModelOf<Inner, Y>>::Part> parts;
    for (const int block : blocks) {
      Indices columns = x.block_columns(block);
      columns.insert(columns.end(), covariates.begin(), covariates.end());
      const Features own = x.select_columns(columns);
      auto model = detail::fit_step(step, own, y, run.for_task(block));
      Indices outputs = Features(model.transform(own)).omics_columns();
      parts.push_back({std::move(columns), std::move(model), std::move(outputs), block});
    }
    return {std::move(parts), covariates};
  }
};

/// Applies a transformer to each omics block, which it sees beside the covariates, and joins the
/// results.
template <class Inner>
EachBlock<Inner> each_block(Inner step) {
  return {std::move(step)};
}

}  // namespace omicast
