#pragma once

#include <omicast/core/types.hpp>
#include <string>

namespace omicast {

/// A clinical variable, with NaN where it is missing.
struct Variable {
  std::string name{};
  Vector values{};
  /// If there are any, it is a factor, and the values number its levels from 0.
  Names levels{};
};

}  // namespace omicast
