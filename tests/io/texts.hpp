#pragma once

#include <omicast/io/io.hpp>

#include "support/checks.hpp"

// The readers, on text in place of files.

inline oc::io::FeatureTable table_of(const std::string& text, const oc::Run& run = {}) {
  const TemporaryFolder folder;
  return oc::io::read_feature_table(folder.write("table.txt", text), run);
}

inline oc::Features read_table(const std::string& text) { return table_of(text).values; }

inline oc::io::NumberTable numbers_of(const std::string& text) {
  const TemporaryFolder folder;
  return oc::io::read_number_table(folder.write("expr.txt", text));
}

inline oc::io::ClinicalTable clinical_of(const std::string& text) {
  const TemporaryFolder folder;
  return oc::io::ClinicalTable(folder.write("clinical.txt", text));
}

inline oc::io::JoinedSamples join_texts(const Names& tables, const std::string& clinical) {
  std::vector<oc::io::NumberTable> read;
  for (const std::string& text : tables) read.push_back(numbers_of(text));
  return oc::io::join_samples(read, clinical_of(clinical));
}

inline std::string joined_text(const Names& notes) {
  std::string text;
  for (const std::string& note : notes) text += note + '\n';
  return text;
}
