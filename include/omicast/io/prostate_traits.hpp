#pragma once

#include <filesystem>
#include <map>
#include <omicast/io/clinical_table.hpp>
#include <omicast/survival/prostate_nomogram.hpp>
#include <optional>
#include <string>

namespace omicast {
namespace detail {

/// A file of coefficients, each named by its model and its variable.
class CoefficientFile {
 public:
  explicit CoefficientFile(const std::filesystem::path& path)
      : table_(path),
        models_(table_.texts(table_.column("Model"))),
        variables_(table_.texts(table_.column("Variable"))) {}

  /// With an empty `model`, the variable may stand under any.
  [[nodiscard]] double value(const std::string& model, const std::string& variable) const {
    const std::string name = concat("'", variable, model.empty() ? "" : "' of '", model, "'");
    Indices rows = rows_of(model);
    std::erase_if(
        rows, [&](Index row) { return io::name_key(variables_[row]) != io::name_key(variable); });
    const Vector values = table_.select_rows(rows).numbers(table_.column("Value"));
    if (values.size() == 0 || values.hasNaN()) fail(table_.file(), "it has no value for ", name);
    if (values.minCoeff() != values.maxCoeff()) {
      fail(table_.file(), "it has several values for ", name);
    }
    return values[0];
  }

  [[nodiscard]] ProstateNomogram::Model model(const std::string& name) const {
    Names known{"Scaling Parameter", "C-index", "AUC", "Model N"};
    const auto term = [&](const std::string& variable) {
      return value(name, known.emplace_back(variable));
    };
    ProstateNomogram::Model model{term("Intercept"),
                                  term("Patient Age"),
                                  {term("Preoperative PSA"), term("Preoperative PSA Spline 1"),
                                   term("Preoperative PSA Spline 2")}};
    const std::array stages{"", "2A", "2B", "2C", "3+"};
    for (std::size_t k = 1; k < stages.size(); ++k) {
      model.grade_group.at(k) = term(concat("Biopsy Gleason Grade Group ", k + 1));
      model.stage.at(k) = term(concat("Clinical Stage ", stages.at(k)));
    }
    // Leaving out a term of a revised model would bend every probability.
    for (const Index row : rows_of(name)) {
      if (std::ranges::count(known, io::name_key(variables_[row]), io::name_key) > 0) continue;
      fail(table_.file(), table_.place(row), ": the model '", name, "' has the unknown term '",
           variables_[row], "'");
    }
    return model;
  }

 private:
  [[nodiscard]] Indices rows_of(const std::string& model) const {
    Indices rows = index_range(0, table_.rows());
    std::erase_if(rows, [&](Index row) {
      return !model.empty() && io::name_key(models_[row]) != io::name_key(model);
    });
    return rows;
  }

  io::ClinicalTable table_;
  Names models_;
  Names variables_;
};

/// Nothing for a stage that is missing or not precise enough, such as TX or a bare T2.
inline std::optional<int> prostate_stage(std::string_view cell) {
  std::string text = io::lower_case(cell);
  std::erase(text, ' ');
  if (text.starts_with('c')) text.erase(0, 1);
  if (text.starts_with('t')) text.erase(0, 1);
  if (io::is_missing(cell) || is_one_of(text, {"x", "2"})) return {};
  if (is_one_of(text, {"1", "1a", "1b", "1c"})) return 0;
  if (is_one_of(text, {"2a", "2b", "2c"})) return 1 + text[1] - 'a';
  if (is_one_of(text, {"3", "3a", "3b", "3c", "3+", "4"})) return 4;
  throw InputError(concat("'", cell, "' is not a clinical stage such as T1c or T2a"));
}

}  // namespace detail

namespace io {

/// Reads the centre's table of coefficients, with the columns Model, Variable and Value, and the
/// four knots of PSA as rows among them.
inline ProstateNomogram read_prostate_nomogram(const std::filesystem::path& path) {
  const detail::CoefficientFile file(path);
  ProstateNomogram nomogram{
      .progression = file.model("Preoperative BCR"),
      .scale = file.value("Preoperative BCR", "Scaling Parameter"),
      .findings = {file.model("Organ Confined Disease"), file.model("Extracapsular Extension"),
                   file.model("Lymph Node Involvement"), file.model("Seminal Vesicle Invasion")}};
  for (std::size_t k = 0; k < nomogram.knots.size(); ++k) {
    nomogram.knots.at(k) = file.value("", detail::concat("PSAPreopKnot", k + 1));
  }
  if (std::ranges::adjacent_find(nomogram.knots, std::greater_equal()) != nomogram.knots.end()) {
    detail::fail(path.string(), "the knots of PSA must rise");
  }
  detail::check_positive(path.string(), "the scaling parameter", nomogram.scale);
  return nomogram;
}

/// The headings of the nomogram's inputs.
struct ProstateColumns {
  std::string age = "age";
  std::string psa = "psa";
  std::string gleason_primary = "gleason_primary";
  std::string gleason_secondary = "gleason_secondary";
  std::string stage = "clinical_stage";
};

/// A row for each row of the table, and a column for each of `ProstateNomogram::trait_names`. It is
/// NaN for a man who lacks one of the inputs.
inline Matrix prostate_traits(const ProstateNomogram& nomogram, const ClinicalTable& table,
                              const ProstateColumns& columns = {}) {
  const Vector age = table.numbers(table.column(columns.age));
  const Vector psa = table.numbers(table.column(columns.psa));
  const Vector primary = table.numbers(table.column(columns.gleason_primary));
  const Vector secondary = table.numbers(table.column(columns.gleason_secondary));
  const Names stages = table.texts(table.column(columns.stage));
  const auto pattern = [](double value) {
    if (value != std::floor(value) || value < 1 || value > 5) {
      throw InputError(detail::concat(value, " is not a Gleason pattern from 1 to 5"));
    }
    return static_cast<int>(value);
  };
  Matrix traits = Matrix::Constant(table.rows(), ProstateNomogram::trait_names.size(), undefined);
  for (Index i = 0; i < table.rows(); ++i) {
    try {
      const std::optional<int> stage = detail::prostate_stage(stages[i]);
      if (!stage || !is_defined(age[i] + psa[i] + primary[i] + secondary[i])) continue;
      traits.row(i) = nomogram.traits(
          {age[i], psa[i], grade_group(pattern(primary[i]), pattern(secondary[i])), *stage});
    } catch (const InputError& error) {
      detail::fail(table.file(), table.place(i), ": ", error.what());
    }
  }
  return traits;
}

}  // namespace io
}  // namespace omicast
