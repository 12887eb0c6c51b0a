#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <exception>
#include <filesystem>
#include <functional>
#include <mutex>
#include <omicast/core/parallel.hpp>
#include <omicast/io/detail/dialect.hpp>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace omicast::io {

inline constexpr Index most_features = 1'000'000;
inline constexpr Index most_samples = 100'000;

/// A file's name without folder and extensions.
inline std::string short_name(std::filesystem::path file) {
  if (file.extension() == ".gz") file.replace_extension();
  return boost::locale::conv::utf_to_utf<char>(file.stem().string());
}

enum class TableFormat : std::uint8_t { delimited, gct, geo_series_matrix };

/// The one reader beneath all tables. It finds the format, the separator and the header, and then
/// streams the rows.
class TableReader {
 public:
  using Rows = std::span<const Record>;

  explicit TableReader(const std::filesystem::path& path, Index most_rows = most_features)
      : reader_(path), most_rows_(most_rows) {
    if (!look_ahead(1)) detail::fail(name(), "the file is empty");
    const std::string_view first = ahead().front().text;
    const std::string_view word = trimmed(first.substr(0, first.find_first_of("\t,;")));
    if (word == "#1.2" || word == "#1.3") {
      open_gct(word == "#1.3");
    } else if (word.starts_with("!Series_") || word.starts_with("!Sample_") ||
               word == series_matrix_begin) {
      open_series_matrix();
    } else {
      open_delimited();
    }
    look_ahead(rows_to_judge);
    decimal_mark_ = detail::find_decimal_mark(ahead(), separator_);
  }

  [[nodiscard]] const std::string& name() const { return reader_.name(); }
  [[nodiscard]] TableFormat format() const { return format_; }
  [[nodiscard]] const Names& header() const { return header_; }
  [[nodiscard]] Index columns() const { return std::ssize(header_); }
  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] char decimal_mark() const { return decimal_mark_; }

  /// How many columns after the first the format itself calls annotations.
  [[nodiscard]] Index annotation_columns() const { return annotation_columns_; }

  /// The records with which GCT and GEO describe the samples.
  [[nodiscard]] Rows sample_records() const { return sample_records_; }

  /// The first rows, before they are streamed.
  [[nodiscard]] Rows ahead() const { return Rows(records_).subspan(taken_); }

  /// Exactly one cell for each column of the header.
  [[nodiscard]] Cells cells(const Record& row) const {
    Cells cells = split_cells(row.text, separator_);
    while (std::ssize(cells) > columns() && cells.back().raw.empty()) cells.pop_back();
    if (std::ssize(cells) == columns()) return cells;
    detail::fail(name(), "line ", row.line, " has ", cells.size(), " cells, but the header has ",
                 columns(),
                 std::ssize(cells) == columns() + 1
                     ? "; if R wrote the file, the header lacks an empty first cell"
                     : "");
  }

  /// Streams all rows, once. `visit` gets a block of rows and the number of the first, on any of
  /// the threads. Of several errors, the one that comes first in the file is thrown.
  void read_rows(const Run& run, const std::function<void(Rows rows, Index first)>& visit) {
    std::pair<Index, std::exception_ptr> error{no_limit, nullptr};
    std::mutex mutex;
    const bool is_small = !look_ahead(std::ssize(ahead()) + 1);
    parallel_for(is_small ? 1 : run.threads, run, [&](Index, const Run& own) {
      RecordBlock block;
      for (Index first = 0;;) {
        try {
          std::unique_lock lock(mutex);
          first = rows_read_;
          if (error.second || !next_rows(block)) return;
          lock.unlock();
          own.stop_if_cancelled();
          visit(block.records, first);
        } catch (...) {
          const std::scoped_lock lock(mutex);
          if (first < error.first) error = {first, std::current_exception()};
        }
      }
    });
    if (error.second) std::rethrow_exception(error.second);
    if (format_ == TableFormat::geo_series_matrix && !saw_last_row_) {
      detail::fail(name(), "it is cut short after line ", last_line_, ", before ",
                   series_matrix_end);
    }
    if (stated_rows_ && stated_rows_ != rows_read_) {
      detail::fail(name(), "line 2 promises ", *stated_rows_, " rows, but there are ", rows_read_,
                   ", the last on line ", last_line_);
    }
  }

 private:
  static constexpr std::string_view series_matrix_begin = "!series_matrix_table_begin";
  static constexpr std::string_view series_matrix_end = "!series_matrix_table_end";
  static constexpr Index rows_to_judge = 8;

  /// Whether the file has that many more records.
  bool look_ahead(Index count) {
    constexpr std::size_t most_bytes = 1U << 28U;
    while (std::ssize(ahead()) < count) {
      if (bytes_ahead_ > most_bytes || std::ssize(records_) > most_features) {
        detail::fail(name(), "its first rows take more than the limit of 256 MiB or ",
                     most_features, " lines");
      }
      RecordBlock& block = blocks_.emplace_back();
      if (!reader_.read(block)) return false;
      bytes_ahead_ += block.text.size();
      records_.insert(records_.end(), block.records.begin(), block.records.end());
    }
    return true;
  }

  Record take(std::string_view expected) {
    if (!look_ahead(1)) detail::fail(name(), "it ends before ", expected);
    last_line_ = ahead().front().line;
    return records_[taken_++];
  }

  void set_header(Names names) {
    if (std::ssize(names) > most_features + most_samples) {
      detail::fail(name(), "it has ", names.size(), " columns; the limit is ", most_features,
                   " features by ", most_samples, " samples");
    }
    header_ = std::move(names);
  }

  void take_next_as_header() {
    Names names;
    for (const Cell& cell : filled_cells(take("its header").text, separator_)) {
      names.push_back(cell.text());
    }
    if (names.size() < 2) detail::fail(name(), "line ", last_line_, " names no samples");
    set_header(std::move(names));
  }

  void open_delimited() {
    while (look_ahead(2) && ahead()[0].text.starts_with('#') && ahead()[1].text.starts_with('#')) {
      ++taken_;
    }
    look_ahead(rows_to_judge);
    const detail::Columns columns = detail::find_columns(name(), ahead());
    separator_ = columns.separator;
    detail::Header header = detail::find_header(name(), ahead(), columns);
    if (is_first_row_of_one_sample(header.names)) {
      header = {{"", short_name(name())}, header.records - 1};
    }
    taken_ += header.records;
    set_header(std::move(header.names));
  }

  /// One sample's values often come without a header, as from htseq-count.
  static bool is_first_row_of_one_sample(const Names& header) {
    return header.size() == 2 && detail::is_number({header[1]}) && !header[0].empty() &&
           !detail::is_corner_word(header[0]);
  }

  void open_gct(bool has_metadata) {
    format_ = TableFormat::gct;
    ++taken_;
    Record sizes = take("its sizes");
    if (sizes.text.starts_with('#')) sizes.text.remove_prefix(1);
    const std::size_t first_separator = sizes.text.find_first_of("\t,;");
    if (first_separator != std::string_view::npos) separator_ = sizes.text[first_separator];
    Indices counts;
    for (const Cell& cell : filled_cells(sizes.text, separator_)) {
      const double count = parse_number(cell.raw).value_or(-1);
      if (count > static_cast<double>(counts.empty() ? most_features : most_samples)) {
        detail::fail(name(), "line ", sizes.line, " claims a size of ", cell.raw, "; the limit is ",
                     most_features, " features by ", most_samples, " samples");
      }
      counts.push_back(count >= 0 && count == std::floor(count) ? static_cast<Index>(count) : -1);
    }
    if (counts.size() == 2) counts.insert(counts.end(), {has_metadata ? 0 : 1, 0});
    if (counts.size() != 4 || std::ranges::min(counts) < 0) {
      detail::fail(name(), "line ", sizes.line, " must give the numbers of rows and samples");
    }
    stated_rows_ = counts[0];
    annotation_columns_ = counts[2];
    take_next_as_header();
    if (const Index samples = columns() - 1 - annotation_columns_; samples != counts[1]) {
      detail::fail(name(), "line ", sizes.line, " promises ", counts[1], " samples, but line ",
                   last_line_, " names ", std::max<Index>(samples, 0));
    }
    for (Index k = 0; k < counts[3]; ++k) sample_records_.push_back(take("its values"));
  }

  void open_series_matrix() {
    format_ = TableFormat::geo_series_matrix;
    for (Record record; !record.text.starts_with(series_matrix_begin);) {
      record = take(series_matrix_begin);
      if (record.text.starts_with("!Sample_")) sample_records_.push_back(record);
    }
    if (look_ahead(1)) separator_ = detail::find_columns(name(), ahead().first(1)).separator;
    take_next_as_header();
  }

  /// The records read ahead come first, in blocks like any other.
  bool next_rows(RecordBlock& block) {
    if (saw_last_row_) return false;
    if (ahead().empty()) {
      if (!reader_.read(block)) return false;
    } else {
      const Rows rows = ahead().first(detail::ceil_div(std::ssize(ahead()) + 1, 2));
      block.records.assign(rows.begin(), rows.end());
      taken_ += std::ssize(rows);
    }
    std::vector<Record>& rows = block.records;
    last_line_ = rows.back().line;
    if (format_ == TableFormat::geo_series_matrix) {
      const auto end = std::ranges::find_if(
          rows, [](const Record& row) { return row.text.starts_with(series_matrix_end); });
      saw_last_row_ = end != rows.end();
      rows.erase(end, rows.end());
    }
    std::erase_if(rows, [&](const Record& row) {
      if (!row.text.starts_with('#')) return false;
      return std::ssize(split_cells(row.text, separator_)) < columns() ||
             (row.text.starts_with("# ") && filled_cells(row.text, separator_).size() == 1);
    });
    rows_read_ += std::ssize(rows);
    if (rows_read_ > most_rows_) {
      detail::fail(name(), "it has more rows than the limit of ", most_rows_);
    }
    return true;
  }

  RecordReader reader_;
  Index most_rows_;
  std::deque<RecordBlock> blocks_;
  std::vector<Record> records_;
  std::size_t bytes_ahead_ = 0;
  Index taken_ = 0;

  TableFormat format_ = TableFormat::delimited;
  char separator_ = '\t';
  char decimal_mark_ = '.';
  Names header_;
  Index annotation_columns_ = 0;
  std::vector<Record> sample_records_;
  std::optional<Index> stated_rows_;

  Index rows_read_ = 0;
  Index last_line_ = 0;
  bool saw_last_row_ = false;
};

/// Refuses a cell by its place and its text.
[[noreturn]] inline void refuse_cell(std::string_view file, std::string_view place,
                                     std::string_view column, std::string_view cell,
                                     std::string_view expected) {
  constexpr std::size_t most_shown = 60;
  detail::fail(file, place, ", column '", column, "': '", cell.substr(0, most_shown), "' is not ",
               expected);
}

inline std::string_view number_with(char decimal_mark) {
  return decimal_mark == ',' ? "a finite number with a decimal comma" : "a finite number";
}

}  // namespace omicast::io
