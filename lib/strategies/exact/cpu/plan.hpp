// The memory policy of `exact` on a CPU: from sizes, threads, a limit and the caches to a path and its budgets.
// These functions are pure. What `memory_needed` reports and what the engines do both come from them.
#pragma once

#include "mapping/tiling.hpp"
#include "strategies/engine.hpp"

namespace scatter {

/// Stands for any number of rows, and leaves room to multiply.
inline constexpr i64 kManyRows = i64{1} << 44;

/// What is known of the rows of a sum.
struct SumsDemand {
  /// All that come before the next `finish`, if they are `known`. Else those so far.
  i64 rows;
  bool known;
  /// What a row takes while it waits in a bucket, and the planes of all channels that its terms reach.
  i64 record_bytes;
  int planes;
};

struct SumsPlan {
  /// The least bytes that will do, besides the output.
  i64 need = 0;
  /// The most that one worker's table may take; 0 for no tables.
  i64 table_bytes = 0;
  /// Whether terms over all decades would fit. If not, the tables make way before the buckets are drained.
  bool any_terms_fit = false;
  /// Whether a strip that lies in one tile skips the buckets.
  bool adds_at_once = false;
  /// Whether buckets keep their pages in the output, which is not needed until the end.
  bool waits_in_output = false;
  /// Rows go to the buckets in rounds, which are drained into the tiles before they would hold more than `drain_at`.
  i64 round_rows = 0, drain_at = kNoLimit;
  /// No tile is added to once the planes and all rows that have yet to reach them would take more than this. Those
  /// rows then wait until the end, where they need few planes at a time, however many decades they span.
  i64 growth_limit = kNoLimit;
  /// The most that a pool may allocate ahead of its need.
  i64 slab_bytes = 0;
};

/// The fastest tiles that the recipe's memory allows.
Tiling tiling_for_sums(const Schedule& schedule, const Recipe& recipe);

SumsPlan plan_sums(const Schedule& schedule, const Recipe& recipe, const Tiling& tiling, const SumsDemand& demand);

/// The least that ordinary values need, with the tiles that take least.
i64 bytes_for_sums(const Schedule& schedule, const Recipe& recipe, const Demand& demand);

/// For ops other than sums, and a batch of some size.
struct UpdatesPlan {
  enum class Path : std::uint8_t { one_thread, copies, buckets };
  Path path;
  Tiling tiling;
  i64 record_bytes, round_rows = 0, need = 0, slab_bytes = 0;
};

UpdatesPlan plan_updates(const Schedule& schedule, const Recipe& recipe, i64 batch_rows);

/// Whether random access to so many limbs misses a core's cache often enough for prefetches to pay.
inline bool needs_prefetch(i64 limbs) { return 8 * limbs > this_machine.core_cache * 5 / 4; }

}  // namespace scatter
