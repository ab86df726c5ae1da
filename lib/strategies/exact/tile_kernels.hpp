// The innermost loops of exact sums on a CPU: a batch of rows into the planes of one tile.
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
  void prefetch_cells(const i64* table, int width, i64 cells) const {
    if (cells * width < 160 * kKiB) return;
    SCATTER_UNROLL
    for (int i = 0; i < n; ++i) __builtin_prefetch(table + i64{cell[i]} * width, 1, 2);
  }

  [[nodiscard]] bool share_one_cell() const {
    const i32* const cells = cell;
    return cells[0] == cells[n - 1] && cells[0] == cells[n / 2] &&
           sum_lanes(n, [=](int i) { return static_cast<i64>(cells[i] == cells[0]); }) == n;
  }
};

/// Adds to `Width` adjacent words at once, and notes afterwards if any has wrapped. That is rare, and
/// wrapping additions can be taken back.
template <int Width>
struct WrapWatch {
  i64 signs[Width] = {};

  template <class Amount>
  SCATTER_INLINE void add(i64* words, const Amount& amount) {
    // Left as a loop, this becomes one vector operation.
    SCATTER_SIMD
#pragma GCC unroll 1
    for (int l = 0; l < Width; ++l) {
      const i64 before = words[l], more = amount(l), after = wrapping_add(before, more);
      words[l] = after;
      signs[l] |= wrap_sign(before, more, after);
    }
  }

  [[nodiscard]] SCATTER_INLINE bool wrapped() const {
    i64 any = 0;
    for (const i64 sign : signs) any |= sign;
    return any < 0;
  }
};

void add_limbs(const PlaneWriter& writer, const TileRows& rows, const LimbBatch& batch, Planes& sums);

void add_slots(const PlaneWriter& writer, const TileRows& rows, const Channel& channel, Planes& sums);

void add_stencils(const PlaneWriter& writer, const TileRows& rows, const Channel& channel, const Grid& grid,
                  const Tiling& tiling, const Shares& shares, Planes& sums);

}  // namespace scatter
