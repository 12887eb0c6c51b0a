#include "support/program.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <chrono>
#include <csignal>
#include <exception>
#include <iostream>
#include <new>
#include <omicast/core/allowed_threads.hpp>

namespace support {
namespace {

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("-_./,:=+@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  return "'" + boost::replace_all_copy(word, "'", "'\\''") + "'";
}

volatile std::sig_atomic_t interrupted = 0;

/// A second signal ends the program at once.
void note_interrupt(int signal) {
  interrupted = 1;
  (void)std::signal(signal, SIG_DFL);
}

class HeldSignals {
 public:
  HeldSignals() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

int run_program(const std::string& name, const std::string& description, int argc, char** argv,
                const std::function<void(CLI::App&)>& declare_flags,
                const std::function<void(const Invocation&)>& body) {
  // A file size limit is then an error like a full disk, and is cleaned up after.
  (void)std::signal(SIGXFSZ, SIG_IGN);
  CLI::App app(description, name);
  try {
    app.option_defaults()->always_capture_default();
    app.set_version_flag("--version", "omicast " OMICAST_VERSION);
    declare_flags(app);
    app.parse(argc, argv);
    Invocation invocation{name, name};
    for (int k = 1; k < argc; ++k) invocation.command_line += " " + shell_word(argv[k]);
    body(invocation);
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

void write_whole(const omicast::io::OutputFolder& folder,
                 const std::map<std::string, std::string>& files) {
  const HeldSignals held;
  folder.write(files);
}

void add_run_flags(CLI::App& app, omicast::Run& run) {
  run.threads = omicast::allowed_threads();
  run.seed = 1;
  app.add_option("--seed", run.seed, "Seed of all random choices");
  app.add_option("--threads", run.threads, "Threads; the results do not depend on them")
      ->check(CLI::Range(1, 1024));
}

omicast::Run interruptible(omicast::Run run) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a hang-up stays ignored.
    if (std::signal(signal, note_interrupt) == SIG_IGN) (void)std::signal(signal, SIG_IGN);
  }
  run.cancelled = [] { return interrupted != 0; };
  return run;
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
