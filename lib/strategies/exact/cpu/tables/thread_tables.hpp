// A LimbTable of the whole output for each worker, where rows are many and such copies are small.
#pragma once

#include "strategies/exact/cpu/tables/limb_table.hpp"
#include "strategies/exact/cpu/tiles/leases.hpp"

namespace scatter {

class ThreadTables {
 public:
  /// Takes rows that the tables cannot. They have been counted.
  using Refused = std::function<void(const Strip& strip, const Slots& slots)>;

  ThreadTables(const Context& context, const Recipe& recipe, TileStore& store, TileLeases& leases)
      : context_(context), recipe_(recipe), store_(store), leases_(leases) {}

  /// Opens the tables if rows like these fit a table of at most `most_bytes`, and closes them if theirs are larger.
  void adapt(const Batch& rows, const std::vector<int>& origins, i64 rows_seen, i64 most_bytes);
  [[nodiscard]] bool are_open() const { return shape_.has_value(); }
  [[nodiscard]] i64 held_bytes() const { return table_bytes_ * context_.workers; }

  /// Returns false if most rows were refused, so that the tables had better be closed.
  bool add(const Batch& rows, const Refused& refused);

  /// Adds a tile's part of every table, or of one of several groups of tables, to its planes.
  void copy_to_tile(int worker, i64 tile, i64 group = 0, i64 groups = 1);

  /// The same for all tiles. Afterwards no worker holds a tile, and the tables are empty.
  void move_to_planes();

  /// Moves the sums to the planes and frees the memory. The tables stay closed until the rows have doubled.
  void close();
  /// Starts afresh, and keeps the memory.
  void reset();

 private:
  /// Returns how many rows were refused.
  i64 add_range(int worker, const Batch& rows, i64 first, i64 last, const Refused& refused);

  const Context& context_;
  const Recipe& recipe_;
  TileStore& store_;
  TileLeases& leases_;
  std::optional<TableShape> shape_;
  std::vector<LimbTable> tables_;
  /// The rows to see before the next look at a sample.
  i64 rows_wanted_ = 0;
  i64 table_bytes_ = 0;
};

}  // namespace scatter
