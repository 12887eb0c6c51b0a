#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <omicast/io/clinical_table.hpp>
#include <ranges>
#include <string>
#include <string_view>

namespace omicast::detail {

/// Each label's first spelling and its count.
using Labels = std::map<std::string, std::pair<std::string, Index>>;

inline std::string list_labels(const Labels& labels) {
  constexpr std::size_t most_listed = 20;
  std::string list;
  for (const auto& [label, count] : labels | std::views::values | std::views::take(most_listed)) {
    list += concat(list.empty() ? "'" : ", '", label, "' (", count, ")");
  }
  return list.empty() ? "all missing" : list + (labels.size() > most_listed ? " and more" : "");
}

}  // namespace omicast::detail

namespace omicast::io {

struct Classes {
  /// 1 for the positive class, 0 for the other, NaN where the label is missing.
  Vector labels{};
  /// Of classes 0 and 1, as the file first spells them.
  std::array<std::string, 2> names{};
};

/// The same for labels that differ only in letter case or in how a number is written.
inline std::string class_key(std::string_view label) {
  const double number = parse_number(label).value_or(parse_number(label, ',').value_or(undefined));
  return is_defined(number) ? detail::concat(std::hexfloat, number + 0.0)
                            : lower_case(trimmed(label));
}

/// Reads a column of exactly two labels. `positive` may be empty if they say which is the event, as
/// 1 and 0 or yes and no do. Anything else is an error that lists the labels.
inline Classes read_classes(const ClinicalTable& table, Index column,
                            std::string_view positive = {}) {
  const Names texts = table.texts(column);
  detail::Labels found;
  for (Index row = 0; row < table.rows(); ++row) {
    if (table.is_present(row, column)) {
      ++found.try_emplace(class_key(texts[row]), texts[row], 0).first->second.second;
    }
  }
  const auto refuse = [&](const std::string& problem) {
    detail::fail(table.file(), "column '", table.header()[column], "' ", problem,
                 ". Its labels are ", detail::list_labels(found));
  };
  if (found.size() != 2) refuse(detail::concat("must have two classes, and has ", found.size()));
  Classes classes{Vector::Constant(table.rows(), undefined),
                  {found.begin()->second.first, found.rbegin()->second.first}};
  const auto is_positive = [&](int k) {
    if (!positive.empty()) return class_key(classes.names.at(k)) == class_key(positive);
    const auto event = [](const std::string& label) {
      return parse_event(label, label.find(',') < label.size() ? ',' : '.');
    };
    return event(classes.names.at(k)) == 1 && event(classes.names.at(1 - k)) == 0;
  };
  if (is_positive(0)) std::swap(classes.names[0], classes.names[1]);
  if (!is_positive(1)) {
    refuse(positive.empty()
               ? "does not say which class is the positive one"
               : detail::concat("has no label '", positive, "' to be the positive class"));
  }
  for (Index row = 0; row < table.rows(); ++row) {
    if (table.is_present(row, column)) {
      classes.labels[row] = class_key(texts[row]) == class_key(classes.names[1]) ? 1 : 0;
    }
  }
  return classes;
}

}  // namespace omicast::io
