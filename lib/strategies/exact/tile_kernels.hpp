// The innermost loops of exact sums on a CPU: a batch of rows into the planes of one tile.
#pragma once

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
};

void add_slots(const PlaneWriter& writer, const TileRows& rows, const Channel& channel, Planes& sums);

void add_stencils(const PlaneWriter& writer, const TileRows& rows, const Channel& channel, const Grid& grid,
                  const Tiling& tiling, const Shares& shares, Planes& sums);

}  // namespace scatter
