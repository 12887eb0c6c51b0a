#include "support/tables.hpp"

#include <algorithm>
#include <omicast/io/join.hpp>
#include <utility>

namespace support {

using oc::Index;
using oc::detail::concat;
using oc::detail::fail;
using oc::detail::list_names;

Tables read_tables(const oc::Names& files, const std::string& clinical_file,
                   const oc::Names& columns, oc::Names& notes, const oc::Run& run) {
  const oc::io::ClinicalTable clinical(clinical_file);
  oc::Indices needed;
  for (const std::string& name : columns) {
    if (!name.empty()) needed.push_back(clinical.column(name));
  }
  std::vector<oc::io::FeatureTable> read;
  for (const std::string& file : files) read.push_back(oc::io::read_feature_table(file, run));
  auto [blocks, joined, join_notes] = oc::io::join_samples(read, clinical);
  notes.insert(notes.end(), join_notes.begin(), join_notes.end());

  Tables tables{files, std::move(blocks), std::move(joined)};
  for (const Index column : needed) {
    oc::Indices missing;
    for (Index row = 0; row < tables.clinical.rows(); ++row) {
      if (!tables.clinical.is_present(row, column)) missing.push_back(row);
    }
    if (missing.empty()) continue;
    const std::string& name = clinical.header()[column];
    if (std::ssize(missing) == tables.clinical.rows()) {
      fail(clinical_file, "column '", name, "' has no values");
    }
    notes.push_back(concat(clinical_file, ": left out ", missing.size(), " of ",
                           tables.clinical.rows(), " samples, whose '", name, "' is missing: ",
                           list_names(tables.blocks.front().samples().select(missing).names(), 3),
                           "."));
    tables.keep_rows(oc::complement(missing, tables.clinical.rows()));
  }
  return tables;
}

void keep_shared_features(Tables& training, const std::vector<Tables>& others, oc::Names& notes) {
  for (std::size_t b = 0; b < training.blocks.size(); ++b) {
    oc::Features& block = training.blocks[b];
    const Index before = block.cols();
    for (const Tables& other : others) {
      oc::Indices shared = block.features().find(other.blocks[b].features().names());
      std::erase(shared, oc::Axis::absent);
      if (shared.empty()) {
        fail(other.files[b], "it has no features in common with ", training.files[b]);
      }
      std::ranges::sort(shared);
      block = block.select_columns(shared);
    }
    if (block.cols() == before) continue;
    notes.push_back(concat(training.files[b], ": kept the ", block.cols(), " of ", before,
                           " features that every cohort has."));
  }
}

void keep_training_features(Tables& tables, const Tables& training) {
  for (std::size_t b = 0; b < tables.blocks.size(); ++b) {
    oc::Indices columns = tables.blocks[b].features().find(training.blocks[b].features().names());
    std::erase(columns, oc::Axis::absent);
    tables.blocks[b] = tables.blocks[b].select_columns(columns);
  }
}

void check_gaps(Tables& tables, bool impute, oc::Names& notes) {
  for (std::size_t b = 0; b < tables.blocks.size(); ++b) {
    oc::Features& x = tables.blocks[b];
    Index gaps = 0;
    oc::Indices empty;
    for (Index j = 0; j < x.cols(); ++j) {
      const oc::Vector values = x.column(j);
      Index first = 0;
      const Index count = values.array().isNaN().count();
      if (count > 0 && !impute) {
        while (oc::is_defined(values[first])) ++first;
        fail(tables.files[b], "the value of feature ", x.features().describe(j), " in sample ",
             x.samples().describe(first),
             " is missing (NA, NaN or empty); --impute fills such gaps");
      }
      if (count == x.rows()) empty.push_back(j);
      gaps += count % x.rows();
    }
    if (gaps == 0 && empty.empty()) continue;
    x = x.select_columns(oc::complement(empty, x.cols()));
    notes.push_back(
        concat(tables.files[b], ": ", gaps, " of ", x.rows() * x.cols(), " values are imputed",
               empty.empty()
                   ? "."
                   : concat(", and ", empty.size(), " features without any value are left out.")));
  }
}

}  // namespace support
