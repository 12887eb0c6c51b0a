#include "support/program.hpp"

#include <CLI/CLI.hpp>
#include <chrono>
#include <exception>
#include <iostream>
#include <new>
#include <omicast/core/allowed_threads.hpp>

namespace support {

int run_program(const std::string& name, const std::string& description, int argc, char** argv,
                const std::function<void(CLI::App&)>& declare_flags,
                const std::function<void()>& body) {
  CLI::App app(description, name);
  try {
    app.option_defaults()->always_capture_default();
    declare_flags(app);
    app.parse(argc, argv);
    body();
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  } catch (const std::bad_alloc&) {
    std::cerr << name << ": out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << name << ": " << error.what() << '\n';
  }
  return 1;
}

void add_run_flags(CLI::App& app, omicast::Run& run) {
  run.threads = omicast::allowed_threads();
  run.seed = 1;
  app.add_option("--seed", run.seed, "Seed of all random choices");
  app.add_option("--threads", run.threads, "Threads; the results do not depend on them")
      ->check(CLI::Range(1, 1024));
}

omicast::Run with_progress(omicast::Run run, const std::string& subject) {
  using Clock = std::chrono::steady_clock;
  run.progress = [subject, start = Clock::now(),
                  last = Clock::now()](const omicast::Progress& progress) mutable {
    // Lines come ever more rarely, so that a long run does not flood a log.
    const Clock::time_point now = Clock::now();
    if (now - last < std::chrono::seconds(1) + (now - start) / 8) return;
    last = now;
    std::cerr << subject << ": " << progress.done << " of " << progress.total << ' '
              << progress.unit << '\n';
  };
  return run;
}

}  // namespace support
