// Where particles go: the first point of each stencil, and the shares of its points.
#pragma once

#include <cmath>

#include "mapping/select.hpp"

namespace scatter {

/// A batch of particles on a grid. Anchors are whole numbers, counted from the first owned point.
struct Stencils {
  Selection selection;
  Lanes<double> anchor[3];
  Lanes<double> fraction[3];
};

/// Splits u into an anchor and a fraction of `1 / steps` resolution. The fraction is taken before the
/// half-cell shift, which would otherwise round.
struct Splitter {
  double steps, step, whole_shift, half_shift;

  SCATTER_INLINE Splitter(const Dimension& axis, double resolution) : steps(resolution), step(1 / resolution) {
    const int halves = (axis.node ? 2 : 1) - axis.width;
    whole_shift = halves >> 1;
    half_shift = 0.5 * (halves & 1);
  }

  SCATTER_INLINE void operator()(double u, double& anchor, double& fraction) const {
    const double cell = std::floor(u);
    const double shifted = lesser(std::floor((u - cell) * steps), steps - 1) * step + half_shift;
    const double carry = shifted >= 1 ? 1.0 : 0.0;
    anchor = cell + whole_shift + carry;
    fraction = shifted - carry;
  }
};

/// A coordinate that is far away or behind a mirror, moved exactly to its image near the grid.
SCATTER_INLINE double nearby_image(const Dimension& axis, const Splitter& split, double u) {
  const auto cells = static_cast<double>(axis.cells);
  if (axis.boundary == Boundary::open) return lesser(greater(u, -8.0), cells + 8);
  if (axis.boundary == Boundary::periodic) return std::fmod(u, cells);
  if (std::fabs(u) >= 2 * cells) u = std::fmod(u, 2 * cells);
  if (axis.width > 1) return std::fabs(u) > cells ? 2 * cells - std::fabs(u) : std::fabs(u);
  // The nearest point of a mirrored particle can differ on a tie, so mirror the point instead.
  double anchor = 0, fraction = 0;
  split(u, anchor, fraction);
  return static_cast<double>(axis.landing(static_cast<i64>(anchor)));
}

/// The grid coordinates u of a batch along one axis. Rows without a finite one are skipped or rejected.
SCATTER_INLINE void grid_coordinates(const Source& source, const Dimension& axis, const Splitter& split, int lane,
                                     i64 first, int n, Selection& selection, double* u) {
  Lanes<double> buffer;
  const double* x = load<double>(source.keys[axis.key], 0, first, n, buffer);
  const auto cells = static_cast<double>(axis.cells);
  const double lower = axis.lower, upper = axis.upper, scale = axis.scale, top = step_from(cells, -1);
  const bool mirrors = axis.boundary == Boundary::reflect;
  const double least = mirrors ? 0 : -0x1p41, most = mirrors ? top : 0x1p41;
  const i64 usual = vectorised([=] {
    i64 count = 0;
    SCATTER_SIMD
    for (int i = 0; i < n; ++i) {
      const double raw = (x[i] - lower) * scale;
      u[i] = x[i] < upper ? lesser(raw, top) : raw;
      count += (u[i] >= least) & (u[i] <= most);
    }
    return count;
  });
  if (usual == n) return;
  for (int i = 0; i < n; ++i) {
    if (u[i] >= least && u[i] <= most) continue;
    if (std::isfinite(axis.boundary == Boundary::open ? x[i] : u[i])) {
      u[i] = nearby_image(axis, split, u[i]);
      continue;
    }
    u[i] = 0;
    if (!selection.has(i)) continue;
    selection.narrow(n)[i] = 0;
    if (source.skip_nan)
      source.tally.count(lane, kSkippedCounter, 1);
    else
      source.tally.reject(lane, first + i, axis.key);
  }
}

/// Places the rows that take part. Some may not reach the owned points.
template <int = 0>
KOKKOS_FUNCTION void place_stencils(const Source& source, int lane, i64 first, int n, Stencils& stencils) {
  select_rows(source, lane, first, n, stencils.selection);
  for (int a = 0; a < 3; ++a) {
    const Dimension& axis = source.grid.axes[a];
    double* anchor = stencils.anchor[a];
    double* fraction = stencils.fraction[a];
    if (axis.key < 0) {
      fill_lanes(anchor, n, [](int) { return 0.0; });
      fill_lanes(fraction, n, [](int) { return 0.0; });
      continue;
    }
    const Splitter split(axis, static_cast<double>(i64{1} << source.grid.fraction_bits));
    grid_coordinates(source, axis, split, lane, first, n, stencils.selection, fraction);
    const auto start = static_cast<double>(axis.first);
    const double period = axis.boundary == Boundary::periodic ? static_cast<double>(axis.cells) : 0;
    const double per_period = 1 / static_cast<double>(axis.cells), centre = axis.margin() + 0.5;
    vectorised([=] {
      SCATTER_SIMD
      for (int i = 0; i < n; ++i) {
        double point = 0;
        split(fraction[i], point, fraction[i]);
        point -= start;
        anchor[i] = point - period * std::floor((point + centre) * per_period);
      }
    });
  }
}
SCATTER_COMPILED_ONCE(void place_stencils<>(const Source&, int, i64, int, Stencils&));

/// Places the rows that take part, and keeps those that reach an owned point.
template <int = 0>
KOKKOS_FUNCTION void locate_stencils(const Source& source, int lane, i64 first, int n, Stencils& stencils) {
  place_stencils(source, lane, first, n, stencils);
  for (int a = 0; a < 3; ++a) {
    const Dimension& axis = source.grid.axes[a];
    if (axis.boundary != Boundary::open && axis.owned == axis.points) continue;
    const double* anchor = stencils.anchor[a];
    const double least = -axis.margin(), end = static_cast<double>(axis.owned);
    stencils.selection.require(n, [=](int i) { return (anchor[i] >= least) & (anchor[i] < end); });
  }
}
SCATTER_COMPILED_ONCE(void locate_stencils<>(const Source&, int, i64, int, Stencils&));

/// weight[axis][point][row]
struct Shares {
  Lanes<double> weight[3][kMaxWidth];
};

template <int = 0>
KOKKOS_FUNCTION void axis_shares(Shape which, const double* fraction, int n, Lanes<double>* weight) {
  if (which == Shape::ngp) fill_lanes<double>(weight[0], n, [](int) { return 1.0; });
  with_shape(which, [&](auto shape) {
    using Spline = decltype(shape);
    vectorised([=] {
      SCATTER_SIMD
      for (int i = 0; i < n; ++i) {
        double w[Spline::width];
        Spline::weights(fraction[i], w);
        for (int p = 0; p < Spline::width; ++p) weight[p][i] = w[p];
      }
    });
  });
}
SCATTER_COMPILED_ONCE(void axis_shares<>(Shape, const double*, int, Lanes<double>*));

SCATTER_INLINE void stencil_shares(const Grid& grid, const Lanes<double>* fraction, int n, Shares& shares) {
  for (int a = 0; a < 3; ++a)
    axis_shares(grid.axes[a].width > 1 ? grid.shape : Shape::ngp, fraction[a], n, shares.weight[a]);
}

}  // namespace scatter
