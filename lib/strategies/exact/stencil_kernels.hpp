// The innermost loops of exact deposits on a CPU: a batch of stencils into the planes of one tile.
#pragma once

#include "strategies/exact/tile_kernels.hpp"

namespace scatter {

void add_stencils(const PlaneWriter& writer, const TileRows& rows, const Channel& channel, const Grid& grid,
                  const Tiling& tiling, const Lanes<double>* fraction, Planes& sums);

}  // namespace scatter
