#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <omicast/core/allowed_threads.hpp>
#include <omicast/core/parallel.hpp>
#include <set>
#include <thread>

#include "support/checks.hpp"

namespace {

std::vector<std::uint64_t> task_seeds(const oc::Run& run) {
  std::vector<std::uint64_t> seeds(50);
  oc::parallel_for(50, run, [&](Index i, const oc::Run& own) { seeds[i] += own.seed; });
  return seeds;
}

}  // namespace

TEST_CASE("Each task runs once, with a seed that ignores the thread count", "[core]") {
  const auto seeds = task_seeds({.seed = 7});
  CHECK(std::set(seeds.begin(), seeds.end()).size() == 50);
  CHECK(task_seeds({.threads = 3, .seed = 7}) == seeds);
  CHECK(task_seeds({.threads = 3, .seed = 8}) != seeds);
  check_refused([] { task_seeds({.threads = 0}); }, {"threads is 0"});
}

TEST_CASE("The first task's error wins, even if a later one fails sooner", "[core]") {
  std::atomic<bool> later_failed = false;
  const auto task = [&](Index i, const oc::Run&) {
    while (i == 0 && !later_failed) std::this_thread::yield();
    later_failed = true;
    oc::detail::fail("task", i);
  };
  check_refused([&] { oc::parallel_for(100, {.threads = 2}, task); }, {"task: 0"});
}

TEST_CASE("Nested loops share the threads", "[core]") {
  std::vector<int> shares(2);
  oc::parallel_for(2, {.threads = 5},
                   [&](Index i, const oc::Run& own) { shares[i] = own.threads; });
  CHECK(shares == std::vector{2, 2});
}

TEST_CASE("Callbacks run on the calling thread, and cancellation reaches nested work", "[core]") {
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> elsewhere = false;
  std::atomic<int> started = 0;
  Index last = 0;
  oc::Run run{.threads = 3, .progress = [&](const oc::Progress& progress) {
                elsewhere =
                    elsewhere || std::this_thread::get_id() != caller || progress.done <= last;
                last = progress.done;
              }};
  oc::parallel_for(200, run, [](Index, const oc::Run&) {}, "counting");
  CHECK(last == 200);

  run.cancelled = [&] {
    elsewhere = elsewhere || std::this_thread::get_id() != caller;
    return started > 1000;
  };
  const auto endless = [&](Index, const oc::Run& own) {
    oc::parallel_for(oc::no_limit, own, [&](Index, const oc::Run&) { ++started; });
  };
  CHECK_THROWS_AS(oc::parallel_for(3, run, endless), oc::Cancelled);
  CHECK_FALSE(elsewhere);
}

TEST_CASE("An executor replaces the library's threads", "[core]") {
  int asked_for = 0;
  const oc::Run run{.threads = 4, .executor = [&](int workers, const std::function<void()>& work) {
                      asked_for = workers;
                      for (int i = 0; i < workers; ++i) work();
                    }};
  CHECK(task_seeds(run) == task_seeds({}));
  CHECK(asked_for == 4);
}

TEST_CASE("Threads work again after a fork", "[core]") {
  const auto seeds = task_seeds({.threads = 2});
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(task_seeds({.threads = 2}) == seeds ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE("A CPU quota or an affinity mask limits the threads", "[core]") {
  const TemporaryFolder group;
  CHECK(oc::detail::within_cpu_quota(8, group.path()) == 8);
  group.write("cpu.max", "max 100000\n");
  CHECK(oc::detail::within_cpu_quota(8, group.path()) == 8);
  group.write("cpu.max", "100000 100000\n");
  CHECK(oc::detail::within_cpu_quota(8, group.path()) == 1);
#ifdef __linux__
  int threads = 0;
  std::thread([&] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) == 0) threads = oc::allowed_threads();
  }).join();
  CHECK(threads == 1);
#endif
}
