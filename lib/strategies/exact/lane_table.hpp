// The limbs that a worker adds to most, side by side for each cell, so that a row is one vector
// addition to one cache line. It stands in front of the planes of an output that is a single tile.
#pragma once

#include "strategies/exact/tile_kernels.hpp"

namespace scatter {

class LaneTable {
 public:
  static constexpr int kMostChannels = 4;
  static constexpr int kMostLanes = 2 * kMostChannels;

  /// The lanes that a table for this many limbs has.
  static constexpr int lanes_for(int limbs) { return limbs <= 2 ? 2 : (limbs <= 4 ? 4 : kMostLanes); }

  /// Adds the rows, here or to `sums`. The first batch decides which limbs get a lane.
  void add(const PlaneWriter& writer, const TileRows& rows, const Layout& layout, TileSums& sums);

  /// Moves all into `sums`.
  void flush(const PlaneWriter& writer, TileSums& sums);

  /// Makes room, outside any kernel, for up to `lanes` lanes.
  void reserve(const Context& context, i64 cells, int lanes) {
    words_ = context.reserve<i64>(memory_, "exact sums", cells * lanes);
    room_ = lanes;
  }

  void clear() { count_ = kUndecided; }

 private:
  static constexpr int kUndecided = -1;

  struct Lane {
    int channel;
    i64 plane;
  };

  void choose_lanes(const PlaneWriter& writer, const LimbBatch* batches, int channels);
  void empty_cell(const PlaneWriter& writer, i64 cell, TileSums& sums);

  Buffer memory_;
  i64* words_ = nullptr;
  int room_ = 0;
  Lane lanes_[kMostLanes] = {};
  int count_ = kUndecided;
};

}  // namespace scatter
