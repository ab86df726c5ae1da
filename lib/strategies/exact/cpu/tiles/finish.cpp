#include "strategies/exact/cpu/tiles/finish.hpp"

namespace scatter {
namespace {

/// Rounds every `parts`-th strip of a tile's cells. False if an integer overflows.
bool round_cells(const Recipe& recipe, const TileStore& store, const TileSums& sums, i64 tile, int part, int parts,
                 std::byte* output) {
  bool fits = true;
  with_type(recipe.type, [&]<class T>(T) {
    int turn = 0;
    store.for_each_run(tile, [&](i64 cell, i64 slot, i64 count) {
      for (i64 done = 0; done < count; done += kStripRows, turn = turn + 1 < parts ? turn + 1 : 0) {
        if (turn == part)
          fits = write_sums(recipe.layout, sums.data(), cell + done, strip_rows(done, count), slot + done,
                            reinterpret_cast<T*>(output)) &&
                 fits;
      }
    });
  });
  return fits;
}

TileSums take_tile(const Recipe& recipe, TileStore& store, i64 tile) {
  TileSums sums = store.borrow(tile);
  sums.resize(static_cast<std::size_t>(recipe.layout.channels));
  return sums;
}

/// Four layers advance together, so that most tiles meet their neighbours while these are still cached.
void put_in_order(const Tiling& tiling, std::vector<Buckets::Task>& tasks) {
  const auto turn = [&](const Buckets::Task& task) {
    const TileIndex index = tiling.index_of(task.tile);
    return std::array{index.along[0] / 4, index.along[1], task.tile};
  };
  if (tiling.axes[0].count > 1)
    std::sort(tasks.begin(), tasks.end(), [&](const auto& a, const auto& b) { return turn(a) < turn(b); });
}

}  // namespace

bool finish_tiles(const Context& context, const Recipe& recipe, TileStore& store, std::vector<Buckets::Task> tasks,
                  bool have_planes, const TileFiller& fill_tile, std::byte* output) {
  const Tiling& tiling = store.tiling();
  std::atomic<bool> fits = true;
  if (tiling.tiles == 1) {
    for (const Buckets::Task& task : tasks) fill_tile(0, task);
    store.settle(0, 0);
    const TileSums sums = take_tile(recipe, store, 0);
    // Rounding a cell is about an eighth of the work of adding a row.
    const int parts = context.workers_for(tiling.cells / 8);
    run_workers(context.space, "scatter::exact::round", parts, [&](int part) {
      if (!round_cells(recipe, store, sums, 0, part, parts, output)) fits = false;
    });
    return fits;
  }

  if (!have_planes) put_in_order(tiling, tasks);
  std::vector<std::atomic<int>> open_tasks(static_cast<std::size_t>(tiling.tiles)), open_neighbours(open_tasks.size());
  const auto count = [](auto& counters, i64 tile) -> std::atomic<int>& {
    return counters[static_cast<std::size_t>(tile)];
  };
  for (const Buckets::Task& task : tasks) {
    if (count(open_tasks, task.tile)++ == 0)
      store.for_each_neighbour(task.tile, [&](i64 tile) { ++count(open_neighbours, tile); });
  }
  const auto finish = [&](int worker, i64 index) {
    const Buckets::Task& task = tasks[static_cast<std::size_t>(index)];
    fill_tile(worker, task);
    if (--count(open_tasks, task.tile) > 0) return;
    store.settle(worker, task.tile);
    store.for_each_neighbour(task.tile, [&](i64 tile) {
      if (--count(open_neighbours, tile) > 0) return;
      TileSums sums = take_tile(recipe, store, tile);
      if (!round_cells(recipe, store, sums, tile, 0, 1, output)) fits = false;
      store.writer(worker).discard(sums);
    });
  };
  // Going through the tiles in one order keeps few of them open, which only matters if their planes do not exist yet.
  if (have_planes)
    run_tasks_by_range(context.space, "scatter::exact::finish", context.workers, std::ssize(tasks), finish);
  else
    run_tasks(context.space, "scatter::exact::finish", context.workers, std::ssize(tasks), finish);
  return fits;
}

}  // namespace scatter
