#include "mapping/tiling.hpp"

#include <algorithm>
#include <bit>

namespace scatter {
namespace {

void set_size(TileAxis& axis, i64 size) {
  axis.size = std::max<i64>(size, 1);
  axis.count = std::max<i64>(ceil_div(axis.dimension.owned, axis.size), 1);
  axis.padded = axis.size + axis.dimension.margin() + axis.dimension.width - 1;
}

void total_up(Tiling& tiling) {
  tiling.tiles = tiling.axes[0].count * tiling.axes[1].count * tiling.axes[2].count;
  tiling.cells = tiling.axes[0].padded * tiling.axes[1].padded * tiling.axes[2].padded;
}

}  // namespace

Tiling make_tiling(const Map& map, i64 slots, i64 capacity, int elongation, i64 most_tiles) {
  Tiling tiling;
  const Grid* grid = stencil_grid(map);
  if (grid == nullptr) {
    const auto length = [](i64 count) {
      return static_cast<int>(std::bit_width(static_cast<u64>(std::max<i64>(count, 1) - 1)));
    };
    tiling.shift =
        slots <= capacity ? length(slots) : std::max(length(capacity + 1) - 1, length(ceil_div(slots, most_tiles)));
    tiling.axes[2].dimension = {.cells = slots, .points = slots, .owned = slots, .boundary = Boundary::open};
    set_size(tiling.axes[2], std::min(slots, i64{1} << tiling.shift));
    total_up(tiling);
    return tiling;
  }
  for (int a = 0; a < 3; ++a) {
    tiling.axes[a].dimension = grid->axes[a];
    set_size(tiling.axes[a], grid->axes[a].owned);
  }
  total_up(tiling);
  while (tiling.cells > capacity && 2 * tiling.tiles <= most_tiles) {
    const auto length = [&](int a) {
      return tiling.axes[a].size == 1 ? 0 : tiling.axes[a].size * (a == 2 ? 1 : elongation);
    };
    int longest = 0;
    for (int a = 1; a < 3; ++a) longest = length(a) > length(longest) ? a : longest;
    if (length(longest) == 0) break;
    set_size(tiling.axes[longest], ceil_div(tiling.axes[longest].size, 2));
    total_up(tiling);
  }
  return tiling;
}

}  // namespace scatter
