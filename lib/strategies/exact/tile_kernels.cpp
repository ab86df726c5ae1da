#include "strategies/exact/tile_kernels.hpp"

namespace scatter {

void add_limbs(const PlaneWriter& writer, const TileRows& rows, const LimbBatch& batch, Planes& sums) {
  const i32* const cell = rows.cell;
  const i64 *low = batch.low, *high = batch.high;
  writer.provide(sums, batch.reached);
  if (!batch.uniform) {
    rows.ahead.during(rows.n, [&, cell, low, high](i64 i) {
      const i64 k = batch.plane[i];
      writer.add(sums, k, sums.plane[k] + cell[i], low[i]);
      writer.add(sums, k + 1, sums.plane[k + 1] + cell[i], high[i]);
    });
    return;
  }
  for (u64 left = batch.reached; left != 0; left &= left - 1) {
    const i64 k = lowest_plane(left);
    const i64* const amount = k == batch.plane[0] ? low : high;
    i64* const plane = sums.plane[k];
    if (rows.share_one_cell()) {
      writer.add(sums, k, plane + cell[0], sum_lanes(rows.n, [=](int i) { return amount[i]; }));
      continue;
    }
    rows.prefetch_cells(plane, writer.cells());
    rows.ahead.during(rows.n, [&, cell, amount, plane](i64 i) { writer.add(sums, k, plane + cell[i], amount[i]); });
  }
}

void add_slots(const PlaneWriter& writer, const TileRows& rows, const Channel& channel, Planes& sums) {
  if (!rows.payload.is_constant(channel.term)) {
    return for_each_part(rows.payload, channel, rows.first, rows.n, sums.origin, rows.slot,
                         [&](const LimbBatch& batch) { add_limbs(writer, rows, batch, sums); });
  }
  // A constant is split once.
  for_each_part(rows.payload, channel, 0, 1, sums.origin, nullptr, [&](const LimbBatch& batch) {
    const i32* const cell = rows.cell;
    for (u64 left = batch.reached; left != 0; left &= left - 1) {
      const i64 k = lowest_plane(left), amount = k == batch.plane[0] ? batch.low[0] : batch.high[0];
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
