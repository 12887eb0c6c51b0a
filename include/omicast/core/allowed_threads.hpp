#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace omicast {
namespace detail {

/// Lowers `cores` to the CPU quota of the control group in `folder`, in either version's layout.
inline int within_cpu_quota(int cores, const std::string& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return cores;
  return static_cast<int>(std::min<double>(cores, std::ceil(quota / period)));
}

}  // namespace detail

/// The cores that this process may use, given its affinity mask and its container's CPU quota.
inline int allowed_threads() {
  int cores = static_cast<int>(std::thread::hardware_concurrency());
#ifdef __linux__
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) == 0) cores = CPU_COUNT(&mask);
  cores = detail::within_cpu_quota(cores, "/sys/fs/cgroup");
#endif
  return std::max(cores, 1);
}

}  // namespace omicast
