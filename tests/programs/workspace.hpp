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

  [[nodiscard]] nlohmann::json summary_of(const std::string& command) const {
    const bool succeeded = run(command + " --out out");
    CAPTURE(command, said());
    REQUIRE(succeeded);
    return nlohmann::json::parse(text("out/summary.json"));
  }

  void check_refuses(const std::string& command, const Names& parts) const {
    CHECK_FALSE(run(command + " --out refused"));
    check_contains(said(), parts);
    CHECK_FALSE(std::filesystem::exists(path() / "refused"));
  }

  void check_figures(const Names& names) const {
    for (const std::string& name : names) {
      const std::string svg = text("out/figures/" + name + ".svg");
      CHECK(text("out/report.html").find(svg.substr(svg.find("<svg"))) != std::string::npos);
    }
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
    check_refuses("blup-signature " + flags, parts);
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

inline const std::string classes = "--class class --positive high ";

/// A public file as a word of a command.
inline std::string public_word(const std::string& file) {
  return "'" + std::filesystem::absolute(public_data(file)).string() + "' ";
}
