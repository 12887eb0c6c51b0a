#pragma once

#include <nlohmann/json.hpp>
#include <omicast/io/io.hpp>

#include "support/checks.hpp"

/// A folder in which the built programs are run as a user would run them.
class Workspace : public TemporaryFolder {
 public:
  /// Whether the command succeeded. `said()` is then what it printed.
  [[nodiscard]] bool run(const std::string& command) const {
    const std::string line =
        "cd '" + path().string() + "' && '" OMICAST_BIN_DIR "'/" + command + " >said 2>&1";
    return std::system(line.c_str()) == 0;
  }

  [[nodiscard]] std::string text(const std::string& file) const {
    return oc::io::read_text(path() / file);
  }
  [[nodiscard]] std::string said() const { return text("said"); }

  [[nodiscard]] nlohmann::json discover(const std::string& flags,
                                        const std::string& out = "out") const {
    const bool succeeded = run("blup-signature --out " + out + " " + flags);
    CAPTURE(flags, said());
    REQUIRE(succeeded);
    return nlohmann::json::parse(text(out + "/summary.json"));
  }

  void check_fails(const std::string& flags, const Names& parts) const {
    CHECK_FALSE(run("blup-signature --out refused " + flags));
    check_contains(said(), parts);
    CHECK_FALSE(std::filesystem::exists(path() / "refused"));
  }

  /// Copies a table, letting `change` edit each cell by its line and column, both from 0.
  void edit(const std::string& from, const std::string& to,
            const std::function<void(Index, Index, std::string&)>& change) const {
    std::istringstream lines(text(from));
    std::string result;
    Index row = 0;
    for (std::string line; std::getline(lines, line); ++row) {
      std::istringstream cells(line);
      Index column = 0;
      for (std::string cell; std::getline(cells, cell, '\t'); ++column) {
        change(row, column, cell);
        result.append(column > 0 ? "\t" : "").append(cell);
      }
      result += '\n';
    }
    write(to, result);
  }

  [[nodiscard]] Vector column(const std::string& file, const std::string& name) const {
    const oc::io::ClinicalTable table(path() / file);
    return table.numbers(table.column(name));
  }
};
