// Ranges of a window's rows, laid out in memory in the way that is fastest to read.
#pragma once

#include "expression/host_buffers.hpp"
#include "input/storage/block_reader.hpp"

namespace scatter::input {

/// Rows as the file stores them.
struct RawRows {
  const std::byte* data = nullptr;
  i64 count = 0, row_stride = 0;
  /// For each axis of the dataset.
  Shape strides{};
};

class RowReader {
 public:
  /// It may read more of each row than `wanted` holds, where that is faster.
  RowReader(const hdf5::Handle& dataset, const Window& wanted);

  [[nodiscard]] const Window& window() const { return window_; }
  /// Its buffer is included.
  [[nodiscard]] BlockReader::Traits traits() const;

  /// The rows are in the next of `buffers`.
  RawRows read(i64 first, i64 count, HostBuffers& buffers);

 private:
  i64 element_bytes_;
  Window window_;
  /// Whether each element's rows lie together, rather than each row's elements.
  bool by_column_;
  std::unique_ptr<BlockReader> reader_;
};

}  // namespace scatter::input
