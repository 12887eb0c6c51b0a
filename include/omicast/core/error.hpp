#pragma once

#include <algorithm>
#include <omicast/core/types.hpp>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace omicast {

/// Bad input. The message starts with the function or file that refused it.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Thrown, after all workers have stopped, when `Run::cancelled` asks for it.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

namespace detail {

/// Cold, since optimising each message's stream for speed would only slow the compiler.
template <class... Parts>
[[gnu::cold]] std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] void fail(std::string_view where, const Parts&... parts) {
  throw InputError(concat(where, ": ", parts...));
}

/// The first few names, quoted, for a message.
inline std::string list_names(const Names& names, Index most = 8) {
  std::string text;
  for (Index i = 0; i < std::min(most, std::ssize(names)); ++i) {
    text += concat(i > 0 ? ", '" : "'", names[i], "'");
  }
  if (std::ssize(names) > most) text += concat(" and ", std::ssize(names) - most, " more");
  return text;
}

inline void check_at_least(std::string_view where, std::string_view what, Index value,
                           Index least) {
  if (value < least) fail(where, what, " is ", value, "; it must be at least ", least);
}

inline void check_between(std::string_view where, std::string_view what, double value, double low,
                          double high) {
  if (std::isnan(value) || value < low || value > high) {
    fail(where, what, " is ", value, "; it must be between ", low, " and ", high);
  }
}

inline void check_positive(std::string_view where, std::string_view what, double value) {
  if (!std::isfinite(value) || value <= 0) {
    fail(where, what, " is ", value, "; it must be positive and finite");
  }
}

inline void check_size(std::string_view where, std::string_view what, Index size, Index expected) {
  if (size != expected) {
    fail(where, "the number of ", what, " is ", size, "; it must be ", expected);
  }
}

inline void check_indices(std::string_view where, std::string_view what, const Indices& indices,
                          Index count) {
  for (Index i = 0; i < std::ssize(indices); ++i) {
    if (indices[i] < 0 || indices[i] >= count) {
      fail(where, what, "[", i, "] is ", indices[i], "; it must be at least 0 and below ", count);
    }
  }
}

inline void check_finite(std::string_view where, std::string_view what, const Vector& values) {
  for (Index i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) {
      fail(where, what, "[", i, "] is ", values[i], "; it must be finite");
    }
  }
}

}  // namespace detail
}  // namespace omicast
