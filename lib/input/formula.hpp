// What a job's column means in one file: an expression over stored columns, and most often just one of them.
#pragma once

#include "expression/program.hpp"
#include "input/conventions/convention.hpp"

namespace scatter::input {

/// A leaf of a formula.
struct StoredColumn : expression::Input {
  Selection selection{};
  Meaning meaning{};
  /// The column that `meaning.mask` names.
  std::shared_ptr<const StoredColumn> mask{};
};

struct Formula {
  std::string name{};
  /// None for an absent column.
  expression::Components values{};
  /// Whether it is (N,C), even with one component.
  bool is_vector = false;
  /// What NumPy would call its type.
  StoredType type{};
  /// For each value the axis of space that it belongs to, such as "z". Empty where the file does not tell.
  std::vector<std::string> axes{};
  /// How a species has changed the numbers, if an earlier release did not.
  std::string conversion{};

  [[nodiscard]] bool present() const { return !values.empty(); }
  /// C for (N,C), 0 for (N).
  [[nodiscard]] int components() const { return is_vector ? static_cast<int>(values.size()) : 0; }

  /// A column without rows, of the type or constant that the values have.
  [[nodiscard]] Column blank_column() const;

  /// Replaces each value by a float64 that is computed from it.
  void transform(const std::function<expression::Expression(const expression::Expression&)>& function);
};

Formula constant_formula(Number constant, std::string name = "a constant");

/// The column at `path`. With `decode` it has the values that its writer would read back.
/// Throws an Error that names the file and the path if there is no such column.
Formula column_formula(hid_t file, const std::string& path, bool decode);

/// The stored columns that the values are computed from, each once.
std::vector<const StoredColumn*> stored_columns(const expression::Components& values);

/// Whether a row has a missing entry among those that the values are computed from. Absent if none can.
expression::Components missing_rows(const expression::Components& values);

}  // namespace scatter::input
