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

Rounds::Rounds(const std::vector<Segment>& segments, const RowSpan& span, const RunPlan& plan, const World& world)
    : segments_(segments),
      world_(world),
      position_(span.begin),
      end_(span.end),
      chunk_rows_(plan.chunk_rows),
      align_(!plan.job.chunk_rows) {}

Chunk Rounds::next() {
  Chunk own;
  for (int rank = 0; rank < world_.size() && !done(); ++rank) {
    const Chunk chunk = next_chunk();
    if (rank == world_.rank()) own = chunk;
  }
  return own;
}

Chunk Rounds::next_chunk() {
  while (position_ >= segment_begin_ + segments_[segment_].rows) segment_begin_ += segments_[segment_++].rows;
  const Segment& segment = segments_[segment_];
  const i64 first = position_ - segment_begin_;
  const i64 limit = std::min(segment.rows, end_ - segment_begin_);
  i64 last = std::min(first + chunk_rows_, limit);
  // Ending where a stored chunk ends spares the next reader from inflating it again.
  if (align_ && last < limit && segment.chunk_rows > 0 && last - last % segment.chunk_rows > first) {
    last -= last % segment.chunk_rows;
  }
  position_ += last - first;
  return {segment_, first, last - first};
}

}  // namespace scatter
