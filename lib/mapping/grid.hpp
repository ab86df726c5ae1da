// The geometry of a deposit's grid.
#pragma once

#include "mapping/maps/index.hpp"
#include "mapping/shapes.hpp"

namespace scatter {

/// One axis of an output, of which points [first, first + owned) are held here.
struct Dimension {
  double lower = 0, upper = 1, scale = 1;
  i64 cells = 1, points = 1, first = 0, owned = 1;
  int width = 1;
  int key = -1;  ///< the position column; none on an axis that only pads the grid to three
  Boundary boundary = Boundary::periodic;
  bool node = false;

  /// The grid point that a stencil point lands on, or -1 if it is lost.
  [[nodiscard]] SCATTER_INLINE i64 landing(i64 index) const {
    if (index >= 0 && index < points) return index;
    if (boundary == Boundary::open) return -1;
    if (boundary == Boundary::periodic) return wrapped(index, cells);
    index = wrapped(index, 2 * cells);
    return index < points ? index : 2 * cells - index - (node ? 0 : 1);
  }

  /// The same, with both numbers counted from `first`, and -1 also for points held elsewhere.
  [[nodiscard]] SCATTER_INLINE i64 owned_landing(i64 index) const {
    if (index >= 0 && index < owned) return index;
    const i64 point = landing(index + first) - first;
    return point >= 0 && point < owned ? point : -1;
  }

  /// A stencil's first point, its anchor, lies in [-margin(), owned).
  [[nodiscard]] SCATTER_INLINE int margin() const {
    return boundary == Boundary::periodic && owned == points ? 0 : width - 1;
  }
};

struct Grid {
  Dimension axes[3];
  Shape shape = Shape::ngp;
  /// Fractions of a cell are cut to this many bits, and a point's amount is rounded to 2^-precision of the weight.
  int fraction_bits = 50, precision = 50;

  [[nodiscard]] SCATTER_INLINE int stencil_points() const { return axes[0].width * axes[1].width * axes[2].width; }
};

}  // namespace scatter
