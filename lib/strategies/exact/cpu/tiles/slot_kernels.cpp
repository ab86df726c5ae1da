#include "strategies/exact/cpu/tiles/slot_kernels.hpp"

namespace scatter {
namespace {

void add_limbs(const PlaneWriter& writer, const TileStrip& rows, const LimbStrip& strip, Planes& sums) {
  const i32* const cell = rows.cell;
  const i64 *low = strip.low, *high = strip.high;
  writer.provide(sums, strip.reached);
  if (!strip.uniform) {
    rows.ahead.during(rows.n, [&, cell, low, high](i64 i) {
      const i64 k = strip.plane[i];
      writer.add(sums, k, sums.plane[k] + cell[i], low[i]);
      writer.add(sums, k + 1, sums.plane[k + 1] + cell[i], high[i]);
    });
    return;
  }
  for (u64 left = strip.reached; left != 0; left &= left - 1) {
    const i64 k = lowest_plane(left);
    const i64* const amount = k == strip.plane[0] ? low : high;
    i64* const plane = sums.plane[k];
    if (rows.share_one_cell()) {
      writer.add(sums, k, plane + cell[0], sum_strip(rows.n, [=](int i) { return amount[i]; }));
      continue;
    }
    rows.prefetch_cells(plane, writer.cells());
    rows.ahead.during(rows.n, [&, cell, amount, plane](i64 i) { writer.add(sums, k, plane + cell[i], amount[i]); });
  }
}

}  // namespace

void add_slots(const PlaneWriter& writer, const TileStrip& rows, const Channel& channel, Planes& sums) {
  if (!rows.payload.is_constant(channel.term)) {
    return for_each_part(rows.payload, channel, rows.first, rows.n, sums.origin, rows.dropped,
                         [&](const LimbStrip& strip) { add_limbs(writer, rows, strip, sums); });
  }
  // A constant is split once.
  for_each_part(rows.payload, channel, 0, 1, sums.origin, nullptr, [&](const LimbStrip& strip) {
    const i32* const cell = rows.cell;
    for (u64 left = strip.reached; left != 0; left &= left - 1) {
      const i64 k = lowest_plane(left), amount = k == strip.plane[0] ? strip.low[0] : strip.high[0];
      i64* const plane = writer.plane(sums, k);
      rows.prefetch_cells(plane, writer.cells());
      if (rows.share_one_cell())
        writer.add(sums, k, plane + cell[0], amount * rows.n);
      else
        rows.ahead.during(rows.n, [&, cell, amount, plane](i64 i) { writer.add(sums, k, plane + cell[i], amount); });
    }
  });
}

}  // namespace scatter
