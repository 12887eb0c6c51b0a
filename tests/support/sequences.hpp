#pragma once

#include <algorithm>
#include <cctype>
#include <map>
#include <omicast/kmer/kmer_list.hpp>
#include <string>

#include "support/checks.hpp"

inline std::string random_bases(oc::Random& random, Index length,
                                std::string_view alphabet = "ACGT") {
  std::string text(length, ' ');
  for (char& base : text) base = alphabet[random.below(std::ssize(alphabet))];
  return text;
}

inline std::string other_strand(std::string text) {
  std::ranges::reverse(text);
  for (char& base : text) base = std::string_view("TGCA")[std::string_view("ACGT").find(base)];
  return text;
}

inline std::string first_strand(const std::string& text) {
  return std::min(text, other_strand(text));
}

using TextCounts = std::map<std::string, std::uint64_t>;

inline TextCounts count_by_hand(const Names& reads, const oc::KmerCode& code) {
  TextCounts counts;
  for (std::string read : reads) {
    for (char& letter : read) letter = static_cast<char>(std::toupper(letter));
    for (std::size_t start = 0; start + code.k <= read.size(); ++start) {
      const std::string kmer = read.substr(start, code.k);
      if (kmer.find_first_not_of("ACGT") == std::string::npos) {
        ++counts[code.stranded ? kmer : first_strand(kmer)];
      }
    }
  }
  return counts;
}

inline TextCounts as_text(const oc::KmerList& list, const oc::KmerCode& code) {
  TextCounts counts;
  for (const auto& [kmer, count] : list.to_vector()) {
    counts.emplace_hint(counts.end(), code.decode(kmer), count);
  }
  REQUIRE(std::ssize(counts) == list.size());
  return counts;
}
