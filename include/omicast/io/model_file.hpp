#pragma once

#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <omicast/catalog/library_steps.hpp>
#include <omicast/io/detail/fields_json.hpp>
#include <omicast/io/output_folder.hpp>
#include <omicast/io/text_file.hpp>
#include <string>
#include <utility>
#include <vector>

namespace omicast::detail {

inline constexpr std::string_view model_format = "omicast-model";

/// Of the values and not of the text, so that a file survives being laid out anew.
inline uLong crc_of(const Fields& fields, uLong crc = 0) {
  const auto add_text = [&](const std::string& text) {
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(text.c_str()), text.size() + 1);
  };
  std::vector<const Fields::Field*> sorted;
  for (const Fields::Field& field : fields.all()) sorted.push_back(&field);
  std::ranges::sort(sorted, {}, &Fields::Field::name);
  for (const Fields::Field* field : sorted) {
    if (field->name == "checksum") continue;
    add_text(field->name);
    for (const double number : field->numbers) {
      // Adding 0 takes the sign off a zero.
      const double value = is_defined(number) ? number + 0.0 : undefined;
      crc = crc32_z(crc, reinterpret_cast<const Bytef*>(&value), sizeof value);
    }
    for (const std::string& text : field->texts) add_text(text);
    for (const Fields& part : field->parts) crc = crc_of(part, crc);
  }
  return crc;
}

inline std::string checksum_of(const Fields& fields) {
  return concat(std::hex, std::setw(8), std::setfill('0'), crc_of(fields));
}

inline Fitted<AnyPredictorModel> plain_predictor(const Fields& fields, const StepTypes& types) {
  const auto normalizes = [](const Fields& table) { return table.has("normalization"); };
  if (fields.has("tables") && std::ranges::any_of(fields.parts("tables"), normalizes)) {
    throw InputError(
        "it normalises its tables before it scores them; use load_scoring_model, or the program "
        "score-cohort");
  }
  return types.load_predictor(fields);
}

/// Runs `load`, and names the file in its errors.
template <class Load>
auto in_model_file(std::string_view file, const Load& load) {
  try {
    return load();
  } catch (const InputError& error) {
    fail(file, "the model cannot be loaded: ", error.what());
  }
}

}  // namespace omicast::detail

namespace omicast::io {

/// The version that is written, and the newest that is read.
inline constexpr Index model_format_version = 1;

/// The text of a model file with this content.
inline std::string model_text(const Fields& content) {
  Fields file;
  file.set("format", std::string(detail::model_format)).set("version", model_format_version);
  for (const Fields::Field& field : content.all()) file.add(field);
  file.set("checksum", detail::checksum_of(file));
  std::string text;
  detail::append_json(file, "", text);
  return text + '\n';
}

/// The content of a model file that is whole, unchanged and of a known version.
inline Fields parse_model_text(const std::string& text, std::string_view file) {
  detail::FieldsBuilder builder;
  const bool parsed = detail::Json::sax_parse(text, &builder);
  const std::string problem = builder.problem();
  Fields fields = std::move(builder).root();
  if (!fields.has("format") && (parsed || text.find(detail::model_format) == std::string::npos)) {
    detail::fail(file, "it is not an omicast model file");
  }
  detail::in_model_file(file, [&] {
    if (fields.has("version") && fields.number("version") > model_format_version) {
      throw InputError(detail::concat("it has format version ", fields.number("version"),
                                      " and this omicast reads up to version ",
                                      model_format_version, "; a newer omicast is needed"));
    }
    if (!parsed) throw InputError("it is cut short or damaged: " + problem);
    if (fields.text("format") != detail::model_format || fields.number("version") != 1 ||
        fields.text("checksum") != detail::checksum_of(fields)) {
      throw InputError("it is damaged or was edited, for its checksum does not match");
    }
  });
  return fields;
}

inline Fields read_model_file(const std::filesystem::path& path) {
  return parse_model_text(read_text(path), path.string());
}

/// An earlier file stays as it is unless the new one is whole.
inline void write_model_file(const std::filesystem::path& path, const Fields& content) {
  const std::string name = path.filename().string();
  const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
  OutputFolder(folder, {name}, {}).write({{name, model_text(content)}});
}

/// Saves what `fit` returned, a predictor or a transformer.
template <class Model>
void save_model(const std::filesystem::path& path, const Fitted<Model>& model) {
  write_model_file(path, model.save());
}

/// A predictor with the very predictions of the one that was saved. Add to `types` for steps of
/// your own.
inline Fitted<AnyPredictorModel> load_model(const std::filesystem::path& path,
                                            const StepTypes& types = library_steps()) {
  const Fields fields = read_model_file(path);
  return detail::in_model_file(path.string(),
                               [&] { return detail::plain_predictor(fields, types); });
}

inline Fitted<AnyTransformerModel> load_transformer(const std::filesystem::path& path,
                                                    const StepTypes& types = library_steps()) {
  const Fields fields = read_model_file(path);
  return detail::in_model_file(path.string(), [&] { return types.load_transformer(fields); });
}

}  // namespace omicast::io
