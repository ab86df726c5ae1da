#include "strategies/exact/tile_kernels.hpp"

namespace scatter {
namespace {

void add_to_plane(const PlaneWriter& writer, Planes& sums, i64 k, const i32* cell, const i64* amount, int n) {
  i64* const plane = writer.plane(sums, k);
#pragma GCC unroll 4
  for (int i = 0; i < n; ++i) writer.add(sums, k, plane + cell[i], amount[i]);
}

void add_batch(const PlaneWriter& writer, Planes& sums, const i32* cell, const LimbBatch& batch, int n, bool one_cell) {
  const i64 *low = batch.low, *high = batch.high;
  if (!batch.uniform) {
    writer.provide(sums, batch.reached);
    for (int i = 0; i < n; ++i) {
      const i64 k = batch.plane[i];
      writer.add(sums, k, sums.plane[k] + cell[i], low[i]);
      writer.add(sums, k + 1, sums.plane[k + 1] + cell[i], high[i]);
    }
    return;
  }
  for (const i64 k : {batch.plane[0], batch.plane[0] + 1}) {
    if ((batch.reached >> k & 1) == 0) continue;
    const i64* amount = k == batch.plane[0] ? low : high;
    if (one_cell)
      writer.add(sums, k, writer.plane(sums, k) + cell[0], sum_lanes(n, [=](int i) { return amount[i]; }));
    else
      add_to_plane(writer, sums, k, cell, amount, n);
  }
}

/// The weights of a batch of particles.
struct WeightBatch {
  Lanes<double> units;
  Lanes<i64> plane, shift, plus_infinity, minus_infinity;
  u64 planes;   ///< of the low limbs
  bool narrow;  ///< all in one limb of one plane

  [[nodiscard]] SCATTER_INLINE PlacedWeight at(int i) const {
    return {units[i], plane[i], shift[i], plus_infinity[i], minus_infinity[i]};
  }
};

void place_weights(const double* term, const i64* slot, int n, int precision, int origin, WeightBatch& batch) {
  WeightBatch* const out = &batch;
  const auto [planes, wide] = vectorised([=] {
    u64 seen = 0;
    i64 any_wide = 0;
    SCATTER_SIMD
    for (int i = 0; i < n; ++i) {
      const double value = slot != nullptr && slot[i] < 0 ? 0.0 : term[i];
      const PlacedWeight weight = place_weight(value, precision, origin);
      const i64 counts = value != 0 ? 1 : 0;
      out->units[i] = weight.units;
      out->plane[i] = weight.plane;
      out->shift[i] = weight.shift;
      out->plus_infinity[i] = weight.plus_infinity;
      out->minus_infinity[i] = weight.minus_infinity;
      seen |= static_cast<u64>(counts) << weight.plane;
      any_wide |= weight.narrow(precision) ? 0 : counts;
    }
    return std::pair{seen, any_wide};
  });
  batch.planes = planes;
  batch.narrow = wide == 0 && (planes & (planes - 1)) == 0;
}

/// One row of each stencil at a time: shares in a loop that vectorises over particles, then the additions.
template <int Width>
void spread(const PlaneWriter& writer, const TileRows& rows, const WeightBatch& weights, const Grid& grid,
            const Tiling& tiling, const Shares& shares, Planes& sums) {
  const int n = rows.n;
  const i32* const cell = rows.cell;
  const WeightBatch* const weight = &weights;
  const Lanes<double>* const wz = shares.weight[2];
  const i64 some_plane = lowest_plane(weights.planes);
  const bool uniform = weights.planes == u64{1} << some_plane;
  Lanes<i64> low_lanes[Width], high_lanes[Width];
  Lanes<i64>*low = low_lanes, *high = high_lanes;
  writer.provide(sums, weights.narrow ? weights.planes : weights.planes | weights.planes << 1);

  for (int x = 0; x < grid.axes[0].width; ++x) {
    for (int y = 0; y < grid.axes[1].width; ++y) {
      const double *wx = shares.weight[0][x], *wy = shares.weight[1][y];
      const auto split_shares = [&](auto narrow) {
        vectorised([=] {
          SCATTER_SIMD
          for (int i = 0; i < n; ++i) {
            for (int z = 0; z < Width; ++z) {
              const Limbs limbs = weight->at(i).limbs(share_of(weight->units[i], wx[i], wy[i], wz[z][i]), narrow);
              low[z][i] = limbs.low;
              if constexpr (!decltype(narrow)::value) high[z][i] = limbs.high;
            }
          }
        });
      };
      const i64 offset = tiling.cell_at(x, y, 0);
      const auto add_row = [&](i64 k, i64* limb, const Lanes<i64>* amount, int i) {
        for (int z = 0; z < Width; ++z) writer.add(sums, k, limb + z, amount[z][i]);
      };
      const auto add_rows = [&](i64 k, const Lanes<i64>* amount) {
        i64* const start = sums.plane[k] + offset;
        for (int i = 0; i < n; ++i) add_row(k, start + cell[i], amount, i);
      };
      if (weights.narrow)
        split_shares(std::true_type{});
      else
        split_shares(std::false_type{});
      if (uniform) {
        add_rows(some_plane, low);
        if (!weights.narrow) add_rows(some_plane + 1, high);
        continue;
      }
      for (int i = 0; i < n; ++i) {
        // A zero weight names a plane that need not exist.
        const i64 k = (weights.planes >> weights.plane[i] & 1) != 0 ? weights.plane[i] : some_plane;
        add_row(k, sums.plane[k] + offset + cell[i], low, i);
        add_row(k + 1, sums.plane[k + 1] + offset + cell[i], high, i);
      }
    }
  }
}

}  // namespace

void add_slots(const PlaneWriter& writer, const TileRows& rows, const Channel& channel, Planes& sums) {
  const i32* const cell = rows.cell;
  const int n = rows.n;
  const bool one_cell =
      cell[0] == cell[n - 1] && sum_lanes(n, [=](int i) { return static_cast<i64>(cell[i] == cell[0]); }) == n;
  for_each_part(rows.payload, channel, rows.first, n, sums.origin, rows.slot,
                [&](const LimbBatch& batch) { add_batch(writer, sums, cell, batch, n, one_cell); });
}

void add_stencils(const PlaneWriter& writer, const TileRows& rows, const Channel& channel, const Grid& grid,
                  const Tiling& tiling, const Shares& shares, Planes& sums) {
  Lanes<double> terms;
  WeightBatch weights;
  place_weights(terms_as<double>(rows.payload, channel, rows.first, rows.n, terms), rows.slot, rows.n, grid.precision,
                sums.origin, weights);
  if (weights.planes == 0) return;
  with_shape(grid.width,
             [&](auto shape) { spread<decltype(shape)::width>(writer, rows, weights, grid, tiling, shares, sums); });
}

}  // namespace scatter
