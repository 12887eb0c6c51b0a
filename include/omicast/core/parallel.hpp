#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <omicast/core/run.hpp>
#include <string_view>
#include <system_error>
#include <thread>
#include <vector>

namespace omicast {

using Task = std::function<void(Index index, const Run& run)>;

namespace detail {

/// Threads live only for one call, so a forked child inherits no pool that has lost its workers.
inline void run_on_new_threads(int workers, const std::function<void()>& work) {
  std::vector<std::thread> threads;
  threads.reserve(workers);
  try {
    for (int i = 1; i < workers; ++i) threads.emplace_back(work);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer workers will do
  }
  work();
  for (std::thread& thread : threads) thread.join();
}

class TaskQueue {
 public:
  TaskQueue(Index count, int workers, const Run& run, const Task& task, std::string_view unit)
      : count_(count), workers_(workers), run_(run), task_(task), unit_(unit), failed_(count) {}

  void work() noexcept {
    for (Index i = claim(); i < count_; i = claim()) {
      guarded(i, [&] { task_(i, run_of(i)); });
      finish();
      serve_callbacks();
    }
    if (std::this_thread::get_id() != caller_) return;
    while (!wait_for_idle()) serve_callbacks();
  }

  void conclude() {
    serve_callbacks();
    if (error_) std::rethrow_exception(error_);
  }

 private:
  static constexpr Index before_all_tasks = -1;

  Index claim() {
    const std::scoped_lock lock(mutex_);
    return next_ < failed_ ? next_++ : count_;
  }

  void finish() {
    const std::scoped_lock lock(mutex_);
    if (++done_ == next_) idle_.notify_one();
  }

  bool wait_for_idle() {
    std::unique_lock lock(mutex_);
    return idle_.wait_for(lock, std::chrono::milliseconds(20), [&] { return done_ == next_; });
  }

  Run run_of(Index i) {
    return {.threads = run_.threads / workers_,
            .seed = Random::task_seed(run_.seed, i),
            .cancelled =
                [this, i] {
                  serve_callbacks();
                  return failed_ < i;
                },
            .executor = run_.executor};
  }

  void serve_callbacks() {
    if (std::this_thread::get_id() != caller_ || error_is_final()) return;
    guarded(before_all_tasks, [&] {
      run_.stop_if_cancelled();
      if (const Index done = done_; done != reported_) run_.report(unit_, reported_ = done, count_);
    });
  }

  [[nodiscard]] bool error_is_final() const { return failed_ == before_all_tasks; }

  // Only later tasks are abandoned, so the error that wins is the one a plain loop would throw.
  template <class Action>
  void guarded(Index i, const Action& action) {
    try {
      action();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (i < failed_) {
        failed_ = i;
        error_ = std::current_exception();
      }
    }
  }

  Index count_;
  int workers_;
  const Run& run_;
  const Task& task_;
  std::string_view unit_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::mutex mutex_;
  std::condition_variable idle_;
  Index next_ = 0;
  Index reported_ = 0;
  std::atomic<Index> done_ = 0;
  std::atomic<Index> failed_;
  std::exception_ptr error_;
};

}  // namespace detail

/// Runs `task(i, run_i)` for each i below `count`, and rethrows the error of the first task that
/// fails. `run_i` has the task's own seed and its share of the threads, so nested loops do not
/// oversubscribe. Progress is reported if `unit` names what is counted.
inline void parallel_for(Index count, const Run& run, const Task& task,
                         std::string_view unit = {}) {
  detail::check_at_least("Run", "threads", run.threads, 1);
  run.stop_if_cancelled();
  if (count <= 0) return;
  const int workers = static_cast<int>(std::min<Index>(run.threads, count));
  detail::TaskQueue queue(count, workers, run, task, unit);
  if (workers == 1) {
    queue.work();
  } else if (run.executor) {
    run.executor(workers, [&] { queue.work(); });
  } else {
    detail::run_on_new_threads(workers, [&] { queue.work(); });
  }
  queue.conclude();
}

/// Runs `task(first, size)` on consecutive chunks of the indices below `count`. The chunks do not
/// depend on the thread count, and so neither does rounding.
inline void parallel_chunks(Index count, Index chunk, const Run& run,
                            const std::function<void(Index first, Index size)>& task) {
  parallel_for(detail::ceil_div(count, chunk), run,
               [&](Index i, const Run&) { task(i * chunk, std::min(chunk, count - i * chunk)); });
}

/// Runs `task(i)` in parallel, and the conclusions that the tasks return one at a time, in order.
/// Only a few wait for their turn at once, so they may hold much memory.
inline void parallel_in_order(Index count, const Run& run,
                              const std::function<std::function<void()>(Index)>& task) {
  const Index most_waiting = 4 * Index{run.threads};
  std::mutex mutex;
  std::condition_variable moved_on;
  std::map<Index, std::function<void()>> waiting;
  Index turn = 0;
  parallel_for(count, run, [&](Index i, const Run& own) {
    std::unique_lock lock(mutex);
    while (!moved_on.wait_for(lock, std::chrono::milliseconds(20),
                              [&] { return i < turn + most_waiting; })) {
      own.stop_if_cancelled();
    }
    lock.unlock();
    std::function<void()> conclusion = task(i);
    lock.lock();
    waiting.emplace(i, std::move(conclusion));
    // No other thread finds the next conclusion until the turn moves on.
    while (const auto next = waiting.extract(turn)) {
      lock.unlock();
      next.mapped()();
      lock.lock();
      ++turn;
      moved_on.notify_all();
    }
  });
}

}  // namespace omicast
