#include "strategies/exact/front_tables.hpp"

namespace scatter {
namespace {

constexpr i64 kLeastRows = 16 * kKiB;
/// A table may fill a worker's share of the caches, or else all tables together stay below kMostBytes.
constexpr i64 kWorkerBytes = 4 * kMiB, kMostBytes = 132 * kMiB;
/// Rows are handed out in such ranges, to whichever worker is free.
constexpr i64 kRangeRows = 32 * kKiB;

/// Gives each row that takes no part one of the spare cells before the first.
void spread_dropped(Slots& slots, int n) {
  if (!slots.partial) return;
  const i64* slot = slots.slot;
  fill_lanes<i64>(slots.buffer, n, [=](i64 i) { return slot[i] ^ (slot[i] >> 63 & i & (kSpareCells - 1)); });
  slots.slot = slots.buffer;
}

}  // namespace

void FrontTables::open_if_worthwhile(const Source& rows, const std::vector<int>& origins, i64 rows_seen,
                                     i64 rows_in_all, i64 room) {
  const i64 slots = recipe_.source.layout.slots, workers = context_.workers;
  const i64 most_bytes = std::max(kWorkerBytes, kMostBytes / workers);
  if (shape_ || !TableShape::serves(recipe_) || 8 * recipe_.source.layout.cells() > most_bytes ||
      rows_seen < rows_wanted_ || rows_in_all < std::max(kLeastRows, workers * slots))
    return;
  rows_wanted_ = 2 * rows_seen;
  std::optional<TableShape> shape = TableShape::for_rows(rows, origins);
  const i64 bytes = shape ? LimbTable::bytes_for(*shape, slots) : 0;
  if (!shape || bytes > most_bytes || workers * bytes > (room + held_bytes_) / 4) return close();
  held_bytes_ = workers * bytes;
  shape_ = std::move(shape);
  tables_.resize(static_cast<std::size_t>(workers));
  for (LimbTable& table : tables_) table.open(context_, *shape_, slots);
}

bool FrontTables::add(const Source& rows, const Refused& refused) {
  const int workers = context_.workers_for(rows.rows);
  const i64 ranges = ceil_div(rows.rows, workers * kRangeRows) * workers;
  std::atomic<i64> misfits = 0;
  run_tasks(context_.space, "scatter::exact::tables", workers, ranges, [&](int worker, i64 range) {
    misfits += add_range(worker, rows, part_start(rows.rows, ranges, range), part_start(rows.rows, ranges, range + 1),
                         refused);
  });
  return misfits <= rows.rows / 2;
}

i64 FrontTables::add_range(int worker, const Source& rows, i64 first, i64 last, const Refused& refused) {
  LimbTable& table = tables_[static_cast<std::size_t>(worker)];
  const Payload payload(rows);
  const LimbTable::Spill spill = [&](i64 slot, int channel, int k, i64 amount) {
    const i64 size = store_.tiling().axes[2].size;
    Planes& planes = hands_.hold(worker, slot / size)[static_cast<std::size_t>(channel)];
    const PlaneWriter writer = store_.writer(worker);
    writer.add(planes, k, writer.plane(planes, k) + slot % size, amount);
  };
  // Slots are found a batch early, so that their cells can be fetched meanwhile.
  Slots both[2];
  const auto locate = [&](i64 row, Slots& slots) {
    locate_slots(rows, worker, row, batch_rows(row, last), slots);
    spread_dropped(slots, batch_rows(row, last));
  };
  if (first < last) locate(first, both[0]);
  i64 misfits = 0;
  for (int turn = 0; first < last; first += kBatch, turn ^= 1) {
    const Slots& now = both[turn];
    if (first + kBatch < last) locate(first + kBatch, both[turn ^ 1]);
    const i64* const coming = first + 2 * kBatch <= last ? both[turn ^ 1].slot : now.slot;
    const int n = batch_rows(first, last);
    const int done = table.add(payload, first, n, now.slot, coming, Lookahead(rows, first + 3 * kBatch), spill);
    if (done < n) refused(worker, first + done, n - done, now.slot + done, now.partial);
    misfits += n - done;
  }
  return misfits;
}

void FrontTables::copy_to_tile(int worker, i64 tile) {
  const TileAxis& axis = store_.tiling().axes[2];
  for (const LimbTable& table : tables_) {
    if (!table.empty())
      table.copy_to(store_.writer(worker), tile * axis.size, axis.points_in(tile), hands_.hold(worker, tile));
  }
}

void FrontTables::move_to_planes() {
  hands_.let_all_go();
  if (!shape_) return;
  run_tasks(context_.space, "scatter::exact::join_tables", context_.workers, store_.tiling().tiles,
            [&](int worker, i64 tile) {
              copy_to_tile(worker, tile);
              hands_.let_go(worker);
            });
  for (LimbTable& table : tables_) table.clear();
}

void FrontTables::close() {
  if (shape_) move_to_planes();
  held_bytes_ = 0;
  tables_.clear();
  shape_.reset();
}

void FrontTables::reset() {
  for (LimbTable& table : tables_) table.clear();
  shape_.reset();
  rows_wanted_ = 0;
}

}  // namespace scatter
