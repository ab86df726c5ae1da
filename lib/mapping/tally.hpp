// What kernels note on the side: rows that they drop, and the first row that is wrong.
#pragma once

#include <scatter/options.hpp>

#include "core/strip.hpp"

namespace scatter {

/// The counters of a set. Each axis has three from kAxisCounters on: below, above and NaN. Parts and checkpoints
/// hold them in this order, so a new one takes one of the three that are unused.
enum Counter : int { kRowCounter, kCutCounter, kSkippedCounter, kOutsideCounter, kAxisCounters };
inline constexpr int kMissingCounter = kAxisCounters + 3 * kMaxAxes, kCounters = 32;

/// A fault is row * kFaultColumns + column, so that the least is that of the first row.
inline constexpr int kFaultColumns = 16;
inline constexpr i64 kNoFault = i64{1} << 62;

struct Tally {
  /// `stride` of them for each counter set. Null in a pass that must not count, because another one does.
  i64* words = nullptr;
  i64 stride = 0;
  i64* fault = nullptr;
  bool shared = true;  ///< whether several threads can have one set
  i64 first_row = 0;   ///< the number of the batch's first row among those of the call

  [[nodiscard]] SCATTER_INLINE i64* words_of(const Strip& strip) const { return words + strip.counter_set * stride; }

  SCATTER_INLINE void count(const Strip& strip, int counter, i64 amount) const {
    if (words == nullptr || amount == 0) return;
    if (shared)
      Kokkos::atomic_add(words_of(strip) + counter, amount);
    else
      words_of(strip)[counter] += amount;
  }

  SCATTER_INLINE void reject(i64 row, int column) const {
    if (words != nullptr) Kokkos::atomic_fetch_min(fault, (first_row + row) * kFaultColumns + column);
  }
};

}  // namespace scatter
