#include "strategies/exact/stencil_kernels.hpp"

namespace scatter {
namespace {

/// How a batch is added, from the cheapest way to the most general.
enum class Way : std::uint8_t {
  positive,  ///< as `narrow`, and no share is negative, so a limb that wraps ends below zero
  narrow,    ///< all shares go to one limb of one plane
  wide,
};

/// The weights of a batch of particles.
struct WeightBatch {
  const double* term;
  int precision, origin;
  Lanes<double> units;
  /// From the origin to the unit of a weight's shares, in bits.
  Lanes<i64> position;
  u64 planes;  ///< of the low limbs
  Way way;

  [[nodiscard]] SCATTER_INLINE PlacedWeight at(int i) const { return place_weight(term[i], precision, origin); }
};

void place_weights(int n, bool constant, WeightBatch& batch) {
  struct Extent {
    u64 largest, least_less_one;
    i64 signs;
  };
  const double* const term = batch.term;
  double* const units = batch.units;
  i64* const position = batch.position;
  const int precision = batch.precision, origin = batch.origin;
  const Extent extent = vectorised([=, count = constant ? 1 : n] {
    Extent seen{0, ~u64{0}, 0};
    SCATTER_SIMD
    for (int i = 0; i < count; ++i) {
      const ShareUnit unit = share_unit(decompose(term[i]), precision);
      units[i] = unit.weight;
      position[i] = unit.exponent - origin;
      const u64 size = bit_cast<u64>(term[i]) << 1;
      seen = {greater(seen.largest, size), lesser(seen.least_less_one, size - 1), seen.signs | bit_cast<i64>(term[i])};
    }
    return seen;
  });
  if (constant) {
    fill_lanes(units, n, [one = units[0]](int) { return one; });
    fill_lanes(position, n, [one = position[0]](int) { return one; });
  }
  const PlacedWeight heaviest = place_weight(bit_cast<double>(extent.largest >> 1), precision, origin);
  const PlacedWeight lightest = place_weight(bit_cast<double>((extent.least_less_one + 1) >> 1), precision, origin);
  const bool narrow = heaviest.plane == lightest.plane && heaviest.narrow(precision);
  batch.way = narrow ? (extent.signs < 0 ? Way::narrow : Way::positive) : Way::wide;
  batch.planes = extent.largest == 0 ? 0 : u64{1} << heaviest.plane;
  if (heaviest.plane == lightest.plane) return;
  batch.planes = vectorised([=] {
    u64 seen = 0;
    SCATTER_SIMD
    for (int i = 0; i < n; ++i)
      seen |= is_nonzero(bit_cast<i64>(term[i]) << 1) << place_weight(term[i], precision, origin).plane;
    return seen;
  });
}

/// Adds a batch of stencils with plain additions and carries, whatever its weights.
template <int Width>
void spread_carefully(const PlaneWriter& writer, const TileRows& rows, const WeightBatch& weights, const Grid& grid,
                      const Tiling& tiling, const Lanes<double>* fraction, Planes& sums) {
  const bool narrow = weights.way != Way::wide;
  Shares shares;
  stencil_shares(grid, fraction, rows.n, shares);
  for (int i = 0; i < rows.n; ++i) {
    if (weights.term[i] == 0) continue;
    const PlacedWeight weight = weights.at(i);
    i64 *low = sums.plane[weight.plane], *high = sums.plane[weight.plane + 1];
    for (int x = 0; x < grid.axes[0].width; ++x) {
      for (int y = 0; y < grid.axes[1].width; ++y) {
        for (int z = 0; z < Width; ++z) {
          const i64 cell = rows.cell[i] + tiling.cell_at(x, y, z);
          const Limbs limbs = weight.limbs(
              share_of(weight.units, shares.weight[0][x][i], shares.weight[1][y][i], shares.weight[2][z][i]), narrow);
          writer.add(sums, weight.plane, low + cell, limbs.low);
          if (!narrow) writer.add(sums, weight.plane + 1, high + cell, limbs.high);
        }
      }
    }
  }
}

/// Adds to `Width` adjacent words at once, and notes afterwards if any may have wrapped. That is rare, and
/// wrapping additions can be taken back.
template <int Width, Way kWay>
struct WrapWatch {
  i64 signs[Width] = {};

  template <class Amount>
  SCATTER_INLINE void add(i64* words, const Amount& amount) {
    // Left as a loop, this becomes one vector operation.
    SCATTER_SIMD
#pragma GCC unroll 1
    for (int l = 0; l < Width; ++l) {
      const i64 before = words[l], more = amount(l), after = wrapping_add(before, more);
      words[l] = after;
      signs[l] |= kWay == Way::positive ? after : wrap_sign(before, more, after);
    }
  }

  [[nodiscard]] SCATTER_INLINE bool wrapped() const {
    i64 any = 0;
    for (const i64 sign : signs) any |= sign;
    return any < 0;
  }
};

/// The order in which a whole batch is added. Neighbours in ordered input overlap, and a load would wait for the
/// store before it.
constexpr auto kTurns = [] {
  std::array<std::uint8_t, kBatch> rows{};
  for (std::size_t turn = 0; turn < rows.size(); ++turn) rows[turn] = static_cast<std::uint8_t>(turn * 97 % kBatch);
  return rows;
}();

/// Adds each row of a stencil as one vector, for finite weights. Returns whether a limb may have wrapped.
template <class Spline, int Dimensions, Way kWay>
bool spread_quickly(const TileRows& rows, const WeightBatch& weights, const Tiling& tiling,
                    const Lanes<double>* fraction, const Planes& sums) {
  constexpr int kZ = Spline::width, kLanes = kZ == 2 ? 2 : 4, kX = Dimensions == 3 ? kZ : 1,
                kY = Dimensions >= 2 ? kZ : 1;
  constexpr bool kNarrow = kWay != Way::wide;
  return vectorised([&] {
    // One object, so that one register addresses all of it.
    struct {
      Lanes<double> across[kX * kY];
      Lanes<i64> shift, plane;
      Lanes<i64*> first;
      alignas(64) double along[kLanes * kBatch];
    } batch;
    const i64 n = rows.n, some_plane = lowest_plane(weights.planes);
    const i32* const cell = rows.cell;
    i64* const only_plane = sums.plane[some_plane];
    SCATTER_SIMD
    for (i64 i = 0; i < n; ++i) {
      // A constant zero in the spare lane would keep the compiler from shuffling whole vectors.
      double wx[kZ] = {1}, wy[kZ] = {1}, wz[kMaxWidth] = {0, 0, 0, fraction[2][i] * 0};
      if constexpr (kX > 1) Spline::weights(fraction[0][i], wx);
      if constexpr (kY > 1) Spline::weights(fraction[1][i], wy);
      Spline::weights(fraction[2][i], wz);
      for (int x = 0; x < kX; ++x) {
        for (int y = 0; y < kY; ++y) batch.across[x * kY + y][i] = weights.units[i] * wx[x] * wy[y];
      }
      for (int z = 0; z < kLanes; ++z) batch.along[i * kLanes + z] = wz[z];
      // A zero weight names a plane that need not exist.
      const i64 position = greater(weights.position[i], some_plane * kLimbBits);
      const Place place = kNarrow ? Place{some_plane, position - some_plane * kLimbBits} : place_of(position, 0);
      batch.shift[i] = place.shift;
      if constexpr (kNarrow)
        batch.first[i] = only_plane + cell[i];
      else
        batch.plane[i] = place.plane;
    }

    const i64 x_stride = tiling.cell_at(1, 0, 0), y_stride = tiling.cell_at(0, 1, 0);
    WrapWatch<kLanes, kWay> watch;
    const auto add_particle = [&](i64 i) {
      const PlacedWeight placed{0, 0, batch.shift[i], 0, 0};
      i64* low = kNarrow ? batch.first[i] : sums.plane[batch.plane[i]] + cell[i];
      i64* high = kNarrow ? low : sums.plane[batch.plane[i] + 1] + cell[i];
      double wz[kLanes];
      std::memcpy(wz, batch.along + i * kLanes, sizeof wz);
      SCATTER_UNROLL
      for (int x = 0; x < kX; ++x) {
        SCATTER_UNROLL
        for (int y = 0; y < kY; ++y) {
          const double wxy = batch.across[x * kY + y][i];
          const auto limbs = [&](int z) { return placed.limbs(nearest_integer(wxy * wz[z]), kNarrow); };
          watch.add(low + x * x_stride + y * y_stride, [&](int z) { return limbs(z).low; });
          if constexpr (!kNarrow) watch.add(high + x * x_stride + y * y_stride, [&](int z) { return limbs(z).high; });
        }
      }
    };
    Lookahead::Cursor cursor(rows.ahead);
    const bool mixed = n == kBatch;
    for (i64 group = 0; group < n; group += Lookahead::kRows) {
      cursor.ask();
      const i64 end = lesser<i64>(group + Lookahead::kRows, n);
#pragma GCC unroll 1
      for (i64 turn = group; turn < end; ++turn) add_particle(mixed ? kTurns[turn] : turn);
    }
    return watch.wrapped();
  });
}

template <class Spline, Way kWay>
auto kernel_for(const Grid& grid) {
  if (grid.axes[0].width > 1) return spread_quickly<Spline, 3, kWay>;
  return grid.axes[1].width > 1 ? spread_quickly<Spline, 2, kWay> : spread_quickly<Spline, 1, kWay>;
}

template <class Spline>
void spread(const PlaneWriter& writer, const TileRows& rows, WeightBatch& weights, const Grid& grid,
            const Tiling& tiling, const Lanes<double>* fraction, Planes& sums) {
  const bool wide = weights.way == Way::wide;
  writer.provide(sums, wide ? weights.planes | weights.planes << 1 : weights.planes);
  if (weights.planes <= kFinitePlanes) {
    const bool positive = weights.way == Way::positive && !sums.signed_limbs;
    const auto quickly =
        wide ? kernel_for<Spline, Way::wide>(grid)
             : (positive ? kernel_for<Spline, Way::positive>(grid) : kernel_for<Spline, Way::narrow>(grid));
    if (!quickly(rows, weights, tiling, fraction, sums)) return;
    sums.signed_limbs = true;
    // Shares and limbs round symmetrically, so negated weights take the batch back.
    fill_lanes<double>(weights.units, rows.n, [units = weights.units.lane](int i) { return -units[i]; });
    quickly(rows, weights, tiling, fraction, sums);
  }
  spread_carefully<Spline::width>(writer, rows, weights, grid, tiling, fraction, sums);
}

}  // namespace

void add_stencils(const PlaneWriter& writer, const TileRows& rows, const Channel& channel, const Grid& grid,
                  const Tiling& tiling, const Lanes<double>* fraction, Planes& sums) {
  Lanes<double> terms;
  WeightBatch weights;
  weights.term = without_dropped<double>(terms_as<double>(rows.payload, channel, rows.first, rows.n, terms), rows.slot,
                                         rows.n, terms);
  weights.precision = grid.precision;
  weights.origin = sums.origin;
  place_weights(rows.n, rows.slot == nullptr && rows.payload.is_constant(channel.term), weights);
  if (weights.planes == 0) return;
  with_shape(grid.shape,
             [&](auto shape) { spread<decltype(shape)>(writer, rows, weights, grid, tiling, fraction, sums); });
}

}  // namespace scatter
