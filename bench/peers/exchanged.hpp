#pragma once

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <vector>

/// What the peers in C++ share. Each is run as: PROGRAM DIR EVERY
inline std::vector<double> take(const std::filesystem::path& file) {
  std::vector<double> values(file_size(file) / sizeof(double));
  std::ifstream(file, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(file_size(file)));
  return values;
}

inline void time_and_print(const std::function<std::vector<double>()>& job) {
  const auto start = std::chrono::steady_clock::now();
  const std::vector<double> answer = job();
  std::printf("%g\n",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  for (const double value : answer) std::printf("%.17g\n", value);
}
