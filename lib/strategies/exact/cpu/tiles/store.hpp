// The exact sums of a tiled output, on a CPU. A worker borrows a tile's planes, adds to them with plain
// instructions, and returns them. If another worker has them, it starts empty ones, which are added later.
#pragma once

#include <deque>

#include "core/pool.hpp"
#include "mapping/tiling.hpp"
#include "strategies/exact/origins.hpp"

namespace scatter {

/// The planes of each channel of one tile. Empty until something is added.
using TileSums = std::vector<Planes>;

/// A worker's means to change planes.
class PlaneWriter {
 public:
  PlaneWriter(Pool& pool, int worker, i64 cells) : pool_(pool), worker_(worker), cells_(cells) {}

  /// A plane, which is made if need be.
  i64* plane(Planes& sums, i64 k) const { return sums.plane[k] != nullptr ? sums.plane[k] : make_plane(sums, k); }
  void provide(Planes& sums, u64 planes) const;

  /// `limb` is in plane k.
  void add(Planes& sums, i64 k, i64* limb, i64 amount) const {
    if (__builtin_add_overflow(*limb, amount, limb)) [[unlikely]]
      carry(sums, k, limb, amount);
  }

  /// A block of cells, by its extents and the strides of its first two axes.
  struct Box {
    i64 extent[3], stride[2];
  };
  /// Adds a box of `from` to one of `to`, and leaves zeros behind.
  void move(Planes& from, i64 from_cell, Planes& to, i64 to_cell, const Box& box) const;
  /// Adds `n` amounts to consecutive cells of plane k, which is only made if one is not zero.
  void add_run(Planes& sums, i64 k, i64 cell, i64* amount, int n) const;
  void discard(TileSums& sums) const;

  [[nodiscard]] i64 cells() const { return cells_; }

 private:
  i64* make_plane(Planes& sums, i64 k) const;
  [[gnu::cold]] void carry(Planes& sums, i64 k, const i64* limb, i64 amount) const;

  Pool& pool_;
  int worker_;
  i64 cells_;
};

class TileStore {
 public:
  TileStore(const Context& context, const Tiling& tiling);

  PlaneWriter writer(int worker) { return {planes_, worker, cells_}; }

  TileSums borrow(i64 tile);
  void give_back(int worker, i64 tile, TileSums sums);

  /// Reads planes into the cache in order, which is several times faster than missing at random.
  void warm(const TileSums& sums) const;

  /// Moves a tile's halo to the cells that it stands for.
  void settle(int worker, i64 tile);

  /// Calls `visit` once for each tile that `settle(tile)` can add to, and for `tile` itself.
  void for_each_neighbour(i64 tile, const std::function<void(i64)>& visit) const;

  /// Calls visit(cell, slot, count) for the runs of a tile's own cells.
  void for_each_run(i64 tile, const std::function<void(i64, i64, i64)>& visit) const;

  void clear();
  [[nodiscard]] const Tiling& tiling() const { return tiling_; }
  /// Of the planes that exist.
  [[nodiscard]] i64 bytes() const { return planes_.taken_bytes(); }
  void limit_slabs(i64 bytes) { planes_.limit_slabs(bytes); }

 private:
  /// Consecutive points of a tile along one axis that land on consecutive points of one tile.
  struct Stretch {
    i64 from, length, tile, to;
    bool own;
  };
  struct Tile {
    std::mutex mutex;
    TileSums sums;
  };

  static std::vector<Stretch> stretches_of(const TileAxis& axis, i64 tile);

  Tiling tiling_;
  i64 cells_;
  Pool planes_;
  std::deque<Tile> tiles_;
  std::vector<std::vector<Stretch>> stretches_[3];
};

/// Gives an empty tile its channels.
inline void open_channels(TileSums& sums, const std::vector<int>& origins) {
  if (!sums.empty()) return;
  for (const int origin : origins) sums.push_back({.origin = origin});
}

}  // namespace scatter
