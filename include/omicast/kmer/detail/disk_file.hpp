#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

namespace omicast::detail {

/// A file that threads append to and read at once. Failures, such as a full disk, name it.
class DiskFile {
 public:
  /// With the flags of `open`.
  DiskFile(const std::filesystem::path& path, int flags, std::string name)
      : name_(std::move(name)), descriptor_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) refuse("cannot open ");
    size_ = std::max<off_t>(lseek(descriptor_, 0, SEEK_END), 0);
  }

  /// A file without a name, which goes however the process ends. By default it lies in the system's
  /// temporary folder.
  explicit DiskFile(const std::filesystem::path& folder) {
    const std::filesystem::path place =
        folder.empty() ? std::filesystem::temp_directory_path() : folder;
    name_ = "a temporary file in " + place.string();
    std::string path = place / ".omicast-XXXXXX";
    descriptor_ = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor_ < 0) refuse("cannot create ");
    unlink(path.c_str());
  }

  DiskFile(const DiskFile&) = delete;
  DiskFile& operator=(const DiskFile&) = delete;
  ~DiskFile() { close(descriptor_); }

  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// Returns where the bytes start.
  std::uint64_t append(std::string_view bytes) {
    const std::uint64_t start = size_.fetch_add(bytes.size());
    for (std::size_t done = 0; done < bytes.size();) {
      done += moved(
          pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(start + done)),
          "cannot write ");
    }
    return start;
  }

  void read(std::uint64_t start, std::span<char> bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      done += moved(
          pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(start + done)),
          "cannot read ");
    }
  }

  void sync() const {
    if (fsync(descriptor_) != 0) refuse("cannot write ");
  }

  /// All of it as memory, which the system pages in and out. It outlives this object.
  [[nodiscard]] std::shared_ptr<const char> map() const {
    const std::size_t bytes = size_;
    void* start = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, descriptor_, 0);
    if (start == MAP_FAILED) refuse("cannot map ");
    return {static_cast<const char*>(start), [start, bytes](const char*) { munmap(start, bytes); }};
  }

 private:
  std::size_t moved(ssize_t bytes, const char* action) const {
    if (bytes == 0) errno = EIO;
    if (bytes <= 0 && errno != EINTR) refuse(action);
    return std::max<ssize_t>(bytes, 0);
  }

  [[noreturn]] void refuse(const char* action) const {
    throw std::system_error(errno, std::generic_category(), action + name_);
  }

  std::string name_;
  int descriptor_ = -1;
  std::atomic<std::uint64_t> size_ = 0;
};

}  // namespace omicast::detail
