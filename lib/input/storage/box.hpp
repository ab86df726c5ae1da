// Boxes of a dataset's elements, and their places in memory.
#pragma once

#include "hdf5/dataset.hpp"

namespace scatter::input {

using hdf5::Shape;

/// The elements from `start` on, `count` of them along each axis.
struct Box {
  Shape start{}, count{};

  [[nodiscard]] i64 end(std::size_t axis) const { return start[axis] + count[axis]; }
  [[nodiscard]] i64 elements() const;
  /// The part that lies in `other` too.
  [[nodiscard]] Box within(const Box& other) const;
  bool operator==(const Box&) const = default;
};

Box whole(const Shape& shape);

/// The bytes from one element to the next along each axis, in C order without gaps.
Shape dense_strides(const Shape& count, i64 element_bytes);

/// The bytes from the first element of `box` to that of `part`.
i64 offset_of(const Box& part, const Box& box, const Shape& strides);

/// Where a box is in memory.
struct Target {
  std::byte* data = nullptr;
  Shape strides{};

  /// Where `part` of that box is.
  [[nodiscard]] Target at(const Box& part, const Box& box) const {
    return {data + offset_of(part, box, strides), strides};
  }
  /// Whether a box of these extents lies in C order without gaps.
  [[nodiscard]] bool is_dense(const Shape& count, i64 element_bytes) const;
};

void copy_box(const std::byte* from, const Shape& from_strides, const Target& to, const Shape& count,
              i64 element_bytes);

/// The cells of a regular grid that meet a box, numbered in C order.
class Tiles {
 public:
  /// The grid has a corner at `origin`, which lies at or before the box's.
  Tiles(const Box& box, Shape extents, const Shape& origin);

  [[nodiscard]] i64 size() const { return size_; }
  /// The whole cell, also where it reaches beyond the box.
  [[nodiscard]] Box operator[](i64 index) const;

 private:
  Box first_;
  Shape across_;
  i64 size_ = 1;
};

}  // namespace scatter::input
