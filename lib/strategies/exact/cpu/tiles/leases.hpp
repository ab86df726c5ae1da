// Adds strips to the planes of tiles. Each worker keeps a lease on the tile that it used last.
#pragma once

#include "strategies/exact/cpu/tiles/slot_kernels.hpp"

namespace scatter {

class TileLeases {
 public:
  TileLeases(const Context& context, TileStore& store, const std::vector<int>& origins)
      : context_(context), store_(store), origins_(origins), leases_(static_cast<std::size_t>(context.workers)) {}

  /// The tile's sums, for this worker alone until it asks for another tile or releases it.
  TileSums& lease(int worker, i64 tile);
  [[nodiscard]] bool has(int worker, i64 tile) const {
    const Lease& lease = leases_[static_cast<std::size_t>(worker)];
    return lease.tile == tile && !lease.sums.empty();
  }
  void release(int worker);
  void release_all();
  /// Drops what the leases hold, when the store is cleared.
  void clear();

  /// Adds the channels of `layout`. `grid` and `fraction` are for particles that spread.
  void add(int worker, i64 tile, const Layout& layout, const Grid* grid, const TileStrip& rows,
           const StripArray<double>* fraction);

 private:
  struct alignas(128) Lease {
    i64 tile = 0;
    TileSums sums;
  };

  const Context& context_;
  TileStore& store_;
  const std::vector<int>& origins_;
  std::vector<Lease> leases_;
};

}  // namespace scatter
