#pragma once

#include <algorithm>
#include <omicast/io/feature_table.hpp>
#include <omicast/io/name_index.hpp>
#include <omicast/preprocess/align.hpp>
#include <omicast/preprocess/log_scale.hpp>
#include <optional>
#include <string>
#include <utility>

namespace omicast::io {

/// A new cohort that is not on the training cohort's scale, and would need aligning.
class ScaleMismatch : public InputError {
 public:
  using InputError::InputError;
};

/// How a training table was brought to the scale that is modelled, and where its features lay.
struct TableScale {
  std::string name{};
  Scale scale = Scale::log;
  /// Whether most of its counts were whole numbers.
  bool whole_counts = false;
  /// Absent for values that are modelled as they are.
  std::optional<Fitted<AnyTransformerModel>> normalization{};
  /// After normalisation.
  CohortProfile profile{};
};

/// Those features of `x` that are among `names`, under those names and in their order.
inline Features features_among(const Features& x, const Names& names) {
  const Indices found = match_names(names, x.features().names());
  Indices columns;
  Names kept;
  for (Index k = 0; k < std::ssize(names); ++k) {
    if (found[k] == Axis::absent) continue;
    columns.push_back(found[k]);
    kept.push_back(names[k]);
  }
  return x.select_columns(columns).with_feature_names(std::move(kept));
}

}  // namespace omicast::io

namespace omicast::detail {

/// Logs of amounts stay below this, and whole tables of amounts do not.
inline constexpr double largest_log = 50;

inline bool seems_logged(const Features& x) {
  constexpr Index whole_table = 100;
  const ValueSurvey values = survey_values(x, {});
  return values.has_negatives || (x.cols() >= whole_table && values.largest < largest_log);
}

/// For a cohort that will be aligned, any sensible log scale will do.
inline Features own_log_scale(const io::FeatureTable& table, Scale scale, Names& notes,
                              const Run& run) {
  if (scale == Scale::log) return table.values;
  const bool counts = scale == Scale::counts;
  notes.push_back(concat(table.file, ": taken as ", counts ? "counts" : "unlogged values",
                         " and logged, to be aligned with the training cohort."));
  return counts ? Tmm{}.fit(table.values, run).transform(table.values)
                : Log2{}.fit(table.values, run).transform(table.values);
}

}  // namespace omicast::detail

namespace omicast::io {

/// A new table as the training table was modelled, cut to the profile's features that it has. A
/// table of another kind, such as logs for counts, passes only if it `will_be_aligned`.
inline Features normalize_like(const TableScale& training, const FeatureTable& table,
                               bool will_be_aligned, Names& notes, const Run& run = {}) {
  const Names wanted = training.profile.names.names();
  if (!training.normalization) {
    const bool was_logged = std::ranges::none_of(
        training.profile.features,
        [](const auto& feature) { return std::abs(feature.mean) > detail::largest_log; });
    const Scale own = will_be_aligned && was_logged ? guess_scale(table.values, run) : Scale::log;
    return features_among(detail::own_log_scale(table, own, notes, run), wanted);
  }

  const Fitted<AnyTransformerModel>& normalization = *training.normalization;
  const Axis& trained_on = normalization.trained_on();
  const Features x = features_among(table.values, trained_on.names());
  const Indices columns = x.features().find(trained_on.names());
  const Indices background = detail::pick(columns, normalization.model().background());
  const Index lacking = std::ranges::count(background, Axis::absent);
  const bool logged = detail::seems_logged(x);
  if (logged || 2 * lacking > std::ssize(background)) {
    const std::string problem =
        logged ? "its values seem to be already logged, and the model was trained on unlogged ones"
               : detail::concat("it has only ", std::ssize(background) - lacking, " of the ",
                                background.size(), " features from which library sizes are found");
    if (!will_be_aligned) throw ScaleMismatch(detail::concat(table.file, ": ", problem));
    notes.push_back(detail::concat(table.file, ": ", problem, ", so it is not normalised."));
    return features_among(
        detail::own_log_scale(table, logged ? Scale::log : Scale::linear, notes, run), wanted);
  }
  if (lacking > 0) {
    notes.push_back(detail::concat(table.file, ": library sizes rest on the ",
                                   std::ssize(background) - lacking, " of ", background.size(),
                                   " training features that it has."));
  }
  return normalization.transform(x.arranged_as(trained_on, columns))
      .select_named(features_among(x, wanted).features().names());
}

/// Refuses a cohort's numeric covariates if they seem to be in another unit than in training.
inline void check_covariate_units(std::string_view where, const Features& covariates,
                                  const CohortProfile& training) {
  constexpr double far = 8;
  constexpr double another_unit = 5;
  const Indices match = training.names.find(covariates.features().names());
  for (Index j = 0; j < covariates.cols(); ++j) {
    if (match[j] == Axis::absent) continue;
    const CohortProfile::Feature& known = training.features[match[j]];
    const double own = median(defined_values(covariates.column(j)));
    const bool is_indicator = detail::is_zero_or_one(own) && known.mean <= 1;
    // A ratio says something only of an amount that keeps well away from 0, such as age.
    const bool ratio_is_off = known.median > 2 * known.sd && (own > another_unit * known.median ||
                                                              own < known.median / another_unit);
    const bool is_off = ratio_is_off || std::abs(own - known.median) > far * known.sd;
    if (is_indicator || known.sd == 0 || !is_off) {
      continue;
    }
    detail::fail(where, "the covariate ", covariates.features().describe(j), " is at ", own,
                 ", and was at ", known.median, " in training; is it in another unit?");
  }
}

/// A normalised table, moved to the training medians and MADs.
inline Features aligned(const TableScale& training, const FeatureTable& table, Names& notes,
                        const Run& run = {}) {
  if (table.values.rows() < fewest_samples_to_align) {
    detail::fail(table.file, table.values.rows(), " samples are too few to align, which takes ",
                 fewest_samples_to_align);
  }
  if (std::ranges::none_of(training.profile.features, is_defined, &CohortProfile::Feature::mean)) {
    detail::fail(table.file, "the model holds nothing to align it with");
  }
  notes.push_back(table.file + ": each feature was moved to its training median and MAD.");
  return align(table.values, training.profile, run);
}

}  // namespace omicast::io
