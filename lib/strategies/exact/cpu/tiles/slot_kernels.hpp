// The innermost loops of exact sums on a CPU: a strip of single slots into the planes of one tile.
#pragma once

#include "strategies/exact/cpu/lookahead.hpp"
#include "strategies/exact/cpu/plan.hpp"
#include "strategies/exact/cpu/tiles/store.hpp"

namespace scatter {

/// A strip of rows that lie in one tile.
struct TileStrip {
  const Payload& payload;
  i64 first;
  int n;
  const i32* cell;
  /// Negative for a row that takes no part; null if all do.
  const i64* dropped;
  Lookahead& ahead;

  /// Past the second-level cache, a bare loop keeps more misses in flight than the additions would.
  void prefetch_cells(const i64* plane, i64 cells) const {
    if (!needs_prefetch(cells)) return;
    SCATTER_UNROLL
    for (int i = 0; i < n; ++i) __builtin_prefetch(plane + cell[i], 1, 2);
  }

  [[nodiscard]] bool share_one_cell() const {
    const i32* const cells = cell;
    return cells[0] == cells[n - 1] && cells[0] == cells[n / 2] &&
           sum_strip(n, [=](int i) { return static_cast<i64>(cells[i] == cells[0]); }) == n;
  }
};

void add_slots(const PlaneWriter& writer, const TileStrip& rows, const Channel& channel, Planes& sums);

}  // namespace scatter
