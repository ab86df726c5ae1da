// Prefetches that are spread over a strip's additions. Issued at once, they would stall until memory
// had answered, and nothing would overlap.
#pragma once

#include "mapping/maps.hpp"

namespace scatter {

class Lookahead {
  static constexpr int kMostLines = 8;

  /// One of the cache lines that kRows rows take.
  struct Line {
    const std::byte* next;
    i64 step;

    SCATTER_INLINE void ask() {
      __builtin_prefetch(next, 0, 3);
      next += step;
    }
  };

 public:
  static constexpr int kRows = 8;

  Lookahead() = default;

  /// Wants the bytes of a range.
  Lookahead(const std::byte* start, i64 bytes) { want(start, bytes); }

  /// Wants the input of the strip that starts at row `first`.
  Lookahead(const Batch& batch, i64 first) {
    std::uintptr_t last_start = 0;
    const auto want_rows = [&](const Column& column) {
      if (first + kStripRows > column.rows || column.row_stride > 64) return;
      const std::byte* start = column.data + first * column.row_stride;
      // The components of one array share their cache lines.
      if (reinterpret_cast<std::uintptr_t>(start) - last_start < 64) return;
      want(start, kStripRows * column.row_stride);
      last_start = reinterpret_cast<std::uintptr_t>(start);
    };
    for (int k = 0; k < batch.key_count; ++k) want_rows(batch.keys[k]);
    want_rows(batch.payload.weights);
    want_rows(batch.payload.values);
  }

  /// Makes the prefetches, kRows rows at a time. Its copy of the first two lines stays in registers.
  class Cursor {
   public:
    SCATTER_INLINE explicit Cursor(const Lookahead& all)
        : all_(all), first_(all.lines_[0]), second_(all.lines_[1]), more_(all.count_ > 2) {}

    SCATTER_INLINE void ask() {
      first_.ask();
      second_.ask();
      if (!more_) return;
      SCATTER_UNROLL
      for (int s = 2; s < kMostLines; ++s) {
        if (s == all_.count_) break;
        __builtin_prefetch(all_.lines_[s].next + turn_ * all_.lines_[s].step, 0, 3);
      }
      ++turn_;
    }

   private:
    const Lookahead& all_;
    Line first_, second_;
    bool more_;
    i64 turn_ = 0;
  };

  /// Calls body(i) for each row, with the prefetches between rows if no loop has made them yet.
  template <class Body>
  SCATTER_INLINE void during(int n, const Body& body) {
    int i = 0;
    for (Cursor cursor(*this); count_ > 0 && i + kRows <= n; i += kRows) {
      cursor.ask();
      SCATTER_UNROLL
      for (int k = 0; k < kRows; ++k) body(i + k);
    }
    count_ = 0;
#pragma GCC unroll 2
    for (; i < n; ++i) body(i);
  }

 private:
  void want(const std::byte* start, i64 bytes) {
    const i64 step = kRows * ceil_div(bytes, kStripRows);
    for (i64 offset = 0; offset < step && count_ < kMostLines; offset += 64) lines_[count_++] = {start + offset, step};
    if (count_ == 1) lines_[1] = lines_[0];
  }

  /// Lines that are not wanted stay on a byte that is cached.
  static constexpr std::byte kNothing{};
  Line lines_[kMostLines] = {{&kNothing, 0}, {&kNothing, 0}};
  int count_ = 0;
};

}  // namespace scatter
