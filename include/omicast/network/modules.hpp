#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/core/outcome.hpp>
#include <omicast/network/eigengenes.hpp>
#include <omicast/stats/distributions.hpp>
#include <omicast/workflow/fit.hpp>
#include <omicast/workflow/pipeline.hpp>
#include <optional>
#include <utility>
#include <vector>

/// Co-expression modules, as WGCNA finds them in one block (Langfelder and Horvath 2008).
namespace omicast {

struct ModuleOptions {
  CorrelationKind correlation = CorrelationKind::pearson;
  Network network = Network::unsigned_links;
  /// If not given, each cohort's `soft_power`.
  std::optional<int> power{};
  TreeCutOptions cut{};
  /// A module needs a third of the least size in members above this membership.
  double core_membership = 0.5;
  /// Weaker members leave.
  double min_membership = 0.3;
  /// A member moves to a module for which its p-value is so many times smaller; 0 moves none.
  double reassign_ratio = 1e-6;
  /// Modules merge if their eigengenes correlate above 1 less this.
  double merge_height = 0.15;
  /// In bytes; by default `allowed_memory()`.
  std::optional<Index> memory{};

  [[nodiscard]] NetworkOptions links() const { return {correlation, network}; }
};

struct Modules {
  /// Each feature's module, numbered from 1 by falling size, or 0.
  Indices labels{};
  /// Before pruning and merging.
  Indices cut_labels{};
  Dendrogram tree{};
  /// For each cohort. There are no trials if the power was given.
  std::vector<SoftPower> powers{};
  std::vector<Eigengenes> eigengenes{};

  [[nodiscard]] Index count() const { return std::ranges::max(labels); }
};

namespace detail {

/// The weakest over the cohorts; in an unsigned network, in either direction.
inline Matrix shared_membership(const std::vector<Features>& cohorts, const Indices& labels,
                                const ModuleOptions& options, const Run& run) {
  Matrix least;
  for (const Features& x : cohorts) {
    Matrix own = module_membership(x, eigengenes(x, labels, run), options.correlation, run);
    if (options.network == Network::unsigned_links) own = own.cwiseAbs();
    least = least.size() > 0 ? least.cwiseMin(own) : own;
  }
  return least;
}

/// The log of the two-sided p-value of a correlation, by Fisher's transformation.
inline double log_correlation_p(double r, Index samples) {
  const double z = std::atanh(std::min(std::abs(r), 1 - 1e-16)) *
                   std::sqrt(static_cast<double>(std::max<Index>(samples - 3, 0)));
  return z < 30 ? std::log(two_sided_normal_p(z))
                : -z * z / 2 - std::log(z * std::sqrt(std::numbers::pi / 2));
}

inline void check_cohorts(std::string_view where, const std::vector<Features>& cohorts) {
  check_at_least(where, "the number of cohorts", std::ssize(cohorts), 1);
  const Axis& first = cohorts.front().features();
  check_at_least(where, "the number of features", first.size(), 1);
  for (const Features& x : cohorts) {
    check_size(where, "features in a cohort", x.cols(), first.size());
    if (first.has_names() && x.features().has_names() && !first.same_names(x.features())) {
      fail(where, "the cohorts must have the same features, in the same order");
    }
  }
}

/// The 95th percentile of the links, from up to about a million of them.
inline double strong_link(const Similarity& overlap) {
  const Index stride = ceil_div(overlap.cols(), 1400);
  std::vector<double> links;
  for (Index j = 0; j < overlap.cols(); ++j) {
    for (Index i = j + 1 + j % stride; i < overlap.rows(); i += stride * stride) {
      links.push_back(overlap(i, j));
    }
  }
  return quantile(Numbers(links).values, 0.95);
}

}  // namespace detail

/// Drops modules without a core, lets weak members go, and moves those that clearly belong
/// elsewhere.
inline Indices prune_modules(const std::vector<Features>& cohorts, Indices labels,
                             const ModuleOptions& options = {}, const Run& run = {}) {
  detail::check_cohorts("prune_modules", cohorts);
  Matrix membership = detail::shared_membership(cohorts, labels, options, run);
  const std::vector<Indices> members = module_members(labels);
  for (Index m = 0; m < std::ssize(members); ++m) {
    const auto own = detail::pick<Vector>(membership.col(m), members[m]);
    const bool has_core =
        3 * (own.array() > options.core_membership).count() >= options.cut.min_size;
    const bool stays =
        has_core && (own.array() >= options.min_membership).count() >= options.cut.min_size;
    for (const Index j : members[m]) {
      labels[j] = stays && membership(j, m) >= options.min_membership ? m + 1 : 0;
    }
    if (!stays) membership.col(m).setConstant(-1);
  }
  const Index samples = std::ranges::min(cohorts, {}, &Features::rows).rows();
  for (Index j = 0; j < std::ssize(labels); ++j) {
    if (labels[j] == 0) continue;
    Index best = 0;
    const double gain = detail::log_correlation_p(membership.row(j).maxCoeff(&best), samples) -
                        detail::log_correlation_p(membership(j, labels[j] - 1), samples);
    if (gain < std::log(options.reassign_ratio)) labels[j] = best + 1;
  }
  return numbered_by_size(std::move(labels));
}

/// Merges modules whose eigengenes are close in every cohort, by average linkage, until none are.
inline Indices merge_modules(const std::vector<Features>& cohorts, Indices labels,
                             const ModuleOptions& options = {}, const Run& run = {}) {
  detail::check_cohorts("merge_modules", cohorts);
  labels = numbered_by_size(std::move(labels));
  for (Index count = std::ranges::max(labels); count > 1;) {
    Matrix closeness = Matrix::Ones(count, count);
    for (const Features& x : cohorts) {
      closeness =
          closeness.cwiseMin(correlations(eigengenes(x, labels, run).values, options.correlation));
    }
    const Indices groups = average_linkage(closeness.cast<float>()).cut(options.merge_height);
    for (Index& label : labels) label = label > 0 ? groups[label - 1] + 1 : 0;
    labels = numbered_by_size(std::move(labels));
    if (std::exchange(count, std::ranges::max(labels)) == std::ranges::max(labels)) break;
  }
  return labels;
}

/// The modules that hold in all cohorts, which have the same features in the same order. Each
/// cohort's overlaps are raised to the power that gives them the first one's 95th percentile, and
/// the weakest counts.
inline Modules consensus_modules(const std::vector<Features>& cohorts,
                                 const ModuleOptions& options = {}, const Run& run = {}) {
  constexpr std::string_view where = "modules";
  detail::check_cohorts(where, cohorts);
  detail::check_room(where, cohorts.front().cols(), (cohorts.size() > 1 ? 3 : 2) * sizeof(float),
                     options.memory ? static_cast<double>(*options.memory) : allowed_memory());
  detail::check_at_least(where, "min_size", options.cut.min_size, 2);
  detail::check_between(where, "depth", options.cut.depth, 0, 4);
  for (const double share : {options.core_membership, options.min_membership,
                             options.reassign_ratio, options.merge_height}) {
    detail::check_between(where, "a membership, the reassign_ratio or the merge_height", share, 0,
                          1);
  }
  Modules modules;
  Similarity overlap;
  double level = undefined;
  for (const Features& x : cohorts) {
    modules.powers.push_back(options.power ? SoftPower{.power = *options.power}
                                           : soft_power(x, options.links(), 0.85, run));
    Similarity own =
        topological_overlap(adjacency(x, modules.powers.back().power, options.links(), run), run);
    if (overlap.size() == 0) {
      if (cohorts.size() > 1) level = detail::strong_link(own);
      overlap = std::move(own);
    } else if (const auto power =
                   static_cast<float>(std::log(level) / std::log(detail::strong_link(own)));
               power > 0 && std::isfinite(power)) {
      overlap = overlap.array().min((power * own.array().log()).exp());
    } else {
      overlap = overlap.cwiseMin(own);
    }
  }
  Similarity copy = detail::square_matrix(overlap.cols());
  parallel_chunks(copy.cols(), 512, run.quiet(), [&](Index first, Index count) {
    copy.middleCols(first, count) = overlap.middleCols(first, count);
  });
  modules.tree = average_linkage(std::move(copy), run);
  modules.cut_labels = cut_tree(modules.tree, overlap, options.cut, run);
  modules.labels = merge_modules(cohorts, prune_modules(cohorts, modules.cut_labels, options, run),
                                 options, run);
  for (const Features& x : cohorts) {
    modules.eigengenes.push_back(eigengenes(x, modules.labels, run));
  }
  return modules;
}

/// All steps from correlation to merging, on all columns of `x`. NaN is a missing value.
inline Modules find_modules(const Features& x, const ModuleOptions& options = {},
                            const Run& run = {}) {
  return consensus_modules({x}, options, run);
}

/// Gives a column for each linear model, and then the covariates.
struct LinearColumns {
  std::vector<LinearModel> models{};
  Indices covariates{};

  [[nodiscard]] Features transform(const Features& x) const {
    Matrix values(x.rows(), std::ssize(models));
    Names names;
    for (const LinearModel& model : models) {
      // A missing value stays one, since the steps that follow may not need this column.
      auto column = values.col(std::ssize(names)).setConstant(model.intercept);
      for (Index k = 0; k < model.coefficients.size(); ++k) {
        column += model.coefficients[k] * x.column(model.columns[k]);
      }
      names.push_back(detail::concat("module ", names.size() + 1));
    }
    return with_covariates(Features(std::move(values)).with_feature_names(std::move(names)),
                           x.select_columns(covariates));
  }

  [[nodiscard]] Indices inputs(const Indices& outputs) const {
    Indices columns;
    for (const Index j : outputs) {
      std::ranges::copy(
          j < std::ssize(models) ? models[j].columns : Indices{covariates[j - models.size()]},
          std::back_inserter(columns));
    }
    return columns;
  }

  [[nodiscard]] Fields save() const {
    std::vector<Fields> parts(models.size());
    std::ranges::transform(models, parts.begin(), &LinearModel::save);
    return Fields("linear_columns").set("models", std::move(parts)).set("covariates", covariates);
  }

  static LinearColumns load(const Fields& fields, Index width) {
    LinearColumns columns{.covariates = fields.indices("covariates", width)};
    for (const Fields& part : fields.parts("models")) {
      columns.models.push_back(LinearModel::load(part, width));
    }
    return columns;
  }
};

/// Replaces the omics features by the eigengenes of their modules in the training samples.
struct ModuleEigengenes {
  ModuleOptions options{};

  [[nodiscard]] LinearColumns fit(const Features& x, const Run& run) const {
    const Indices omics = x.omics_columns();
    LinearColumns columns{.covariates = x.covariate_columns()};
    if (!omics.empty()) {
      columns.models =
          find_modules(x.select_columns(omics), options, run).eigengenes.front().models;
    }
    for (LinearModel& model : columns.models) model.columns = detail::pick(omics, model.columns);
    return columns;
  }
};

}  // namespace omicast
