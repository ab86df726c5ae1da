// What a column's text stands for: one expression for each component, and most often just a stored column.
#pragma once

#include <scatter/defaults.hpp>

#include "expression/scalar.hpp"

namespace scatter::expression {

inline constexpr const char* kComplementIsNoCondition =
    "~ of an integer flips its bits, so ~0 and ~1 are both true; write `not`";

struct Formula {
  /// A column's path, which begins with a slash, or the text of an expression.
  std::string name{};
  /// None for an absent column.
  Components values{};
  /// Whether it is (N,C), even with one component.
  bool is_vector = false;
  /// What NumPy would call its type.
  StoredType type{};
  /// For each value the axis of space that it belongs to, such as "z". Empty where the file does not tell.
  std::vector<std::string> axes{};
  /// How a species has changed the numbers, if an earlier release did not.
  std::string conversion{};
  /// As the file states it for a plain column.
  std::string unit{};
  /// For each value as in `Scalar`, or none at all.
  Components faults{};
  /// It is `~` of an integer, or such bits joined, so it is hardly ever 0.
  bool is_complement = false;

  [[nodiscard]] bool present() const { return !values.empty(); }
  /// C for (N,C), 0 for (N).
  [[nodiscard]] int components() const { return is_vector ? static_cast<int>(values.size()) : 0; }

  /// Component k. An (N) column meets every component.
  [[nodiscard]] Scalar at(std::size_t k) const;
  /// Component k as a column of its own.
  [[nodiscard]] Formula component(std::size_t k) const;
  /// The faults of all components, or null.
  [[nodiscard]] Expression fault() const;
  /// A column without rows, of the type or constant that the values have.
  [[nodiscard]] Column blank_column() const;

  /// Replaces each value by a float64 that is computed from it.
  void transform(const std::function<Expression(const Expression&)>& function);
};

Formula constant_formula(Number number, std::string name = "a constant");

/// Brings the scalars to one kind.
Formula formula_of(const std::vector<Scalar>& scalars, bool is_vector);

}  // namespace scatter::expression
