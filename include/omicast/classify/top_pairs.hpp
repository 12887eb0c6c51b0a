#pragma once

#include <algorithm>
#include <cstdint>
#include <omicast/classify/detail/pair_folds.hpp>
#include <omicast/workflow/fit.hpp>
#include <omicast/workflow/linear_model.hpp>
#include <omicast/workflow/tune_after.hpp>
#include <utility>
#include <vector>

/// Top-scoring pairs (Geman et al. 2004): two features whose order within a sample tells its class.
namespace omicast {

/// Two columns, of which `low` is more often the lower one in class 1 than in class 0.
struct FeaturePair {
  Index low = 0;
  Index high = 0;
  /// By how much more often, from 0 to 1. A tie counts half.
  double score = undefined;
  /// The classes' difference in the mean gap of the two ranks, which decides between equal scores
  /// (Tan et al. 2005). After that the earlier columns win.
  double rank_gap = undefined;

  bool operator==(const FeaturePair&) const = default;
};

using FeaturePairs = std::vector<FeaturePair>;

namespace detail {

inline FeaturePairs feature_pairs(const std::vector<PairCandidate>& found, const Indices& columns,
                                  double full_score) {
  FeaturePairs pairs;
  pairs.reserve(found.size());
  for (const auto& [lead, gap, u, v] : found) {
    pairs.push_back({columns[lead > 0 ? u : v], columns[lead > 0 ? v : u],
                     static_cast<double>(std::abs(lead)) / full_score,
                     static_cast<double>(gap) / full_score});
  }
  return pairs;
}

inline PairRanks checked_ranks(const Features& x, const Binary& y, Index count, const Run& run) {
  constexpr std::string_view where = "top_pairs";
  constexpr Index most_features = 1'000'000;
  check_classes(where, x, y, 1);
  check_between(where, "count", static_cast<double>(count), 1, most_features);
  if (x.cols() > most_features) {
    fail(where, "x has ", x.cols(), " features, and the limit is ", most_features,
         "; screen them first");
  }
  return {where, x.select_columns(x.omics_columns()), y, run};
}

}  // namespace detail

/// The best `count` pairs of omics features that share none, best first. They are fewer if no more
/// score above 0.
inline FeaturePairs top_pairs(const Features& x, const Binary& y, Index count = 1,
                              const Run& run = {}) {
  const detail::PairRanks ranks = detail::checked_ranks(x, y, count, run);
  return detail::feature_pairs(detail::PairScanner(ranks).best(count, run), x.omics_columns(),
                               ranks.full_score());
}

/// `top_pairs` of the training samples of each split, for little more than the price of one.
inline std::vector<FeaturePairs> top_pairs(const Features& x, const Binary& y, const Splits& splits,
                                           Index count = 1, const Run& run = {}) {
  const detail::PairRanks ranks = detail::checked_ranks(x, y, count, run);
  detail::check_splits("top_pairs", splits, y.groups());
  std::vector<detail::PairFold> folds;
  folds.reserve(splits.size());
  for (const Split& split : splits) folds.emplace_back(ranks, split);
  const std::optional<detail::PairMasks> masks = detail::contenders(ranks, folds, count, run);
  const Indices columns = x.omics_columns();
  std::vector<FeaturePairs> pairs(splits.size());
  parallel_for(std::ssize(splits), run, [&](Index s, const Run& own) {
    if (masks) {
      pairs[s] =
          detail::feature_pairs(folds[s].best(*masks, count), columns, folds[s].full_score());
    } else {
      const Indices rows = complement(splits[s].test, y.size());
      pairs[s] = top_pairs(x.select_rows(rows), y.select_rows(rows), count, own);
    }
  });
  return pairs;
}

enum class PairForm : std::uint8_t {
  /// One column, "low < high": 1, 0, or one half for a tie. It survives any rising change of a
  /// sample's values.
  indicator,
  /// The two features as they are.
  values,
};

/// Gives the pairs, best first, and then the covariates.
struct PairColumns {
  FeaturePairs pairs{};
  PairForm form = PairForm::indicator;
  Indices covariates{};

  [[nodiscard]] Features transform(const Features& x) const {
    const Features passed = x.select_columns(covariates);
    if (form == PairForm::values) return with_covariates(x.select_columns(members()), passed);
    Matrix indicators(x.rows(), std::ssize(pairs));
    Names names;
    for (const FeaturePair& pair : pairs) {
      const Eigen::ArrayXd lead = x.column(pair.high) - x.column(pair.low);
      // A missing value stays one, since the steps that follow may not need this pair.
      indicators.col(std::ssize(names)) = lead.isFinite().select((lead.sign() + 1) / 2, undefined);
      names.push_back(x.features().name(pair.low) + " < " + x.features().name(pair.high));
    }
    return with_covariates(Features(std::move(indicators)).with_feature_names(std::move(names)),
                           passed);
  }

  /// Each pair's low and then its high column.
  [[nodiscard]] Indices members() const {
    Indices columns;
    for (const FeaturePair& pair : pairs) columns.insert(columns.end(), {pair.low, pair.high});
    return columns;
  }

  [[nodiscard]] Indices inputs(const Indices& outputs) const {
    const Indices paired = members();
    const Index each = form == PairForm::values ? 1 : 2;
    Indices columns;
    for (const Index j : outputs) {
      if (each * j < std::ssize(paired)) {
        columns.insert(columns.end(), paired.begin() + each * j, paired.begin() + each * (j + 1));
      } else {
        columns.push_back(covariates[j - std::ssize(paired) / each]);
      }
    }
    return columns;
  }

  [[nodiscard]] Fields save() const {
    Indices columns = members();
    if (form == PairForm::indicator) {
      return Fields("pair_order").set("pairs", columns).set("covariates", covariates);
    }
    columns.insert(columns.end(), covariates.begin(), covariates.end());
    return Fields("selection").set("columns", columns);
  }

  static PairColumns load(const Fields& fields, Index width) {
    const Indices paired = fields.indices("pairs", width);
    if (paired.size() % 2 != 0) Fields::refuse("pairs", "must hold two columns for each pair");
    PairColumns model{.covariates = fields.indices("covariates", width)};
    for (std::size_t k = 0; k < paired.size(); k += 2) {
      model.pairs.push_back({paired[k], paired[k + 1]});
    }
    return model;
  }
};

/// `top_pairs` as a step. Cross-validating a pipeline that starts with it takes one shared scan.
struct TopPairs {
  Index count = 1;
  PairForm form = PairForm::indicator;

  [[nodiscard]] PairColumns fit(const Features& x, const Binary& y, const Run& run) const {
    return {top_pairs(x, y, count, run), form, x.covariate_columns()};
  }

  [[nodiscard]] std::vector<PairColumns> fit_folds(const Features& x, const Binary& y,
                                                   const Splits& splits, const Run& run) const {
    const Indices covariates = x.covariate_columns();
    std::vector<PairColumns> models;
    for (FeaturePairs& pairs : top_pairs(x, y, splits, count, run)) {
      models.push_back({std::move(pairs), form, covariates});
    }
    return models;
  }
};

/// Scores a sample by the mean of its first omics columns. On pair indicators that is the share of
/// votes for class 1, and one half if there are none.
struct Vote {
  Index voters = no_limit;

  [[nodiscard]] LinearModel fit(const Features& x, const Run& /*run*/) const {
    detail::check_at_least("Vote", "voters", voters, 1);
    Indices columns = x.omics_columns();
    columns.resize(std::min(voters, std::ssize(columns)));
    if (columns.empty()) return {.intercept = 0.5};
    return {0, columns,
            Vector::Constant(std::ssize(columns), 1 / static_cast<double>(columns.size()))};
  }
};

/// The k-TSP classifier (Tan et al. 2005): the vote of an odd number of pairs, as many as
/// cross-validation finds best. It passes over covariates.
inline TuneAfter<TopPairs, Vote> k_top_pairs(Index most = 9, KFold folds = {}) {
  TuneAfter<TopPairs, Vote> recipe{.first = {most}, .folds = folds};
  for (Index voters = 1; voters <= most; voters += 2) recipe.candidates.push_back({voters});
  return recipe;
}

}  // namespace omicast
