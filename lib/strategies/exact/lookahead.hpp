// Prefetches that are spread over a batch's additions. Issued at once, they would stall until memory
// had answered, and nothing would overlap.
#pragma once

#include "mapping/source.hpp"

namespace scatter {

class Lookahead {
 public:
  static constexpr int kRows = 8;

  Lookahead() = default;

  /// Wants the bytes of a range.
  Lookahead(const std::byte* start, i64 bytes) { want(start, bytes); }

  /// Wants the input of the batch that starts at row `first`.
  Lookahead(const Source& source, i64 first) {
    const auto want_rows = [&](const Column& column) {
      const std::byte* start = column.data + (first + kBatch <= column.rows ? first * column.row_stride : 0);
      // The components of one array share their cache lines.
      const bool known = count_ > 0 && start >= streams_[count_ - 1].next && start < streams_[count_ - 1].next + 64;
      if (first + kBatch <= column.rows && column.row_stride <= 64 && !known) want(start, kBatch * column.row_stride);
    };
    for (int k = 0; k < source.key_count; ++k) want_rows(source.keys[k]);
    want_rows(source.weights);
    want_rows(source.values);
  }

  /// The prefetches that belong to kRows rows from `row` on.
  SCATTER_INLINE void ask(int row) const {
    for (int s = 0; s < count_; ++s) streams_[s].ask(row);
  }

  /// Calls body(i) for each row, with the prefetches between rows if no loop has made them yet.
  template <class Body>
  SCATTER_INLINE void during(int n, const Body& body) {
    int i = 0;
    for (; count_ > 0 && i + kRows <= n; i += kRows) {
      ask(i);
      SCATTER_UNROLL
      for (int k = 0; k < kRows; ++k) body(i + k);
    }
    count_ = 0;
#pragma GCC unroll 2
    for (; i < n; ++i) body(i);
  }

 private:
  struct Stream {
    const std::byte* next;
    i64 bytes_per_row;

    SCATTER_INLINE void ask(int row) const {
      const std::byte* start = next + row * bytes_per_row;
      __builtin_prefetch(start, 0, 2);
      for (i64 offset = 64; offset < kRows * bytes_per_row; offset += 64) __builtin_prefetch(start + offset, 0, 2);
    }
  };

  void want(const std::byte* start, i64 bytes) {
    if (count_ < 4 && bytes > 0) streams_[count_++] = {start, ceil_div(bytes, kBatch)};
  }

  Stream streams_[4];
  int count_ = 0;
};

}  // namespace scatter
