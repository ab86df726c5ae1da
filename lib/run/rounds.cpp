#include "run/rounds.hpp"

#include <algorithm>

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

std::vector<RowSpan> spans_of_steps(const std::vector<Segment>& segments, const Job& job) {
  std::vector<RowSpan> spans(job.step_count());
  for (const Segment& segment : segments) spans.at(segment.step).end += segment.rows;
  for (std::size_t step = 1; step < spans.size(); ++step)
    spans[step] = {spans[step - 1].end, spans[step - 1].end + spans[step].end};
  return spans;
}

bool run_pass(const std::vector<Segment>& segments, const RowSpan& span, const RunPlan& plan, const World& world,
              const Visit& visit) {
  i64 position = span.begin, segment_begin = 0;
  std::size_t index = 0;
  const auto next_chunk = [&] {
    while (position >= segment_begin + segments[index].rows) segment_begin += segments[index++].rows;
    const i64 first = position - segment_begin, stored = segments[index].chunk_rows;
    const i64 limit = std::min(segments[index].rows, span.end - segment_begin);
    i64 last = std::min(first + plan.chunk_rows, limit);
    // Ending where a stored chunk ends spares the next reader from inflating it again.
    if (!plan.job.chunk_rows && last < limit && stored > 0 && last - last % stored > first) last -= last % stored;
    position += last - first;
    return Chunk{index, first, last - first};
  };
  while (position < span.end) {
    Chunk own;
    for (int rank = 0; rank < world.size() && position < span.end; ++rank) {
      const Chunk chunk = next_chunk();
      if (rank == world.rank()) own = chunk;
    }
    if (!visit(own, position)) return false;
  }
  return true;
}

}  // namespace scatter
