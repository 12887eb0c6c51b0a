#pragma once

#include <algorithm>
#include <fstream>
#include <limits>

#ifdef __unix__
#include <unistd.h>
#endif

namespace omicast {

/// The bytes that this process may use, given the machine and its container's limit; infinite if
/// that is not known.
inline double allowed_memory() {
  double bytes = std::numeric_limits<double>::infinity();
#ifdef __unix__
  bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (const char* file :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (double limit = 0; std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
  }
#endif
  return bytes;
}

}  // namespace omicast
