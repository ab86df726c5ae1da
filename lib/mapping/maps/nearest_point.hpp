// Where particles go that do not spread.
#pragma once

#include "mapping/maps/stencil.hpp"

namespace scatter {

/// The grid leaves out the points that are held elsewhere, so to the SlotMap all of its slots are owned.
struct NearestPointMap : SlotMap {
  template <class T>
  static constexpr bool serves = std::is_floating_point_v<T>;
  Grid grid;

  SCATTER_INLINE const i64* find(const Batch& batch, const Strip& strip, RowMask& mask, i64* buffer) const {
    Anchors points;
    place_on_grid(grid, batch, strip, mask, points);
    keep_owned(grid, points, strip.n, mask);
    const double *x = points.anchor[0], *y = points.anchor[1], *z = points.anchor[2];
    const auto ny = static_cast<double>(grid.axes[1].owned), nz = static_cast<double>(grid.axes[2].owned);
    fill_strip(buffer, strip.n, [=](int i) { return nearest_integer((x[i] * ny + y[i]) * nz + z[i]); });
    return buffer;
  }
};

}  // namespace scatter
