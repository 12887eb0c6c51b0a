#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <numbers>

#include "support/checks.hpp"

/// The inputs of reference/make_network.R.
class Drawer {
 public:
  explicit Drawer(std::uint64_t state) : state_(state) {}

  Matrix draw(Index rows, Index columns) {
    Matrix values = Matrix::Constant(rows, columns, -2);
    for (Index k = 0; k < 4 * values.size(); ++k) {
      values(k / 4) += static_cast<double>(state_ = state_ * 48271 % 2147483647) / 2147483647;
    }
    return std::numbers::sqrt3 * values;
  }

  Matrix network(Index samples = 60) {
    Matrix factors = draw(samples, 8);
    for (const int m : {2, 4, 6}) {
      factors.col(m - 1) =
          (factors.col(m - 1) * m / 4 + factors.col(m - 2)) / std::hypot(1, m / 4.0);
    }
    Matrix x = draw(samples, 500);
    int j = 0;
    int module = 0;
    for (const int size : {90, 70, 55, 45, 35, 28, 22, 12}) {
      for (const int end = j + size; j < end; ++j) {
        const double r = (0.35 + 0.03 * ((j + 1) * 7 % 20)) * ((j + 1) % 5 == 0 ? -1 : 1);
        x.col(j) = std::sqrt(1 - r * r) * x.col(j) + r * factors.col(module);
      }
      ++module;
    }
    for (Index k = 10; k < x.size(); k += 397) x(k) = 6;
    return x;
  }

 private:
  std::uint64_t state_;
};

inline Matrix from_r(const std::string& name, Index columns = 1) {
  return reference(name, columns, "network");
}

inline double adjusted_rand(const Indices& a, const Vector& b) {
  std::map<std::pair<Index, double>, double> both;
  std::map<Index, double> first;
  std::map<double, double> second;
  for (Index j = 0; j < b.size(); ++j) {
    ++both[{a.at(j), b[j]}];
    ++first[a[j]];
    ++second[b[j]];
  }
  const auto pairs = [](const auto& sizes) {
    double sum = 0;
    for (const auto& [label, size] : sizes) sum += size * (size - 1) / 2;
    return sum;
  };
  const double chance =
      pairs(first) * pairs(second) / (static_cast<double>(b.size() * (b.size() - 1)) / 2);
  return (pairs(both) - chance) / ((pairs(first) + pairs(second)) / 2 - chance);
}
