// The walk through the input. In each round, rank r takes the r-th of the next chunks.
#pragma once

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

class Rounds {
 public:
  Rounds(const std::vector<Segment>& segments, const RowSpan& span, const RunPlan& plan, const World& world);

  [[nodiscard]] bool done() const { return position_ == end_; }
  /// All rows before it have been handed out.
  [[nodiscard]] i64 position() const { return position_; }

  /// This rank's chunk of the next round.
  Chunk next();

 private:
  Chunk next_chunk();

  const std::vector<Segment>& segments_;
  const World& world_;
  i64 position_, end_, chunk_rows_;
  bool align_;
  std::size_t segment_ = 0;
  i64 segment_begin_ = 0;
};

}  // namespace scatter
