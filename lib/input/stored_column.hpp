// The columns of a file, as the leaves of expressions.
#pragma once

#include "expression/formula.hpp"
#include "input/conventions/convention.hpp"

namespace scatter::input {

/// A leaf of a formula.
struct StoredColumn : expression::Input {
  Selection selection{};
  Meaning meaning{};
  /// The column that `meaning.mask` names.
  std::shared_ptr<const StoredColumn> mask{};
};

using expression::constant_formula;
using expression::Formula;

/// The column at `path`. With `decode` it has the values that its writer would read back.
/// Throws an Error that names the file and the path if there is no such column.
Formula column_formula(hid_t file, const std::string& path, bool decode);

/// The stored columns that the values are computed from, each once.
std::vector<const StoredColumn*> stored_columns(const expression::Components& values);

/// Whether a row has a missing entry among those that the values are computed from. Absent if none can.
expression::Components missing_rows(const expression::Components& values);

}  // namespace scatter::input
