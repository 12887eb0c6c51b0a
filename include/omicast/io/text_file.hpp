#pragma once

#include <zlib.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <omicast/core/error.hpp>
#include <string>
#include <string_view>
#include <system_error>

namespace omicast::io {

/// The content of a UTF-8 text file, plain or gzipped, without its byte-order mark.
inline std::string read_text(const std::filesystem::path& path) {
  constexpr unsigned chunk = 1U << 18U;
  constexpr std::size_t most_bytes = std::size_t{8} << 30U;
  const std::string name = path.string();
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(name.c_str(), "rb"), gzclose);
  if (!file) detail::fail(name, std::generic_category().message(errno));
  gzbuffer(file.get(), chunk / 2);

  std::error_code unknown_size;
  const std::size_t stored = std::filesystem::file_size(path, unknown_size);
  const auto check_limit = [&](std::size_t bytes) {
    if (bytes > most_bytes) detail::fail(name, "it holds more than the limit of 8 GiB of text");
  };
  std::string text;
  if (!unknown_size) {
    check_limit(stored);
    text.reserve(stored + std::size_t{2} * chunk);
  }
  for (int got = 1; got > 0;) {
    const std::size_t size = text.size();
    check_limit(size);
    text.resize(size + chunk);
    got = gzread(file.get(), &text[size], chunk);
    text.resize(size + std::max(got, 0));
    if (text.find('\0', size) != std::string::npos) {
      detail::fail(name, "it is not UTF-8 text; save it as TSV or CSV in UTF-8");
    }
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) detail::fail(name, std::generic_category().message(errno));
  if (status != Z_OK) {
    detail::fail(name, "the gzip data is cut short or damaged at line ",
                 std::ranges::count(text, '\n') + 1);
  }
  if (constexpr std::string_view mark = "\xEF\xBB\xBF"; text.starts_with(mark)) {
    text.erase(0, mark.size());
  }
  return text;
}

}  // namespace omicast::io
