#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <omicast/core/types.hpp>
#include <span>
#include <string_view>
#include <vector>

/// The inner loops of table reading, eight bytes at a time. Cells are found first and parsed
/// afterwards, so that no cell waits for the one before it. Both read into a block's padding.
namespace omicast::detail {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::uint64_t each_byte = 0x0101010101010101;

inline std::uint64_t load_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Writes the position at which each cell of `text` ends, and returns how many there are. It may
/// stop once there are more than `most`.
inline Index find_cell_ends(std::string_view text, char separator, Index most,
                            std::vector<std::uint32_t>& ends) {
  constexpr std::size_t stride = 64;
  constexpr int at_once = 8;
  ends.resize(std::max(ends.size(), most + 2 * stride));
  Index count = 0;
  for (std::size_t start = 0; start < text.size() && count <= most; start += stride) {
    const char* bytes = text.data() + start;
    std::array<char, stride> is_separator;
    for (std::size_t i = 0; i < stride; ++i) is_separator[i] = bytes[i] == separator ? 1 : 0;
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < stride; i += 8) {
      bits |= (load_word(&is_separator[i]) * 0x0102040810204080 >> 56U) << i;
    }
    if (text.size() - start < stride) bits &= (std::uint64_t{1} << (text.size() - start)) - 1;
    std::uint32_t* out = &ends[count];
    count += std::popcount(bits);
    // Writing a few too many is cheaper than a branch that cannot be predicted.
    while (bits != 0) {
      for (int i = 0; i < at_once; ++i, bits &= bits - 1) *out++ = start + std::countr_zero(bits);
    }
  }
  ends[count] = text.size();
  return count + 1;
}

/// The top bit of each byte that is above 9.
inline std::uint64_t non_digits(std::uint64_t digits) {
  return ((digits + 0x76 * each_byte) | digits) & (0x80 * each_byte);
}

/// The values of `count` characters, at most 8, after as many zeros as fill the word.
inline std::uint64_t load_digits(const char* first, unsigned count) {
  const unsigned half_shift = 32 - 4 * count;
  return (load_word(first) ^ ('0' * each_byte)) << half_shift << half_shift;
}

/// Joins neighbours into pairs, pairs into fours and fours into one number.
inline std::uint64_t value_of_digits(std::uint64_t digits) {
  digits = (digits * (1 + (10U << 8U)) >> 8U) & 0x00FF00FF00FF00FF;
  digits = (digits * (1 + (100U << 16U)) >> 16U) & 0x0000FFFF0000FFFF;
  return digits * (1 + (std::uint64_t{10'000} << 32U)) >> 32U;
}

/// Parses a cell of up to eight characters, such as -12.345, from the word that starts with it, and
/// gives NaN for any other. It has no branch, so that a loop over cells is vectorised.
inline double parse_short(std::uint64_t word, std::uint64_t size, char mark) {
  const std::uint64_t negative = (word & 0xFFU) == '-' ? 1 : 0;
  const std::uint64_t cell = ((word ^ ('0' * each_byte)) & ~(0xFFU * negative))
                             << ((64 - 8 * size) & 63U);
  const std::uint64_t point = non_digits(cell) >> 7U;
  const std::uint64_t has_point = point != 0 ? 1 : 0;
  const std::uint64_t point_byte = (point << 8U) - point;
  const std::uint64_t before = point - has_point;
  const std::uint64_t digits = (cell & before) << 8U | (cell & ~(before | point_byte));
  const std::uint64_t faults =
      (point & before) | (size - 1 - negative - has_point) >> 3U | (size - 1) >> 3U |
      ((cell ^ (static_cast<std::uint8_t>(mark) ^ 0x30U) * each_byte) & point_byte);
  const double value = static_cast<double>(static_cast<std::int32_t>(value_of_digits(digits))) /
                       static_cast<std::int32_t>(value_of_digits(point) + 1 - has_point);
  const std::uint64_t refusal = faults != 0 ? std::bit_cast<std::uint64_t>(undefined) : 0;
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) | negative << 63U | refusal);
}

/// `parse_short` for the cells of `text` that end at `ends`. Returns whether it took all.
inline bool parse_short_cells(const char* text, std::span<const std::uint32_t> ends, char mark,
                              double* values) {
  constexpr std::size_t batch = 64;
  std::array<std::uint64_t, batch> words;
  std::array<std::uint64_t, batch> sizes;
  std::uint32_t start = 0;
  for (std::size_t first = 0; first < ends.size(); first += batch) {
    const std::size_t count = std::min(batch, ends.size() - first);
    for (std::size_t k = 0; k < count; ++k) {
      words[k] = load_word(text + start);
      sizes[k] = ends[first + k] - start;
      start = ends[first + k] + 1;
    }
    for (std::size_t k = 0; k < count; ++k) {
      values[first + k] = parse_short(words[k], sizes[k], mark);
    }
  }
  return is_defined(Eigen::Map<const Vector>(values, std::ssize(ends)).sum());
}

/// Parses a cell such as -12.345, and declines any other form. Digits and power of ten are both
/// exact as doubles, so their quotient is correctly rounded (Clinger 1990).
inline bool parse_plain_decimal(const char* first, const char* last, char mark, double& value) {
  static constexpr auto powers = [] {
    std::array<std::int64_t, 17> table{1};
    for (std::size_t i = 1; i < table.size(); ++i) table[i] = 10 * table[i - 1];
    return table;
  }();
  const std::uint64_t negative = *first == '-' ? 1 : 0;
  first += negative;
  const unsigned whole = std::countr_zero(non_digits(load_digits(first, 8))) / 8;
  const char* point = first + whole;
  const bool has_point = *point == mark;
  const char* next = point + (has_point ? 1 : 0);
  const auto decimals = static_cast<std::uint64_t>(last - next);
  if (whole == 0 || decimals > (has_point ? 16 : 0)) return false;

  std::uint64_t digits = value_of_digits(load_digits(first, whole));
  std::uint64_t rest = decimals;
  if (rest > 8) {
    const std::uint64_t word = load_digits(next, 8);
    if (non_digits(word) != 0 || whole + decimals > 18) return false;
    digits = digits * powers[8] + value_of_digits(word);
    next += 8;
    rest -= 8;
  }
  const std::uint64_t word = load_digits(next, rest);
  digits = digits * powers[rest] + value_of_digits(word);
  if ((non_digits(word) | digits >> 53U) != 0) return false;
  const double size = static_cast<double>(static_cast<std::int64_t>(digits)) /
                      static_cast<double>(powers[decimals]);
  value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | negative << 63U);
  return true;
}

}  // namespace omicast::detail
