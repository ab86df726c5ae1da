#include "strategies/exact/cpu/tiles/leases.hpp"

#include <utility>

#include "strategies/exact/cpu/tiles/stencil_kernels.hpp"

namespace scatter {

TileSums& TileLeases::lease(int worker, i64 tile) {
  Lease& mine = leases_[static_cast<std::size_t>(worker)];
  if (!has(worker, tile)) {
    release(worker);
    mine = {tile, store_.borrow(tile)};
    open_channels(mine.sums, origins_);
  }
  return mine.sums;
}

void TileLeases::release(int worker) {
  Lease& mine = leases_[static_cast<std::size_t>(worker)];
  store_.give_back(worker, mine.tile, std::exchange(mine.sums, {}));
}

void TileLeases::release_all() {
  int busy = context_.workers;
  while (busy > 1 && leases_[static_cast<std::size_t>(busy - 1)].sums.empty()) --busy;
  run_workers(context_.space, "scatter::exact::join", busy, [&](int worker) { release(worker); });
}

void TileLeases::clear() {
  for (Lease& mine : leases_) mine = {};
}

void TileLeases::add(int worker, i64 tile, const Layout& layout, const Grid* grid, const TileStrip& rows,
                     const StripArray<double>* fraction) {
  TileSums& sums = lease(worker, tile);
  const PlaneWriter writer = store_.writer(worker);
  for (int c = 0; c < layout.channels; ++c) {
    Planes& planes = sums[static_cast<std::size_t>(c)];
    if (grid != nullptr)
      add_stencils(writer, rows, layout.channel(c), *grid, store_.tiling(), fraction, planes);
    else
      add_slots(writer, rows, layout.channel(c), planes);
  }
}

}  // namespace scatter
