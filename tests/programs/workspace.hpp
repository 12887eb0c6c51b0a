#pragma once

#include <nlohmann/json.hpp>
#include <omicast/io/io.hpp>

#include "support/checks.hpp"

/// A folder in which the built programs are run as a user would run them.
class Workspace : public TemporaryFolder {
 public:
  /// Whether the command succeeded. `said()` is then what it printed.
  [[nodiscard]] bool run(const std::string& command, const std::string& before = "") const {
    const std::string line = "cd '" + path().string() + "' && " + before +
                             " '" OMICAST_BIN_DIR "'/" + command + " >said 2>&1";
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

  /// The scores that the model in `out` gives.
  [[nodiscard]] Vector score(const std::string& flags) const {
    const bool succeeded = run("score-cohort --model out/model.json --out scored " + flags);
    CAPTURE(flags, said());
    REQUIRE(succeeded);
    return column("scored/scores.tsv", "score");
  }

  void check_not_scored(const std::string& flags, const Names& parts) const {
    CHECK_FALSE(run("score-cohort --model out/model.json --out refused " + flags));
    check_contains(said(), parts);
    CHECK_FALSE(std::filesystem::exists(path() / "refused"));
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

inline const std::string tables = "--expr expression.tsv --clinical clinical.tsv ";
inline const std::string survival = "--time time --event event ";
inline const std::string second_cohort =
    "--validate-expr validation-expression.tsv --validate-clinical validation-clinical.tsv ";

inline void simulate(const Workspace& space, const std::string& flags = "") {
  REQUIRE(space.run(
      "simulate-cohort --out . --samples 100 --features 300 --validation-samples 80 " + flags));
}

inline auto set_cell(Index row, Index column, const std::string& text) {
  return [=](Index r, Index c, std::string& cell) {
    if ((row < 0 ? r > 0 : r == row) && c == column) cell = text;
  };
}
