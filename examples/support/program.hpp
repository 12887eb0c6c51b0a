#pragma once

#include <functional>
#include <map>
#include <omicast/core/run.hpp>
#include <omicast/io/output_folder.hpp>
#include <string>

namespace CLI {
class App;
}

namespace support {

struct Invocation {
  std::string program;
  /// Quoted so that a shell reads it back as it was given.
  std::string command_line;
};

/// Parses the command line and runs `body`. Any failure ends in one message and a non-zero status.
int run_program(const std::string& name, const std::string& description, int argc, char** argv,
                const std::function<void(CLI::App&)>& declare_flags,
                const std::function<void(const Invocation&)>& body);

/// Writes the files while Ctrl-C and its like wait, so that they replace all earlier ones or none.
void write_whole(const omicast::io::OutputFolder& folder,
                 const std::map<std::string, std::string>& files);

/// Adds --seed and --threads. Threads default to the cores that the process may use.
void add_run_flags(CLI::App& app, omicast::Run& run);

/// The same run, which Ctrl-C and its like cancel, so that unfinished files are removed.
omicast::Run interruptible(omicast::Run run);

/// The same run, showing its progress on standard error once it has taken a second.
omicast::Run with_progress(omicast::Run run, const std::string& subject);

}  // namespace support
