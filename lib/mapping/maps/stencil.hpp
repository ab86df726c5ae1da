// Where particles go that spread: the first point of each stencil, and the weights of its points.
#pragma once

#include <cmath>

#include "arithmetic/limbs.hpp"
#include "mapping/grid.hpp"

namespace scatter {

/// A strip of particles on a grid. An anchor is a stencil's first point, counted from the first owned one.
struct Anchors {
  StripArray<double> anchor[3], fraction[3];
};

struct Stencils : Anchors {
  RowMask mask;
};

struct StencilMap {
  using Places = Stencils;
  template <class T>
  static constexpr bool serves = std::is_floating_point_v<T>;
  Grid grid;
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
  if (axis.boundary == Boundary::open) return lesser(greater(u, -2.0 * kMaxWidth), cells + 2 * kMaxWidth);
  if (axis.boundary == Boundary::periodic) return std::fmod(u, cells);
  if (std::fabs(u) >= 2 * cells) u = std::fmod(u, 2 * cells);
  if (axis.width > 1) return std::fabs(u) > cells ? 2 * cells - std::fabs(u) : std::fabs(u);
  // The nearest point of a mirrored particle can differ on a tie, so mirror the point instead.
  double anchor = 0, fraction = 0;
  split(u, anchor, fraction);
  return static_cast<double>(axis.landing(static_cast<i64>(anchor)));
}

/// The grid coordinates u of a strip along one axis. Rows without a finite one are skipped or rejected.
SCATTER_INLINE void grid_coordinates(const Batch& batch, const Dimension& axis, const Splitter& split,
                                     const Strip& strip, RowMask& mask, double* u) {
  const int n = strip.n;
  StripArray<double> buffer;
  const double* x = load<double>(batch.keys[axis.key], 0, strip.first, n, buffer);
  const auto cells = static_cast<double>(axis.cells);
  const double lower = axis.lower, upper = axis.upper, scale = axis.scale, top = step_from(cells, -1);
  const bool mirrors = axis.boundary == Boundary::reflect;
  // Up to 2^41, twice the most cells of an axis, whole numbers and their quotients are exact enough to wrap.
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
    if (!mask.has(i)) continue;
    mask.narrow(n)[i] = 0;
    if (batch.filter.skip_nan)
      batch.tally.count(strip, kSkippedCounter, 1);
    else
      batch.tally.reject(strip.first + i, axis.key);
  }
}

/// Places the rows that take part. Some may not reach the owned points.
template <int = 0>
KOKKOS_FUNCTION void place_on_grid(const Grid& grid, const Batch& batch, const Strip& strip, RowMask& mask,
                                   Anchors& places) {
  const int n = strip.n;
  for (int a = 0; a < 3; ++a) {
    const Dimension& axis = grid.axes[a];
    double *anchor = places.anchor[a], *fraction = places.fraction[a];
    if (axis.key < 0) {
      fill_strip(anchor, n, [](int) { return 0.0; });
      fill_strip(fraction, n, [](int) { return 0.0; });
      continue;
    }
    const Splitter split(axis, static_cast<double>(i64{1} << grid.fraction_bits));
    grid_coordinates(batch, axis, split, strip, mask, fraction);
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
SCATTER_COMPILED_ONCE(void place_on_grid<>(const Grid&, const Batch&, const Strip&, RowMask&, Anchors&));

/// Drops the rows that reach no owned point.
SCATTER_INLINE void keep_owned(const Grid& grid, const Anchors& places, int n, RowMask& mask) {
  for (int a = 0; a < 3; ++a) {
    const Dimension& axis = grid.axes[a];
    if (axis.boundary != Boundary::open && axis.owned == axis.points) continue;
    const double* anchor = places.anchor[a];
    const double least = -axis.margin(), end = static_cast<double>(axis.owned);
    mask.require(n, [=](int i) { return (anchor[i] >= least) & (anchor[i] < end); });
  }
}

SCATTER_INLINE void locate(const StencilMap& map, const Batch& batch, const Strip& strip, Stencils& stencils) {
  batch.select(strip, stencils.mask);
  place_on_grid(map.grid, batch, strip, stencils.mask, stencils);
  keep_owned(map.grid, stencils, strip.n, stencils.mask);
}

/// at[axis][point][row]
struct StencilWeights {
  StripArray<double> at[3][kMaxWidth];
};

template <int = 0>
KOKKOS_FUNCTION void axis_weights(Shape which, const double* fraction, int n, StripArray<double>* weight) {
  if (which == Shape::ngp) fill_strip<double>(weight[0], n, [](int) { return 1.0; });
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
SCATTER_COMPILED_ONCE(void axis_weights<>(Shape, const double*, int, StripArray<double>*));

SCATTER_INLINE void stencil_weights(const Grid& grid, const StripArray<double>* fraction, int n,
                                    StencilWeights& weights) {
  for (int a = 0; a < 3; ++a)
    axis_weights(grid.axes[a].width > 1 ? grid.shape : Shape::ngp, fraction[a], n, weights.at[a]);
}

}  // namespace scatter
