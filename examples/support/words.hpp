#pragma once

#include <iomanip>
#include <omicast/core/error.hpp>
#include <omicast/kmer/code.hpp>
#include <omicast/stats/distributions.hpp>
#include <string>

/// Numbers as people read them.
namespace support {

namespace oc = omicast;

inline std::string decimals(double value, int digits = 3) {
  if (!oc::is_defined(value)) return "undefined";
  if (std::abs(value) >= 1e5) return oc::detail::concat(std::setprecision(2), value);
  return oc::detail::concat(std::fixed, std::setprecision(digits), value);
}

inline std::string significant(double value, int digits = 3) {
  if (!oc::is_defined(value)) return "undefined";
  std::string text = oc::detail::concat(std::showpoint, std::setprecision(digits), value);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

inline std::string with_interval(const oc::Estimate& estimate, int digits = 3,
                                 std::string_view lead = {}) {
  if (!oc::is_defined(estimate.lower)) return decimals(estimate.value, digits);
  return oc::detail::concat(decimals(estimate.value, digits), " (", lead,
                            decimals(estimate.lower, digits), " to ",
                            decimals(estimate.upper, digits), ")");
}

inline std::string p_value(double p, const std::string& equals = {}) {
  return p < 0.001 ? "< 0.001" : equals + decimals(p);
}

inline std::string grouped(oc::Index count) {
  std::string text = std::to_string(count);
  for (oc::Index at = std::ssize(text) - 3; at > 0; at -= 3) text.insert(at, ",");
  return text;
}

/// "1 sample", "2,000 samples".
inline std::string counted(oc::Index count, const std::string& thing) {
  return oc::detail::concat(grouped(count), " ", thing, count == 1 ? "" : "s");
}

/// Whether a feature's name is a sequence, and too long to be a gene's symbol.
inline bool is_contig(std::string_view name) { return name.size() > 14 && oc::is_dna(name); }

/// A contig by its start and its length, and any other name as it is.
inline std::string abridged(std::string_view name) {
  return is_contig(name) ? oc::detail::concat(name.substr(0, 14), "… (", name.size(), " nt)")
                         : std::string(name);
}

inline std::string capitalized(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] -= 'a' - 'A';
  return text;
}

}  // namespace support
