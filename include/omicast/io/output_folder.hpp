#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <map>
#include <omicast/core/error.hpp>
#include <random>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

namespace omicast::io {

/// A folder whose files are written all together or not at all, and never over an input.
class OutputFolder {
 public:
  using Path = std::filesystem::path;

  /// Checks that the `files` can be written, so that a long run does not end in vain. It leaves
  /// nothing behind. A name may have a subfolder.
  OutputFolder(Path folder, const Names& files, const std::vector<Path>& inputs)
      : folder_(std::move(folder)), files_(files) {
    for (const std::string& file : files) {
      const Path target = folder_ / file;
      std::error_code absent;
      if (std::filesystem::is_directory(target, absent)) {
        detail::fail(target.string(), "it is a folder");
      }
      if (const Path parent = target.parent_path();
          exists(parent, absent) && !is_directory(parent, absent)) {
        detail::fail(parent.string(), "cannot write to this folder: it is a file");
      }
      for (const Path& input : inputs) {
        if (!std::filesystem::equivalent(target, input, absent)) continue;
        detail::fail(target.string(),
                     "it is an input and would be overwritten; choose another output folder");
      }
    }
    const Staging trial(folder_);
  }

  [[nodiscard]] const Path& path() const { return folder_; }

  /// Writes each file's content under its name. Those of the announced files that get no content
  /// are removed, since they would belong to an earlier run.
  void write(const std::map<std::string, std::string>& contents) const {
    const Staging staging(folder_);
    for (const auto& [file, content] : contents) {
      create_directories((staging.path() / file).parent_path());
      std::ofstream out(staging.path() / file, std::ios::binary);
      out << content;
      out.close();
      if (!out) {
        throw std::system_error(errno, std::generic_category(),
                                "cannot write " + (folder_ / file).string());
      }
    }
    // Whatever can fail is tried before the first file is replaced.
    std::set<Path> folders;
    for (const auto& [file, content] : contents) folders.insert((folder_ / file).parent_path());
    for (const Path& folder : folders) {
      create_directories(folder);
      const Staging trial(folder);
    }
    for (const auto& [file, content] : contents) {
      std::filesystem::rename(staging.path() / file, folder_ / file);
    }
    for (const std::string& file : files_) {
      std::error_code absent;
      if (!contents.contains(file)) std::filesystem::remove(folder_ / file, absent);
    }
  }

 private:
  /// A hidden folder inside the output folder. It goes again, as do the folders that were made for
  /// it and are still empty.
  class Staging {
   public:
    explicit Staging(const Path& folder)
        : path_(std::filesystem::absolute(folder) /
                detail::concat(".writing-", std::random_device()())) {
      std::error_code error;
      for (Path up = path_.parent_path();
           up.has_relative_path() && !exists(symlink_status(up, error)); up = up.parent_path()) {
        made_.push_back(up);
      }
      std::filesystem::create_directories(path_, error);
      if (error) detail::fail(folder.string(), "cannot write to this folder: ", error.message());
    }

    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;

    ~Staging() {
      std::error_code ignored;
      std::filesystem::remove_all(path_, ignored);
      for (const Path& folder : made_) std::filesystem::remove(folder, ignored);
    }

    [[nodiscard]] const Path& path() const { return path_; }

   private:
    Path path_;
    std::vector<Path> made_;
  };

  Path folder_;
  Names files_;
};

}  // namespace omicast::io
