#pragma once

#include <omicast/core/outcome.hpp>

#include "support/checks.hpp"

/// The cohort of reference/survival.tsv, and R's results for it.
namespace tied {

inline Matrix value(const std::string& name, Index columns = 1) {
  return reference(name, columns, "survival");
}
inline Matrix x() { return value("x", 2); }
inline oc::Survival y() { return {value("time"), value("event")}; }

}  // namespace tied
