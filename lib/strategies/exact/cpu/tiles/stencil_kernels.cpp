#include "strategies/exact/cpu/tiles/stencil_kernels.hpp"

#include "arithmetic/point_amounts.hpp"

namespace scatter {
namespace {

/// How a strip is added, from the cheapest addition to the most general.
enum class Addition : std::uint8_t {
  positive,  ///< as `narrow`, and no amount is negative, so a limb that wraps ends below zero
  narrow,    ///< all amounts go to one limb of one plane
  wide,
};

/// The weights of a strip of particles.
struct WeightStrip {
  const double* term;
  int precision, origin;
  StripArray<double> units;
  /// From the origin to the unit of a weight's amounts, in bits.
  StripArray<i64> position;
  u64 planes;  ///< of the low limbs
  Addition addition;

  [[nodiscard]] SCATTER_INLINE PlacedWeight at(int i) const { return place_weight(term[i], precision, origin); }
};

void place_weights(int n, bool constant, WeightStrip& strip) {
  struct Extent {
    u64 largest, least_less_one;
    i64 signs;
  };
  const double* const term = strip.term;
  double* const units = strip.units;
  i64* const position = strip.position;
  const int precision = strip.precision, origin = strip.origin;
  const Extent extent = vectorised([=, count = constant ? 1 : n] {
    Extent seen{0, ~u64{0}, 0};
    SCATTER_SIMD
    for (int i = 0; i < count; ++i) {
      const WeightUnit unit = weight_unit(decompose(term[i]), precision);
      units[i] = unit.weight;
      position[i] = unit.exponent - origin;
      const u64 size = bit_cast<u64>(term[i]) << 1;
      seen = {greater(seen.largest, size), lesser(seen.least_less_one, size - 1), seen.signs | bit_cast<i64>(term[i])};
    }
    return seen;
  });
  if (constant) {
    fill_strip(units, n, [one = units[0]](int) { return one; });
    fill_strip(position, n, [one = position[0]](int) { return one; });
  }
  const PlacedWeight heaviest = place_weight(bit_cast<double>(extent.largest >> 1), precision, origin);
  const PlacedWeight lightest = place_weight(bit_cast<double>((extent.least_less_one + 1) >> 1), precision, origin);
  const bool narrow = heaviest.plane == lightest.plane && heaviest.narrow(precision);
  strip.addition = narrow ? (extent.signs < 0 ? Addition::narrow : Addition::positive) : Addition::wide;
  strip.planes = extent.largest == 0 ? 0 : u64{1} << heaviest.plane;
  if (heaviest.plane == lightest.plane) return;
  strip.planes = vectorised([=] {
    u64 seen = 0;
    SCATTER_SIMD
    for (int i = 0; i < n; ++i)
      seen |= is_nonzero(bit_cast<i64>(term[i]) << 1) << place_weight(term[i], precision, origin).plane;
    return seen;
  });
}

/// Adds a strip of stencils with plain additions and carries, whatever its weights.
template <int Width>
void spread_carefully(const PlaneWriter& writer, const TileStrip& rows, const WeightStrip& weights, const Grid& grid,
                      const Tiling& tiling, const StripArray<double>* fraction, Planes& sums) {
  const bool narrow = weights.addition != Addition::wide;
  StencilWeights along;
  stencil_weights(grid, fraction, rows.n, along);
  for (int i = 0; i < rows.n; ++i) {
    if (weights.term[i] == 0) continue;
    const PlacedWeight weight = weights.at(i);
    i64 *low = sums.plane[weight.plane], *high = sums.plane[weight.plane + 1];
    for (int x = 0; x < grid.axes[0].width; ++x) {
      for (int y = 0; y < grid.axes[1].width; ++y) {
        for (int z = 0; z < Width; ++z) {
          const i64 cell = rows.cell[i] + tiling.cell_at(x, y, z);
          const Limbs limbs =
              weight.limbs(point_amount(weight.units, along.at[0][x][i], along.at[1][y][i], along.at[2][z][i]), narrow);
          writer.add(sums, weight.plane, low + cell, limbs.low);
          if (!narrow) writer.add(sums, weight.plane + 1, high + cell, limbs.high);
        }
      }
    }
  }
}

/// Adds to `Width` adjacent words at once, and notes afterwards if any may have wrapped. That is rare, and
/// wrapping additions can be taken back.
template <int Width, Addition kAddition>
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
      signs[l] |= kAddition == Addition::positive ? after : wrap_sign(before, more, after);
    }
  }

  [[nodiscard]] SCATTER_INLINE bool wrapped() const {
    i64 any = 0;
    for (const i64 sign : signs) any |= sign;
    return any < 0;
  }
};

/// The order in which a whole strip is added. Neighbours in ordered input overlap, and a load would wait for the
/// store before it. Steps of 97, an odd number near 256 / e, visit each row once and keep neighbours far apart.
constexpr auto kTurns = [] {
  std::array<std::uint8_t, kStripRows> rows{};
  for (std::size_t turn = 0; turn < rows.size(); ++turn) rows[turn] = static_cast<std::uint8_t>(turn * 97 % kStripRows);
  return rows;
}();

/// Adds each row of a stencil as one vector, for finite weights. Returns whether a limb may have wrapped.
template <class Spline, int Dimensions, Addition kAddition>
bool spread_quickly(const TileStrip& rows, const WeightStrip& weights, const Tiling& tiling,
                    const StripArray<double>* fraction, const Planes& sums) {
  constexpr int kZ = Spline::width, kVectorWidth = kZ == 2 ? 2 : 4, kX = Dimensions == 3 ? kZ : 1,
                kY = Dimensions >= 2 ? kZ : 1;
  constexpr bool kNarrow = kAddition != Addition::wide;
  return vectorised([&] {
    // One object, so that one register addresses all of it.
    struct {
      StripArray<double> across[kX * kY];
      StripArray<i64> shift, plane;
      StripArray<i64*> first;
      alignas(64) double along[kVectorWidth * kStripRows];
    } strip;
    const i64 n = rows.n, some_plane = lowest_plane(weights.planes);
    const i32* const cell = rows.cell;
    i64* const only_plane = sums.plane[some_plane];
    SCATTER_SIMD
    for (i64 i = 0; i < n; ++i) {
      // A constant zero in the spare element would keep the compiler from shuffling whole vectors.
      double wx[kZ] = {1}, wy[kZ] = {1}, wz[kMaxWidth] = {0, 0, 0, fraction[2][i] * 0};
      if constexpr (kX > 1) Spline::weights(fraction[0][i], wx);
      if constexpr (kY > 1) Spline::weights(fraction[1][i], wy);
      Spline::weights(fraction[2][i], wz);
      for (int x = 0; x < kX; ++x) {
        for (int y = 0; y < kY; ++y) strip.across[x * kY + y][i] = weights.units[i] * wx[x] * wy[y];
      }
      for (int z = 0; z < kVectorWidth; ++z) strip.along[i * kVectorWidth + z] = wz[z];
      // A zero weight names a plane that need not exist.
      const i64 position = greater(weights.position[i], some_plane * kLimbBits);
      const Place place = kNarrow ? Place{some_plane, position - some_plane * kLimbBits} : place_of(position, 0);
      strip.shift[i] = place.shift;
      if constexpr (kNarrow)
        strip.first[i] = only_plane + cell[i];
      else
        strip.plane[i] = place.plane;
    }

    const i64 x_stride = tiling.cell_at(1, 0, 0), y_stride = tiling.cell_at(0, 1, 0);
    WrapWatch<kVectorWidth, kAddition> watch;
    const auto add_particle = [&](i64 i) {
      const PlacedWeight placed{0, 0, strip.shift[i], 0, 0};
      i64* low = kNarrow ? strip.first[i] : sums.plane[strip.plane[i]] + cell[i];
      i64* high = kNarrow ? low : sums.plane[strip.plane[i] + 1] + cell[i];
      double wz[kVectorWidth];
      std::memcpy(wz, strip.along + i * kVectorWidth, sizeof wz);
      SCATTER_UNROLL
      for (int x = 0; x < kX; ++x) {
        SCATTER_UNROLL
        for (int y = 0; y < kY; ++y) {
          const double wxy = strip.across[x * kY + y][i];
          const auto limbs = [&](int z) { return placed.limbs(nearest_integer(wxy * wz[z]), kNarrow); };
          watch.add(low + x * x_stride + y * y_stride, [&](int z) { return limbs(z).low; });
          if constexpr (!kNarrow) watch.add(high + x * x_stride + y * y_stride, [&](int z) { return limbs(z).high; });
        }
      }
    };
    Lookahead::Cursor cursor(rows.ahead);
    const bool mixed = n == kStripRows;
    for (i64 group = 0; group < n; group += Lookahead::kRows) {
      cursor.ask();
      const i64 end = lesser<i64>(group + Lookahead::kRows, n);
#pragma GCC unroll 1
      for (i64 turn = group; turn < end; ++turn) add_particle(mixed ? kTurns[turn] : turn);
    }
    return watch.wrapped();
  });
}

template <class Spline, Addition kAddition>
auto kernel_for(const Grid& grid) {
  if (grid.axes[0].width > 1) return spread_quickly<Spline, 3, kAddition>;
  return grid.axes[1].width > 1 ? spread_quickly<Spline, 2, kAddition> : spread_quickly<Spline, 1, kAddition>;
}

template <class Spline>
void spread(const PlaneWriter& writer, const TileStrip& rows, WeightStrip& weights, const Grid& grid,
            const Tiling& tiling, const StripArray<double>* fraction, Planes& sums) {
  const bool wide = weights.addition == Addition::wide;
  writer.provide(sums, wide ? weights.planes | weights.planes << 1 : weights.planes);
  if (weights.planes <= kFinitePlanes) {
    const bool positive = weights.addition == Addition::positive && !sums.signed_limbs;
    const auto quickly =
        wide ? kernel_for<Spline, Addition::wide>(grid)
             : (positive ? kernel_for<Spline, Addition::positive>(grid) : kernel_for<Spline, Addition::narrow>(grid));
    if (!quickly(rows, weights, tiling, fraction, sums)) return;
    sums.signed_limbs = true;
    // Amounts and limbs round symmetrically, so negated weights take the strip back.
    fill_strip<double>(weights.units, rows.n, [units = weights.units.items](int i) { return -units[i]; });
    quickly(rows, weights, tiling, fraction, sums);
  }
  spread_carefully<Spline::width>(writer, rows, weights, grid, tiling, fraction, sums);
}

}  // namespace

void add_stencils(const PlaneWriter& writer, const TileStrip& rows, const Channel& channel, const Grid& grid,
                  const Tiling& tiling, const StripArray<double>* fraction, Planes& sums) {
  StripArray<double> terms;
  WeightStrip weights;
  weights.term = without_dropped<double>(terms_as<double>(rows.payload, channel, rows.first, rows.n, terms),
                                         rows.dropped, rows.n, terms);
  weights.precision = grid.precision;
  weights.origin = sums.origin;
  place_weights(rows.n, rows.dropped == nullptr && rows.payload.is_constant(channel.term), weights);
  if (weights.planes == 0) return;
  with_shape(grid.shape,
             [&](auto shape) { spread<decltype(shape)>(writer, rows, weights, grid, tiling, fraction, sums); });
}

}  // namespace scatter
