#include "input/storage/window.hpp"

#include <algorithm>

namespace scatter::input {

bool Window::is_row_axis(std::size_t axis) const { return std::ranges::count(row_axes, axis) > 0; }

i64 Window::rows() const {
  i64 rows = 1;
  for (const std::size_t axis : row_axes) rows *= box.count[axis];
  return rows;
}

i64 Window::elements_per_row() const {
  i64 elements = 1;
  for (std::size_t axis = 0; axis < box.count.size(); ++axis) elements *= is_row_axis(axis) ? 1 : box.count[axis];
  return elements;
}

i64 Window::first_row(const Box& part) const {
  i64 row = 0;
  for (const std::size_t axis : row_axes) row = row * box.count[axis] + part.start[axis];
  return row;
}

i64 Window::last_row(const Box& part) const {
  i64 row = 0;
  for (const std::size_t axis : row_axes) row = row * box.count[axis] + part.end(axis) - 1;
  return row;
}

Box Window::box_of_rows(i64 first, i64 most) const {
  Box part = box;
  // From the fastest axis on, each is taken as far as it can be. Once one is cut short, the slower ones cannot vary.
  for (auto axis = row_axes.rbegin(); axis != row_axes.rend(); ++axis) {
    const i64 extent = box.count[*axis];
    part.start[*axis] = first % extent;
    part.count[*axis] = std::clamp<i64>(most, 1, extent - part.start[*axis]);
    first /= extent;
    most = part.count[*axis] == extent ? most / extent : 1;
  }
  return part;
}

}  // namespace scatter::input
