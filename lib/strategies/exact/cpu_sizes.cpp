#include "strategies/exact/cpu_sizes.hpp"

#include "strategies/exact/records.hpp"
#include "strategies/exact/table_shape.hpp"

namespace scatter {
namespace {

/// Limbs in a tile, so that it stays in a second-level cache beside the rows that stream through.
constexpr i64 kTileLimbs = 32 * kKiB;
/// Each bucket has a cache line open, and these should stay cached too.
constexpr i64 kMostTiles = 4096;

/// Whether tiles are chosen for the least memory or, for single slots, for speed.
enum class Aim : std::uint8_t { memory, speed };

/// The most cells of an output that is a single tile, of which each worker has a copy.
i64 most_copied_cells(const Schedule& schedule, const Recipe& recipe, i64 limbs, Aim aim) {
  if (recipe.source.spreads()) return 256 * kKiB / limbs;
  // Tables serve as the copies, and tiles let all threads join them.
  const bool tables = aim == Aim::speed && TableShape::serves(recipe);
  // While the copies fit in the last cache, they are cheaper than buckets.
  const i64 copy_limbs = tables ? 2 * kTileLimbs : std::clamp(2400 * kKiB / schedule.workers, 256 * kKiB, 1200 * kKiB);
  return copy_limbs / std::max<i64>(limbs, 2);
}

Tiling tiling_for(const Schedule& schedule, const Recipe& recipe, Aim aim) {
  const Source& source = recipe.source;
  const i64 slots = source.layout.slots, limbs = std::min(usual_planes(recipe), 2 * source.layout.channels);
  if (slots <= most_copied_cells(schedule, recipe, limbs, aim)) return make_tiling(source, kMaxCells);
  const i64 capacity = std::max<i64>((source.spreads() ? 2 : 1) * kTileLimbs / limbs, 512);
  const i64 most_tiles = std::max(kMostTiles, slots >> 20);
  if (source.spreads() || aim == Aim::memory) return make_tiling(source, capacity, 32, most_tiles);
  // A single slot is so little work that fewer buckets gain more than tiles of up to 2 MiB lose.
  const i64 fewer = std::max<i64>({512, 16 * schedule.workers, slots / (8 * capacity)});
  return make_tiling(source, capacity, 1, std::min(most_tiles, fewer));
}

}  // namespace

Tiling cpu_tiling(const Schedule& schedule, const Recipe& recipe, i64 available) {
  const Tiling fast = tiling_for(schedule, recipe, Aim::speed);
  // With values over all decades, each worker holds every plane of a tile.
  const i64 widest = 8 * fast.cells * kPlanes * recipe.source.layout.channels * schedule.workers;
  return widest <= (available - recipe.output_bytes()) / 4 ? fast : tiling_for(schedule, recipe, Aim::memory);
}

i64 rows_per_round(int workers, i64 record_bytes) {
  return workers * std::max<i64>(kMiB / record_bytes / kBatch, 1) * kBatch;
}

i64 cpu_sums_bytes(const Schedule& schedule, const Recipe& recipe, i64 rows) {
  const Tiling tiling = tiling_for(schedule, recipe, Aim::memory);
  const i64 tile_bytes = 8 * tiling.cells * usual_planes(recipe), record = RecordFormat::most_bytes(recipe.source);
  // Each worker has a tile in hand, with room for planes that rare values and carries reach.
  const i64 in_hand = schedule.workers * (3 * tile_bytes + 2 * kMiB);
  if (tiling.tiles == 1) return in_hand;
  const i64 round = std::min(rows, 4 * rows_per_round(schedule.workers, record));
  const auto waiting = [&](i64 count) {
    return count * record + Buckets::slack_bytes(schedule.workers, tiling.tiles, record, count);
  };
  // Tiles wait for their neighbours: the first layer until the end, and two more at a time.
  const i64 layers = recipe.source.spreads()
                         ? std::min(tiling.tiles, 3 * tiling.tiles / tiling.axes[0].count + 16 * tiling.axes[2].count)
                         : 0;
  return in_hand +
         std::min(tiling.tiles * tile_bytes + waiting(round), layers * tile_bytes + waiting(std::min(rows, kManyRows)));
}

}  // namespace scatter
