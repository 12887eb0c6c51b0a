#pragma once

#include <algorithm>
#include <omicast/core/axis.hpp>
#include <omicast/io/cell.hpp>
#include <string>
#include <string_view>
#include <unordered_map>

/// Matching names that have been through different tools.
namespace omicast::io {

/// What a name still has in common with itself after R, a spreadsheet or a new Ensembl release:
/// letter case, punctuation, R's X before a digit, leading zeros of a number and the version of an
/// Ensembl identifier do not count. Nor do the folder and extension of a BAM file. A plus sign or
/// `_PAR_Y` does.
inline std::string name_key(std::string_view name) {
  if (name.ends_with(".bam")) {
    name.remove_suffix(4);
    name.remove_prefix(name.rfind('/') + 1);
  }
  std::string key = lower_case(name);
  for (char& c : key) {
    if (detail::is_ascii(c) && !detail::is_lower(c) && !detail::is_digit(c) && c != '+') c = '.';
  }
  if (name.starts_with('X') && key.size() > 1 && (detail::is_digit(key[1]) || key[1] == '.')) {
    key.erase(0, 1);
  }
  if (!key.empty() && std::ranges::all_of(key, detail::is_digit)) {
    key.erase(0, std::min(key.find_first_not_of('0'), key.size() - 1));
  }
  constexpr std::size_t ensembl_digits = 11;
  const std::size_t dot = key.find('.');
  if (key.starts_with("ens") && dot != std::string::npos && dot > ensembl_digits &&
      key.find_first_of("0123456789") == dot - ensembl_digits) {
    const std::size_t end = std::min(key.find_first_not_of("0123456789", dot + 1), key.size());
    if (end > dot + 1) key.erase(dot, end - dot);
  }
  return key;
}

/// Finds a name exactly, or else by its `name_key` if only one name has that.
class NameIndex {
 public:
  explicit NameIndex(const Names& names) : exact_(names.size()), by_key_(names.size()) {
    for (Index i = 0; i < std::ssize(names); ++i) {
      if (names[i].empty() || !exact_.emplace(names[i], i).second) continue;
      const auto [entry, is_new] = by_key_.emplace(name_key(names[i]), i);
      if (!is_new) entry->second = Axis::absent;
    }
  }

  [[nodiscard]] Index find(const std::string& name) const {
    if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
    const auto found = by_key_.find(name_key(name));
    return found != by_key_.end() ? found->second : Axis::absent;
  }

 private:
  std::unordered_map<std::string, Index> exact_;
  std::unordered_map<std::string, Index> by_key_;
};

/// For each wanted name, its index among the available ones or `Axis::absent`. Where two different
/// names would find the same one, only an exact match stands.
inline Indices match_names(const Names& wanted, const Names& available) {
  if (wanted == available) return index_range(0, std::ssize(wanted));
  const NameIndex index(available);
  Indices found;
  Indices claims(available.size());
  for (const std::string& name : wanted) {
    found.push_back(index.find(name));
    if (found.back() != Axis::absent) ++claims[found.back()];
  }
  for (Index k = 0; k < std::ssize(found); ++k) {
    if (found[k] != Axis::absent && claims[found[k]] > 1 && available[found[k]] != wanted[k]) {
      found[k] = Axis::absent;
    }
  }
  return found;
}

}  // namespace omicast::io
