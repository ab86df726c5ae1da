// A pass over the input. In each round, rank r takes the r-th of the next chunks.
#pragma once

#include <functional>
#include <vector>

#include "run/plan.hpp"

namespace scatter {

/// Positions in the rows of all segments, laid end to end. They mean the same for any ranks and chunks.
struct RowSpan {
  i64 begin = 0;
  i64 end = 0;
};

/// The rows that shard `index` of `count` takes.
RowSpan span_of(const std::vector<Segment>& segments, const Share& shard = {});

/// How many of a result's rows lie in a span.
i64 rows_in(const std::vector<Segment>& segments, const RowSpan& span, std::size_t result);

struct Chunk {
  std::size_t segment = 0;
  i64 first = 0;
  /// 0 when no rows are left for this rank.
  i64 count = 0;
};

struct Pass {
  /// What the progress line calls it; null for no line.
  const char* activity;
  RowSpan span;
  /// Takes this rank's chunk of each round, and the position up to which rows have been handed out. Returning false
  /// ends the pass, and all ranks must do so in the same round.
  std::function<bool(const Chunk& chunk, i64 position)> visit;
};

/// Returns the position reached.
i64 run_pass(const Pass& pass, const std::vector<Segment>& segments, const RunPlan& plan, const World& world);

}  // namespace scatter
