#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <omicast/io/text_file.hpp>
#include <omicast/kmer/count.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace omicast::io {

/// The lines of a file, plain or gzipped, without their ends.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path) : stream_(path) {}

  /// It lives until the next call.
  std::optional<std::string_view> next() {
    constexpr std::size_t block = 1U << 18U;
    constexpr std::size_t longest = 1U << 30U;
    std::size_t end = text_.find('\n', start_);
    while (end == std::string::npos && !stream_.ended()) {
      text_.erase(0, std::exchange(start_, 0));
      if (text_.size() >= longest) {
        detail::fail(name(), "line ", line_ + 1, " is longer than the limit of 1 GiB");
      }
      stream_.read(text_, std::max(block, text_.size()), line_ + 1);
      end = text_.find('\n');
    }
    if (start_ >= text_.size()) return {};
    std::string_view line = std::string_view(text_).substr(start_, end - start_);
    start_ += line.size() + 1;
    ++line_;
    if (line.ends_with('\r')) line.remove_suffix(1);
    return line;
  }

  /// The next line that is not blank, without the blanks around it.
  std::optional<std::string_view> next_filled() {
    while (const auto line = next()) {
      const std::size_t first = line->find_first_not_of(" \t");
      if (first != std::string_view::npos) {
        return line->substr(first, line->find_last_not_of(" \t") + 1 - first);
      }
    }
    return {};
  }

  [[nodiscard]] const std::string& name() const { return stream_.name(); }
  /// The number of the line last given.
  [[nodiscard]] Index line() const { return line_; }

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    detail::fail(name(), "line ", line_, ": ", parts...);
  }

 private:
  TextStream stream_;
  std::string text_;
  std::size_t start_ = 0;
  Index line_ = 0;
};

/// The sequences of a FASTA or FASTQ file, piece by piece.
class SequenceReader {
 public:
  struct Piece {
    std::string_view bases;
    /// Otherwise it carries on from the piece before.
    bool starts_record = false;
  };

  explicit SequenceReader(const std::filesystem::path& path) : lines_(path) {
    const auto first = lines_.next_filled();
    if (!first) detail::fail(lines_.name(), "the file is empty");
    is_fastq_ = first->starts_with('@');
    if (!is_fastq_ && !first->starts_with('>')) {
      lines_.refuse("a FASTQ file starts with @, and a FASTA file with >");
    }
    check_header(*first);
  }

  /// It lives until the next call.
  std::optional<Piece> next() { return is_fastq_ ? next_read() : next_line(); }

  [[nodiscard]] const LineReader& lines() const { return lines_; }

 private:
  void check_header(std::string_view line) const {
    if (line.find('\r') != std::string_view::npos) {
      lines_.refuse(
          "lines end in a bare carriage return; save the file with Unix or Windows line ends");
    }
  }

  void check_bases(std::string_view line) const {
    // Letters, and the signs for gaps and unknown calls. Written so that it vectorises.
    unsigned char others = 0;
    for (const char c : line) {
      const bool is_letter = static_cast<unsigned char>((c | ' ') - 'a') < 26;
      others |= static_cast<int>(!is_letter) & static_cast<int>(c != '.') &
                static_cast<int>(c != '-') & static_cast<int>(c != '*');
    }
    if (others != 0) lines_.refuse("'", line.substr(0, 40), "' is not a sequence");
  }

  std::string_view expect(std::string_view what) {
    const auto line = lines_.next();
    if (!line) lines_.refuse("the file ends before the record's ", what);
    return line.value_or("");
  }

  std::optional<Piece> next_read() {
    if (!std::exchange(after_header_, false)) {
      if (!expect("+ line").starts_with('+')) {
        lines_.refuse("a + must follow the sequence, which must stand on one line");
      }
      if (const std::size_t size = expect("qualities").size(); size != read_size_) {
        lines_.refuse("there are ", size, " qualities for ", read_size_, " bases");
      }
      const auto header = lines_.next_filled();
      if (!header) return {};
      if (!header->starts_with('@')) lines_.refuse("a FASTQ record must start with @");
    }
    const std::string_view bases = expect("sequence");
    check_bases(bases);
    read_size_ = bases.size();
    return Piece{bases, true};
  }

  std::optional<Piece> next_line() {
    while (const auto line = lines_.next_filled()) {
      if (line->starts_with('>')) {
        after_header_ = true;
      } else if (!line->starts_with(';')) {
        check_bases(*line);
        return Piece{*line, std::exchange(after_header_, false)};
      }
    }
    return {};
  }

  LineReader lines_;
  bool is_fastq_ = false;
  bool after_header_ = true;
  std::size_t read_size_ = 0;
};

/// All sequences of a small file, such as a signature, in upper case.
inline Names read_sequences(const std::filesystem::path& path) {
  SequenceReader reader(path);
  Names sequences;
  while (const auto piece = reader.next()) {
    if (piece->starts_record) sequences.emplace_back();
    for (const char c : piece->bases) {
      sequences.back() += c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c;
    }
  }
  if (sequences.empty()) detail::fail(path.string(), "the file holds no sequences");
  return sequences;
}

/// The reads of one sample's files, for k-mers of length k. A long sequence is cut into stretches
/// that overlap by k - 1.
inline BaseSource read_bases(std::vector<std::filesystem::path> files, int k) {
  struct State {
    std::vector<std::filesystem::path> files;
    std::size_t opened = 0;
    std::optional<SequenceReader> reader{};
    std::string_view rest{};
    std::string carried{};

    /// Moves on to the next piece, and marks the start of a record in `bases`.
    bool advance(std::string& bases) {
      while (reader || opened < files.size()) {
        if (!reader) reader.emplace(files[opened++]);
        if (const auto piece = reader->next()) {
          if (piece->starts_record) bases += '\n';
          rest = piece->bases;
          return true;
        }
        reader.reset();
      }
      return false;
    }
  };
  KmerCode{k}.check("read_bases");
  return [state = std::make_shared<State>(State{std::move(files)}), k](std::string& bases) {
    constexpr std::size_t stretch = 1U << 17U;
    bases = state->carried;
    while (bases.size() < stretch && (!state->rest.empty() || state->advance(bases))) {
      bases += state->rest.substr(0, stretch);
      state->rest.remove_prefix(std::min(stretch, state->rest.size()));
    }
    if (bases.size() == state->carried.size()) return false;
    state->carried = bases.substr(bases.size() - std::min<std::size_t>(bases.size(), k - 1));
    return true;
  };
}

}  // namespace omicast::io
