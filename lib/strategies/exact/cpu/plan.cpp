#include "strategies/exact/cpu/plan.hpp"

#include "strategies/exact/cpu/buckets/records.hpp"
#include "strategies/exact/cpu/tables/table_shape.hpp"

namespace scatter {
namespace {

/// Each bucket has a cache line open, and these should stay cached.
constexpr i64 kMostTiles = 4096;

/// Whether tiles are chosen for the least memory or, for single slots, for speed.
enum class Aim : std::uint8_t { memory, speed };

Tiling tiling_for(const Schedule& schedule, const Recipe& recipe, Aim aim) {
  const bool spreads = stencil_grid(recipe.map) != nullptr;
  const i64 slots = recipe.layout.slots, cached_limbs = schedule.machine.core_cache / 8;
  const i64 limbs = i64{recipe.type == Type::float64 ? 2 : 1} * recipe.layout.channels;

  // Each worker can have the whole output as one tile. That beats buckets while the copies fit their share of the
  // shared cache. Where tables serve as the copies, small tiles are better, since all threads can then join them.
  const i64 shared_limbs = std::min<i64>(schedule.machine.shared_cache / 14 / schedule.workers, 10 * cached_limbs);
  const i64 copied_limbs =
      aim == Aim::speed && TableShape::serves(recipe) ? cached_limbs / 2 : std::max(shared_limbs, 2 * cached_limbs);
  if (slots <= (spreads ? 2 * cached_limbs / limbs : copied_limbs / std::max<i64>(limbs, 2)))
    return make_tiling(recipe.map, slots, kMaxCells);

  // A tile takes a quarter of a core's cache, beside the rows that stream through; half, where it has a halo to pay
  // for.
  i64 capacity = std::max(cached_limbs / (spreads ? 2 : 4) / limbs, cached_limbs / 256);
  // Workers that share a tile each need planes for it, so many workers get smaller tiles.
  if (aim == Aim::speed) capacity = std::clamp(slots / (i64{4} * schedule.workers), capacity / 8, capacity);
  const i64 most_tiles = std::max(kMostTiles, slots >> 20);
  if (spreads || aim == Aim::memory) return make_tiling(recipe.map, slots, capacity, 32, most_tiles);
  // A single slot is so little work that fewer buckets gain more than tiles of eight times that size lose.
  const i64 fewer = std::max<i64>({kMostTiles / 8, i64{16} * schedule.workers, slots / (8 * capacity)});
  return make_tiling(recipe.map, slots, capacity, 1, std::min(most_tiles, fewer));
}

/// The tiles that have planes at one time while all are finished in turn. A tile waits for the halos of those before
/// it, so the first layer waits for the last, and one layer for the next; so do ten rows of the layers at work.
i64 open_tiles(const Schedule& schedule, const Recipe& recipe, const Tiling& tiling) {
  if (stencil_grid(recipe.map) == nullptr) return 0;
  const auto& [x, y, z] = tiling.axes;
  const i64 rows = x.count > 1 ? 2 * y.count + 10 : (y.count > 1 ? 2 : 0);
  return std::min(tiling.tiles, rows * z.count + i64{4} * schedule.workers);
}

/// The share of tiles that rare terms and carries give one more plane. A limb of equal float64 weights carries after
/// 2^13 of them, which clustered particles soon reach; any other limb is filled by far more.
double share_with_extra_plane(const Recipe& recipe, const SumsDemand& demand, i64 rows) {
  const bool fills_limbs =
      stencil_grid(recipe.map) != nullptr && recipe.type == Type::float64 && demand.planes == recipe.layout.channels;
  const double rows_per_slot = static_cast<double>(rows) / static_cast<double>(std::max<i64>(recipe.layout.slots, 1));
  return std::min(1.0, 0.125 + rows_per_slot / (fills_limbs ? 32 : 4096));
}

/// The bytes of the parts of a sum.
struct Sizes {
  Sizes(const Schedule& schedule, const Recipe& recipe, const Tiling& tiling, const SumsDemand& demand) {
    const i64 channels = recipe.layout.channels, workers = schedule.workers, count = std::min(demand.rows, kManyRows);
    const i64 plane = Pool::rounded(8 * (tiling.cells + kSpareCells));
    const bool tiled = tiling.tiles > 1;
    const auto planes_of = [&](i64 tiles) {
      const double extra = share_with_extra_plane(recipe, demand, count) * static_cast<double>(channels * tiles);
      return plane * (tiles * demand.planes + static_cast<i64>(extra));
    };
    const auto pages_of = [&](i64 some) {
      return tiled ? Buckets::bytes_for(schedule, tiling.tiles, RecordFormat::most_bytes(recipe), demand.record_bytes,
                                        some)
                   : 0;
    };
    round_rows =
        workers * kStripRows * std::max<i64>(schedule.machine.core_cache / demand.record_bytes / kStripRows, 1);
    planes = tiled ? planes_of(tiling.tiles) : 0;
    round = pages_of(std::min(count, round_rows));
    rows = pages_of(count);
    // A lease has room for a plane above and one below the ordinary ones.
    const i64 leases = workers * plane * (demand.planes + 2 * channels + (tiled ? Pool::kKeptByWorker : 0));
    const i64 open = tiled ? open_tiles(schedule, recipe, tiling) : 0, widest_tile = plane * kPlanes * channels;
    dense = leases + planes + round;
    sparse = recipe.saves_state ? kNoLimit : leases + planes_of(open) + rows;
    widest_leases = widest_tile * workers;
    widest_finish = widest_leases + widest_tile * open;
    widest_planes = widest_leases + widest_tile * tiling.tiles;
  }

  /// The fewest rows in a round: as many as fill the cores' caches.
  i64 round_rows;
  /// The planes of all tiles, the pages of one round, and those of all rows.
  i64 planes, round, rows;
  /// All that it takes if every tile gets its planes, and if instead all rows wait until the end.
  i64 dense, sparse;
  /// With terms over all decades: the workers' leases, those and the open tiles, and those and all tiles.
  i64 widest_leases, widest_finish, widest_planes;
};

i64 slab_bytes_for(const Schedule& schedule, i64 spare) { return std::max<i64>(spare, 0) / 16 / schedule.workers; }

}  // namespace

Tiling tiling_for_sums(const Schedule& schedule, const Recipe& recipe) {
  const Tiling fast = tiling_for(schedule, recipe, Aim::speed);
  const Sizes sizes(schedule, recipe, fast,
                    {kManyRows, false, RecordFormat::most_bytes(recipe), 2 * recipe.layout.channels});
  return sizes.dense + sizes.widest_leases <= recipe.memory ? fast : tiling_for(schedule, recipe, Aim::memory);
}

SumsPlan plan_sums(const Schedule& schedule, const Recipe& recipe, const Tiling& tiling, const SumsDemand& demand) {
  const Sizes sizes(schedule, recipe, tiling, demand);
  const i64 workers = schedule.workers, memory = recipe.memory, cache = schedule.machine.core_cache;
  SumsPlan plan{.need = std::min(sizes.dense, sizes.sparse)};
  const bool all_can_wait = demand.known && sizes.sparse <= memory;
  // Pages take a quarter of what is spare, tables a half, and the rest is for terms that reach more planes.
  const i64 spare = memory - sizes.dense;
  plan.slab_bytes = slab_bytes_for(schedule, memory - (all_can_wait ? sizes.sparse : plan.need));
  if (spare >= 0) plan.slab_bytes = std::min(plan.slab_bytes, slab_bytes_for(schedule, spare));

  plan.any_terms_fit = sizes.widest_planes <= spare / 4;

  // A drain reads all planes, so it pays once the pages are as large; and small ones should not be too frequent.
  const i64 worthwhile = std::max(sizes.planes, std::min(32 * cache, 4 * sizes.planes));
  plan.drain_at = sizes.round + std::clamp<i64>(spare / 4, 0, worthwhile);
  const bool few_rows =
      sizes.rows <= sizes.planes + plan.drain_at && (all_can_wait || sizes.rows <= sizes.round + spare / 4);
  if (spare >= 0 ? few_rows : sizes.sparse < sizes.dense) plan.drain_at = kNoLimit;
  plan.round_rows = sizes.round_rows * std::clamp<i64>(plan.drain_at / (8 * workers * cache), 1, 16);
  if (plan.drain_at < 2 * sizes.round) plan.round_rows = sizes.round_rows;
  plan.adds_at_once = tiling.tiles == 1 || (spare >= 0 && demand.rows >= sizes.planes / demand.record_bytes);
  if (all_can_wait && !plan.any_terms_fit) plan.growth_limit = std::max(sizes.rows, memory - sizes.widest_finish);
  // A tile's part of the output is one stretch only if tiles have no halos. Touching it early costs nothing extra.
  plan.waits_in_output =
      stencil_grid(recipe.map) == nullptr && demand.rows >= recipe.output_bytes() / 8 / demand.record_bytes;

  // Tables pay once there are more rows than it takes to clear and read them, and while the caches hold most of them.
  if (TableShape::serves(recipe) && demand.rows >= std::max(cache / 64, workers * recipe.layout.slots)) {
    const i64 unclaimed = tiling.tiles == 1 ? memory - sizes.widest_leases
                                            : std::min(spare, all_can_wait ? memory - sizes.sparse : spare);
    const i64 cached = std::max(cache * 9 / 4, 4 * (schedule.machine.shared_cache + cache) / workers);
    plan.table_bytes = std::clamp<i64>(unclaimed / 2 / workers, 0, cached);
  }
  return plan;
}

i64 bytes_for_sums(const Schedule& schedule, const Recipe& recipe, const Demand& demand) {
  return plan_sums(
             schedule, recipe, tiling_for(schedule, recipe, Aim::memory),
             {demand.rows, true, RecordFormat(recipe, demand.payload).bytes(), ordinary_planes(recipe, demand.payload)})
      .need;
}

UpdatesPlan plan_updates(const Schedule& schedule, const Recipe& recipe, i64 batch_rows) {
  using Path = UpdatesPlan::Path;
  const i64 slots = recipe.layout.slots, cells = recipe.layout.cells(), cache = schedule.machine.core_cache;
  const i64 workers = schedule.workers_for(batch_rows);
  // Eight tiles for each worker even out the load. A cell is numbered within its tile by 32 bits.
  constexpr i64 kMostCells = i64{1} << 30;
  UpdatesPlan plan{.path = Path::buckets,
                   .tiling = make_tiling(recipe.map, slots,
                                         std::clamp<i64>(slots / 8 / schedule.workers, 8, kMostCells), 1, kMostTiles),
                   // The cell and the row; values and operands; a weight.
                   .record_bytes = 8 + i64{16} * recipe.layout.channels + 8};
  plan.round_rows = std::max<i64>(std::max<i64>(workers * 2, 8) * cache / plan.record_bytes, 1);
  plan.need = Buckets::bytes_for(schedule, plan.tiling.tiles, plan.record_bytes, plan.record_bytes,
                                 std::min(batch_rows, plan.round_rows));
  // Copies that only the shared cache holds pay if there are rows enough, and memory. A sum beside them
  // may take three quarters of what is spare.
  const i64 copies = schedule.workers * (recipe.output_bytes() + 256);
  const bool large_copies_pay = copies <= std::min(schedule.machine.shared_cache, recipe.memory / 4) &&
                                std::max(batch_rows, recipe.expected_rows) / 2 >= schedule.workers * slots;
  // Relative times of a row: on a cached output, on one that misses the caches, and through buckets.
  const i64 direct_cost = 8 * cells <= schedule.machine.shared_cache / 4 ? 2 : 6, bucket_cost = 5;
  if (workers > 1 && ignores_order(recipe.op, recipe.type) && !recipe.previous &&
      (8 * cells <= cache || large_copies_pay)) {
    plan.path = Path::copies;
    plan.need = copies;
  } else if (workers == 1 || workers * direct_cost <= bucket_cost) {
    plan.path = Path::one_thread;
    plan.need = 0;
  }
  plan.slab_bytes = slab_bytes_for(schedule, recipe.memory - plan.need);
  return plan;
}

}  // namespace scatter
