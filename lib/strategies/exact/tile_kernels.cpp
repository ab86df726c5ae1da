#include "strategies/exact/tile_kernels.hpp"

namespace scatter {
namespace {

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

void place_weights(const double* term, int n, int precision, int origin, WeightBatch& batch) {
  WeightBatch* const out = &batch;
  const auto [planes, shift] = vectorised([=] {
    u64 seen = 0;
    i64 widest = 0;
    SCATTER_SIMD
    for (int i = 0; i < n; ++i) {
      const PlacedWeight weight = place_weight(term[i], precision, origin);
      const u64 counts = is_nonzero(bit_cast<i64>(term[i]) << 1);
      out->units[i] = weight.units;
      out->plane[i] = weight.plane;
      out->shift[i] = weight.shift;
      out->plus_infinity[i] = weight.plus_infinity;
      out->minus_infinity[i] = weight.minus_infinity;
      seen |= counts << weight.plane;
      widest = greater(widest, weight.shift & -static_cast<i64>(counts));
    }
    return std::pair{seen, widest};
  });
  batch.planes = planes;
  batch.narrow = (planes & (planes - 1)) == 0 && PlacedWeight{0, highest_plane(planes), shift, 0, 0}.narrow(precision);
}

/// Adds a batch of stencils with plain additions and carries, whatever its weights.
template <int Width>
void spread_carefully(const PlaneWriter& writer, const TileRows& rows, const WeightBatch& weights, const Grid& grid,
                      const Tiling& tiling, const Shares& shares, Planes& sums) {
  for (int i = 0; i < rows.n; ++i) {
    const PlacedWeight weight = weights.at(i);
    // A zero weight names a plane that need not exist.
    if ((weights.planes >> weight.plane & 1) == 0) continue;
    i64 *low = sums.plane[weight.plane], *high = sums.plane[weight.plane + 1];
    for (int x = 0; x < grid.axes[0].width; ++x) {
      for (int y = 0; y < grid.axes[1].width; ++y) {
        for (int z = 0; z < Width; ++z) {
          const i64 cell = rows.cell[i] + tiling.cell_at(x, y, z);
          const Limbs limbs = weight.limbs(
              share_of(weight.units, shares.weight[0][x][i], shares.weight[1][y][i], shares.weight[2][z][i]),
              weights.narrow);
          writer.add(sums, weight.plane, low + cell, limbs.low);
          if (!weights.narrow) writer.add(sums, weight.plane + 1, high + cell, limbs.high);
        }
      }
    }
  }
}

/// Adds each row of a stencil as one vector, for finite weights. Returns whether a limb has wrapped.
template <int Width, int Dimensions, bool Narrow>
bool spread_quickly(const TileRows& rows, const WeightBatch& weights, const Tiling& tiling, const Shares& shares,
                    const Planes& sums) {
  constexpr int kLanes = Width == 2 ? 2 : 4, kX = Dimensions == 3 ? Width : 1, kY = Dimensions >= 2 ? Width : 1;
  Lanes<double> across_lanes[kX * kY];
  alignas(64) double along_lanes[kLanes * kBatch];
  Lanes<double>* const across = across_lanes;
  double* const along = along_lanes;
  const Shares* const share = &shares;
  const WeightBatch* const weight = &weights;
  const i32* const cell = rows.cell;
  const int n = rows.n;
  const i64 x_stride = tiling.cell_at(1, 0, 0), y_stride = tiling.cell_at(0, 1, 0),
            some_plane = lowest_plane(weights.planes);
  i64* const* const planes = sums.plane;
  Lookahead* const ahead = &rows.ahead;
  return vectorised([=] {
    SCATTER_SIMD
    for (i64 i = 0; i < n; ++i) {
      for (int x = 0; x < kX; ++x) {
        for (int y = 0; y < kY; ++y)
          across[x * kY + y][i] = weight->units[i] * share->weight[0][x][i] * share->weight[1][y][i];
      }
      for (int z = 0; z < kLanes; ++z) along[i * kLanes + z] = z < Width ? share->weight[2][z][i] : 0;
    }
    WrapWatch<kLanes> watch;
    Lookahead::Cursor cursor(*ahead);
    for (int turn = 0; turn < kBatch; ++turn) {
      // Neighbours in ordered input overlap, and a load would wait for the store before it.
      const i64 i = turn * 97 % kBatch;
      if (turn % Lookahead::kRows == 0) cursor.ask();
      if (i >= n) continue;
      const i64 k = Narrow || weight->units[i] == 0 ? some_plane : weight->plane[i];
      const PlacedWeight placed{0, k, weight->shift[i], 0, 0};
      i64* const low = planes[k] + cell[i];
      i64* const high = Narrow ? low : planes[k + 1] + cell[i];
      double wz[kLanes];
      std::memcpy(wz, along + i * kLanes, sizeof wz);
      SCATTER_UNROLL
      for (int x = 0; x < kX; ++x) {
        SCATTER_UNROLL
        for (int y = 0; y < kY; ++y) {
          const double wxy = across[x * kY + y][i];
          const auto limbs = [&](int z) { return placed.limbs(nearest_integer(wxy * wz[z]), Narrow); };
          watch.add(low + x * x_stride + y * y_stride, [&](int z) { return limbs(z).low; });
          if constexpr (!Narrow) watch.add(high + x * x_stride + y * y_stride, [&](int z) { return limbs(z).high; });
        }
      }
    }
    return watch.wrapped();
  });
}

template <int Width>
void spread(const PlaneWriter& writer, const TileRows& rows, WeightBatch& weights, const Grid& grid,
            const Tiling& tiling, const Shares& shares, Planes& sums) {
  writer.provide(sums, weights.narrow ? weights.planes : weights.planes | weights.planes << 1);
  const auto in_dimensions = [&]<bool Narrow>() {
    return grid.axes[0].width > 1
               ? spread_quickly<Width, 3, Narrow>
               : (grid.axes[1].width > 1 ? spread_quickly<Width, 2, Narrow> : spread_quickly<Width, 1, Narrow>);
  };
  const auto quickly =
      weights.narrow ? in_dimensions.template operator()<true>() : in_dimensions.template operator()<false>();
  const auto negate = [&] {
    fill_lanes<double>(weights.units, rows.n, [units = weights.units.lane](int i) { return -units[i]; });
  };
  if (weights.planes <= kFinitePlanes) {
    if (!quickly(rows, weights, tiling, shares, sums)) return;
    // Shares and limbs round symmetrically, so negated weights take the batch back.
    negate();
    quickly(rows, weights, tiling, shares, sums);
    negate();
  }
  spread_carefully<Width>(writer, rows, weights, grid, tiling, shares, sums);
}

}  // namespace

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
    rows.prefetch_cells(plane, 1, writer.cells());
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
      rows.prefetch_cells(plane, 1, writer.cells());
      if (rows.share_one_cell())
        writer.add(sums, k, plane + cell[0], amount * rows.n);
      else
        rows.ahead.during(rows.n, [&, cell, amount, plane](i64 i) { writer.add(sums, k, plane + cell[i], amount); });
    }
  });
}

void add_stencils(const PlaneWriter& writer, const TileRows& rows, const Channel& channel, const Grid& grid,
                  const Tiling& tiling, const Shares& shares, Planes& sums) {
  Lanes<double> terms;
  WeightBatch weights;
  const double* term = terms_as<double>(rows.payload, channel, rows.first, rows.n, terms);
  place_weights(without_dropped<double>(term, rows.slot, rows.n, terms), rows.n, grid.precision, sums.origin, weights);
  if (weights.planes == 0) return;
  with_shape(grid.width,
             [&](auto shape) { spread<decltype(shape)::width>(writer, rows, weights, grid, tiling, shares, sums); });
}

}  // namespace scatter
