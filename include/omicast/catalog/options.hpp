#pragma once

#include <omicast/core/fields.hpp>
#include <optional>
#include <string>
#include <vector>

namespace omicast {

/// Ties the members of a struct to names. One list of calls both reads the given values into them
/// and describes them, so the names, kinds and defaults that other languages see are C++'s own.
class Options {
 public:
  /// `given` must outlive this.
  Options(std::string owner, const Fields& given) : owner_(std::move(owner)), given_(given) {}

  /// Takes a number, a whole number or a flag; a list of numbers or of names; a recipe, or a list
  /// of them. It may be optional.
  template <class T>
  void operator()(const std::string& name, T& value, const std::string& help) {
    Fields& description = describe(name, kind_of(value), help);
    if constexpr (requires { value.has_value(); }) {
      if (value) put(description, *value);
      description.set("optional", 1);
      if (given_.has(name)) read(name, value.emplace());
    } else {
      put(description, value);
      if (given_.has(name)) read(name, value);
    }
  }

  /// Takes one of the names of an enumeration's values, which come in their order.
  template <class Enum>
  void operator()(const std::string& name, Enum& value, const Names& choices,
                  const std::string& help) {
    describe(name, "choice", help)
        .set("default", choices.at(static_cast<std::size_t>(value)))
        .set("choices", choices);
    if (given_.has(name)) value = static_cast<Enum>(choice(name, choices));
  }

  /// For each option its `name`, `kind`, `help` and any `default` and `choices`. A value that was
  /// given for no option is an error.
  [[nodiscard]] std::vector<Fields> finish() const {
    Names names;
    for (const Fields& option : descriptions_) names.push_back(option.text("name"));
    for (const Fields::Field& field : given_.all()) {
      if (field.name == "type" || std::ranges::count(names, field.name) > 0) continue;
      detail::fail(owner_, "it has no option '", field.name, "'; it has ",
                   names.empty() ? "none" : detail::list_names(names, 50));
    }
    return descriptions_;
  }

 private:
  template <class T>
  static std::string kind_of(const std::optional<T>& /*value*/) {
    return kind_of(T{});
  }
  static std::string kind_of(double /*value*/) { return "number"; }
  static std::string kind_of(Index /*value*/) { return "integer"; }
  static std::string kind_of(int /*value*/) { return "integer"; }
  static std::string kind_of(bool /*value*/) { return "flag"; }
  static std::string kind_of(const Vector& /*value*/) { return "numbers"; }
  static std::string kind_of(const Names& /*value*/) { return "names"; }
  static std::string kind_of(const Fields& /*value*/) { return "recipe"; }
  static std::string kind_of(const std::vector<Fields>& /*value*/) { return "recipes"; }

  Fields& describe(const std::string& name, const std::string& kind, const std::string& help) {
    return descriptions_.emplace_back().set("name", name).set("kind", kind).set("help", help);
  }

  /// Lists, recipes and limits that are off have no default to show.
  template <class T>
  static void put(Fields& description, const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      if (static_cast<double>(value) != static_cast<double>(no_limit)) {
        description.set("default", static_cast<double>(value));
      }
    }
  }

  /// R has no scalars, so one value and a list of one are alike here.
  [[nodiscard]] const Fields::Field& field(const std::string& name, Fields::Kind kind, bool is_list,
                                           std::string_view requirement) const {
    const Fields::Field& found = *std::ranges::find(given_.all(), name, &Fields::Field::name);
    const std::size_t size = found.numbers.size() + found.texts.size() + found.parts.size();
    if ((size > 0 && found.kind != kind) || (!is_list && size != 1)) {
      detail::fail(owner_, name, " must be ", requirement);
    }
    return found;
  }

  template <class T>
    requires std::is_arithmetic_v<T>
  void read(const std::string& name, T& value) const {
    const double number = field(name, Fields::Kind::number, false, "a number").numbers.front();
    if constexpr (std::integral<T>) {
      const double most = std::min(static_cast<double>(std::numeric_limits<T>::max()), 1e15);
      if (number != std::floor(number) || std::abs(number) > most) {
        detail::fail(owner_, name, " is ", number, "; it must be ",
                     std::same_as<T, bool> ? "true or false" : "a whole number of ordinary size");
      }
    }
    value = static_cast<T>(number);
  }
  void read(const std::string& name, Vector& value) const {
    const std::vector<double>& numbers = field(name, Fields::Kind::number, true, "numbers").numbers;
    value = Eigen::Map<const Vector>(numbers.data(), std::ssize(numbers));
  }
  void read(const std::string& name, Names& value) const {
    value = field(name, Fields::Kind::text, true, "names").texts;
  }
  void read(const std::string& name, Fields& value) const {
    value = field(name, Fields::Kind::part, false, "a recipe").parts.front();
  }
  void read(const std::string& name, std::vector<Fields>& value) const {
    value = field(name, Fields::Kind::part, true, "a list of recipes").parts;
  }

  [[nodiscard]] Index choice(const std::string& name, const Names& choices) const {
    const std::string requirement = "one of " + detail::list_names(choices, 50);
    const std::string& text = field(name, Fields::Kind::text, false, requirement).texts.front();
    const auto found = std::ranges::find(choices, text);
    if (found == choices.end()) {
      detail::fail(owner_, name, " is '", text, "'; it must be ", requirement);
    }
    return found - choices.begin();
  }

  std::string owner_;
  const Fields& given_;
  std::vector<Fields> descriptions_;
};

}  // namespace omicast
