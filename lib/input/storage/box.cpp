#include "input/storage/box.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace scatter::input {
namespace {

struct Copy {
  const Shape &from_strides, &to_strides, &count;
  /// The axes before `rank` are looped over, and the rest form one run of `run_bytes`.
  std::size_t rank;
  i64 run_bytes;

  void along(std::size_t axis, const std::byte* from, std::byte* to) const {
    const i64 from_step = from_strides[axis], to_step = to_strides[axis], length = count[axis];
    const auto copy_runs = [&](auto bytes) {
      for (i64 k = 0; k < length; ++k)
        std::memcpy(to + k * to_step, from + k * from_step, static_cast<std::size_t>(bytes));
    };
    if (axis + 1 < rank) {
      for (i64 k = 0; k < length; ++k) along(axis + 1, from + k * from_step, to + k * to_step);
    } else if (!with_constant<1, 2, 4, 8>(run_bytes, copy_runs)) {
      copy_runs(run_bytes);
    }
  }
};

}  // namespace

i64 Box::elements() const { return std::accumulate(count.begin(), count.end(), i64{1}, std::multiplies<>()); }

Box Box::within(const Box& other) const {
  Box part = *this;
  for (std::size_t axis = 0; axis < start.size(); ++axis) {
    part.start[axis] = std::max(start[axis], other.start[axis]);
    part.count[axis] = std::max<i64>(std::min(end(axis), other.end(axis)) - part.start[axis], 0);
  }
  return part;
}

Box whole(const Shape& shape) { return {Shape(shape.size(), 0), shape}; }

Shape dense_strides(const Shape& count, i64 element_bytes) {
  Shape strides(count.size());
  for (std::size_t axis = count.size(); axis-- > 0; element_bytes *= count[axis]) strides[axis] = element_bytes;
  return strides;
}

i64 offset_of(const Box& part, const Box& box, const Shape& strides) {
  i64 offset = 0;
  for (std::size_t axis = 0; axis < strides.size(); ++axis)
    offset += (part.start[axis] - box.start[axis]) * strides[axis];
  return offset;
}

bool Target::is_dense(const Shape& count, i64 element_bytes) const {
  for (std::size_t axis = count.size(); axis-- > 0; element_bytes *= count[axis]) {
    if (count[axis] > 1 && strides[axis] != element_bytes) return false;
  }
  return true;
}

void copy_box(const std::byte* from, const Shape& from_strides, const Target& to, const Shape& count,
              i64 element_bytes) {
  Copy copy{from_strides, to.strides, count, count.size(), element_bytes};
  for (; copy.rank > 0; copy.run_bytes *= count[--copy.rank]) {
    const std::size_t axis = copy.rank - 1;
    if (count[axis] != 1 && (from_strides[axis] != copy.run_bytes || to.strides[axis] != copy.run_bytes)) break;
  }
  if (copy.rank > 0) return copy.along(0, from, to.data);
  std::memcpy(to.data, from, static_cast<std::size_t>(copy.run_bytes));
}

Tiles::Tiles(const Box& box, Shape extents, const Shape& origin) : first_{box.start, std::move(extents)} {
  for (std::size_t axis = 0; axis < origin.size(); ++axis) {
    first_.start[axis] -= (box.start[axis] - origin[axis]) % first_.count[axis];
    across_.push_back(ceil_div(box.end(axis) - first_.start[axis], first_.count[axis]));
    size_ *= across_.back();
  }
}

Box Tiles::operator[](i64 index) const {
  Box tile = first_;
  for (std::size_t axis = across_.size(); axis-- > 0; index /= across_[axis])
    tile.start[axis] += index % across_[axis] * tile.count[axis];
  return tile;
}

}  // namespace scatter::input
