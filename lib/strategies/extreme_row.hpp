// The row with the least or greatest value in each slot, and what is picked from it.
#pragma once

#include "strategies/engine.hpp"

namespace scatter {

/// Each slot and component keeps the least of its rows' tuples. A tuple's words are the value's order key, the rest
/// of a long integer, and each component of the pick. Comparing whole tuples settles ties whatever the order of rows.
struct ExtremeRow {
  static constexpr int kKeyWords = 2;
  /// Every word of a slot that no row has reached.
  static constexpr i64 kNone = std::numeric_limits<i64>::max();

  bool greatest = false;
  /// If not, picks are integers. Rows without an operand are picked by their number.
  bool picks_floats = false;
  int value_components = 1, pick_components = 1;

  [[nodiscard]] SCATTER_INLINE int words() const { return kKeyWords + pick_components; }
};

/// The recipe is that of an int64 `min`, with one field that holds each component's tuple.
std::unique_ptr<Engine> make_extreme_row(const Context& context, const Recipe& recipe, const ExtremeRow& what,
                                         bool by_cas);
i64 bytes_for_extreme_row(const Schedule& schedule, const Recipe& recipe);

}  // namespace scatter
