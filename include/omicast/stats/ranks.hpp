#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <omicast/core/error.hpp>
#include <span>
#include <vector>

namespace omicast::detail {

/// Ranks one list of numbers after another, by a radix sort of their leading bits.
class Ranker {
 public:
  /// Twice the rank from 0, so that ties, which share their mean rank, stay whole. No NaN.
  void doubled_ranks(std::span<const double> values, std::span<std::int32_t> ranks) {
    if (values.size() <= most_counted) {
      count_smaller(values, ranks);
      return;
    }
    sort_roughly(values);
    const auto value_of = [&](const Entry& entry) { return values[entry.place]; };
    for (auto first = entries_.begin(), end = first; first != entries_.end(); first = end) {
      while (end != entries_.end() && end->key == first->key) ++end;
      if (end - first > 1 && !std::ranges::is_sorted(first, end, {}, value_of)) {
        std::ranges::sort(first, end, {}, value_of);
      }
      for (auto tied = first; first != end; first = tied) {
        for (++tied; tied != end && value_of(*tied) == value_of(*first);) ++tied;
        const auto rank =
            static_cast<std::int32_t>((first - entries_.begin()) + (tied - entries_.begin()) - 1);
        for (; first != tied; ++first) ranks[first->place] = rank;
      }
    }
  }

 private:
  struct Entry {
    std::uint32_t key;
    std::uint32_t place;
  };

  /// So few are compared quicker, many to an instruction, than they are sorted.
  static constexpr std::size_t most_counted = 64;

  static void count_smaller(std::span<const double> values, std::span<std::int32_t> ranks) {
    constexpr std::size_t width = 16;
    for (std::size_t first = 0; first < values.size(); first += width) {
      const std::size_t size = std::min(width, values.size() - first);
      std::array<double, width> own{};
      std::ranges::copy(values.subspan(first, size), own.begin());
      std::array<std::int64_t, width> counts{};
      for (const double other : values) {
#pragma GCC unroll 1
        for (std::size_t k = 0; k < width; ++k) {
          counts[k] += (other < own[k] ? 1 : 0) + (other <= own[k] ? 1 : 0);
        }
      }
      for (std::size_t k = 0; k < size; ++k) {
        ranks[first + k] = static_cast<std::int32_t>(counts[k] - 1);
      }
    }
  }

  /// Rises with the value, and is equal for 0 and -0.
  static std::uint32_t key_of(double value) {
    constexpr std::uint32_t sign = 1U << 31U;
    const auto bits =
        std::bit_cast<std::uint32_t>(static_cast<float>(std::clamp(value, -1e38, 1e38)) + 0.0F);
    return (bits & sign) != 0 ? ~bits : bits | sign;
  }

  void sort_roughly(std::span<const double> values) {
    constexpr unsigned most_bits = 11;
    // A short list does not repay so many counters.
    const unsigned digit_bits = values.size() < 1000 ? 8 : most_bits;
    const unsigned dropped_bits = digit_bits == most_bits ? 0 : 32 - 3 * digit_bits;
    const std::uint32_t digit_mask = (1U << digit_bits) - 1;
    entries_.resize(values.size());
    spare_.resize(values.size());
    std::array<std::array<std::uint32_t, 1U << most_bits>, 3> starts;
    for (auto& own : starts) std::fill_n(own.begin(), digit_mask + 1, 0U);
    for (std::uint32_t i = 0; i < values.size(); ++i) {
      entries_[i] = {key_of(values[i]) >> dropped_bits, i};
    }
    for (const Entry& entry : entries_) {
      for (unsigned d = 0; d < starts.size(); ++d) {
        ++starts[d][(entry.key >> (d * digit_bits)) & digit_mask];
      }
    }
    for (unsigned d = 0; d < starts.size(); ++d) {
      std::exclusive_scan(starts[d].begin(), starts[d].begin() + digit_mask + 1, starts[d].begin(),
                          0U);
      for (const Entry& entry : entries_) {
        spare_[starts[d][(entry.key >> (d * digit_bits)) & digit_mask]++] = entry;
      }
      entries_.swap(spare_);
    }
  }

  std::vector<Entry> entries_;
  std::vector<Entry> spare_;
};

}  // namespace omicast::detail

namespace omicast {

/// From 1, with ties at their mean rank.
inline Vector midranks(const Vector& values) {
  detail::check_finite("midranks", "values", values);
  std::vector<std::int32_t> doubled(values.size());
  detail::Ranker().doubled_ranks({values.data(), doubled.size()}, doubled);
  return Eigen::Map<Eigen::VectorXi>(doubled.data(), values.size()).cast<double>().array() / 2 + 1;
}

}  // namespace omicast
