// From numbers as a file holds them to a Column, without loss.
#pragma once

#include "input/selection.hpp"
#include "input/storage/row_reader.hpp"

namespace scatter::input {

/// Finds one selection in rows that were read through `window`.
class Widener {
 public:
  Widener(Selection selection, const Window& window);

  /// The column in place if its numbers are native and aligned, else a copy in the next of `buffers`.
  Column column(const RawRows& rows, HostBuffers& buffers);

  /// Of that copy.
  [[nodiscard]] i64 bytes_per_row() const { return in_place_ ? 0 : components_ * room_; }

 private:
  void convert(std::byte* numbers, i64 count) const;
  void build_table();

  Selection selection_;
  Box read_;
  int components_;
  /// A number's bytes in the file, and the greater of that and its widened size.
  i64 size_, room_;
  bool in_place_;
  /// The widened bits of every possible number of one or two bytes.
  std::vector<u32> table_;
};

}  // namespace scatter::input
