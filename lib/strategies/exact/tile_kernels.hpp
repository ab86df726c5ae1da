// The innermost loops of exact sums on a CPU: a batch of single slots into the planes of one tile.
#pragma once

#include "strategies/exact/lookahead.hpp"
#include "strategies/exact/tile_store.hpp"

namespace scatter {

/// A batch of rows that lie in one tile.
struct TileRows {
  const Payload& payload;
  i64 first;
  int n;
  const i32* cell;
  /// Negative for a row that takes no part; null if all do.
  const i64* slot;
  Lookahead& ahead;

  /// Past the second-level cache, a bare loop keeps more misses in flight than the additions would.
  void prefetch_cells(const i64* plane, i64 cells) const {
    if (cells < 160 * kKiB) return;
    SCATTER_UNROLL
    for (int i = 0; i < n; ++i) __builtin_prefetch(plane + cell[i], 1, 2);
  }

  [[nodiscard]] bool share_one_cell() const {
    const i32* const cells = cell;
    return cells[0] == cells[n - 1] && cells[0] == cells[n / 2] &&
           sum_lanes(n, [=](int i) { return static_cast<i64>(cells[i] == cells[0]); }) == n;
  }
};

void add_limbs(const PlaneWriter& writer, const TileRows& rows, const LimbBatch& batch, Planes& sums);

void add_slots(const PlaneWriter& writer, const TileRows& rows, const Channel& channel, Planes& sums);

}  // namespace scatter
