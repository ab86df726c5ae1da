// An output cut into tiles that fit a cache or a team's scratch memory. A row belongs to the tile of
// its anchor. Each tile has a halo, so that it holds the whole stencil of each of its rows.
#pragma once

#include "mapping/maps.hpp"

namespace scatter {

struct TileAxis {
  Dimension dimension;
  i64 size = 1;    ///< points in a tile; the last may have fewer
  i64 count = 1;   ///< tiles
  i64 padded = 1;  ///< points with the halo; the tile's own start at `dimension.margin()`

  /// The owned point that a tile's local point stands for, or -1.
  [[nodiscard]] SCATTER_INLINE i64 point(i64 tile, i64 local) const {
    return dimension.owned_landing(tile * size + local - dimension.margin());
  }
  [[nodiscard]] SCATTER_INLINE i64 points_in(i64 tile) const { return lesser(size, dimension.owned - tile * size); }
};

struct TileIndex {
  i64 along[3];
};

struct Tiling {
  TileAxis axes[3];
  i64 tiles = 1;
  i64 cells = 1;  ///< in a tile, with the halo
  /// For single slots, a tile has 2^shift of them, or all.
  int shift = 0;

  [[nodiscard]] SCATTER_INLINE TileIndex index_of(i64 tile) const {
    return {{tile / (axes[1].count * axes[2].count), tile / axes[2].count % axes[1].count, tile % axes[2].count}};
  }
  [[nodiscard]] SCATTER_INLINE i64 tile_at(i64 x, i64 y, i64 z) const {
    return (x * axes[1].count + y) * axes[2].count + z;
  }
  [[nodiscard]] SCATTER_INLINE i64 cell_at(i64 x, i64 y, i64 z) const {
    return (x * axes[1].padded + y) * axes[2].padded + z;
  }
  [[nodiscard]] SCATTER_INLINE i64 slot_at(i64 x, i64 y, i64 z) const {
    return (x * axes[1].dimension.owned + y) * axes[2].dimension.owned + z;
  }

  /// The slot that a tile's cell adds to, or -1.
  [[nodiscard]] SCATTER_INLINE i64 slot_of(const TileIndex& tile, int cell) const {
    const auto ny = static_cast<int>(axes[1].padded), nz = static_cast<int>(axes[2].padded);
    const i64 x = axes[0].point(tile.along[0], cell / nz / ny), y = axes[1].point(tile.along[1], cell / nz % ny),
              z = axes[2].point(tile.along[2], cell % nz);
    return (x | y | z) < 0 ? -1 : slot_at(x, y, z);
  }
};

/// Tiles of at most `capacity` cells if possible. They are about `elongation` times longer along the
/// last axis, where memory is contiguous, and grow if there would be more than `most_tiles`.
Tiling make_tiling(const Map& map, i64 slots, i64 capacity, int elongation = 1, i64 most_tiles = i64{1} << 30);

/// Cells past a tile's end, for rows that take no part. Several, so that additions do not wait for each other.
inline constexpr int kSpareCells = 8;

/// The tile of each row, and its cell or anchor cell there. A row that takes no part gets tile `tiles`.
struct TilePlaces {
  StripArray<i32> tile, cell;
};

SCATTER_INLINE void place_in_tiles(const Tiling& tiling, const Slots& slots, int n, TilePlaces& places) {
  const i64* slot = slots.slot;
  i32 *tile = places.tile, *cell = places.cell;
  const int shift = tiling.shift;
  const i64 none = tiling.tiles, spare = tiling.cells;
  vectorised([=] {
    SCATTER_SIMD
    for (int i = 0; i < n; ++i) {
      tile[i] = static_cast<i32>(slot[i] < 0 ? none : slot[i] >> shift);
      cell[i] = static_cast<i32>(slot[i] < 0 ? spare + (i & (kSpareCells - 1)) : slot[i] & ((i64{1} << shift) - 1));
    }
  });
}

/// Finds tiles along one axis in floating point, where every CPU has vector division by a constant.
struct TileFinder {
  const double* anchor;
  double size, per_size, count, padded, margin;

  SCATTER_INLINE TileFinder(const TileAxis& axis, const double* anchors)
      : anchor(anchors),
        size(static_cast<double>(axis.size)),
        per_size(1 / size),
        count(static_cast<double>(axis.count)),
        padded(static_cast<double>(axis.padded)),
        margin(axis.dimension.margin()) {}

  SCATTER_INLINE void append(int i, double& tile, double& cell) const {
    const double index = std::floor((greater(anchor[i], 0.0) + 0.5) * per_size);
    tile = tile * count + index;
    cell = cell * padded + (anchor[i] - index * size + margin);
  }
};

SCATTER_INLINE void place_in_tiles(const Tiling& tiling, const Stencils& stencils, int n, TilePlaces& places) {
  const TileFinder x(tiling.axes[0], stencils.anchor[0]), y(tiling.axes[1], stencils.anchor[1]),
      z(tiling.axes[2], stencils.anchor[2]);
  i32 *tile = places.tile, *cell = places.cell;
  vectorised([=] {
    SCATTER_SIMD
    for (int i = 0; i < n; ++i) {
      double number = 0, local = 0;
      x.append(i, number, local);
      y.append(i, number, local);
      z.append(i, number, local);
      tile[i] = static_cast<i32>(nearest_integer(number));
      cell[i] = static_cast<i32>(nearest_integer(local));
    }
  });
  if (!stencils.mask.partial) return;
  const i64* keep = stencils.mask.keep;
  const auto none = static_cast<i32>(tiling.tiles);
  fill_strip(tile, n, [=](int i) { return ((tile[i] ^ none) & static_cast<i32>(keep[i])) ^ none; });
  fill_strip(cell, n, [=](int i) { return cell[i] & static_cast<i32>(keep[i]); });
}

}  // namespace scatter
