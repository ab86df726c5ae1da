// A strip of rows as a stream of updates to cells, in row order within each cell.
#pragma once

#include "mapping/tiling.hpp"

namespace scatter {

/// Numbers the cells of the owned output. Slots count from `start`.
struct WholeOutput {
  i64 start = 0;

  [[nodiscard]] SCATTER_INLINE i64 offset(const Grid& grid, int axis, i64 index) const {
    const i64 point = grid.axes[axis].owned_landing(index);
    return point * (axis == 0 ? grid.axes[1].owned : 1) * (axis < 2 ? grid.axes[2].owned : 1);
  }
  [[nodiscard]] SCATTER_INLINE i64 first_slot() const { return -start; }
  [[nodiscard]] SCATTER_INLINE Channel in(const Channel& channel, int /*index*/) const { return channel; }
};

/// Numbers the cells of one tile, with the channels of a slot side by side.
struct OneTile {
  i64 origin[3], stride[3];
  int channels;

  SCATTER_INLINE OneTile(const Tiling& tiling, const TileIndex& tile, int channel_count) : channels(channel_count) {
    for (int a = 0; a < 3; ++a) {
      origin[a] = tile.along[a] * tiling.axes[a].size - tiling.axes[a].dimension.margin();
      stride[a] = tiling.cell_at(a == 0, a == 1, a == 2);
    }
  }
  [[nodiscard]] SCATTER_INLINE i64 offset(const Grid& /*grid*/, int axis, i64 index) const {
    return (index - origin[axis]) * stride[axis];
  }
  [[nodiscard]] SCATTER_INLINE i64 first_slot() const { return origin[2]; }
  [[nodiscard]] SCATTER_INLINE Channel in(const Channel& channel, int index) const {
    return {channel.term, channel.component, index, channels};
  }
};

/// Calls visit(slot, wx, wy, wz, point) for each point of row i's stencil that is not lost.
template <int Width, class Frame, class Visit>
SCATTER_INLINE void for_each_point(const Grid& grid, const Frame& frame, const Stencils& stencils,
                                   const StencilWeights& weights, int i, const Visit& visit) {
  i64 offset[3][Width];
  for (int a = 0; a < 3; ++a) {
    const auto anchor = static_cast<i64>(stencils.anchor[a][i]);
    for (int p = 0; p < Width; ++p) offset[a][p] = p < grid.axes[a].width ? frame.offset(grid, a, anchor + p) : -1;
  }
  const int ny = grid.axes[1].width, nz = grid.axes[2].width;
  for (int x = 0; x < Width; ++x) {
    for (int y = 0; y < Width && offset[0][x] >= 0; ++y) {
      if (offset[1][y] < 0) continue;
      const double wx = weights.at[0][x][i], wy = weights.at[1][y][i];
      for (int z = 0; z < Width; ++z) {
        if (offset[2][z] >= 0)
          visit(offset[0][x] + offset[1][y] + offset[2][z], wx, wy, weights.at[2][z][i], (x * ny + y) * nz + z);
      }
    }
  }
}

/// Calls update(definition, cell, term, operand, number) for each term of a strip, with the definition of the op.
/// `op` is an Op, or the definition of the only one that is needed. Terms are numbered row by row.
template <class T, class Which, class AnyMap, class Frame, class Update>
SCATTER_INLINE void for_each_term(Which op, const AnyMap& map, const Layout& layout, const Frame& frame,
                                  const Batch& batch, const Strip& strip, const Update& update) {
  Slots slots;
  locate(map, batch, strip, slots);
  const i64 *slot = slots.slot, first = strip.first;
  const int channels = layout.channels, n = strip.n;
  const Column& third = batch.payload.operand;
  for (int c = 0; c < channels; ++c) {
    const Channel channel = frame.in(layout.channel(c), c);
    StripArray<T> terms, operands;
    const T* term = terms_as<T>(batch.payload, channel, first, n, terms, slot);
    const T* operand =
        third.present() ? load<T>(third, lesser(channel.component, third.components - 1), first, n, operands) : term;
    const i64 start = channel.offset - frame.first_slot() * channel.stride;
    with_op<T>(op, [&](auto definition) {
      for (int i = 0; i < n; ++i) {
        if (slot[i] >= 0)
          update(definition, start + slot[i] * channel.stride, term[i], operand[i], (first + i) * channels + c);
      }
    });
  }
}

/// The same for particles that spread, which are only ever added.
template <class T, class Which, class Frame, class Update>
SCATTER_INLINE void for_each_term(Which /*op*/, const StencilMap& map, const Layout& layout, const Frame& frame,
                                  const Batch& batch, const Strip& strip, const Update& update) {
  Stencils stencils;
  StencilWeights weights;
  locate(map, batch, strip, stencils);
  stencil_weights(map.grid, stencils.fraction, strip.n, weights);
  const int channels = layout.channels, points = map.grid.stencil_points(), n = strip.n;
  for (int c = 0; c < channels; ++c) {
    const Channel channel = frame.in(layout.channel(c), c);
    StripArray<double> terms;
    const double* term = terms_as<double>(batch.payload, channel, strip.first, n, terms);
    with_shape(map.grid.shape, [&](auto shape) {
      for (int i = 0; i < n; ++i) {
        if (!stencils.mask.has(i)) continue;
        const i64 number = ((strip.first + i) * channels + c) * points;
        const double weight = term[i];
        for_each_point<decltype(shape)::width>(map.grid, frame, stencils, weights, i,
                                               [&](i64 slot, double wx, double wy, double wz, int point) {
                                                 update(op::Add{}, channel.offset + slot * channel.stride,
                                                        static_cast<T>(weight * wx * wy * wz), T{}, number + point);
                                               });
      }
    });
  }
}

}  // namespace scatter
