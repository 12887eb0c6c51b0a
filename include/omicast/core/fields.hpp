#pragma once

#include <cmath>
#include <cstdint>
#include <omicast/core/error.hpp>
#include <omicast/core/types.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace omicast {

/// What a model saves: numbers, texts and nested fields by name, alone or in lists. It knows no
/// file format. Asking for a field that is absent or of another kind throws an `InputError`.
class Fields {
 public:
  enum class Kind : std::uint8_t { number, text, part };

  struct Field {
    std::string name{};
    Kind kind = Kind::number;
    bool is_list = false;
    std::vector<double> numbers{};
    Names texts{};
    std::vector<Fields> parts{};

    [[nodiscard]] bool empty() const { return numbers.empty() && texts.empty() && parts.empty(); }
  };

  Fields() = default;

  /// The fields of a step, whose `type` says how to load them.
  explicit Fields(const std::string& type) { set("type", type); }

  Fields& add(Field field) {
    fields_.push_back(std::move(field));
    return *this;
  }

  Fields& set(const std::string& name, double number) {
    return add({.name = name, .numbers = {number}});
  }
  Fields& set(const std::string& name, const Vector& numbers) {
    return add({.name = name, .is_list = true, .numbers = {numbers.begin(), numbers.end()}});
  }
  Fields& set(const std::string& name, const Indices& indices) {
    return add({.name = name, .is_list = true, .numbers = {indices.begin(), indices.end()}});
  }
  Fields& set(const std::string& name, const std::string& text) {
    return add({.name = name, .kind = Kind::text, .texts = {text}});
  }
  Fields& set(const std::string& name, Names texts) {
    return add({.name = name, .kind = Kind::text, .is_list = true, .texts = std::move(texts)});
  }
  Fields& set(const std::string& name, const Fields& part) {
    return add({.name = name, .kind = Kind::part, .parts = {part}});
  }
  Fields& set(const std::string& name, std::vector<Fields> parts) {
    return add({.name = name, .kind = Kind::part, .is_list = true, .parts = std::move(parts)});
  }

  /// In the order in which they were set.
  [[nodiscard]] const std::vector<Field>& all() const { return fields_; }

  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }

  /// NaN is refused.
  [[nodiscard]] double number(std::string_view name) const {
    const double value = get(name, Kind::number, false).numbers.front();
    if (!is_defined(value)) refuse(name, "has no value");
    return value;
  }

  /// They may be NaN.
  [[nodiscard]] Vector numbers(std::string_view name) const {
    const std::vector<double>& values = get(name, Kind::number, true).numbers;
    return Eigen::Map<const Vector>(values.data(), std::ssize(values));
  }

  /// Exactly `size` numbers, of which none is NaN.
  [[nodiscard]] Vector numbers(std::string_view name, Index size) const {
    Vector values = numbers(name);
    if (values.size() != size || !values.allFinite()) {
      refuse(name, detail::concat("must hold ", size, " numbers"));
    }
    return values;
  }

  /// A whole number from 0 up to, but not including, `limit`.
  [[nodiscard]] Index index(std::string_view name, Index limit) const {
    return to_index(name, number(name), limit);
  }

  [[nodiscard]] Indices indices(std::string_view name, Index limit) const {
    Indices values;
    for (const double value : get(name, Kind::number, true).numbers) {
      values.push_back(to_index(name, value, limit));
    }
    return values;
  }

  [[nodiscard]] const std::string& text(std::string_view name) const {
    return get(name, Kind::text, false).texts.front();
  }
  [[nodiscard]] const Names& texts(std::string_view name) const {
    return get(name, Kind::text, true).texts;
  }
  [[nodiscard]] const Fields& part(std::string_view name) const {
    return get(name, Kind::part, false).parts.front();
  }
  [[nodiscard]] const std::vector<Fields>& parts(std::string_view name) const {
    return get(name, Kind::part, true).parts;
  }

  [[noreturn]] static void refuse(std::string_view name, std::string_view problem) {
    throw InputError(detail::concat("the field '", name, "' ", problem));
  }

 private:
  [[nodiscard]] const Field* find(std::string_view name) const {
    for (const Field& field : fields_) {
      if (field.name == name) return &field;
    }
    return nullptr;
  }

  [[nodiscard]] const Field& get(std::string_view name, Kind kind, bool is_list) const {
    const Field* field = find(name);
    if (field == nullptr) refuse(name, "is missing");
    // An empty list is of every kind.
    if (field->is_list != is_list || (field->empty() ? !is_list : field->kind != kind)) {
      refuse(name, "is of the wrong kind");
    }
    return *field;
  }

  static Index to_index(std::string_view name, double value, Index limit) {
    if (value != std::floor(value) || value < 0 || value >= static_cast<double>(limit)) {
      refuse(name, detail::concat("holds ", value, ", not a whole number from 0 to ", limit - 1));
    }
    return static_cast<Index>(value);
  }

  std::vector<Field> fields_;
};

}  // namespace omicast
