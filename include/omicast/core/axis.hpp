#pragma once

#include <memory>
#include <omicast/core/error.hpp>
#include <omicast/core/types.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace omicast {

/// The samples or the features of a matrix. It remembers their names, or else their original
/// positions, so that an error deep inside a fold still points at the user's data.
class Axis {
 public:
  explicit Axis(Index size = 0) : size_(size) {}

  explicit Axis(Names names)
      : size_(std::ssize(names)), names_(std::make_shared<const Names>(std::move(names))) {}

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] bool has_names() const { return names_ != nullptr; }

  /// The name, or the original position in decimal if there are no names.
  [[nodiscard]] std::string name(Index i) const {
    return has_names() ? (*names_)[position(i)] : std::to_string(position(i));
  }

  [[nodiscard]] Names names() const {
    Names all(size_);
    for (Index i = 0; i < size_; ++i) all[i] = name(i);
    return all;
  }

  /// The name in quotes, or the original position, for a message.
  [[nodiscard]] std::string describe(Index i) const {
    return has_names() ? detail::concat("'", name(i), "'") : name(i);
  }

  [[nodiscard]] bool same_names(const Axis& other) const {
    if (!has_names() || !other.has_names() || size_ != other.size_) return false;
    for (Index i = 0; i < size_; ++i) {
      if ((*names_)[position(i)] != (*other.names_)[other.position(i)]) return false;
    }
    return true;
  }

  [[nodiscard]] Axis select(const Indices& indices) const {
    Axis selected = *this;
    selected.size_ = std::ssize(indices);
    selected.positions_ =
        std::make_shared<const Indices>(positions_ ? detail::pick(*positions_, indices) : indices);
    return selected;
  }

  static constexpr Index absent = -1;

  /// The index of each wanted name, or `absent`. A wanted name that occurs twice is an error.
  [[nodiscard]] Indices find(const Names& wanted) const {
    constexpr Index ambiguous = -2;
    std::unordered_map<std::string_view, Index> index;
    for (const std::string& name : wanted) index.emplace(name, absent);
    for (Index i = 0; has_names() && i < size_; ++i) {
      const auto found = index.find((*names_)[position(i)]);
      if (found != index.end()) found->second = found->second == absent ? i : ambiguous;
    }
    Indices indices;
    for (const std::string& name : wanted) {
      indices.push_back(index.at(name));
      if (indices.back() == ambiguous) {
        detail::fail("matching by name", "'", name, "' occurs twice");
      }
    }
    return indices;
  }

  /// The wanted names that this axis lacks.
  [[nodiscard]] Names missing(const Names& wanted) const {
    const Indices found = find(wanted);
    Names lacking;
    for (Index i = 0; i < std::ssize(wanted); ++i) {
      if (found[i] == absent) lacking.push_back(wanted[i]);
    }
    return lacking;
  }

  /// One axis after the other. Beside parts with names, entries without are named "unnamed 0",
  /// "unnamed 1" and so on, so that the others are still matched by name.
  static Axis join(const std::vector<Axis>& parts) {
    Index size = 0;
    bool named = false;
    for (const Axis& part : parts) {
      size += part.size();
      named = named || (part.has_names() && part.size() > 0);
    }
    if (!named) return Axis(size);
    Names names;
    names.reserve(size);
    Index unnamed = 0;
    for (const Axis& part : parts) {
      for (Index i = 0; i < part.size(); ++i) {
        names.push_back(part.has_names() ? part.name(i) : detail::concat("unnamed ", unnamed++));
      }
    }
    return Axis(std::move(names));
  }

 private:
  [[nodiscard]] Index position(Index i) const { return positions_ ? (*positions_)[i] : i; }

  Index size_;
  std::shared_ptr<const Names> names_;
  std::shared_ptr<const Indices> positions_;
};

}  // namespace omicast
