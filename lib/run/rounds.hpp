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

/// The rows of each step; one span of all rows for a job without a series.
std::vector<RowSpan> spans_of_steps(const std::vector<Segment>& segments, const Job& job);

/// How many of a result's rows lie in a span.
i64 rows_in(const std::vector<Segment>& segments, const RowSpan& span, std::size_t result);

struct Chunk {
  std::size_t segment = 0;
  i64 first = 0;
  /// 0 when no rows are left for this rank.
  i64 count = 0;
};

/// Takes this rank's chunk of a round, and the position up to which rows have been handed out. Returning false ends
/// the pass, and all ranks must do so in the same round.
using Visit = std::function<bool(const Chunk& chunk, i64 position)>;

/// Returns false if `visit` has ended it.
bool run_pass(const std::vector<Segment>& segments, const RowSpan& span, const RunPlan& plan, const World& world,
              const Visit& visit);

}  // namespace scatter
