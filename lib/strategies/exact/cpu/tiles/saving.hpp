// Tiles to pieces and back. Pieces follow the output's own order, so they fit any tiling.
#pragma once

#include "strategies/exact/cpu/tiles/store.hpp"

namespace scatter {

/// The halos must have been settled.
void save_tiles(TileStore& store, const Layout& layout, const std::vector<int>& origins, const PieceSink& sink);

void load_into_tiles(TileStore& store, const std::vector<int>& origins, const Piece& piece);

}  // namespace scatter
