#pragma once

#include <zlib.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <omicast/core/error.hpp>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace omicast::io {

/// A file that is written under a hidden name, and takes its own only when it is whole.
class PendingFile {
 public:
  explicit PendingFile(std::filesystem::path path)
      : path_(std::move(path)),
        hidden_(path_.parent_path() / detail::concat(".unfinished-", std::random_device()())) {
    if (std::error_code absent; exists(path_, absent) && !is_regular_file(path_, absent)) {
      detail::fail(path_.string(), "it exists, and is not an ordinary file");
    }
  }

  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  ~PendingFile() {
    std::error_code gone;
    std::filesystem::remove(hidden_, gone);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::filesystem::path& hidden() const { return hidden_; }
  void commit() const { std::filesystem::rename(hidden_, path_); }

 private:
  std::filesystem::path path_;
  std::filesystem::path hidden_;
};

/// Writes text of any size to a pending file, gzipped if its name ends in `.gz`.
class TextWriter {
 public:
  explicit TextWriter(const PendingFile& file)
      : name_(file.path().string()),
        file_(gzopen(file.hidden().c_str(), name_.ends_with(".gz") ? "wb1" : "wbT"), gzclose) {
    if (!file_) refuse();
    gzbuffer(file_.get(), 1U << 17U);
  }

  void write(std::string_view text) {
    if (gzfwrite(text.data(), 1, text.size(), file_.get()) != text.size()) refuse();
  }

  void close() {
    if (gzclose(file_.release()) != Z_OK) refuse();
  }

 private:
  [[noreturn]] void refuse() const {
    throw std::system_error(errno, std::generic_category(), "cannot write " + name_);
  }

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

}  // namespace omicast::io
