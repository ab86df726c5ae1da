#include "mapping/maps/linear_bins.hpp"

#include <array>

#include "mapping/maps/bins.hpp"

namespace scatter {
namespace {

struct Findings {
  u32 clearance = ~u32{0}, outside = 0;
  /// For each axis, the rows below it plus kAbove times those above it.
  std::array<u32, LinearBins::kMostAxes> strays{};
  u64 position_bits = 0;
};

/// A row that takes no part gets one of the eight slots below zero, which tables have room for.
template <int Axes, bool Masked>
Findings find_slots(const LinearBins& linear, const std::array<const double*, LinearBins::kMostAxes>& columns,
                    const i64* keep, int n, i64* slot) {
  return vectorised([&linear, &columns, keep, n, slot] {
    const LinearBins bins = linear;
    const auto x = columns;
    const u32 margin = bins.flow ? 0 : 1, drops = bins.flow ? 0 : ~u32{0};
    const u32 shift = bins.axes[0].fraction_bits;
    u32 origin = 0;
    for (int a = 0; a < Axes; ++a) origin = origin * bins.axes[a].extent + margin;
    // Sums in an array would keep the loop from being vectorised.
    u32 clearance = ~u32{0}, outside = 0, first = 0, second = 0, third = 0;
    u64 position_bits = 0;
    SCATTER_SIMD
    for (int i = 0; i < n; ++i) {
      const u32 kept = Masked ? static_cast<u32>(keep[i]) : ~u32{0};
      u32 cell = 0, any = 0;
#pragma GCC unroll 3
      for (int a = 0; a < Axes; ++a) {
        const FixedPointAxis& axis = bins.axes[a];
        const u64 bits = axis.position(x[a][i]) & (Masked ? static_cast<u64>(keep[i]) : ~u64{0});
        const auto position = static_cast<u32>(bits);
        const u32 bin = position >> shift;
        const u32 stray =
            (-static_cast<u32>(bin == 0) & kept & u32{kBelow}) | (-static_cast<u32>(bin == axis.above) & u32{kAbove});
        position_bits |= bits;
        clearance = lesser(clearance, bins.axes[0].clearance(position) | ~kept);
        (a == 0 ? first : (a == 1 ? second : third)) += stray;
        any |= stray;
        cell = cell * axis.extent + bin;
      }
      const u32 strays = -lesser(any, u32{1}), dropped = (strays & drops) | ~kept;
      outside -= strays;
      slot[i] = static_cast<i32>(((cell - origin) & ~dropped) | (~(static_cast<u32>(i) & 7) & dropped));
    }
    return Findings{clearance, outside, {first, second, third}, position_bits};
  });
}

}  // namespace

bool locate_quickly(const LinearBins& bins, const Batch& batch, const Strip& strip, const RowMask& mask, Slots& slots) {
  std::array<StripArray<double>, LinearBins::kMostAxes> buffers;
  std::array<const double*, LinearBins::kMostAxes> x{};
  for (int a = 0; a < bins.axis_count; ++a) {
    const FixedPointAxis& axis = bins.axes[a];
    // Rounding a long integer moves it by far less than a unit of its position.
    x[a] = load<double>(batch.keys[a], 0, strip.first, 1, buffers[a]);
    // Whole numbers often lie on edges row after row, which the first one shows.
    if (axis.clearance(static_cast<u32>(axis.position(x[a][0]))) <= axis.near_limit()) return false;
    x[a] = load<double>(batch.keys[a], 0, strip.first, strip.n, buffers[a]);
  }
  Findings found;
  with_constant<1, 2, 3>(bins.axis_count, [&](auto axes) {
    found =
        (mask.partial ? find_slots<axes, true> : find_slots<axes, false>)(bins, x, mask.keep, strip.n, slots.buffer);
  });
  const bool has_nan = (found.position_bits & ~bit_cast<u64>(kRounder)) >> 52 != 0;
  if (has_nan || found.clearance <= bins.axes[0].near_limit()) return false;

  for (int a = 0; a < bins.axis_count && found.outside > 0; ++a) {
    batch.tally.count(strip, kAxisCounters + 3 * a, found.strays[a] % kAbove);
    batch.tally.count(strip, kAxisCounters + 3 * a + 1, found.strays[a] / kAbove);
  }
  batch.tally.count(strip, kOutsideCounter, found.outside);
  slots.slot = slots.buffer;
  slots.partial = mask.partial || (found.outside > 0 && !bins.flow);
  slots.are_spread = true;
  return true;
}

}  // namespace scatter
