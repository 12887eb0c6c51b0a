#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <omicast/core/error.hpp>
#include <omicast/core/types.hpp>
#include <utility>

namespace omicast {

/// A random stream (SplitMix64; Steele, Lea and Flood 2014). The distributions are written out
/// because those of `std::` differ between standard libraries.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// The stream of one task. It does not depend on what other tasks draw.
  Random(std::uint64_t seed, std::uint64_t task) : state_(task_seed(seed, task)) {}

  static std::uint64_t task_seed(std::uint64_t seed, std::uint64_t task) {
    return scramble(scramble(seed + increment) ^ scramble(~task));
  }

  std::uint64_t bits() { return scramble(state_ += increment); }

  /// Uniform on the open interval (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }

  /// Uniform on 0, ..., count - 1.
  Index below(Index count) {
    detail::check_at_least("Random::below", "count", count, 1);
    const auto range = static_cast<std::uint64_t>(count);
    const std::uint64_t biased = (0 - range) % range;
    std::uint64_t draw = bits();
    while (draw < biased) draw = bits();
    return static_cast<Index>(draw % range);
  }

  double exponential() { return -std::log(uniform()); }

  double normal() {
    if (is_defined(spare_normal_)) return std::exchange(spare_normal_, undefined);
    const double radius = std::sqrt(2 * exponential());
    const double angle = 2 * std::numbers::pi * uniform();
    spare_normal_ = radius * std::sin(angle);
    return radius * std::cos(angle);
  }

  /// With a scale of 1 and a shape of at least 1 (Marsaglia and Tsang 2000).
  double gamma(double shape) {
    detail::check_between("Random::gamma", "shape", shape, 1, 1e300);
    const double d = shape - 1.0 / 3;
    while (true) {
      const double z = normal();
      const double v = std::pow(1 + z / std::sqrt(9 * d), 3);
      if (v > 0 && std::log(uniform()) < z * z / 2 + d - d * v + d * std::log(v)) return d * v;
    }
  }

  /// Fills an even number of floats from the open interval (0, 1), in a loop that vectorises.
  void fill_uniform(float* values, Index count) {
    const std::uint64_t start =
        std::exchange(state_, state_ + increment * static_cast<std::uint64_t>(count / 2));
    const auto to_float = [](std::uint64_t bits) {
      return (static_cast<float>(static_cast<std::int32_t>(bits & 0x7FFFFFU)) + 0.5F) * 0x1p-23F;
    };
    for (Index k = 0; k < count / 2; ++k) {
      const std::uint64_t both = scramble(start + increment * static_cast<std::uint64_t>(k + 1));
      values[k] = to_float(both);
      values[count / 2 + k] = to_float(both >> 32U);
    }
  }

  Matrix normals(Index rows, Index columns) {
    Matrix values(rows, columns);
    for (Index i = 0; i < values.size(); ++i) values(i) = normal();
    return values;
  }

  /// `count` of the indices below `total`, without replacement, in random order.
  Indices sample(Index total, Index count) {
    if (count < 0 || count > total) {
      detail::fail("Random::sample", "count is ", count, "; it must be between 0 and ", total);
    }
    Indices indices = index_range(0, total);
    for (Index i = 0; i < count; ++i) std::swap(indices[i], indices[i + below(total - i)]);
    indices.resize(count);
    return indices;
  }

  Indices permutation(Index count) { return sample(count, count); }

 private:
  static constexpr std::uint64_t increment = 0x9E3779B97F4A7C15U;

  static std::uint64_t scramble(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31U);
  }

  std::uint64_t state_;
  double spare_normal_ = undefined;
};

}  // namespace omicast
