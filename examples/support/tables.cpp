#include "support/tables.hpp"

#include <algorithm>
#include <omicast/io/classes.hpp>
#include <omicast/io/follow_up.hpp>
#include <omicast/io/join.hpp>
#include <omicast/io/table_scale.hpp>
#include <set>
#include <utility>

namespace support {
namespace {

using oc::Index;
using oc::detail::concat;
using oc::detail::fail;
using oc::detail::list_names;

void read_survival(Tables& tables, const StudyOptions& options, oc::Names& notes) {
  try {
    oc::io::FollowUp follow_up =
        oc::io::read_follow_up(tables.clinical, options.survival, tables.samples().names());
    tables.value = std::move(follow_up.time);
    tables.event = std::move(follow_up.event);
    notes.insert(notes.end(), follow_up.notes.begin(), follow_up.notes.end());
  } catch (const oc::io::UnclearStatus& error) {
    throw oc::InputError(concat(error.what(), " Say so with --event-label."));
  }
  oc::Indices known = oc::index_range(0, tables.value.size());
  std::erase_if(known, [&](Index i) { return !oc::is_defined(tables.value[i]); });
  if (known.empty()) {
    fail(tables.clinical.file(), "no sample has both a '", options.survival.time, "' and an '",
         options.survival.event, "'");
  }
  tables.keep_rows(known);
}

void read_classes(Tables& tables, const StudyOptions& options, oc::Names& notes) {
  keep_complete_rows(tables, options.class_column, notes);
  try {
    oc::io::Classes classes = oc::io::read_classes(
        tables.clinical, tables.clinical.column(options.class_column), options.positive);
    tables.value = std::move(classes.labels);
    tables.class_names = classes.names;
  } catch (const oc::InputError& error) {
    const bool has_barcodes = oc::io::parse_barcode(tables.samples().name(0)).has_value();
    throw oc::InputError(
        concat(error.what(), ", among the samples with features.",
               options.positive.empty() &&
                       std::string_view(error.what()).find("positive one") != std::string_view::npos
                   ? " --positive names the positive class."
                   : "",
               has_barcodes && !options.keep_normals
                   ? " Normal tissue is left out unless --keep-normals is given."
                   : ""));
  }
}

void derive_trait(Tables& tables, const StudyOptions& options, oc::Names& notes) {
  tables.value = options.derive_trait(tables.clinical);
  oc::Indices missing = oc::index_range(0, tables.value.size());
  std::erase_if(missing, [&](Index i) { return oc::is_defined(tables.value[i]); });
  if (missing.empty()) return;
  if (std::ssize(missing) == tables.value.size()) {
    fail(tables.clinical.file(), "no sample has all that ", options.trait, " follows from");
  }
  notes.push_back(oc::detail::missing_note(tables.clinical, options.trait,
                                           tables.samples().select(missing).names()));
  tables.keep_rows(oc::complement(missing, tables.value.size()));
}

bool speaks_of_follow_up(const std::string& heading) {
  return std::ranges::any_of(oc::io::words_of(heading), [](const std::string& word) {
    return word.ends_with("time") || word.find("follow") != std::string::npos ||
           oc::detail::is_one_of(
               word,
               {"fu",       "vital",  "contact", "cens",    "cnsr",       "censor", "surv",
                "days",     "months", "years",   "event",   "status",     "fustat", "censored",
                "survival", "death",  "dead",    "relapse", "recurrence", "os",     "dss",
                "dfs",      "dfi",    "pfs",     "pfi",     "rfs"});
  });
}

/// A table with its samples in rows may hold the outcome too, which a model would gladly pick.
void leave_out_clinical_columns(Tables& tables, const StudyOptions& options, oc::Names& notes) {
  const oc::io::ClinicalTable& clinical = tables.clinical;
  oc::Indices used;
  oc::Names names = options.columns();
  names.insert(names.end(), options.compared.begin(), options.compared.end());
  names.insert(names.end(), options.other_traits.begin(), options.other_traits.end());
  for (const std::string& name : names) {
    for (const Index column : clinical.columns_named(name)) used.push_back(column);
  }
  for (auto& [file, x, own_notes] : tables.blocks) {
    std::error_code unknown;
    const bool is_same_file = std::filesystem::equivalent(file, clinical.file(), unknown);
    const oc::Indices namesakes = oc::io::match_names(clinical.header(), x.features().names());
    oc::Indices copies;
    for (Index column = 0; column < std::ssize(namesakes); ++column) {
      if (namesakes[column] == oc::Axis::absent) continue;
      // A gene may be named like a clinical column, as ERG is, but then has other values.
      const bool is_used = std::ranges::count(used, column) > 0;
      if (speaks_of_follow_up(clinical.header()[column]) || (is_used && is_same_file) ||
          ((is_used || !is_same_file) &&
           oc::io::has_values(clinical, column, x.column(namesakes[column])))) {
        copies.push_back(namesakes[column]);
      }
    }
    if (copies.empty()) continue;
    notes.push_back(concat(file, ": left out ", list_names(x.features().select(copies).names(), 20),
                           ", which are clinical columns."));
    x = x.select_columns(oc::complement(copies, x.cols()));
  }
}

}  // namespace

void Tables::keep_rows(const oc::Indices& rows) {
  for (oc::io::FeatureTable& block : blocks) block.values = block.values.select_rows(rows);
  clinical = clinical.select_rows(rows);
  for (oc::Vector* values : {&value, &event}) {
    if (values->size() > 0) *values = oc::detail::pick(*values, rows);
  }
}

Tables read_tables(const oc::Names& files, const std::string& clinical_file, const Tables* training,
                   const StudyOptions& options, oc::Names& notes, const oc::Run& run) {
  const oc::io::ClinicalTable clinical(clinical_file);
  for (const std::string& name : options.columns()) (void)clinical.column(name);
  std::vector<oc::io::NumberTable> read;
  for (std::size_t b = 0; b < files.size(); ++b) {
    const TableRequest request{files[b], b, clinical,
                               training != nullptr ? &training->blocks[b].values : nullptr};
    const auto made = options.make_table ? options.make_table(request, notes) : std::nullopt;
    read.push_back(made ? *made : oc::io::read_number_table(files[b], run));
  }
  auto [blocks, joined, join_notes] = oc::io::join_samples(
      read, clinical, run,
      options.keep_normals ? oc::io::Normals::keep : oc::io::Normals::leave_out);
  notes.insert(notes.end(), join_notes.begin(), join_notes.end());

  Tables tables{{}, std::move(joined)};
  for (std::size_t b = 0; b < files.size(); ++b) tables.blocks.push_back({files[b], blocks[b]});
  leave_out_clinical_columns(tables, options, notes);
  if (!options.class_column.empty()) {
    read_classes(tables, options, notes);
  } else if (options.trait.empty()) {
    read_survival(tables, options, notes);
  } else if (options.derive_trait) {
    derive_trait(tables, options, notes);
  } else {
    keep_complete_rows(tables, options.trait, notes);
    tables.value = tables.clinical.numbers(clinical.column(options.trait));
  }
  for (const std::string& name : options.covariates) keep_complete_rows(tables, name, notes);
  return tables;
}

void keep_complete_rows(Tables& tables, const std::string& column, oc::Names& notes) {
  const oc::io::ClinicalTable& clinical = tables.clinical;
  const Index j = clinical.column(column);
  oc::Indices missing = oc::index_range(0, clinical.rows());
  std::erase_if(missing, [&](Index row) { return clinical.is_present(row, j); });
  if (missing.empty()) return;
  if (std::ssize(missing) == clinical.rows()) {
    fail(clinical.file(), "column '", column, "' has no values");
  }
  notes.push_back(
      oc::detail::missing_note(clinical, column, tables.samples().select(missing).names()));
  tables.keep_rows(oc::complement(missing, clinical.rows()));
}

void keep_shared_features(Tables& training, const std::vector<Tables>& others, oc::Names& notes) {
  for (std::size_t b = 0; b < training.blocks.size(); ++b) {
    auto& [file, block, own_notes] = training.blocks[b];
    const Index before = block.cols();
    for (const Tables& other : others) {
      const oc::Features shared =
          oc::io::features_among(other.blocks[b].values, block.features().names());
      if (shared.cols() == 0) {
        fail(other.blocks[b].file, "it has no features in common with ", file);
      }
      block = block.select_named(shared.features().names());
    }
    if (block.cols() == before) continue;
    notes.push_back(concat(file, ": kept the ", block.cols(), " of ", before,
                           " features that every cohort has."));
  }
}

void keep_training_features(Tables& tables, const Tables& training) {
  for (std::size_t b = 0; b < tables.blocks.size(); ++b) {
    auto& [file, x, own_notes] = tables.blocks[b];
    x = oc::io::features_among(x, training.blocks[b].values.features().names());
    if (x.cols() == 0) fail(file, "it has no features in common with ", training.blocks[b].file);
  }
}

void check_gaps(Tables& tables, bool impute, double least_share, oc::Names& notes) {
  std::set<Index> thin_samples;
  for (auto& [file, x, own_notes] : tables.blocks) {
    oc::Vector gaps = oc::Vector::Zero(x.rows());
    oc::Indices thin;
    for (Index j = 0; j < x.cols(); ++j) {
      const oc::Vector missing = x.column(j).array().isNaN().cast<double>();
      if (Index first = 0; !impute && missing.maxCoeff(&first) > 0) {
        fail(file, "the value of feature ", x.features().describe(j), " in sample ",
             x.samples().describe(first),
             " is missing (NA, NaN or empty); --impute fills such gaps");
      }
      if (1 - missing.mean() <= least_share) {
        thin.push_back(j);
      } else {
        gaps += missing;
      }
    }
    if (gaps.sum() == 0 && thin.empty()) continue;
    x = x.select_columns(oc::complement(thin, x.cols()));
    if (x.cols() == 0) fail(file, "none of its features has enough values");
    for (Index i = 0; i < x.rows(); ++i) {
      if (2 * gaps[i] > static_cast<double>(x.cols())) thin_samples.insert(i);
    }
    notes.push_back(concat(file, ": ", static_cast<Index>(gaps.sum()), " of ", x.rows() * x.cols(),
                           " values are imputed",
                           thin.empty() ? "."
                                        : concat(", and ", thin.size(),
                                                 " features with too few values are left out.")));
  }
  if (thin_samples.empty()) return;
  const oc::Indices rows(thin_samples.begin(), thin_samples.end());
  notes.push_back(concat("Left out ", rows.size(), " samples that lack most values of a table: ",
                         list_names(tables.samples().select(rows).names(), 3), "."));
  tables.keep_rows(oc::complement(rows, tables.samples().size()));
}

}  // namespace support
