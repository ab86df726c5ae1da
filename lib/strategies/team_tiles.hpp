// Teams that accumulate one tile at a time in scratch memory. `tiled` and `exact` on a device
// differ only in what a scratch cell holds.
#pragma once

#include "mapping/updates.hpp"
#include "strategies/engine.hpp"
#include "strategies/key_sorter.hpp"

namespace scatter {

/// Scratch bytes for one tile: a GPU's shared memory, or a part of a core's cache.
inline i64 scratch_bytes(const Schedule& schedule) {
  return schedule.on_device() ? 40 * kKiB : std::max(schedule.machine.core_cache / 4, 256 * kKiB);
}

/// Rows in the order of their tiles.
struct BinnedRows {
  static constexpr int kRowBits = 32;
  static constexpr i64 kMostRows = i64{1} << (kOnGpu ? 27 : 22);

  Batch batch;
  const u64* keys = nullptr;  ///< null if there is one tile

  [[nodiscard]] SCATTER_INLINE i64 tile_of(i64 row) const {
    return keys != nullptr ? static_cast<i64>(keys[row] >> kRowBits) : 0;
  }

  /// Where the tile of row `first` ends, or `last`.
  [[nodiscard]] SCATTER_INLINE i64 end_of_tile(i64 first, i64 last) const {
    const i64 tile = tile_of(first);
    while (first < last) {
      const i64 middle = first + (last - first) / 2;
      if (tile_of(middle) == tile)
        first = middle + 1;
      else
        last = middle;
    }
    return first;
  }
};

class RowBinner {
 public:
  /// Sorts at most BinnedRows::kMostRows rows. The result is valid until the next call.
  BinnedRows bin(const Context& context, const Map& map, const Batch& rows, const Tiling& tiling);

  static i64 bytes_for(const Layout& layout, const Demand& demand);

 private:
  KeySorter sorter_;
  Buffer columns_;
};

/// `Cells` has a type Word, `words` of them for each cell of a tile, and three steps:
///   Word empty()
///   void add(batch, strip, tiling, tile, scratch)
///   void flush(tiling, tile, scratch, cell)
template <class Cells>
struct TeamTileKernel {
  using Word = typename Cells::Word;
  using Policy = Kokkos::TeamPolicy<Exec>;
  using Scratch = Span<Word, Exec::scratch_memory_space>;
  // A CPU back end allows little memory on level 0.
  static constexpr int kLevel = kOnGpu ? 0 : 1;

  BinnedRows rows;
  Tiling tiling;
  Cells cells;
  i64 rows_per_team;

  KOKKOS_FUNCTION void operator()(const typename Policy::member_type& team) const {
#if !SCATTER_ON_GPU
    const StandardArithmetic arithmetic;
#endif
    const auto tile_cells = static_cast<int>(tiling.cells);
    Word* const scratch = Scratch(team.team_scratch(int{kLevel}), tile_cells * cells.words).data();
    const i64 last = lesser(rows.batch.rows, (team.league_rank() + 1) * rows_per_team);
    const int counter_set = team.league_rank() % kDeviceCounterSets;
    for (i64 first = team.league_rank() * rows_per_team; first < last && rows.tile_of(first) < tiling.tiles;) {
      const TileIndex tile = tiling.index_of(rows.tile_of(first));
      const i64 end = rows.end_of_tile(first, last);
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile_cells * cells.words),
                           [&](int word) { scratch[word] = cells.empty(); });
      team.team_barrier();
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, ceil_div(end - first, kStripRows)), [&](i64 strip) {
        const i64 start = first + strip * kStripRows;
        cells.add(rows.batch, Strip{start, strip_rows(start, end), counter_set}, tiling, tile, scratch);
      });
      team.team_barrier();
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile_cells),
                           [&](int cell) { cells.flush(tiling, tile, scratch, cell); });
      team.team_barrier();
      first = end;
    }
  }
};

/// Teams get equal numbers of rows, so a crowded tile is shared among several.
template <class Cells>
void accumulate_in_teams(const Context& context, const char* label, const BinnedRows& rows, const Tiling& tiling,
                         const Cells& cells) {
  using Kernel = TeamTileKernel<Cells>;
  const i64 count = rows.batch.rows;
  if (count == 0) return;
  require_all_threads();
  const AllThreadsRun all_threads;
  // A team on a device takes enough rows to pay for clearing and flushing its tile.
  const i64 per_team =
      context.on_device() ? std::max(4 * tiling.cells, i64{4096}) : ceil_div(count, context.workers_for(count));
  typename Kernel::Policy policy(context.space, static_cast<int>(ceil_div(count, per_team)), kOnGpu ? 128 : 1);
  policy.set_scratch_size(
      Kernel::kLevel,
      Kokkos::PerTeam(Kernel::Scratch::shmem_size(static_cast<std::size_t>(tiling.cells * cells.words))));
  Kokkos::parallel_for(label, policy, Kernel{rows, tiling, cells, per_team});
}

}  // namespace scatter
