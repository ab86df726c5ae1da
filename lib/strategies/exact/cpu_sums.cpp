// Exact sums for a CPU: which way each row takes. Ordinary rows go to their worker's table, if there are tables.
// Of the others, a batch that lies in one tile is added at once, and the rest wait in buckets until enough have come.
#include <bit>
#include <optional>

#include "strategies/exact/cpu_sizes.hpp"
#include "strategies/exact/front_tables.hpp"
#include "strategies/exact/records.hpp"
#include "strategies/exact/tile_finisher.hpp"
#include "strategies/exact/tile_hands.hpp"
#include "strategies/exact/tile_pieces.hpp"

namespace scatter {
namespace {

constexpr i64 kLeastWaitingBytes = 16 * kMiB;

/// The tile that all rows of a batch share, or -1.
i64 common_tile(const Tiling& tiling, const i32* tile, int n) {
  if (tiling.tiles == 1) return 0;
  const auto none = static_cast<i32>(tiling.tiles);
  const i32* some = std::find_if(tile, tile + n - 1, [=](i32 number) { return number != none; });
  const i32 first = *some == none ? 0 : *some;
  if (tile[n - 1] != first && tile[n - 1] != none) return -1;
  const i64 inside = sum_lanes(n, [=](int i) { return static_cast<i64>((tile[i] == first) | (tile[i] == none)); });
  return inside == n ? first : -1;
}

class CpuSums final : public Engine {
 public:
  CpuSums(Context context, const Recipe& recipe)
      : context_(std::move(context)),
        recipe_(recipe),
        tiling_(cpu_tiling(context_, recipe, context_.ledger->available())),
        store_(context_, tiling_),
        hands_(context_, store_, origins_),
        tables_(context_, recipe_, store_, hands_),
        buckets_(context_, tiling_.tiles, RecordFormat::most_bytes(recipe.source)) {}

  void start_from(const Source& slots) override {
    prepare(slots);
    // These rows are in order, and one batch must not span two tiles.
    const i64 size = tiling_.axes[2].size;
    for (i64 first = 0; first < slots.rows;) {
      const i64 count =
          std::min(slots.rows - first, size - wrapped(slots.slot_of_first_row + first - slots.first_slot, size));
      add_without_tables(slots.slice(first, count), true);
      first += count;
    }
  }

  void add(const Source& rows, std::byte* /*previous*/) override {
    prepare(rows);
    rows_seen_ += rows.rows;
    tables_.open_if_worthwhile(rows, origins_, rows_seen_, rows_in_all(), room());
    if (tiling_.tiles == 1) return add_round(rows, true);
    if (!format_ || !format_->suits(rows)) {
      drain();
      format_.emplace(rows);
      buckets_.set_record_bytes(format_->bytes());
    }
    const i64 record = format_->bytes(), least_step = rows_per_round(context_.workers, record);
    if (!tables_.are_open()) let_rows_wait_in_output();
    for (i64 first = 0, step = 0; first < rows.rows; first += step) {
      // Sparse or very wide sums take less room as rows, and are only summed tile by tile at the end.
      const i64 spare = room();
      step = least_step * std::clamp<i64>(spare / (64 * least_step * record), 1, 16);
      buckets_.leave_free(spare >= 0 ? context_.ledger->available() - spare : 0);
      // Where the planes seem not to fit, they are still tried before the buckets run out.
      if (spare >= 0 ? is_cramped(spare, step) || is_time_to_drain(rows_to_come(rows.rows, first))
                     : context_.ledger->available() + buckets_.held_bytes() < (buckets_.rows() + step) * record)
        drain();
      add_round(rows.slice(first, std::min(step, rows.rows - first)),
                spare >= 0 && rows_in_all() * record >= store_bytes_);
    }
  }

  std::shared_ptr<std::byte> finish() override {
    reserve_output();
    hands_.let_all_go();
    const TileFiller fill_tile = [&](int worker, const Buckets::Task& task) {
      if (task.first_worker == 0) tables_.copy_to_tile(worker, task.tile);
      add_waiting_rows(worker, task);
    };
    const bool fits =
        finish_tiles(context_, recipe_, store_, buckets_.tasks(true), fill_tile, output_.data<std::byte>());
    reset();
    if (!fits) throw_overflow(recipe_.type);
    return output_.share();
  }

  void reset() override {
    hands_.clear();
    tables_.reset();
    buckets_.clear();
    buckets_.forget_homes();
    store_.clear();
    rows_seen_ = 0;
    output_ready_ = false;
  }

  void save(const PieceSink& sink) override {
    drain();
    tables_.move_to_planes();
    tables_.reset();
    run_tasks(context_.space, "scatter::exact::settle", context_.workers, tiling_.tiles,
              [&](int worker, i64 tile) { store_.settle(worker, tile); });
    save_tiles(store_, tiling_, origins_, sink);
  }

  void load(const Piece& piece) override {
    adopt_origins(recipe_, piece, origins_);
    load_into_tiles(store_, tiling_, origins_, piece);
  }

  [[nodiscard]] std::string variant() const override {
    return tiling_.tiles == 1 || tables_.hold_memory() ? "limbs, a copy for each thread"
                                                       : "limbs in " + std::to_string(tiling_.tiles) + " cache tiles";
  }

 private:
  [[nodiscard]] i64 rows_in_all() const { return std::max(rows_seen_, std::min(recipe_.expected_rows, kManyRows)); }

  /// From row `first` of the latest batch on. Unless the total is known, each new batch may be one of many.
  [[nodiscard]] i64 rows_to_come(i64 batch, i64 first) const {
    const bool known = first > 0 || recipe_.expected_rows >= rows_seen_;
    return known ? rows_in_all() - rows_seen_ + batch - first : kManyRows;
  }

  /// Bytes that are left once all tiles have their planes.
  [[nodiscard]] i64 room() const {
    return context_.ledger->available() - std::max<i64>(store_bytes_ - store_.held_bytes(), 0);
  }

  [[nodiscard]] bool is_cramped(i64 room, i64 step) const {
    const i64 record = format_->bytes(), waiting = buckets_.rows() * record;
    const i64 slack = waiting > 0 ? 0 : Buckets::slack_bytes(context_.workers, tiling_.tiles, record, rows_seen_) / 2;
    // Rare terms reach planes that the estimate has not seen.
    const i64 unseen = (context_.ledger->available() - room) / 4;
    return room + buckets_.held_bytes() - waiting < 4 * step * record + waiting / 8 + slack + unseen;
  }

  /// Once the buckets are as large as the sums, unless the rows to come would not double them.
  [[nodiscard]] bool is_time_to_drain(i64 rows_to_come) const {
    const i64 record = format_->bytes(), waiting = buckets_.rows() * record;
    const i64 enough = std::max(store_bytes_, std::min(kLeastWaitingBytes * context_.workers, 4 * store_bytes_));
    return waiting >= enough && waiting + rows_to_come * record >= 2 * enough;
  }

  /// Fresh memory is dear. A tile's part of the output is free until the tile is rounded, so its rows wait there.
  /// That part is one stretch, of the first field, only where tiles have no halos.
  void let_rows_wait_in_output() {
    const Layout& layout = recipe_.source.layout;
    const i64 slot_bytes = layout.fields[0].components * size_of(recipe_.type), bytes = layout.slots * slot_bytes;
    if (recipe_.source.spreads() || buckets_.has_homes() || rows_in_all() * format_->bytes() < bytes / 8) return;
    buckets_.give_homes(output_.data<std::byte>(), bytes, tiling_.cells * slot_bytes);
  }

  /// Early, so that the ledger knows of it.
  void reserve_output() {
    if (!output_ready_) context_.reserve<std::byte>(output_, "the result", recipe_.output_bytes());
    output_ready_ = true;
  }

  void prepare(const Source& rows) {
    context_.space.fence();
    if (origins_.empty()) origins_ = choose_origins(context_, recipe_, rows);
    if (tiling_.tiles == 1) return;
    reserve_output();
    Source some = rows.slice(0, std::min<i64>(rows.rows, kBatch));
    some.layout = recipe_.source.layout;
    i64 planes = 0;
    for (const u64 reached : planes_reached(context_, some, origins_)) planes += std::popcount(reached & kFinitePlanes);
    store_bytes_ = std::max(rows_seen_ > 0 ? store_bytes_ : 0, planes * tiling_.tiles * tiling_.cells * 8);
  }

  void add_round(const Source& rows, bool directly) {
    if (!tables_.are_open()) return add_without_tables(rows, directly);
    const bool suit = tables_.add(rows, [&](int worker, i64 first, int n, const i64* slot, bool partial) {
      Lookahead ahead(rows, first + 2 * kBatch);
      add_slots_of(worker, rows, first, n, slot, partial, directly, ahead);
    });
    if (!suit || room() < 0) tables_.close();
  }

  void add_without_tables(const Source& rows, bool directly) {
    for_each_batch(context_, "scatter::exact::add", rows.rows, [&](int worker, i64 first, int n) {
      Lookahead ahead(rows, first + 2 * kBatch);
      if (rows.spreads()) return add_particles(worker, rows, first, n, directly, ahead);
      Slots slots;
      locate_slots(rows, worker, first, n, slots);
      add_slots_of(worker, rows, first, n, slots.slot, slots.partial, directly, ahead);
    });
  }

  void add_slots_of(int worker, const Source& rows, i64 first, int n, const i64* slot, bool partial, bool directly,
                    Lookahead& ahead) {
    TilePlaces places;
    place_in_tiles(tiling_, slot, n, places);
    deliver(worker, rows, {Payload(rows), first, n, places.cell, partial ? slot : nullptr, ahead}, places, nullptr,
            directly);
  }

  void add_particles(int worker, const Source& rows, i64 first, int n, bool directly, Lookahead& ahead) {
    Stencils stencils;
    TilePlaces places;
    Lanes<i64> dropped;
    locate_stencils(rows, worker, first, n, stencils);
    place_in_tiles(tiling_, stencils, n, places);
    const bool partial = stencils.selection.partial;
    if (partial) fill_lanes<i64>(dropped, n, [keep = stencils.selection.keep.lane](int i) { return ~keep[i]; });
    deliver(worker, rows, {Payload(rows), first, n, places.cell, partial ? dropped.lane : nullptr, ahead}, places,
            stencils.fraction, directly);
  }

  void deliver(int worker, const Source& rows, const TileRows& batch, const TilePlaces& places,
               const Lanes<double>* fraction, bool directly) {
    const i64 tile = directly ? common_tile(tiling_, places.tile, batch.n) : -1;
    if (tile >= 0)
      hands_.add(worker, tile, rows, batch, fraction);
    else
      format_->write(buckets_, worker, rows, batch.first, batch.n, places, fraction, batch.ahead);
  }

  void add_waiting_rows(int worker, const Buckets::Task& task) {
    if (buckets_.has_rows(task)) store_.warm(hands_.hold(worker, task.tile));
    buckets_.for_each_page(task, [&](const Page& page) {
      const Payload payload = format_->payload_in(page);
      for (i64 first = 0; first < page.count; first += kBatch) {
        const int n = batch_rows(first, page.count);
        Lanes<i32> cells;
        Lanes<double> fraction[3];
        Lookahead ahead = page.lookahead(first);
        hands_.add(worker, task.tile, recipe_.source,
                   {payload, first, n, format_->read(page, first, n, cells, fraction), nullptr, ahead}, fraction);
      }
    });
    hands_.let_go(worker);
  }

  void drain() {
    if (buckets_.rows() == 0) return;
    hands_.let_all_go();
    const std::vector<Buckets::Task> tasks = buckets_.tasks(true);
    run_tasks(context_.space, "scatter::exact::drain", context_.workers, std::ssize(tasks),
              [&](int worker, i64 index) { add_waiting_rows(worker, tasks[static_cast<std::size_t>(index)]); });
    buckets_.clear();
  }

  Context context_;
  Recipe recipe_;
  Tiling tiling_;
  std::vector<int> origins_;
  TileStore store_;
  TileHands hands_;
  FrontTables tables_;
  Buckets buckets_;
  std::optional<RecordFormat> format_;
  i64 rows_seen_ = 0;
  /// What the planes of all tiles will take, going by the rows so far.
  i64 store_bytes_ = 0;
  Buffer output_;
  bool output_ready_ = false;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_sums(const Context& context, const Recipe& recipe) {
  return std::make_unique<CpuSums>(context, recipe);
}

}  // namespace scatter
