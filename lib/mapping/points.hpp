// A batch of rows as a stream of updates to cells, in row order within each cell.
#pragma once

#include "mapping/terms.hpp"
#include "mapping/tiling.hpp"

namespace scatter {

/// Numbers the cells of the owned output.
struct WholeOutput {
  [[nodiscard]] SCATTER_INLINE i64 offset(const Grid& grid, int axis, i64 index) const {
    const i64 point = grid.axes[axis].owned_landing(index);
    return point * (axis == 0 ? grid.axes[1].owned : 1) * (axis < 2 ? grid.axes[2].owned : 1);
  }
  [[nodiscard]] SCATTER_INLINE i64 first_slot() const { return 0; }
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
SCATTER_INLINE void for_each_point(const Grid& grid, const Frame& frame, const Stencils& stencils, const Shares& shares,
                                   int i, const Visit& visit) {
  i64 offset[3][Width];
  for (int a = 0; a < 3; ++a) {
    const auto anchor = static_cast<i64>(stencils.anchor[a][i]);
    for (int p = 0; p < Width; ++p) offset[a][p] = p < grid.axes[a].width ? frame.offset(grid, a, anchor + p) : -1;
  }
  const int ny = grid.axes[1].width, nz = grid.axes[2].width;
  for (int x = 0; x < Width; ++x) {
    for (int y = 0; y < Width && offset[0][x] >= 0; ++y) {
      if (offset[1][y] < 0) continue;
      const double wx = shares.weight[0][x][i], wy = shares.weight[1][y][i];
      for (int z = 0; z < Width; ++z) {
        if (offset[2][z] >= 0)
          visit(offset[0][x] + offset[1][y] + offset[2][z], wx, wy, shares.weight[2][z][i], (x * ny + y) * nz + z);
      }
    }
  }
}

/// Calls update(definition, cell, term, operand, number) for each term of a batch of single-slot rows,
/// with the definition of the op. Terms are numbered row by row.
template <class T, class Which, class Frame, class Update>
SCATTER_INLINE void for_each_slot_term(Which op, const Source& source, const Frame& frame, int lane, i64 first, int n,
                                       const Update& update) {
  Slots slots;
  locate_slots(source, lane, first, n, slots);
  const i64* slot = slots.slot;
  const int channels = source.layout.channels;
  for (int c = 0; c < channels; ++c) {
    const Channel channel = frame.in(source.layout.channel(c), c);
    Lanes<T> terms, operands;
    const T* term = terms_as<T>(Payload(source), channel, first, n, terms, source.pivots, slot);
    const T* operand =
        source.operand.present()
            ? load<T>(source.operand, lesser(channel.component, source.operand.components - 1), first, n, operands)
            : term;
    const i64 start = channel.offset - frame.first_slot() * channel.stride;
    with_op<T>(op, [&](auto definition) {
      for (int i = 0; i < n; ++i) {
        if (slot[i] >= 0)
          update(definition, start + slot[i] * channel.stride, term[i], operand[i], (first + i) * channels + c);
      }
    });
  }
}

/// The same for particles that spread over several points.
template <class T, class Frame, class Update>
SCATTER_INLINE void for_each_stencil_term(const Source& source, const Frame& frame, int lane, i64 first, int n,
                                          const Update& update) {
  Stencils stencils;
  Shares shares;
  locate_stencils(source, lane, first, n, stencils);
  stencil_shares(source.grid, stencils.fraction, n, shares);
  const int channels = source.layout.channels, points = source.grid.stencil_points();
  for (int c = 0; c < channels; ++c) {
    const Channel channel = frame.in(source.layout.channel(c), c);
    Lanes<double> terms;
    const double* term = terms_as<double>(Payload(source), channel, first, n, terms);
    with_shape(source.grid.shape, [&](auto shape) {
      for (int i = 0; i < n; ++i) {
        if (!stencils.selection.has(i)) continue;
        const i64 number = ((first + i) * channels + c) * points;
        const double weight = term[i];
        for_each_point<decltype(shape)::width>(source.grid, frame, stencils, shares, i,
                                               [&](i64 slot, double wx, double wy, double wz, int point) {
                                                 update(op::Add{}, channel.offset + slot * channel.stride,
                                                        static_cast<T>(weight * wx * wy * wz), T{}, number + point);
                                               });
      }
    });
  }
}

/// Either of the two. `op` is an Op, or the definition of the only one that is needed.
template <class T, class Which, class Frame, class Update>
SCATTER_INLINE void for_each_term(Which op, const Source& source, const Frame& frame, int lane, i64 first, int n,
                                  const Update& update) {
  // Only sums of floats spread.
  if constexpr (std::is_floating_point_v<T> && (std::is_same_v<Which, Op> || std::is_same_v<Which, op::Add>)) {
    if (source.spreads()) return for_each_stencil_term<T>(source, frame, lane, first, n, update);
  }
  for_each_slot_term<T>(op, source, frame, lane, first, n, update);
}

}  // namespace scatter
