#pragma once

#include <cstdint>
#include <omicast/stats/distributions.hpp>
#include <string>

namespace omicast {

/// One coefficient of a regression.
struct Term {
  enum class Status : std::uint8_t {
    estimated,
    /// The likelihood keeps rising as the coefficient grows.
    no_finite_estimate,
    /// Constant, or determined by earlier columns.
    redundant,
  };

  std::string name{};
  Status status = Status::estimated;
  /// The log hazard ratio or log odds ratio, and its p-value. Undefined unless the term is
  /// estimated.
  Estimate coefficient{};
  double p_value = undefined;
};

/// When to use Firth's penalty, which keeps every estimate finite (Heinze and Schemper 2001, 2002).
enum class Firth : std::uint8_t { never, if_separated, always };

}  // namespace omicast
