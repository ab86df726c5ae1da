#include "strategies/exact/tile_hands.hpp"

#include <utility>

#include "strategies/exact/stencil_kernels.hpp"

namespace scatter {

TileSums& TileHands::hold(int worker, i64 tile) {
  Hand& hand = hands_[static_cast<std::size_t>(worker)];
  if (hand.tile != tile || hand.sums.empty()) {
    let_go(worker);
    hand = {tile, store_.borrow(tile)};
    open_channels(hand.sums, origins_);
  }
  return hand.sums;
}

void TileHands::let_go(int worker) {
  Hand& hand = hands_[static_cast<std::size_t>(worker)];
  store_.give_back(worker, hand.tile, std::exchange(hand.sums, {}));
}

void TileHands::let_all_go() {
  int busy = context_.workers;
  while (busy > 1 && hands_[static_cast<std::size_t>(busy - 1)].sums.empty()) --busy;
  run_workers(context_.space, "scatter::exact::join", busy, [&](int worker) { let_go(worker); });
}

void TileHands::clear() {
  for (Hand& hand : hands_) hand = {};
}

void TileHands::add(int worker, i64 tile, const Source& source, const TileRows& rows, const Lanes<double>* fraction) {
  TileSums& sums = hold(worker, tile);
  const PlaneWriter writer = store_.writer(worker);
  for (int c = 0; c < source.layout.channels; ++c) {
    Planes& planes = sums[static_cast<std::size_t>(c)];
    if (source.spreads())
      add_stencils(writer, rows, source.layout.channel(c), source.grid, store_.tiling(), fraction, planes);
    else
      add_slots(writer, rows, source.layout.channel(c), planes);
  }
}

}  // namespace scatter
