// A quick way to the slots of up to three evenly spaced axes, for a CPU. A position is rounded to a 32-bit fixed-point
// number of bins. That settles its bin unless it lies very near an edge, and then the strip takes the exact way.
#pragma once

#include "arithmetic/limbs.hpp"
#include "mapping/slots.hpp"

namespace scatter {

struct FixedPointAxis {
  /// x * scale + offset has the position in its last 32 bits. Bin 0 lies below the axis, and bin `above` above it.
  /// Positions beyond those are moved to `least` and `greatest`.
  double scale = 0, offset = 0, least = 0, greatest = 0;
  u32 fraction_bits = 0, above = 0;
  /// Of the output.
  u32 extent = 0;

  /// The error of a position is below two units, so none can be beyond an edge unless it is this near.
  static constexpr u32 kNear = 2;

  /// NaN stays NaN.
  [[nodiscard]] SCATTER_INLINE u64 position(double x) const {
    return bit_cast<u64>(lesser(greater(x * scale + offset, least), greatest));
  }
  /// Above `near_limit` unless the position is near an edge.
  [[nodiscard]] SCATTER_INLINE u32 clearance(u32 position) const { return (position + kNear) << (32 - fraction_bits); }
  [[nodiscard]] SCATTER_INLINE u32 near_limit() const { return (2 * kNear - 1) << (32 - fraction_bits); }
};

struct LinearBins {
  static constexpr int kMostAxes = 3;
  /// 0 if the axes do not allow the quick way. All have the same `fraction_bits`.
  int axis_count = 0;
  FixedPointAxis axes[kMostAxes] = {};
  bool flow = false;
};

/// Does what `locate` does after the filter, or returns false and has counted nothing.
bool locate_quickly(const LinearBins& bins, const Batch& batch, const Strip& strip, const RowMask& mask, Slots& slots);

}  // namespace scatter
