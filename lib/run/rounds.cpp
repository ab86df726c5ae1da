#include "run/rounds.hpp"

#include <algorithm>

#include "run/progress.hpp"

namespace scatter {

RowSpan span_of(const std::vector<Segment>& segments, const Share& shard) {
  i64 rows = 0;
  for (const Segment& segment : segments) rows += segment.rows;
  return {part_start(rows, shard.count, shard.index), part_start(rows, shard.count, shard.index + 1)};
}

i64 rows_in(const std::vector<Segment>& segments, const RowSpan& span, std::size_t result) {
  i64 rows = 0;
  i64 begin = 0;
  for (const Segment& segment : segments) {
    const i64 overlap = std::max<i64>(0, std::min(span.end, begin + segment.rows) - std::max(span.begin, begin));
    rows += overlap * std::ranges::count(segment.uses, result, &Segment::Use::result);
    begin += segment.rows;
  }
  return rows;
}

i64 run_pass(const Pass& pass, const std::vector<Segment>& segments, const RunPlan& plan, const World& world) {
  const bool shown = pass.activity != nullptr;
  Progress progress(shown ? pass.activity : "", "rows", pass.span.end - pass.span.begin, shown);
  i64 position = pass.span.begin, segment_begin = 0;
  std::size_t index = 0;
  const auto next_chunk = [&] {
    while (position >= segment_begin + segments[index].rows) segment_begin += segments[index++].rows;
    const i64 first = position - segment_begin, stored = segments[index].chunk_rows;
    const i64 limit = std::min(segments[index].rows, pass.span.end - segment_begin);
    i64 last = std::min(first + plan.chunk_rows, limit);
    // Ending where a stored chunk ends spares the next reader from inflating it again.
    if (!plan.job.chunk_rows && last < limit && stored > 0 && last - last % stored > first) last -= last % stored;
    position += last - first;
    return Chunk{index, first, last - first};
  };
  for (bool goes_on = true; goes_on && position < pass.span.end; progress.update(position - pass.span.begin)) {
    Chunk own;
    for (int rank = 0; rank < world.size() && position < pass.span.end; ++rank) {
      const Chunk chunk = next_chunk();
      if (rank == world.rank()) own = chunk;
    }
    goes_on = pass.visit(own, position);
  }
  return position;
}

}  // namespace scatter
