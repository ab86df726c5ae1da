// Ranges of a dataset's rows, with the bytes that the file holds: nothing is converted here.
#pragma once

#include <memory>

#include "hdf5/dataset.hpp"

namespace scatter::input {

/// The part of each row that is wanted: a box on the axes after the first.
struct Window {
  hdf5::Shape start{}, count{};

  [[nodiscard]] i64 elements() const;
  bool operator==(const Window&) const = default;
};

Window whole_rows(const hdf5::Shape& shape);

/// Where rows go. A window's elements are numbered row-major.
struct Target {
  std::byte* data = nullptr;
  i64 row_stride = 0;
  i64 element_stride = 0;

  [[nodiscard]] Target at(i64 row, i64 element = 0) const {
    return {data + row * row_stride + element * element_stride, row_stride, element_stride};
  }
};

class BlockReader {
 public:
  struct Traits {
    i64 chunk_rows = 0;
    /// Memory of its own, for each row of a range and regardless of it.
    i64 bytes_per_row = 0, fixed_bytes = 0;
    /// Whether it would like, and can fill, a target that keeps each element's rows together.
    bool by_column = false;
  };

  BlockReader() = default;
  BlockReader(const BlockReader&) = delete;
  BlockReader& operator=(const BlockReader&) = delete;
  virtual ~BlockReader() = default;

  /// Every reader can fill a row-major target without gaps.
  virtual void read(i64 first, i64 count, const Target& target) = 0;

  Traits traits{};
};

/// The fastest reader that suits the dataset's storage. Throws if a filter is missing.
std::unique_ptr<BlockReader> make_block_reader(const hdf5::Handle& dataset, const Window& window);

/// `wanted`, or whole rows where those are read faster.
Window best_window(hid_t dataset, const Window& wanted);

/// Empty unless the dataset is chunked.
hdf5::Shape chunk_shape(hid_t dataset);
i64 element_size(hid_t dataset);

}  // namespace scatter::input
