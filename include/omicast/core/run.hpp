#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <omicast/core/error.hpp>
#include <omicast/core/random.hpp>
#include <omicast/core/types.hpp>
#include <string_view>

namespace omicast {

class Cluster;

struct Progress {
  /// What is being counted: "folds", "features", "permutations" and so on.
  std::string_view unit{};
  Index done = 0;
  Index total = 0;
};

/// Calls `work` up to `workers` times, ideally at once, and returns when all calls have returned.
/// One call should be made on the calling thread: only there are progress and cancellation served.
using Executor = std::function<void(int workers, const std::function<void()>& work)>;

/// How a computation runs. Only `seed` can change its result.
struct Run {
  int threads = 1;
  std::uint64_t seed = 0;
  /// Told of long work, on the calling thread.
  std::function<void(const Progress&)> progress{};
  /// Polled on the calling thread; `true` makes the computation throw `Cancelled`.
  std::function<bool()> cancelled{};
  /// Replaces the library's own threads, say with a host's pool.
  Executor executor{};
  /// Spreads folds, permutations, methods and streamed features over several processes.
  std::shared_ptr<Cluster> cluster{};

  /// The same run with a seed of its own, for one of several tasks.
  [[nodiscard]] Run for_task(std::uint64_t task) const {
    Run run = *this;
    run.seed = Random::task_seed(seed, task);
    return run;
  }

  /// The same run on one thread, for work too small to share out.
  [[nodiscard]] Run serial() const {
    Run run = *this;
    run.threads = 1;
    return run;
  }

  /// The same run without progress reports, for a part of work that reports as a whole.
  [[nodiscard]] Run quiet() const {
    Run run = *this;
    run.progress = nullptr;
    return run;
  }

  void stop_if_cancelled() const {
    if (cancelled && cancelled()) throw Cancelled();
  }

  void report(std::string_view unit, Index done, Index total) const {
    if (progress && !unit.empty()) progress({.unit = unit, .done = done, .total = total});
  }
};

}  // namespace omicast
