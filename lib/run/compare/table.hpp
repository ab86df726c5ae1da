// All rows of one result, in host memory.
#pragma once

#include <memory>
#include <vector>

#include "input/input.hpp"

namespace scatter {

class Table {
 public:
  Table() = default;
  Table(Input& input, std::size_t result, i64 chunk_rows);

  /// The memory that such a table takes. Reads one row of each segment.
  static i64 bytes_needed(Input& input, std::size_t result);

  /// The same rows in an order that follows from `seed`. It takes 4 more bytes a row while it works.
  [[nodiscard]] Table shuffled(u64 seed) const;

  /// One batch, unless the files differ in their types or constants.
  [[nodiscard]] const std::vector<Rows>& batches() const { return batches_; }

  /// Appends a batch of the form and count of `rows`, and returns where each column's rows go.
  std::vector<std::byte*> allocate(const Rows& rows);

 private:
  std::vector<Rows> batches_;
  std::vector<std::shared_ptr<std::byte>> storage_;
};

}  // namespace scatter
