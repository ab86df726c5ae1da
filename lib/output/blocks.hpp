// Cuts an array of any shape into blocks of bounded size.
#pragma once

#include <algorithm>
#include <vector>

#include "core/numbers.hpp"

namespace scatter {

inline i64 cells_of(const std::vector<i64>& shape) {
  i64 cells = 1;
  for (const i64 extent : shape) cells *= extent;
  return cells;
}

/// The largest block of at most `most` cells that is whole in its last axes, and so has no gaps in memory.
inline std::vector<i64> block_shape(std::vector<i64> shape, i64 most) {
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const i64 whole = std::max<i64>(shape[axis], 1);
    shape[axis] = std::clamp<i64>(most, 1, whole);
    most /= whole;
  }
  return shape;
}

/// The indices of the cell at a row-major position.
inline std::vector<i64> unflatten(i64 position, std::vector<i64> shape) {
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const i64 extent = shape[axis];
    shape[axis] = position % extent;
    position /= extent;
  }
  return shape;
}

/// Calls `visit(start, count)` on blocks that cover the array in row-major order.
template <class Visit>
void for_each_block(const std::vector<i64>& shape, i64 most, Visit&& visit) {
  const std::vector<i64> block = block_shape(shape, most);
  for (i64 position = 0; position < cells_of(shape);) {
    const std::vector<i64> start = unflatten(position, shape);
    std::vector<i64> count = block;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      count[axis] = std::min(block[axis], shape[axis] - start[axis]);
    visit(start, count);
    position += cells_of(count);
  }
}

}  // namespace scatter
