#include "strategies/exact/cpu/tables/thread_tables.hpp"

namespace scatter {
namespace {

/// Rows are handed out in such ranges, to whichever worker is free.
constexpr i64 kRangeRows = 32 * kKiB;

/// Gives each row that takes no part one of the spare cells before the first.
void spread_dropped(Slots& slots, int n) {
  if (!slots.partial || slots.are_spread) return;
  const i64* slot = slots.slot;
  fill_strip<i64>(slots.buffer, n, [=](i64 i) { return slot[i] ^ (slot[i] >> 63 & i & (kSpareCells - 1)); });
  slots.slot = slots.buffer;
}

}  // namespace

void ThreadTables::adapt(const Batch& rows, const std::vector<int>& origins, i64 rows_seen, i64 most_bytes) {
  if (table_bytes_ > most_bytes) close();
  if (shape_ || 8 * recipe_.layout.cells() >= most_bytes || rows_seen < rows_wanted_) return;
  rows_wanted_ = 2 * rows_seen;
  std::optional<TableShape> shape = TableShape::for_rows(recipe_.layout, rows, origins);
  if (!shape || LimbTable::bytes_for(*shape, recipe_.layout.slots) > most_bytes) return close();
  table_bytes_ = LimbTable::bytes_for(*shape, recipe_.layout.slots);
  shape_ = std::move(shape);
  tables_.resize(static_cast<std::size_t>(context_.workers));
  for (LimbTable& table : tables_) table.open(context_, *shape_, recipe_.layout.slots);
}

bool ThreadTables::add(const Batch& rows, const Refused& refused) {
  const int workers = context_.workers_for(rows.rows);
  const i64 ranges = ceil_div(rows.rows, workers * kRangeRows) * workers;
  std::atomic<i64> misfits = 0;
  run_tasks(context_.space, "scatter::exact::tables", workers, ranges, [&](int worker, i64 range) {
    misfits += add_range(worker, rows, part_start(rows.rows, ranges, range), part_start(rows.rows, ranges, range + 1),
                         refused);
  });
  return misfits <= rows.rows / 2;
}

i64 ThreadTables::add_range(int worker, const Batch& rows, i64 first, i64 last, const Refused& refused) {
  LimbTable& table = tables_[static_cast<std::size_t>(worker)];
  const LimbTable::Spill spill = [&](i64 slot, int channel, int k, i64 amount) {
    const i64 size = store_.tiling().axes[2].size;
    Planes& planes = leases_.lease(worker, slot / size)[static_cast<std::size_t>(channel)];
    const PlaneWriter writer = store_.writer(worker);
    writer.add(planes, k, writer.plane(planes, k) + slot % size, amount);
  };
  // Slots are found a strip early, so that their cells can be fetched meanwhile.
  Slots both[2];
  const auto find_slots = [&](i64 row, Slots& slots) {
    locate(AnySlotMap{&recipe_.map}, rows, {row, strip_rows(row, last), worker}, slots);
    spread_dropped(slots, strip_rows(row, last));
  };
  if (first < last) find_slots(first, both[0]);
  i64 misfits = 0;
  for (int turn = 0; first < last; first += kStripRows, turn ^= 1) {
    Slots& now = both[turn];
    if (first + kStripRows < last) find_slots(first + kStripRows, both[turn ^ 1]);
    const i64* const coming = first + 2 * kStripRows <= last ? both[turn ^ 1].slot : now.slot;
    const int n = strip_rows(first, last);
    const int done =
        table.add(rows.payload, first, n, now.slot, coming, Lookahead(rows, first + 3 * kStripRows), spill);
    now.slot += done;
    if (done < n) refused({first + done, n - done, worker}, now);
    misfits += n - done;
  }
  return misfits;
}

void ThreadTables::copy_to_tile(int worker, i64 tile, i64 group, i64 groups) {
  const TileAxis& axis = store_.tiling().axes[2];
  for (i64 k = group; k < std::ssize(tables_); k += groups) {
    if (const LimbTable& table = tables_[static_cast<std::size_t>(k)]; !table.empty())
      table.copy_to(store_.writer(worker), tile * axis.size, axis.points_in(tile), leases_.lease(worker, tile));
  }
}

void ThreadTables::move_to_planes() {
  leases_.release_all();
  if (!shape_) return;
  // Where tiles are fewer than workers, each tile's tables are joined in several groups.
  const i64 tiles = store_.tiling().tiles, tables = std::ranges::count(tables_, false, &LimbTable::empty);
  const int workers = context_.workers_for(tables * recipe_.layout.slots / 4);
  const i64 groups = std::max<i64>(workers / tiles, 1);
  run_tasks(context_.space, "scatter::exact::join_tables", workers, tiles * groups, [&](int worker, i64 task) {
    copy_to_tile(worker, task / groups, task % groups, groups);
    leases_.release(worker);
  });
  for (LimbTable& table : tables_) table.clear();
}

void ThreadTables::close() {
  if (shape_) move_to_planes();
  table_bytes_ = 0;
  tables_.clear();
  shape_.reset();
}

void ThreadTables::reset() {
  for (LimbTable& table : tables_) table.clear();
  shape_.reset();
  rows_wanted_ = 0;
}

}  // namespace scatter
