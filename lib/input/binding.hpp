// The columns of one result, found in one file.
#pragma once

#include "input/particles/species.hpp"
#include "job/job.hpp"

namespace scatter::input {

inline constexpr i64 kFaultsPerFormula = 8;

/// Mirrors `Rows`.
struct Binding {
  std::vector<Formula> keys{};
  Formula weights{}, values{}, operand{};
  std::vector<Formula> cuts{};
  expression::Components missing{};
  /// Where an integer step fails in a row that takes part: its Fault, plus kFaultsPerFormula times the position
  /// of its formula. Absent if none can.
  expression::Components faults{};
  std::string file{};
  i64 rows = 0;
  /// A column only stands for an empty array, so the types and shapes here mean nothing.
  bool has_placeholder = false;

  [[nodiscard]] std::vector<const Formula*> formulas() const;
  /// All that the formulas and `missing` are computed from, each once.
  [[nodiscard]] std::vector<const StoredColumn*> stored_columns() const;
  /// The message for an entry of `faults`.
  [[nodiscard]] std::string fault_message(i64 row, i64 fault) const;
  /// The name of each key, with an (N,D) one counted D times.
  [[nodiscard]] std::vector<std::string> key_names() const;
};

/// Throws an Error that names a column whose length, shape or type does not suit its role.
Binding bind_result(const ResultSpec& result, const Species& species);

/// The upper corner of the box that the file gives for these positions.
std::vector<double> default_box(const Binding& binding, const Species& species);

/// The `initial` dataset of a result, as the values of a binding. Absent values if it has none.
Binding bind_initial(const ResultSpec& result, const std::filesystem::path& file, bool decode);

/// What the user can do when the file's box is of no use.
inline constexpr const char* kAskForBox = "give the deposit `lower`, `upper` and `boundary`";

}  // namespace scatter::input
