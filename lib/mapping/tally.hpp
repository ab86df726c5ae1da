// What kernels note on the side: rows that they drop, and the first row that is wrong.
#pragma once

#include <scatter/options.hpp>

#include "core/batch.hpp"

namespace scatter {

/// Counters. Each axis has three from kAxisCounters on: below, above and NaN.
inline constexpr int kRowCounter = 0;
inline constexpr int kCutCounter = 1;
inline constexpr int kSkippedCounter = 2;
inline constexpr int kOutsideCounter = 3;
inline constexpr int kAxisCounters = 4;
inline constexpr int kMissingCounter = kAxisCounters + 3 * kMaxAxes;
/// Parts and checkpoints hold this many words, so new counters take the three that are unused.
inline constexpr int kCounters = 32;

inline constexpr i64 kNoFault = i64{1} << 62;
inline constexpr int kFaultColumns = 16;

/// The lane of a pass that must not count, because another pass over the same rows does.
inline constexpr int kUncounted = -1;

struct Tally {
  i64* words = nullptr;  ///< `stride` of them for each lane
  i64 stride = 0;
  i64* fault = nullptr;  ///< the least of row * kFaultColumns + column
  bool shared = true;    ///< whether several threads can have one lane
  i64 first_row = 0;

  [[nodiscard]] SCATTER_INLINE bool counts(int lane) const { return words != nullptr && lane != kUncounted; }

  SCATTER_INLINE void count(int lane, int counter, i64 amount) const {
    if (!counts(lane) || amount == 0) return;
    if (shared)
      Kokkos::atomic_add(words + lane * stride + counter, amount);
    else
      words[lane * stride + counter] += amount;
  }

  SCATTER_INLINE void reject(int lane, i64 row, int column) const {
    if (counts(lane)) Kokkos::atomic_fetch_min(fault, (first_row + row) * kFaultColumns + column);
  }
};

}  // namespace scatter
