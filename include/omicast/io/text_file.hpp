#pragma once

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>
#include <omicast/core/error.hpp>
#include <string>
#include <string_view>
#include <system_error>

namespace omicast::io {

/// A UTF-8 text file, plain or gzipped, read from start to end without its byte-order mark.
class TextStream {
 public:
  explicit TextStream(const std::filesystem::path& path)
      : name_(path.string()), file_(gzopen(name_.c_str(), "rb"), gzclose) {
    if (!file_) detail::fail(name_, std::generic_category().message(errno));
    gzbuffer(file_.get(), 1U << 15U);
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool ended() const { return ended_; }

  /// Appends up to `bytes` to `text`, which starts on the given line.
  void read(std::string& text, std::size_t bytes, Index line = 1) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    const bool at_start = gztell(file_.get()) == 0;
    const std::size_t size = text.size();
    text.resize(size + bytes);
    text.resize(size + std::max(gzread(file_.get(), &text[size], static_cast<unsigned>(bytes)), 0));
    ended_ = text.size() < size + bytes;

    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) detail::fail(name_, std::generic_category().message(errno));
    if (status != Z_OK) {
      detail::fail(name_, "the gzip data is cut short or damaged at line ",
                   line + std::ranges::count(text, '\n'));
    }
    if (text.find('\0', size) != std::string::npos) {
      detail::fail(name_, "it is not UTF-8 text; save it as TSV or CSV in UTF-8");
    }
    if (at_start && text.starts_with(mark)) text.erase(0, mark.size());
  }

 private:
  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  bool ended_ = false;
};

/// All of a text file of up to 1 GiB.
inline std::string read_text(const std::filesystem::path& path) {
  constexpr std::size_t most_bytes = std::size_t{1} << 30U;
  TextStream stream(path);
  std::error_code no_size;
  const std::size_t stored = std::filesystem::file_size(path, no_size);
  std::string text;
  while (!stream.ended()) {
    if (std::max(text.size(), no_size ? 0 : stored) > most_bytes) {
      detail::fail(stream.name(), "it holds more than the limit of 1 GiB of text");
    }
    stream.read(text, 1U << 18U);
  }
  return text;
}

}  // namespace omicast::io
