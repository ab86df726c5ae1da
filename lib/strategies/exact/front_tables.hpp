// A LimbTable of the whole output for each worker, where rows are many and such copies are small.
#pragma once

#include "strategies/exact/limb_table.hpp"
#include "strategies/exact/tile_hands.hpp"

namespace scatter {

class FrontTables {
 public:
  /// Takes rows that the tables cannot. They have been counted. `partial` says whether a slot may be negative.
  using Refused = std::function<void(int worker, i64 first, int n, const i64* slot, bool partial)>;

  FrontTables(const Context& context, const Recipe& recipe, TileStore& store, TileHands& hands)
      : context_(context), recipe_(recipe), store_(store), hands_(hands) {}

  /// Opens the tables once they save more than it costs to clear and read them, if they fit well into `room`.
  void open_if_worthwhile(const Source& rows, const std::vector<int>& origins, i64 rows_seen, i64 rows_in_all,
                          i64 room);
  [[nodiscard]] bool are_open() const { return shape_.has_value(); }
  [[nodiscard]] bool hold_memory() const { return !tables_.empty(); }

  /// Returns false if most rows were refused, so that the tables had better be closed.
  bool add(const Source& rows, const Refused& refused);

  /// Adds a tile's part of every table to its planes.
  void copy_to_tile(int worker, i64 tile);

  /// The same for all tiles. Afterwards no worker holds a tile, and the tables are empty.
  void move_to_planes();

  /// Moves the sums to the planes and frees the memory. The tables stay closed until the rows have doubled.
  void close();
  /// Starts afresh, and keeps the memory.
  void reset();

 private:
  /// Returns how many rows were refused.
  i64 add_range(int worker, const Source& rows, i64 first, i64 last, const Refused& refused);

  const Context& context_;
  const Recipe& recipe_;
  TileStore& store_;
  TileHands& hands_;
  std::optional<TableShape> shape_;
  std::vector<LimbTable> tables_;
  /// The rows to see before the next look at a sample.
  i64 rows_wanted_ = 0;
  i64 held_bytes_ = 0;
};

}  // namespace scatter
