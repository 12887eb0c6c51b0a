#pragma once

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <omicast/core/features.hpp>
#include <omicast/core/parallel.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// The bytes of a k-mer store, which docs/kmers.md describes.
namespace omicast::detail {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::string_view store_mark = "OMICKMER";
inline constexpr std::uint64_t store_version = 1;
inline constexpr Index most_kmers = 2'000'000'000;

/// The last bytes of a store, before the mark again.
struct StoreFooter {
  std::uint64_t k = 0;
  std::uint64_t stranded = 0;
  std::uint64_t kmers = 0;
  std::uint64_t samples = 0;
  std::uint64_t has_totals = 0;
  /// Where the rows end and the k-mers begin.
  std::uint64_t index = 0;
  /// Of all bytes before it.
  std::uint64_t checksum = 0;
};

template <class Value>
std::string_view bytes_of(std::span<const Value> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class Value>
std::string_view bytes_of_one(const Value& value) {
  return bytes_of(std::span(&value, 1));
}

inline std::uint64_t checksum_of(std::string_view bytes, const Run& run) {
  constexpr Index segment = 1 << 24;
  std::vector<uLong> sums(ceil_div(std::ssize(bytes), segment));
  const auto part = [&](Index k) { return bytes.substr(k * segment, segment); };
  parallel_for(std::ssize(sums), run.quiet(), [&](Index k, const Run&) {
    sums[k] = crc32_z(0, reinterpret_cast<const Bytef*>(part(k).data()), part(k).size());
  });
  uLong sum = 0;
  for (Index k = 0; k < std::ssize(sums); ++k) {
    sum = crc32_combine(sum, sums[k], static_cast<z_off_t>(part(k).size()));
  }
  return sum;
}

/// Calls `action` with a value of the type that has 2^`kind` bytes.
template <class Action>
void with_count_type(std::uint64_t kind, const Action& action) {
  switch (kind) {
    case 0:
      action(std::uint8_t{});
      break;
    case 1:
      action(std::uint16_t{});
      break;
    case 2:
      action(std::int32_t{});
      break;
    default:
      action(double{});
  }
}

/// Appends a row in the narrowest type that holds it exactly, and returns that kind.
inline std::uint64_t encode_row(const Eigen::Ref<const Vector>& counts, std::string& bytes) {
  const double largest = counts.maxCoeff();
  const bool is_whole = (counts.array() - counts.array().floor()).sum() == 0;
  std::uint64_t kind = 3;
  if (is_whole && largest < 0x1p31) kind = (largest < 0x1p8 ? 0 : 1) + (largest < 0x1p16 ? 0 : 1);
  const Index size = counts.size();
  bytes.resize(bytes.size() + (size << kind));
  with_count_type(kind, [&]<class Count>(Count) {
    char* __restrict out = bytes.data() + bytes.size() - (size << kind);
    const double* __restrict in = counts.data();
    for (Index i = 0; i < size; ++i) {
      const auto count = static_cast<Count>(in[i]);
      std::memcpy(out + i * sizeof count, &count, sizeof count);
    }
  });
  return kind;
}

inline void decode_row(const char* __restrict in, std::uint64_t kind, double* __restrict out,
                       Index size) {
  with_count_type(kind, [&]<class Count>(Count) {
    for (Index i = 0; i < size; ++i) {
      Count count{};
      std::memcpy(&count, in + i * sizeof count, sizeof count);
      out[i] = count;
    }
  });
}

}  // namespace omicast::detail
