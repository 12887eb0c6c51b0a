#pragma once

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <omicast/core/error.hpp>
#include <omicast/core/types.hpp>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "support/catch.hpp"

namespace oc = omicast;
using oc::Index;
using oc::Indices;
using oc::Matrix;
using oc::Names;
using oc::Vector;

/// The largest difference, relative to values above 1. NaN equals only NaN.
inline double gap(const Matrix& actual, const Matrix& expected) {
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) return oc::infinity;
  double largest = 0;
  for (Index i = 0; i < actual.size(); ++i) {
    if (std::isnan(actual(i)) != std::isnan(expected(i))) return oc::infinity;
    if (std::isnan(actual(i))) continue;
    largest =
        std::max(largest, std::abs(actual(i) - expected(i)) / std::max(1.0, std::abs(expected(i))));
  }
  return largest;
}

inline Vector vec(const std::vector<double>& values) {
  return Eigen::Map<const Vector>(values.data(), std::ssize(values));
}

inline double gap(double actual, double expected) { return gap(vec({actual}), vec({expected})); }

inline void check_contains(const std::string& text, const Names& parts) {
  for (const std::string& part : parts) {
    CAPTURE(text, part);
    CHECK(text.find(part) != std::string::npos);
  }
}

/// Checks that `action` throws an InputError whose message has all of `parts`.
inline void check_refused(const std::function<void()>& action, const Names& parts) {
  std::string message = "nothing was thrown";
  try {
    action();
  } catch (const oc::InputError& error) {
    message = error.what();
  }
  check_contains(message, parts);
}

/// A line of a file in reference/, as a matrix with the given number of columns.
inline Matrix reference(const std::string& name, Index columns = 1,
                        const std::string& source = "values") {
  std::ifstream file(OMICAST_SOURCE_DIR "/tests/reference/" + source + ".tsv");
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(name + '\t')) continue;
    std::istringstream cells(line.substr(name.size()));
    std::vector<double> values;
    for (std::string cell; cells >> cell;) {
      values.push_back(cell == "NA" ? oc::undefined : std::stod(cell));
    }
    return Eigen::Map<const Matrix>(values.data(), std::ssize(values) / columns, columns);
  }
  throw std::runtime_error("no reference value " + name);
}

/// A file of the public cohorts. CTest skips the tests that call this if the folder is absent.
inline std::filesystem::path public_data(const std::string& file) {
  const char* folder = std::getenv("OMICAST_DATA_DIR");
  return std::filesystem::path(folder != nullptr ? folder : OMICAST_DEFAULT_DATA_DIR) / file;
}

class TemporaryFolder {
 public:
  TemporaryFolder() { std::filesystem::create_directories(path_); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // NOLINTNEXTLINE(modernize-use-nodiscard): many callers know the path
  std::filesystem::path write(const std::string& name, const std::string& content) const {
    std::ofstream(path_ / name, std::ios::binary) << content;
    return path_ / name;
  }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() /
                                oc::detail::concat("omicast-test-", std::random_device()());
};
