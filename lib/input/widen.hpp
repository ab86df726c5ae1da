// From numbers as a file holds them to a Column, without loss.
#pragma once

#include "input/block_reader.hpp"
#include "input/buffers.hpp"
#include "input/selection.hpp"

namespace scatter::input {

/// Finds one selection in rows that were read through `window`.
class Widener {
 public:
  Widener(Selection selection, const Window& window);

  /// The column in place if its numbers are native and aligned, else a copy in the next of `buffers`.
  Column column(const Target& rows, i64 count, Buffers& buffers);

  /// Of that copy.
  [[nodiscard]] i64 bytes_per_row() const { return in_place_ ? 0 : components_ * room_; }

 private:
  void convert(std::byte* numbers, i64 count) const;
  void build_table();

  Selection selection_;
  int components_;
  /// A number's bytes in the file, and the greater of that and its widened size.
  i64 size_, room_;
  /// In elements of the window: where the first component is, and how far the next.
  i64 first_element_ = 0, element_step_ = 0;
  bool in_place_;
  /// The widened bits of every possible number of one or two bytes.
  std::vector<u32> table_;
};

}  // namespace scatter::input
