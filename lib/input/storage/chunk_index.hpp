// Looks up a dataset's chunks. To HDF5, a chunk that a damaged index has lost looks like one that was never written.
#pragma once

#include "input/storage/box.hpp"

namespace scatter::input {

class ChunkIndex {
 public:
  /// The dataset must stay open.
  explicit ChunkIndex(hid_t dataset) : dataset_(dataset) {}

  /// The size in the file of the chunk with this corner; 0 if it was never written.
  /// The first time that one is not found, the whole index is checked.
  i64 stored_bytes(const Shape& corner);

  /// Throws an Error unless every chunk that the index lists can be found by its place.
  void check_all_are_found() const;

  /// How many chunks the index lists.
  [[nodiscard]] i64 size() const;

  /// Bit k is set if filter k was not applied to the first chunk. All are set if there is no chunk.
  [[nodiscard]] unsigned filters_skipped_by_first() const;

 private:
  [[nodiscard]] i64 look_up(const Shape& corner) const;

  hid_t dataset_;
  bool checked_ = false;
};

}  // namespace scatter::input
