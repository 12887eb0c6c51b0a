#pragma once

#include <algorithm>
#include <map>
#include <omicast/core/features.hpp>
#include <omicast/core/fields.hpp>
#include <omicast/core/variable.hpp>
#include <omicast/io/clinical_table.hpp>
#include <string>
#include <utility>
#include <vector>

namespace omicast::io {

/// Turns clinical columns into numbers, in the same way for every cohort. A text column becomes a
/// factor: one indicator, named column=level, for each level but the first in alphabetical order.
/// Neither letter case nor a full stop makes a new level.
class CovariateCoding {
 public:
  CovariateCoding() = default;

  CovariateCoding(const ClinicalTable& training, const Names& columns) {
    constexpr Index most_levels = 100;
    for (const std::string& name : columns) {
      const Index column = training.column(name);
      Covariate covariate{.name = name, .numeric = training.is_numeric(column)};
      for (Index row = 0; !covariate.numeric && row < training.rows(); ++row) {
        const std::string text(training.cell(row, column));
        if (!is_utf8(name + text)) {
          detail::fail(training.file(), "column '", name,
                       "' is not UTF-8 text; save the file in UTF-8");
        }
        if (!training.is_present(row, column)) continue;
        Level& level = covariate.levels[level_of(text)];
        if (level.samples++ == 0) level.spelling = text;
      }
      Index count = 0;
      for (auto& [text, level] : covariate.levels) level.number = count++;
      if (count > std::clamp<Index>(training.rows() / 2, 10, most_levels)) {
        detail::fail(training.file(), "column '", name, "' has ", count, " different texts among ",
                     training.rows(), " samples, too many for a factor");
      }
      covariates_.push_back(std::move(covariate));
    }
  }

  /// NaN where a value is missing. A level that training did not have is an error.
  [[nodiscard]] Features encode(const ClinicalTable& table) const {
    std::vector<Features> parts{Matrix(table.rows(), 0)};
    for (const Covariate& covariate : covariates_) {
      const Variable own = variable(covariate, table);
      if (own.levels.empty()) {
        parts.push_back(Features::owning(own.values).with_feature_names({own.name}));
      }
      for (Index level = 1; level < std::ssize(own.levels); ++level) {
        Vector indicator = own.values.unaryExpr([&](double value) {
          return is_defined(value) ? static_cast<double>(value == static_cast<double>(level))
                                   : undefined;
        });
        parts.push_back(Features(std::move(indicator))
                            .with_feature_names({own.name + "=" + own.levels[level]}));
      }
    }
    return Features::join(parts);
  }

  /// The same columns, with each factor as one variable whose levels are spelled as in the file.
  [[nodiscard]] std::vector<Variable> variables(const ClinicalTable& table) const {
    std::vector<Variable> all;
    for (const Covariate& covariate : covariates_) {
      all.push_back(variable(covariate, table));
      for (const auto& [text, level] : covariate.levels) {
        if (!level.spelling.empty()) all.back().levels[level.number] = level.spelling;
      }
    }
    return all;
  }

  /// Each factor's levels and their sizes, in sentences, so that a mistyped level shows.
  [[nodiscard]] Names notes() const {
    Names sentences;
    for (const Covariate& covariate : covariates_) {
      std::string list;
      for (const auto& [text, level] : covariate.levels) {
        list += detail::concat(list.empty() ? "'" : ", '", text, "' (", level.samples, ")");
      }
      if (!covariate.numeric) {
        sentences.push_back(
            detail::concat("'", covariate.name, "' is a factor with the levels ", list, "."));
      }
    }
    return sentences;
  }

  [[nodiscard]] Names columns() const {
    Names names;
    for (const Covariate& covariate : covariates_) names.push_back(covariate.name);
    return names;
  }

  [[nodiscard]] std::vector<Fields> save() const {
    std::vector<Fields> saved;
    for (const Covariate& covariate : covariates_) {
      Names levels;
      for (const auto& [text, level] : covariate.levels) levels.push_back(text);
      saved.push_back(Fields().set("column", covariate.name));
      if (!covariate.numeric) saved.back().set("levels", levels);
    }
    return saved;
  }

  static CovariateCoding load(const std::vector<Fields>& saved) {
    CovariateCoding coding;
    for (const Fields& fields : saved) {
      Covariate covariate{.name = fields.text("column"), .numeric = !fields.has("levels")};
      for (const std::string& text : covariate.numeric ? Names() : fields.texts("levels")) {
        covariate.levels.emplace(text, Level{.number = std::ssize(covariate.levels)});
      }
      coding.covariates_.push_back(std::move(covariate));
    }
    return coding;
  }

 private:
  struct Level {
    Index number = 0;
    Index samples = 0;
    std::string spelling{};
  };

  struct Covariate {
    std::string name{};
    bool numeric = false;
    std::map<std::string, Level> levels{};
  };

  static std::string level_of(std::string_view text) {
    if (text.ends_with('.')) text.remove_suffix(1);
    return lower_case(text);
  }

  static Variable variable(const Covariate& covariate, const ClinicalTable& table) {
    const Index column = table.column(covariate.name);
    if (covariate.numeric) return {covariate.name, table.numbers(column)};
    Variable factor{covariate.name, Vector::Constant(table.rows(), undefined),
                    Names(covariate.levels.size())};
    for (const auto& [text, level] : covariate.levels) factor.levels[level.number] = text;
    for (Index row = 0; row < table.rows(); ++row) {
      if (!table.is_present(row, column)) continue;
      const auto level = covariate.levels.find(level_of(table.cell(row, column)));
      if (level == covariate.levels.end()) {
        detail::fail(table.file(), table.place(row), ", column '", covariate.name, "': '",
                     table.cell(row, column), "' does not occur in the training cohort");
      }
      factor.values[row] = static_cast<double>(level->second.number);
    }
    return factor;
  }

  std::vector<Covariate> covariates_;
};

}  // namespace omicast::io
