#pragma once

#include <algorithm>
#include <map>
#include <omicast/io/clinical_table.hpp>
#include <optional>
#include <string>
#include <utility>

namespace omicast::io {

struct SurvivalColumns {
  std::string time{};
  std::string event{};
  /// If given, `time` holds only the days of death, and this column the last contacts. TCGA's
  /// usual pair of columns is recognised without it.
  std::string last_contact{};
  /// The labels that mean an event, where the column's own words do not tell.
  Names event_labels{};
};

/// A time and a status for each row. Both are NaN where either is missing or they contradict.
struct FollowUp {
  Vector time{};
  Vector event{};
  Names notes{};
};

}  // namespace omicast::io

namespace omicast::detail {

/// The columns of the death day and of the last contact, if the time is split between two.
inline std::optional<std::pair<Index, Index>> split_time(const io::ClinicalTable& table,
                                                         const io::SurvivalColumns& columns) {
  const Index time = table.column(columns.time);
  if (!columns.last_contact.empty()) return std::pair(time, table.column(columns.last_contact));
  const auto is_named = [&](Index j, std::initializer_list<std::string_view> names) {
    // Xena appends the source, as in days_to_death.demographic.
    const std::string& heading = table.header()[j];
    return is_one_of(squeezed(heading.substr(0, heading.find('.'))), names);
  };
  const auto find = [&](std::initializer_list<std::string_view> names) {
    if (is_named(time, names)) return time;
    for (Index j = 0; j < std::ssize(table.header()); ++j) {
      if (is_named(j, names)) return j;
    }
    return Axis::absent;
  };
  const Index death = find({"daystodeath", "deathdaysto"});
  const Index contact = find({"daystolastfollowup", "lastcontactdaysto", "dayslastfollowup"});
  const bool is_death =
      is_named(table.column(columns.event), {"vitalstatus", "os", "osstatus", "dead", "death"});
  if (std::min(death, contact) == Axis::absent ||
      (time != death && (time != contact || !is_death))) {
    return {};
  }
  return std::pair(death, contact);
}

/// How the labels were read, unless they are plain zeros and ones.
inline void report_labels(const io::ClinicalTable& table, Index column, const Vector& event,
                          Names& notes) {
  std::map<std::string_view, std::pair<Index, double>> labels;
  bool plain = true;
  for (Index row = 0; row < table.rows(); ++row) {
    if (!is_defined(event[row])) continue;
    auto& [count, status] = labels[table.cell(row, column)];
    ++count;
    status = event[row];
    plain = plain && io::parse_number(table.cell(row, column)) == status;
  }
  std::string text;
  for (const auto& [label, entry] : labels) {
    text += concat(text.empty() ? "'" : ", '", label, "' (", entry.first, ") is ",
                   entry.second == 1 ? "an event" : "censored");
  }
  if (plain) return;
  notes.push_back(concat(table.file(), ": in column '", table.header()[column], "', ", text, "."));
}

/// Leaving out one kind of patient would leave a cohort in which all die, or none.
inline void check_both_kinds_have_times(const io::ClinicalTable& table,
                                        const io::SurvivalColumns& columns,
                                        const io::FollowUp& follow_up) {
  constexpr Index too_many = 5;
  for (const double status : {0, 1}) {
    const Index all = (follow_up.event.array() == status).count();
    const Index lacking =
        (follow_up.event.array() == status && follow_up.time.array().isNaN()).count();
    const bool others_have =
        (follow_up.event.array() != status && follow_up.time.array() >= 0).any();
    if (lacking < too_many || 2 * lacking <= all || !others_have) continue;
    fail(table.file(), "column '", columns.time, "' is missing for ", lacking, " of the ", all,
         " patients ", status == 1 ? "with" : "without",
         " an event; if the day of death and the last contact are in two columns, name both");
  }
}

}  // namespace omicast::detail

namespace omicast::io {

/// Reads a survival outcome. `samples` names the table's rows in the notes.
inline FollowUp read_follow_up(const ClinicalTable& table, const SurvivalColumns& columns,
                               const Names& samples) {
  detail::check_size("read_follow_up", "samples", std::ssize(samples), table.rows());
  const auto split = detail::split_time(table, columns);
  const Index status = table.column(columns.event);
  FollowUp result{table.numbers(split ? split->first : table.column(columns.time)),
                  table.events(status, columns.event_labels)};
  detail::report_labels(table, status, result.event, result.notes);

  std::map<std::string, Names> remarks;
  Vector contact;
  if (split) {
    contact = table.numbers(split->second);
    result.notes.push_back(detail::concat(table.file(), ": the time is '",
                                          table.header()[split->first], "' for the dead and '",
                                          table.header()[split->second], "' for the living."));
  }
  Indices contradictory;
  for (Index i = 0; i < contact.size(); ++i) {
    if (result.event[i] == 1 && contact[i] > result.time[i]) {
      remarks["have a last contact after their death, and keep the day of death"].push_back(
          samples[i]);
    } else if (result.event[i] == 1 && !is_defined(result.time[i])) {
      remarks["are dead but have no day of death, and are left out"].push_back(samples[i]);
      contradictory.push_back(i);
    } else if (result.event[i] == 0 && is_defined(result.time[i])) {
      remarks["are alive but have a day of death, and are left out"].push_back(samples[i]);
      contradictory.push_back(i);
    } else if (result.event[i] == 0) {
      result.time[i] = contact[i];
    }
  }
  for (const auto& [remark, names] : remarks) {
    result.notes.push_back(detail::concat(table.file(), ": ", names.size(), " patients ", remark,
                                          ": ", detail::list_names(names, 50), "."));
  }
  detail::check_both_kinds_have_times(table, columns, result);

  std::map<std::string, Names> missing;
  for (const Index i : complement(contradictory, table.rows())) {
    if (is_defined(result.time[i] + result.event[i])) continue;
    missing[is_defined(result.event[i]) ? columns.time : columns.event].push_back(samples[i]);
    contradictory.push_back(i);
  }
  for (const auto& [column, names] : missing) {
    result.notes.push_back(detail::missing_note(table, column, names));
  }
  for (const Index i : contradictory) result.time[i] = result.event[i] = undefined;
  return result;
}

}  // namespace omicast::io
