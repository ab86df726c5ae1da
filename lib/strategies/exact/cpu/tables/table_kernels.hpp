// The innermost loops of a LimbTable: terms are cut into limbs and added, a block at a time.
#pragma once

#include "strategies/exact/cpu/lookahead.hpp"
#include "strategies/exact/cpu/tables/table_shape.hpp"

namespace scatter {

/// A word holds its sum plus this, and is full once its sign bit is set. A strip adds at most 2^59, so nothing is lost
/// if a full word is emptied before the next.
inline constexpr i64 kEmptyWord = i64{1} << 62;

struct TableStrip {
  i64* table;
  const i64* cell;
  /// The cells to fetch meanwhile, or null.
  const i64* coming;
  int n;
  const Lookahead* ahead;
};

struct TableProgress {
  /// Adding stops before the first block with a term that has bits outside the limbs.
  int rows = 0;
  bool any_full = false;
};

/// Terms lie row after row.
TableProgress add_terms(const TableShape& shape, const TableStrip& strip, const double* term);
/// For a shape with one limb.
TableProgress add_short_terms(const TableShape& shape, const TableStrip& strip, const float* term);
/// For a shape with two terms of two limbs: each term in an array of its own, or the second as the first's square.
TableProgress add_pairs(const TableShape& shape, const TableStrip& strip, const double* first, const double* second);
TableProgress add_with_squares(const TableShape& shape, const TableStrip& strip, const double* term);
/// For a shape with one word.
TableProgress add_constant(const TableShape& shape, const TableStrip& strip, double term);

}  // namespace scatter
