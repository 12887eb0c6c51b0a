#pragma once

#include <algorithm>
#include <omicast/io/join.hpp>
#include <omicast/io/scoring_model.hpp>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

/// Finding, among a new cohort's files, the table for each of a model's.
namespace omicast::detail {

struct Overlap {
  Index features = 0;
  io::SamplesIn side = io::SamplesIn::columns;
};

inline Overlap overlap_with(const io::ModelTable& wanted, const io::NumberTable& given) {
  const auto count = [&](const Axis& side) {
    const Indices found = io::match_names(wanted.profile.names.names(), side.names());
    return std::ssize(found) - std::ranges::count(found, Axis::absent);
  };
  const Index in_rows = count(given.values.features());
  const Index in_header = count(given.values.samples());
  return in_header > in_rows ? Overlap{in_header, io::SamplesIn::rows} : Overlap{in_rows};
}

struct ChosenTable {
  const io::ModelTable* wanted = nullptr;
  const io::NumberTable* given = nullptr;
  io::SamplesIn side = io::SamplesIn::columns;
};

/// The table in the same place as in training, unless another has far more of its features.
inline ChosenTable choose_table(const io::ScoringModel& model, Index place,
                                const std::vector<io::NumberTable>& given) {
  const io::ModelTable& wanted = model.tables[place];
  std::vector<Overlap> overlaps;
  overlaps.reserve(given.size());
  for (const io::NumberTable& table : given) overlaps.push_back(overlap_with(wanted, table));
  Index best = std::ranges::max_element(overlaps, {}, &Overlap::features) - overlaps.begin();
  if (given.size() == model.tables.size() &&
      2 * overlaps[place].features >= overlaps[best].features) {
    best = place;
  }
  const io::NumberTable& table = given[best];
  if (overlaps[best].features == 0) {
    fail(table.file, "it has none of the features of the model's table '", wanted.name,
         "', such as ", list_names(wanted.profile.names.names(), 3), ": its rows have ",
         list_names(table.values.features().names(), 3), ", and its header has ",
         list_names(table.values.samples().names(), 3));
  }
  if (overlaps[best].side == io::SamplesIn::rows &&
      io::match_names({table.corner}, wanted.profile.names.names()).front() != Axis::absent) {
    fail(table.file, "its first column is the feature '", table.corner,
         "'; it must hold the names of the samples");
  }
  return {&wanted, &table, overlaps[best].side};
}

inline std::vector<ChosenTable> choose_tables(const io::ScoringModel& model,
                                              const std::vector<io::NumberTable>& given) {
  if (given.size() > model.tables.size()) {
    fail(given.back().file, "the model reads ", model.tables.size(), " tables, and ", given.size(),
         " were given; put all samples of one kind of data in one table");
  }
  std::vector<ChosenTable> chosen;
  std::set<const io::NumberTable*> taken;
  for (Index place = 0; place < std::ssize(model.tables); ++place) {
    const io::ModelTable& wanted = model.tables[place];
    if (wanted.inputs.empty()) continue;
    chosen.push_back(choose_table(model, place, given));
    // Where tables share a name, as expression and copy number do, one file cannot be both.
    const bool shares_names = std::ranges::any_of(
        model.model.trained_on().select(wanted.inputs).names(),
        [&](const std::string& name) { return name.starts_with(wanted.name + ":"); });
    const bool is_taken = !taken.insert(chosen.back().given).second;
    if (shares_names && (is_taken || given.size() < model.tables.size())) {
      Names names;
      for (const io::ModelTable& table : model.tables) names.push_back(table.name);
      fail(chosen.back().given->file, "the model's tables share feature names, so give a file ",
           "for each, in the order ", list_names(names));
    }
  }
  return chosen;
}

/// The samples of a table as a clinical table, for joining others to it. Two assays of one tumour
/// share a TCGA barcode only as far as the sample type.
inline io::ClinicalTable samples_of(const ChosenTable& table) {
  const Features& values = table.given->values;
  std::set<std::string> names;
  for (const std::string& name :
       (table.side == io::SamplesIn::rows ? values.features() : values.samples()).names()) {
    names.insert(io::parse_barcode(name) ? name.substr(0, io::Barcode::patient_length + 3) : name);
  }
  return {table.given->file, {names.begin(), names.end()}};
}

struct CohortTables {
  std::vector<io::FeatureTable> tables{};
  std::optional<io::ClinicalTable> clinical{};
};

/// The chosen tables on the same samples. One file alone keeps all its samples, in their order.
inline CohortTables join_chosen(const std::vector<ChosenTable>& chosen,
                                const std::optional<io::ClinicalTable>& clinical, Names& notes,
                                const Run& run) {
  std::vector<const io::NumberTable*> files;
  for (const ChosenTable& table : chosen) {
    if (std::ranges::count(files, table.given) == 0) files.push_back(table.given);
  }
  CohortTables cohort;
  std::vector<Features> blocks;
  if (files.size() == 1 && !clinical) {
    const io::FeatureTable table = io::to_feature_table(*files.front(), chosen.front().side, run);
    blocks = {table.values};
    Names normals = table.values.samples().names();
    std::erase_if(normals, [](const std::string& name) {
      return !io::parse_barcode(name).value_or(io::Barcode{}).is_normal();
    });
    if (!normals.empty()) {
      notes.push_back(concat(
          table.file, ": ", normals.size(),
          " samples are normal tissue by their TCGA barcodes, and are scored like the others: ",
          list_names(normals, 3), "."));
    }
    notes.insert(notes.end(), table.notes.begin(), table.notes.end());
  } else {
    std::vector<io::NumberTable> read;
    read.reserve(files.size());
    for (const io::NumberTable* file : files) read.push_back(*file);
    io::JoinedSamples joined =
        io::join_samples(read, clinical ? *clinical : samples_of(chosen.front()), run);
    blocks = std::move(joined.blocks);
    cohort.clinical = std::move(joined.clinical);
    notes.insert(notes.end(), joined.notes.begin(), joined.notes.end());
  }
  for (const ChosenTable& table : chosen) {
    cohort.tables.push_back(
        {table.given->file, blocks[std::ranges::find(files, table.given) - files.begin()]});
  }
  return cohort;
}

}  // namespace omicast::detail
