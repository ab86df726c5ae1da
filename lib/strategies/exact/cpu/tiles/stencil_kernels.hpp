// The innermost loops of exact deposits on a CPU: a strip of stencils into the planes of one tile.
#pragma once

#include "strategies/exact/cpu/tiles/slot_kernels.hpp"

namespace scatter {

void add_stencils(const PlaneWriter& writer, const TileStrip& rows, const Channel& channel, const Grid& grid,
                  const Tiling& tiling, const StripArray<double>* fraction, Planes& sums);

}  // namespace scatter
