// What a job's column means in one file: mostly one selection, but openPMD scales and adds records.
#pragma once

#include <functional>

#include "input/buffers.hpp"
#include "input/selection.hpp"

namespace scatter::input {

/// A selection or else a constant, times a unit.
struct Term {
  std::optional<Selection> selection{};
  Number constant{};
  double unit = 1;
};

/// The sum of `terms`, times the sum of `factor` if there is one.
struct Part {
  std::vector<Term> terms{}, factor{};

  /// Whether it is its one term, unchanged.
  [[nodiscard]] bool plain() const { return terms.size() == 1 && terms[0].unit == 1 && factor.empty(); }
  [[nodiscard]] int components() const { return terms[0].selection ? terms[0].selection->components : 0; }
};

/// No part for an absent column, and one for each component of a vector record.
struct Formula {
  std::string name{};
  std::vector<Part> parts{};

  Formula() = default;
  explicit Formula(Number constant, std::string label = "a constant");
  explicit Formula(const Selection& selection);

  [[nodiscard]] bool present() const { return !parts.empty(); }
  [[nodiscard]] bool plain() const { return parts.size() == 1 && parts[0].plain(); }
  /// C for (N,C), 0 for (N).
  [[nodiscard]] int components() const {
    return parts.size() == 1 ? parts[0].components() : static_cast<int>(parts.size());
  }
  /// What NumPy would call its type.
  [[nodiscard]] StoredType stored() const;
  [[nodiscard]] std::vector<const Selection*> selections() const;
  /// Of the buffer that `evaluate` takes.
  [[nodiscard]] i64 bytes_per_row() const;

  /// The column, given those of its selections. Unless it is plain it is float64, each step rounded.
  Column evaluate(const std::function<Column(const Selection&)>& column_of, i64 count, Buffers& buffers) const;
};

}  // namespace scatter::input
