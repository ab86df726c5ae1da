// Adds batches to the planes of tiles. Each worker keeps the tile that it used last in hand.
#pragma once

#include "strategies/exact/tile_kernels.hpp"

namespace scatter {

class TileHands {
 public:
  TileHands(const Context& context, TileStore& store, const std::vector<int>& origins)
      : context_(context), store_(store), origins_(origins), hands_(static_cast<std::size_t>(context.workers)) {}

  /// The tile's sums, for this worker alone until it asks for another tile or lets go.
  TileSums& hold(int worker, i64 tile);
  void let_go(int worker);
  void let_all_go();
  /// Drops what the hands hold, when the store is cleared.
  void clear();

  /// `source` gives the channels and the grid; `fraction` is for particles that spread.
  void add(int worker, i64 tile, const Source& source, const TileRows& rows, const Lanes<double>* fraction);

 private:
  struct alignas(128) Hand {
    i64 tile = 0;
    TileSums sums;
  };

  const Context& context_;
  TileStore& store_;
  const std::vector<int>& origins_;
  std::vector<Hand> hands_;
};

}  // namespace scatter
