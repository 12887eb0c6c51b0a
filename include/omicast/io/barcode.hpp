#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <omicast/core/axis.hpp>
#include <omicast/io/name_index.hpp>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace omicast::io {

/// What becomes of normal tissue in a table that also has tumours.
enum class Normals : std::uint8_t { leave_out, keep };

/// A TCGA barcode, of a patient (TCGA-AA-0001) or of a sample (TCGA-AA-0001-01A and longer).
struct Barcode {
  static constexpr std::size_t patient_length = 12;

  /// As `name_key` spells it.
  std::string key{};
  /// 1 to 9 for a tumour, from 10 for normal tissue and controls; 0 if only a patient is named.
  int sample_type = 0;

  [[nodiscard]] std::string patient() const { return key.substr(0, patient_length); }
  [[nodiscard]] bool is_normal() const { return sample_type >= 10; }

  /// Whether one is the other with more detail.
  [[nodiscard]] bool fits(const Barcode& other) const {
    return key.starts_with(other.key) || other.key.starts_with(key);
  }
};

inline std::optional<Barcode> parse_barcode(std::string_view name) {
  constexpr std::size_t end = Barcode::patient_length;
  if (name.size() < end || lower_case(name.substr(0, 4)) != "tcga") return {};
  const std::string key = name_key(name);
  if (key[4] != '.' || key.find('.', 5) != 7 || key.find('.', 8) < end) return {};
  if (key.size() == end) return Barcode{key};
  if (key.size() < end + 3 || key[end] != '.' || !detail::is_digit(key[end + 1]) ||
      !detail::is_digit(key[end + 2])) {
    return {};
  }
  return Barcode{key, 10 * (key[end + 1] - '0') + key[end + 2] - '0'};
}

}  // namespace omicast::io

namespace omicast::detail {

/// Matches clinical rows to a table's barcodes, one tumour for each patient: the lowest sample
/// type, so a primary before a recurrence or a metastasis, and then the first barcode in
/// alphabetical order. Unless it is kept, one for each patient too,
/// normal tissue is matched only in a table that has nothing else.
class BarcodeIndex {
 public:
  BarcodeIndex(const Names& names, io::Normals normals) {
    for (Index i = 0; i < std::ssize(names); ++i) {
      const std::optional<io::Barcode> barcode = io::parse_barcode(names[i]);
      if (!barcode) continue;
      samples_[barcode->patient()].emplace_back(*barcode, i);
      skips_normals_ =
          skips_normals_ || (normals == io::Normals::leave_out && !barcode->is_normal());
    }
    for (auto& [patient, samples] : samples_) {
      std::ranges::sort(samples, {}, [](const auto& sample) { return sample.first.key; });
    }
  }

  /// Overwrites the entries of `samples` for those identifiers that are barcodes.
  void match(const Names& identifiers, Indices& samples) const {
    using Preference = std::pair<std::string, std::string>;
    std::map<std::string, std::pair<Preference, Indices>> chosen;
    for (Index row = 0; !samples_.empty() && row < std::ssize(identifiers); ++row) {
      const std::optional<io::Barcode> own = io::parse_barcode(identifiers[row]);
      if (!own) continue;
      samples[row] = Axis::absent;
      const auto* sample = best_sample(*own);
      if (sample == nullptr) continue;
      samples[row] = sample->second;
      const Preference preference{sample->first.key, own->key};
      auto& [best, rows] = chosen[own->patient() + (sample->first.is_normal() ? " normal" : "")];
      if (rows.empty() || preference < best) {
        for (const Index other : std::exchange(rows, {})) samples[other] = Axis::absent;
        best = preference;
      }
      // A repeated identifier stays matched, to be refused as any repeated sample is.
      if (preference == best) rows.push_back(row);
      if (preference != best) samples[row] = Axis::absent;
    }
  }

 private:
  using Sample = std::pair<io::Barcode, Index>;

  [[nodiscard]] const Sample* best_sample(const io::Barcode& wanted) const {
    const auto patient = samples_.find(wanted.patient());
    if (patient == samples_.end() || (skips_normals_ && wanted.is_normal())) return nullptr;
    for (const Sample& sample : patient->second) {
      if (sample.first.fits(wanted) && !(skips_normals_ && sample.first.is_normal())) {
        return &sample;
      }
    }
    return nullptr;
  }

  std::map<std::string, std::vector<Sample>> samples_;
  bool skips_normals_ = false;
};

}  // namespace omicast::detail
