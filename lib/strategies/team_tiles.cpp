#include "strategies/team_tiles.hpp"

namespace scatter {
namespace {

template <class OneMap>
void list_tiles(const Context& context, const OneMap& map, const Batch& batch, const Tiling& tiling, u64* keys) {
  for_each_strip(
      context, "scatter::bin::tiles", batch.rows, KOKKOS_LAMBDA(Strip strip) {
        typename OneMap::Places located;
        TilePlaces places;
        locate(map, batch, strip, located);
        place_in_tiles(tiling, located, strip.n, places);
        for (i64 i = 0, row = strip.first; i < strip.n; ++i, ++row)
          keys[row] = static_cast<u64>(places.tile[i]) << BinnedRows::kRowBits | static_cast<u64>(row);
      });
}

/// A column, and where its rows go.
struct Move {
  Column from;
  std::byte* to;
};

struct Moves {
  Move of[kMaxAxes + 3];
  int count = 0;
};

template <class Word>
SCATTER_INLINE void move_rows(const Move& move, const u64* keys, const Strip& strip) {
  const Column from = move.from;
  Word* const to = reinterpret_cast<Word*>(move.to);
  for (i64 i = strip.first; i < strip.first + strip.n; ++i) {
    const std::byte* row = from.data + static_cast<u32>(keys[i]) * from.row_stride;
    for (int c = 0; c < from.components; ++c)
      to[i * from.components + c] = read_unaligned<Word>(row + c * from.component_stride);
  }
}

void move_columns(const Context& context, const Moves& moves, const u64* keys, i64 rows) {
  for_each_strip(
      context, "scatter::bin::move", rows, KOKKOS_LAMBDA(Strip strip) {
        for (int k = 0; k < moves.count; ++k) {
          if (size_of(moves.of[k].from.type) == 4)
            move_rows<u32>(moves.of[k], keys, strip);
          else
            move_rows<u64>(moves.of[k], keys, strip);
        }
      });
}

i64 packed_bytes(const Column& column) {
  return ceil_div(column.rows * column.components * size_of(column.type), 8) * 8;
}

}  // namespace

BinnedRows RowBinner::bin(const Context& context, const Map& map, const Batch& rows, const Tiling& tiling) {
  if (tiling.tiles == 1) return {rows};
  with_map(map, [&](const auto& one) { list_tiles(context, one, rows, tiling, sorter_.keys(context, rows.rows)); });
  BinnedRows binned{rows, sorter_.sort(context, rows.rows, BinnedRows::kRowBits, bits_for(tiling.tiles))};
  // Rows have been counted, and those that take no part are now last.
  binned.batch.tally = {};
  binned.batch.filter = {};

  i64 bytes = 0;
  binned.batch.for_each_array([&](const Column& column) { bytes += packed_bytes(column); });
  std::byte* next = context.reserve<std::byte>(columns_, "binned rows", bytes);
  Moves moves;
  binned.batch.for_each_array([&](Column& column) {
    moves.of[moves.count++] = {column, next};
    column = Column(next, column.type, column.rows, column.components);
    next += packed_bytes(column);
  });
  move_columns(context, moves, binned.keys, rows.rows);
  return binned;
}

i64 RowBinner::bytes_for(const Layout& layout, const Demand& demand) {
  return std::min(demand.batch_rows, BinnedRows::kMostRows) *
         (KeySorter::kBytesPerKey + i64{8} * (demand.key_count + layout.channels + 1));
}

}  // namespace scatter
