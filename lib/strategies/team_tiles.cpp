#include "strategies/team_tiles.hpp"

namespace scatter {
namespace {

void list_tiles(const Context& context, const Source& source, const Tiling& tiling, u64* keys) {
  for_each_batch(
      context, "scatter::bin::tiles", source.rows, KOKKOS_LAMBDA(int lane, i64 first, int n) {
        TilePlaces places;
        if (source.spreads()) {
          Stencils stencils;
          locate_stencils(source, lane, first, n, stencils);
          place_in_tiles(tiling, stencils, n, places);
        } else {
          Slots slots;
          locate_slots(source, lane, first, n, slots);
          place_in_tiles(tiling, slots.slot, n, places);
        }
        for (int i = 0; i < n; ++i)
          keys[first + i] = static_cast<u64>(places.tile[i]) << BinnedRows::kRowBits | static_cast<u64>(first + i);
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
SCATTER_INLINE void move_rows(const Move& move, const u64* keys, i64 first, int n) {
  const Column from = move.from;
  Word* const to = reinterpret_cast<Word*>(move.to);
  for (i64 i = first; i < first + n; ++i) {
    const std::byte* row = from.data + static_cast<u32>(keys[i]) * from.row_stride;
    for (int c = 0; c < from.components; ++c)
      to[i * from.components + c] = read_unaligned<Word>(row + c * from.component_stride);
  }
}

void move_columns(const Context& context, const Moves& moves, const u64* keys, i64 rows) {
  for_each_batch(
      context, "scatter::bin::move", rows, KOKKOS_LAMBDA(int, i64 first, int n) {
        for (int k = 0; k < moves.count; ++k) {
          if (size_of(moves.of[k].from.type) == 4)
            move_rows<u32>(moves.of[k], keys, first, n);
          else
            move_rows<u64>(moves.of[k], keys, first, n);
        }
      });
}

i64 packed_bytes(const Column& column) {
  return ceil_div(column.rows * column.components * size_of(column.type), 8) * 8;
}

}  // namespace

BinnedRows RowBinner::bin(const Context& context, const Source& rows, const Tiling& tiling) {
  if (tiling.tiles == 1) return {rows};
  list_tiles(context, rows, tiling, sorter_.keys(context, rows.rows));
  BinnedRows binned{rows, sorter_.sort(context, rows.rows, BinnedRows::kRowBits, bits_for(tiling.tiles))};
  // Rows have been counted, and those that take no part are now last.
  binned.source.tally = {};
  binned.source.cut_count = 0;
  binned.source.missing = {};

  i64 bytes = 0;
  binned.source.for_each_array([&](const Column& column) { bytes += packed_bytes(column); });
  std::byte* next = context.reserve<std::byte>(columns_, "binned rows", bytes);
  Moves moves;
  binned.source.for_each_array([&](Column& column) {
    moves.of[moves.count++] = {column, next};
    column = Column(next, column.type, column.rows, column.components);
    next += packed_bytes(column);
  });
  move_columns(context, moves, binned.keys, rows.rows);
  return binned;
}

i64 RowBinner::bytes_for(const Source& source, i64 batch) {
  return std::min(batch, BinnedRows::kMostRows) *
         (KeySorter::kBytesPerKey + i64{8} * (source.key_count + source.layout.channels + 1));
}

}  // namespace scatter
