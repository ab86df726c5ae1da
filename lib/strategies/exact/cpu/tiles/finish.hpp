// The last pass over a tiled output. A tile is rounded, and its planes reused, as soon as no row can reach it.
#pragma once

#include "strategies/exact/cpu/buckets/buckets.hpp"
#include "strategies/exact/cpu/tiles/store.hpp"

namespace scatter {

/// Adds to the store what a task's tile is still owed.
using TileFiller = std::function<void(int worker, const Buckets::Task&)>;

/// Runs the tasks, at least one for each tile, and writes the result. False if an integer overflows.
bool finish_tiles(const Context& context, const Recipe& recipe, TileStore& store, std::vector<Buckets::Task> tasks,
                  bool have_planes, const TileFiller& fill_tile, std::byte* output);

}  // namespace scatter
