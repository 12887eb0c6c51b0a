#pragma once

#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <omicast/core/fields.hpp>
#include <omicast/io/cell.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// `Fields` as JSON and back.
namespace omicast::detail {

using Json = nlohmann::ordered_json;

/// NaN is null, and a whole number has no point.
inline std::string json_of(double number) {
  constexpr double exact = 1e15;
  if (std::isinf(number)) fail("saving a model", "it holds an infinite number");
  const bool is_whole = number == std::floor(number) && std::abs(number) < exact;
  return is_whole ? std::to_string(static_cast<std::int64_t>(number)) : Json(number).dump();
}

inline std::string json_of(const std::string& text) {
  if (!io::is_utf8(text)) fail("saving a model", "the name '", text, "' is not UTF-8 text");
  return Json(text).dump();
}

/// One field on each line.
inline void append_json(const Fields& fields, const std::string& indent, std::string& out) {
  const std::string inner = indent + "  ";
  out += '{';
  for (const Fields::Field& field : fields.all()) {
    out += concat(&field == fields.all().data() ? "\n" : ",\n", inner, json_of(field.name),
                  field.is_list ? ": [" : ": ");
    std::string_view comma;
    for (const double number : field.numbers) {
      out.append(std::exchange(comma, ", ")) += json_of(number);
    }
    for (const std::string& text : field.texts) {
      out.append(std::exchange(comma, ", ")) += json_of(text);
    }
    for (const Fields& part : field.parts) {
      append_json(part, inner, out.append(std::exchange(comma, ", ")));
    }
    if (field.is_list) out += ']';
  }
  out += concat('\n', indent, '}');
}

/// Builds fields from the parser's events, so that no input can nest deeply or take long.
class FieldsBuilder final : public Json::json_sax_t {
 public:
  /// As much as was read, even after an error.
  [[nodiscard]] Fields root() && {
    return objects_.empty() ? Fields() : std::move(objects_.front());
  }
  [[nodiscard]] const std::string& problem() const { return problem_; }

  bool null() override { return number(undefined); }
  bool boolean(bool /*value*/) override { return refuse("true or false"); }
  bool binary(binary_t& /*value*/) override { return refuse("binary data"); }
  bool number_integer(number_integer_t value) override {
    return number(static_cast<double>(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return number(static_cast<double>(value));
  }
  bool number_float(double value, const string_t& /*text*/) override { return number(value); }

  bool string(string_t& value) override {
    return put(Fields::Kind::text, [&](Fields::Field& field) { field.texts.push_back(value); });
  }

  bool start_object(std::size_t /*size*/) override {
    constexpr std::size_t deepest = 32;
    objects_.emplace_back();
    return objects_.size() <= deepest || refuse("too deep a nesting");
  }

  bool key(string_t& name) override {
    open_.push_back({.name = name});
    return true;
  }

  bool end_object() override {
    if (objects_.size() == 1) return true;
    Fields part = std::move(objects_.back());
    objects_.pop_back();
    return put(Fields::Kind::part,
               [&](Fields::Field& field) { field.parts.push_back(std::move(part)); });
  }

  bool start_array(std::size_t /*size*/) override {
    if (open_.empty() || open_.back().is_list) return refuse("a list");
    open_.back().is_list = true;
    return true;
  }

  bool end_array() override { return close(); }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    problem_ = concat("it is not JSON from byte ", position, " on");
    return false;
  }

 private:
  bool number(double value) {
    return put(Fields::Kind::number, [&](Fields::Field& field) { field.numbers.push_back(value); });
  }

  template <class Append>
  bool put(Fields::Kind kind, const Append& append) {
    if (open_.empty()) return refuse("a value");
    Fields::Field& field = open_.back();
    if (!field.empty() && field.kind != kind) return refuse("a mixed list");
    field.kind = kind;
    append(field);
    return field.is_list || close();
  }

  bool close() {
    objects_.back().add(std::move(open_.back()));
    open_.pop_back();
    return true;
  }

  bool refuse(std::string_view what) {
    problem_ = concat("it has ", what, " where a model has none");
    return false;
  }

  std::vector<Fields> objects_;
  std::vector<Fields::Field> open_;
  std::string problem_;
};

}  // namespace omicast::detail
