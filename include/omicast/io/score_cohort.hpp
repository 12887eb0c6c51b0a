#pragma once

#include <algorithm>
#include <iomanip>
#include <omicast/io/detail/scoring_tables.hpp>
#include <omicast/preprocess/scale_check.hpp>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace omicast::io {

struct ScoringOptions {
  /// The share of the signature that a patient may lack. What is lacking counts as the training
  /// mean.
  double allow_missing = 0;
  /// Moves each feature to its training median and MAD. It takes a cohort of like patients.
  bool align = false;
  /// Scores values however far they lie from those of training.
  bool trust_scale = false;
};

struct CohortScores {
  Names samples{};
  Vector scores{};
  /// How many of the signature's features each sample lacks.
  Vector missing{};
  /// The samples with values so far from all of training that their scores mean little.
  std::set<Index> doubtful{};
  Names notes{};
};

/// More of the signature is missing than was allowed.
class MissingFeatures : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace omicast::io

namespace omicast::detail {

inline std::string rounded(double value) { return concat(std::setprecision(3), value); }

/// Fractions in place of whole counts are per million or per kilobase, which TMM does not undo.
inline void check_counts(const io::FeatureTable& table, const io::TableScale& training,
                         const Run& run) {
  if (!training.whole_counts) return;
  const ValueSurvey values = survey_values(table.values, run);
  if (values.whole_share > 0.1 || values.has_negatives || values.largest < largest_log) return;
  throw io::ScaleMismatch(
      table.file +
      ": its values are fractions, as TPM and FPKM are, and the model was trained on counts");
}

inline void check_scale(const io::FeatureTable& table, const CohortProfile& training,
                        io::CohortScores& result, const Run& run) {
  const ScaleCheck check = compare_scale(table.values, training, run);
  if (check.features == 0) {
    result.notes.push_back(table.file + ": the model holds nothing to check its scale against.");
  } else if (check.differs) {
    const Index j = check.example;
    const auto& known =
        training.features[training.names.find({table.values.features().name(j)}).front()];
    throw io::ScaleMismatch(concat(
        table.file, ": it is not on the scale of the training cohort. A typical feature lies ",
        rounded(check.shift), " standard deviations from its training median",
        is_defined(check.spread)
            ? concat(" and spreads ", rounded(check.spread), " times as widely")
            : "",
        is_defined(check.slope)
            ? concat(", and the levels of features differ ", rounded(check.slope), " times as much")
            : "",
        "; ", table.values.features().describe(j), " is at ",
        rounded(median(defined_values(table.values.column(j)))), ", and was at ",
        rounded(known.median)));
  } else if (!check.outliers.empty()) {
    result.doubtful.insert(check.outliers.begin(), check.outliers.end());
    result.notes.push_back(
        concat(table.file, ": ", check.outliers.size(),
               " samples are so unlike all training samples that their scores are doubtful: ",
               list_names(table.values.samples().select(check.outliers).names(), 20), "."));
  }
}

inline bool is_complete(const io::ModelTable& wanted, const Features& x) {
  const Names names =
      wanted.profile.names.select(index_range(0, std::ssize(wanted.inputs))).names();
  return x.features().missing(names).empty() && !x.select_named(names).to_matrix().hasNaN();
}

inline void check_order(const io::FeatureTable& table, const CohortProfile& training,
                        const Run& run) {
  if (keeps_order(table.values, training, run)) return;
  throw io::ScaleMismatch(
      table.file +
      ": the model compares features within a sample, and here the features that were high in "
      "training are not the high ones; one of the cohorts may be centred gene by gene");
}

/// Finds single values, such as -999, that would decide a score by themselves.
inline void check_extremes(const Features& x, const CohortProfile& training,
                           io::CohortScores& result) {
  constexpr double absurd = 25;
  constexpr Index most_named = 20;
  Index count = 0;
  std::string text;
  const Indices match = training.names.find(x.features().names());
  for (Index j = 0; j < x.cols(); ++j) {
    const CohortProfile::Feature& known = training.features[match[j]];
    const Vector values = x.column(j);
    for (Index i = 0; i < x.rows() && known.sd > 0; ++i) {
      if (std::isnan(values[i]) || std::abs(values[i] - known.mean) <= absurd * known.sd) continue;
      result.doubtful.insert(i);
      if (count++ >= most_named) continue;
      text += concat(text.empty() ? "" : ", ", x.features().describe(j), " is ", rounded(values[i]),
                     " in '", result.samples[i], "'");
    }
  }
  if (count == 0) return;
  result.notes.push_back(concat(
      count, " values lie over ", absurd,
      " standard deviations from their training means, which makes their scores doubtful: ", text,
      "."));
}

/// The coded covariates, in the order of their profile. Samples that lack one are an error.
inline Features scoring_covariates(const io::ScoringModel& model, const io::ClinicalTable& clinical,
                                   const Names& samples) {
  const Axis wanted =
      model.covariates.profile.names.select(index_range(0, std::ssize(model.covariates.inputs)));
  Features x = model.coding.encode(clinical).select_named(wanted.names());
  for (Index j = 0; j < x.cols(); ++j) {
    const Vector values = x.column(j);
    Names lacking;
    for (Index i = 0; i < values.size(); ++i) {
      if (!is_defined(values[i])) lacking.push_back(samples[i]);
    }
    if (lacking.empty()) continue;
    fail(clinical.file(), "the covariate ", x.features().describe(j), " is missing for ",
         list_names(lacking, 20), "; complete or remove these rows");
  }
  return x;
}

inline void report_respellings(const io::FeatureTable& table, const io::ModelTable& model,
                               Names& notes) {
  const Names wanted = model.profile.names.select(index_range(0, std::ssize(model.inputs))).names();
  const Names given = table.values.features().names();
  const Indices found = io::match_names(wanted, given);
  Indices others = index_range(0, std::ssize(wanted));
  std::erase_if(others,
                [&](Index k) { return found[k] == Axis::absent || given[found[k]] == wanted[k]; });
  if (others.empty()) return;
  notes.push_back(concat(table.file, ": ", others.size(),
                         " of the signature's features are spelled otherwise, such as '",
                         given[found[others[0]]], "' for '", wanted[others[0]], "'."));
}

inline void check_tables(const io::ScoringModel& model, const std::vector<ChosenTable>& chosen,
                         const CohortTables& cohort, const std::vector<Features>& parts,
                         const io::ScoringOptions& options, io::CohortScores& result,
                         const Run& run) {
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    const CohortProfile& profile = chosen[k].wanted->profile;
    if (model.by_order) {
      check_order(cohort.tables[k], profile, run);
      continue;
    }
    // Contigs are there or not, so that one patient's levels say little of a scale.
    if (model.kmers && result.missing.size() < fewest_samples_to_align) {
      result.notes.push_back(cohort.tables[k].file +
                             ": too few samples to check the scale of their contigs.");
    } else if (!options.align) {
      check_scale(cohort.tables[k], profile, result, run);
    }
    check_extremes(parts[k], profile, result);
  }
  if (model.by_order && !options.align && result.missing.sum() > 0) {
    // A training mean can stand in only on the training scale.
    check_scale(cohort.tables.front(), chosen.front().wanted->profile, result, run);
  }
}

/// The model's features as they stand, before any is filled in.
class SignatureValues {
 public:
  /// `x` has the features of the table's profile that the cohort has.
  void add(const io::ModelTable& table, const io::FeatureTable& given) {
    const Axis wanted = table.profile.names.select(index_range(0, std::ssize(table.inputs)));
    const Features x =
        given.values.arranged_as(wanted, given.values.features().find(wanted.names()));
    const Names absent = given.values.features().missing(wanted.names());
    absent_.insert(absent_.end(), absent.begin(), absent.end());
    if (!absent.empty()) files_ += (files_.empty() ? "" : ", ") + given.file;
    parts_.push_back(x);
    filled_.push_back(fill_gaps(x, table.profile));
  }

  /// How many each sample lacks, if that is allowed.
  Vector count_missing(double allowed, double allowed_gaps, Names& notes) const {
    const Features x = Features::join(parts_);
    const auto size = static_cast<double>(x.cols());
    const auto is_too_many = [&](double count, double share) {
      return count > share * size + 1e-9;
    };
    const std::string lacking =
        concat(files_, ": it lacks ", absent_.size(), " of the signature's ", x.cols(),
               " features: ", list_names(absent_, 100));
    if (is_too_many(static_cast<double>(absent_.size()), allowed)) {
      throw io::MissingFeatures(lacking);
    }
    if (!absent_.empty()) notes.push_back(lacking + ". They count as their training means.");

    Vector missing = Vector::Zero(x.rows());
    for (Index j = 0; j < x.cols(); ++j) {
      missing += x.column(j).array().isNaN().cast<double>().matrix();
    }
    Index worst = 0;
    if (is_too_many(missing.maxCoeff(&worst), std::max(allowed, allowed_gaps))) {
      const Vector values = transposed(x.select_rows({worst}));
      Names names;
      for (Index j = 0; j < x.cols(); ++j) {
        if (!is_defined(values[j])) names.push_back(x.features().name(j));
      }
      throw io::MissingFeatures(concat("sample ", x.samples().describe(worst), " has no value for ",
                                       names.size(), " of the signature's ", x.cols(),
                                       " features: ", list_names(names, 100)));
    }
    if (const double gaps = missing.sum() - static_cast<double>(absent_.size() * x.rows());
        gaps > 0) {
      notes.push_back(concat(gaps, " missing values count as their training means."));
    }
    return missing;
  }

  [[nodiscard]] const std::vector<Features>& filled() const { return filled_; }

 private:
  std::vector<Features> parts_;
  std::vector<Features> filled_;
  Names absent_;
  std::string files_;
};

}  // namespace omicast::detail

namespace omicast::io {

/// Scores a cohort, or one patient, from tables with their features in any order and on either
/// side. `clinical` is needed if the model has covariates.
inline CohortScores score_cohort(const ScoringModel& model, const std::vector<NumberTable>& tables,
                                 const std::optional<ClinicalTable>& clinical = {},
                                 const ScoringOptions& options = {}, const Run& run = {}) {
  constexpr std::string_view where = "score_cohort";
  detail::check_at_least(where, "the number of tables", std::ssize(tables), 1);
  detail::check_between(where, "allow_missing", options.allow_missing, 0, 1);
  const bool has_covariates = !model.covariates.inputs.empty();
  if (has_covariates && !clinical) {
    detail::fail(where, "the model needs a clinical table with the columns ",
                 detail::list_names(model.coding.columns()));
  }
  const std::vector<detail::ChosenTable> chosen = detail::choose_tables(model, tables);
  if (chosen.empty() && !has_covariates) {
    detail::fail(where, "the model uses no feature of any table");
  }
  CohortScores result;
  detail::CohortTables cohort{.clinical = clinical};
  if (!chosen.empty()) {
    cohort = detail::join_chosen(chosen, clinical, result.notes, run);
    result.samples = cohort.tables.front().values.samples().names();
  } else if (clinical) {
    result.samples = clinical->texts(0);
    result.notes.push_back("The model uses only covariates, so every row of " + clinical->file() +
                           " is scored, under its first cell.");
  }

  detail::SignatureValues signature;
  Indices inputs;
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    const ModelTable& wanted = *chosen[k].wanted;
    FeatureTable& table = cohort.tables[k];
    if (!options.align && !options.trust_scale) detail::check_counts(table, wanted, run);
    detail::report_respellings(table, wanted, result.notes);
    table.values = normalize_like(wanted, table, options.align, result.notes, run);
    // Aligning would change the order, and is needed only to fill gaps.
    const bool needs_no_scale = model.by_order && detail::is_complete(wanted, table.values);
    if (options.align && !needs_no_scale) table.values = aligned(wanted, table, result.notes, run);
    signature.add(wanted, table);
    inputs.insert(inputs.end(), wanted.inputs.begin(), wanted.inputs.end());
  }
  result.missing = chosen.empty() ? Vector::Zero(std::ssize(result.samples))
                                  : signature.count_missing(options.allow_missing, model.gap_share,
                                                            result.notes);
  std::vector<Features> parts = signature.filled();
  if (!options.trust_scale) {
    detail::check_tables(model, chosen, cohort, parts, options, result, run);
  }
  if (has_covariates && cohort.clinical) {
    parts.push_back(detail::scoring_covariates(model, *cohort.clinical, result.samples));
    if (!options.trust_scale) {
      check_covariate_units(cohort.clinical->file(), parts.back(), model.covariates.profile);
      detail::check_extremes(parts.back(), model.covariates.profile, result);
    }
    inputs.insert(inputs.end(), model.covariates.inputs.begin(), model.covariates.inputs.end());
  }
  Indices columns(model.model.trained_on().size(), Axis::absent);
  for (Index k = 0; k < std::ssize(inputs); ++k) columns[inputs[k]] = k;
  result.scores =
      model.model.predict(Features::join(parts).arranged_as(model.model.trained_on(), columns));
  detail::check_finite(where, "the scores", result.scores);
  return result;
}

}  // namespace omicast::io
