#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <omicast/core/error.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace omicast {

/// Two bits for each base, A to T, with the first base highest. Numbers sort as the texts do.
using Kmer = std::uint64_t;

namespace detail {

inline constexpr std::uint8_t no_base = 4;

inline constexpr auto base_codes = [] {
  std::array<std::uint8_t, 256> codes{};
  codes.fill(no_base);
  for (std::uint8_t k = 0; k < 8; ++k) codes.at(std::string_view("ACGTacgt")[k]) = k % 4;
  return codes;
}();

inline std::uint8_t base_code(char letter) {
  return base_codes[static_cast<unsigned char>(letter)];
}

/// The bits of the last `bases` bases, from 1 to 32.
inline Kmer last_bases(int bases) { return ~Kmer{0} >> (64 - 2 * bases); }

inline Kmer reverse_complement(Kmer kmer, int length) {
  const auto swap = [&](unsigned shift, Kmer mask) {
    kmer = ((kmer >> shift) & mask) | ((kmer & mask) << shift);
  };
  swap(2, 0x3333333333333333);
  swap(4, 0x0F0F0F0F0F0F0F0F);
  swap(8, 0x00FF00FF00FF00FF);
  swap(16, 0x0000FFFF0000FFFF);
  swap(32, 0x00000000FFFFFFFF);
  return ~kmer >> (64 - 2 * length);
}

/// A one-to-one scramble whose high bits depend on all bases.
inline std::uint64_t scrambled(Kmer kmer) { return (kmer ^ (kmer >> 29U)) * 0x9E3779B97F4A7C15; }

}  // namespace detail

/// Whether the text is bases and nothing else, in either case.
inline bool is_dna(std::string_view text) {
  return !text.empty() &&
         std::ranges::none_of(text, [](char c) { return detail::base_code(c) == detail::no_base; });
}

/// In upper case, with N for any other letter.
inline std::string reverse_complement(std::string_view sequence) {
  std::string other(sequence.size(), 'N');
  std::ranges::transform(sequence, other.rbegin(),
                         [](char c) { return std::string_view("TGCAN")[detail::base_code(c)]; });
  return other;
}

/// How sequences become k-mers.
struct KmerCode {
  static constexpr int longest = 32;

  int k = 31;
  /// If not, a k-mer and its reverse complement are one: the first in the alphabet, or canonical.
  bool stranded = false;

  bool operator==(const KmerCode&) const = default;

  void check(std::string_view where) const { detail::check_between(where, "k", k, 1, longest); }

  [[nodiscard]] Kmer opposite(Kmer kmer) const { return detail::reverse_complement(kmer, k); }

  /// Nothing unless the text is exactly k bases.
  [[nodiscard]] std::optional<Kmer> encode(std::string_view text) const {
    if (std::ssize(text) != k) return {};
    Kmer kmer = 0;
    unsigned seen = 0;
    for (const char letter : text) {
      kmer = (kmer << 2U) | detail::base_code(letter);
      seen |= detail::base_code(letter);
    }
    if (seen >= detail::no_base) return {};
    return stranded ? kmer : std::min(kmer, opposite(kmer));
  }

  [[nodiscard]] std::string decode(Kmer kmer) const {
    std::string text(k, 'N');
    for (int i = k; i-- > 0; kmer >>= 2U) text[i] = std::string_view("ACGT")[kmer & 3U];
    return text;
  }

  /// Visits each k-mer of the text. Lower case counts, and any other character breaks a k-mer.
  template <class Visit>
  void for_each(std::string_view text, const Visit& visit) const {
    const int length = k;
    const Kmer mask = detail::last_bases(length);
    const unsigned top = 2 * length - 2;
    // All ones never win against the forward strand.
    const Kmer one_sided = stranded ? ~Kmer{0} : 0;
    Kmer forward = 0;
    Kmer backward = 0;
    Index run = 0;
    for (const char letter : text) {
      const Kmer base = detail::base_code(letter);
      if (base == detail::no_base) {
        run = 0;
        continue;
      }
      forward = ((forward << 2U) | base) & mask;
      backward = (backward >> 2U) | ((3 - base) << top);
      if (++run >= length) visit(std::min(forward, backward | one_sided));
    }
  }
};

}  // namespace omicast
