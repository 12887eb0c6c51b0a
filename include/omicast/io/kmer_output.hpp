#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <iomanip>
#include <omicast/core/parallel.hpp>
#include <omicast/io/pending_file.hpp>
#include <omicast/io/tsv.hpp>
#include <omicast/kmer/contigs.hpp>
#include <string>
#include <vector>

/// K-mers and contigs as tab-separated text, a block at a time.
namespace omicast::detail {

/// Room for a tab and any count.
inline constexpr Index longest_count = 32;

inline char* put_count(char* out, double count) {
  const bool is_whole = count < 0x1p32 && count == std::floor(count);
  return (is_whole ? std::to_chars(out, out + longest_count, static_cast<std::uint32_t>(count))
                   : std::to_chars(out, out + longest_count, count))
      .ptr;
}

/// To three decimals, or if that would lose it, to three digits.
inline char* put_mean(char* out, double mean) {
  if (mean >= 1e6) return put_count(out, mean);
  if (mean > 0 && mean < 0.01) {
    return std::to_chars(out, out + longest_count, mean, std::chars_format::general, 3).ptr;
  }
  const auto thousandths = static_cast<std::uint32_t>(std::rint(1000 * mean));
  out = std::to_chars(out, out + longest_count, thousandths / 1000).ptr;
  const std::uint32_t part = thousandths % 1000;
  const std::array<char, 4> decimals{'.', static_cast<char>('0' + part / 100),
                                     static_cast<char>('0' + part / 10 % 10),
                                     static_cast<char>('0' + part % 10)};
  std::ranges::copy(decimals, out);
  return out + (part == 0 ? 0 : 4 - (part % 10 == 0 ? 1 : 0) - (part % 100 == 0 ? 1 : 0));
}

/// A line for each column of `values`, which starts with `label(column)`.
template <auto Put>
void write_count_rows(const io::PendingFile& file, Names header, const Features& values,
                      const std::function<std::string(Index)>& label, const Run& run) {
  const Index block = ceil_div(1 << 17, values.rows());
  std::ranges::copy(values.samples().names(), std::back_inserter(header));
  io::TextWriter writer(file);
  writer.write(io::Tsv(header).text());
  const auto format = [&](Index number) {
    std::string text;
    std::vector<char> line(values.rows() * longest_count + 1);
    Vector row(values.rows());
    for (Index j = number * block; j < std::min(values.cols(), (number + 1) * block); ++j) {
      values.read(j, row);
      char* out = line.data();
      for (const double value : row) {
        *out++ = '\t';
        out = Put(out, value);
      }
      *out++ = '\n';
      text.append(label(j)).append(line.data(), out);
    }
    return text;
  };
  parallel_in_order(ceil_div(values.cols(), block), run,
                    [&](Index number) -> std::function<void()> {
                      return [&writer, text = format(number)] { writer.write(text); };
                    });
  writer.close();
}

}  // namespace omicast::detail

namespace omicast::io {

/// The column `tag`, then one for each sample. The caller commits the file.
inline void write_kmer_table(const PendingFile& file, const KmerCounts& counts,
                             const Run& run = {}) {
  detail::write_count_rows<detail::put_count>(
      file, {"tag"}, counts.features(),
      [&](Index j) { return counts.code.decode(counts.kmers[j]); }, run);
}

/// The columns `sample` and `total_kmers`.
inline void write_totals(const PendingFile& file, const KmerCounts& counts) {
  Tsv table({"sample", "total_kmers"});
  for (Index i = 0; i < counts.totals.size(); ++i) {
    table.add(counts.samples[i])
        .add(detail::concat(std::setprecision(17), counts.totals[i]))
        .end_row();
  }
  TextWriter writer(file);
  writer.write(std::move(table).text());
  writer.close();
}

/// The columns `contig` and `nb_merged_kmers`, then each sample's mean count.
inline void write_contig_table(const PendingFile& file, const Contigs& contigs,
                               const Run& run = {}) {
  detail::write_count_rows<detail::put_mean>(
      file, {"contig", "nb_merged_kmers"}, contigs.features(),
      [&](Index j) { return contigs.sequence(j) + '\t' + std::to_string(contigs.members(j)); },
      run);
}

}  // namespace omicast::io
