// Exact sums for a CPU: which way each row takes. Ordinary rows go to their worker's table, if there are tables.
// Of the others, a strip that lies in one tile is added at once, and the rest wait in buckets until enough have come.
#include <bit>
#include <optional>

#include "strategies/exact/cpu/buckets/records.hpp"
#include "strategies/exact/cpu/plan.hpp"
#include "strategies/exact/cpu/tables/thread_tables.hpp"
#include "strategies/exact/cpu/tiles/finish.hpp"
#include "strategies/exact/cpu/tiles/leases.hpp"
#include "strategies/exact/cpu/tiles/saving.hpp"

namespace scatter {
namespace {

/// The tile that all rows of a strip share, or -1.
i64 common_tile(const Tiling& tiling, const i32* tile, int n) {
  if (tiling.tiles == 1) return 0;
  const auto none = static_cast<i32>(tiling.tiles);
  const i32* some = std::find_if(tile, tile + n - 1, [=](i32 number) { return number != none; });
  const i32 first = *some == none ? 0 : *some;
  if (tile[n - 1] != first && tile[n - 1] != none) return -1;
  const i64 inside = sum_strip(n, [=](int i) { return static_cast<i64>((tile[i] == first) | (tile[i] == none)); });
  return inside == n ? first : -1;
}

class CpuSums final : public Engine {
 public:
  CpuSums(Context context, const Recipe& recipe)
      : context_(std::move(context)),
        recipe_(recipe),
        tiling_(tiling_for_sums(context_, recipe)),
        store_(context_, tiling_),
        leases_(context_, store_, origins_),
        tables_(context_, recipe_, store_, leases_),
        buckets_(context_, tiling_.tiles, RecordFormat::most_bytes(recipe)) {}

  void start_from(const Batch& initial) override {
    prepare(initial);
    const Layout layout = recipe_.layout.first_field();
    // These rows are in order, and one strip must not span two tiles.
    const i64 size = tiling_.axes[2].size, start = initial.tally.first_row - std::get<IndexMap>(recipe_.map).first_slot;
    for (i64 first = 0, count = 0; first < initial.rows; first += count) {
      count = std::min(initial.rows - first, size - (start + first) % size);
      const Batch part = initial.slice(first, count);
      for_each_strip(context_, "scatter::exact::start_from", count, [&](Strip strip) {
        Slots slots;
        TilePlaces places;
        Lookahead ahead;
        locate(AnySlotMap{&recipe_.map}, part, strip, slots);
        place_in_tiles(tiling_, slots, strip.n, places);
        leases_.add(strip.counter_set, (start + first) / size, layout, nullptr,
                    {part.payload, strip.first, strip.n, places.cell, nullptr, ahead}, nullptr);
      });
    }
  }

  void add(const Batch& rows, std::byte* /*previous*/) override {
    rows_seen_ += rows.rows;
    prepare(rows);
    tables_.adapt(rows, origins_, rows_seen_, plan_.table_bytes);
    used_tables_ = used_tables_ || tables_.are_open();
    if (tiling_.tiles == 1) return add_round(rows);
    if (!format_ || !format_->suits(rows.payload)) {
      drain(kNoLimit);
      format_.emplace(recipe_, rows.payload);
      buckets_.set_record_bytes(format_->bytes());
    }
    if (plan_.waits_in_output && !tables_.are_open() && !buckets_.has_arena()) {
      const i64 slot_bytes = i64{recipe_.layout.fields[0].components} * size_of(recipe_.type);
      buckets_.use_arena(output_.data<std::byte>(), recipe_.layout.slots * slot_bytes, tiling_.cells * slot_bytes);
    }
    for (i64 first = 0; first < rows.rows; first += plan_.round_rows) {
      const i64 count = std::min(plan_.round_rows, rows.rows - first);
      bytes_to_come_ = (rows_in_all() - rows_seen_ + rows.rows - first) * format_->bytes();
      // What one drain had to leave must double before the next.
      if (buckets_.bytes() + count * format_->bytes() > std::max(plan_.drain_at, 2 * undrained_bytes_)) {
        if (!plan_.any_terms_fit) tables_.close();
        drain(plan_.growth_limit);
      }
      add_round(rows.slice(first, count));
    }
  }

  std::shared_ptr<std::byte> finish() override {
    reserve_output();
    leases_.release_all();
    if (tiling_.tiles < context_.workers) tables_.move_to_planes();
    const TileFiller fill_tile = [&](int worker, const Buckets::Task& task) {
      if (task.first_worker == 0) tables_.copy_to_tile(worker, task.tile);
      add_waiting_rows(worker, task);
    };
    const bool fits =
        finish_tiles(context_, recipe_, store_, tasks(), have_planes_, fill_tile, output_.data<std::byte>());
    reset();
    if (!fits) throw_overflow(recipe_.type);
    return output_.handle();
  }

  void reset() override {
    leases_.clear();
    tables_.reset();
    buckets_.clear();
    buckets_.forget_arena();
    store_.clear();
    rows_seen_ = undrained_bytes_ = planes_seen_ = 0;
    output_ready_ = have_planes_ = false;
  }

  void save(const PieceSink& sink) override {
    drain(kNoLimit);
    tables_.move_to_planes();
    tables_.reset();
    run_tasks(context_.space, "scatter::exact::settle", context_.workers, tiling_.tiles,
              [&](int worker, i64 tile) { store_.settle(worker, tile); });
    save_tiles(store_, recipe_.layout, origins_, sink);
  }

  void load(const Piece& piece) override {
    adopt_origins(recipe_, piece, origins_);
    store_.limit_slabs(plan_for(1, 2 * recipe_.layout.channels).slab_bytes);
    load_into_tiles(store_, origins_, piece);
  }

  [[nodiscard]] std::string variant() const override {
    if (used_tables_) return "integer sums, in a table for each thread";
    if (tiling_.tiles == 1) return "integer sums, in a copy of the output for each thread";
    return "integer sums, with rows grouped into " + std::to_string(tiling_.tiles) + " cache-sized tiles" +
           (drained_ ? ", in rounds" : "");
  }

 private:
  [[nodiscard]] i64 rows_in_all() const { return std::max(rows_seen_, std::min(recipe_.expected_rows, kManyRows)); }

  [[nodiscard]] SumsPlan plan_for(i64 record_bytes, int planes) const {
    return plan_sums(context_, recipe_, tiling_,
                     {rows_in_all(), recipe_.expected_rows >= rows_seen_, record_bytes, planes});
  }

  /// A part of a tile's rows needs planes of its own, which only pay if the rows take more.
  [[nodiscard]] std::vector<Buckets::Task> tasks() const {
    return buckets_.tasks(8 * tiling_.cells * recipe_.layout.channels * 4);
  }

  /// Early, so that the ledger knows of it.
  void reserve_output() {
    if (!output_ready_) context_.reserve<std::byte>(output_, "the result", recipe_.output_bytes());
    output_ready_ = true;
  }

  /// Plans for this batch, going by a sample of it and of the earlier ones.
  void prepare(const Batch& rows) {
    context_.space.fence();
    const i64 record_bytes = RecordFormat(recipe_, rows.payload).bytes();
    // Origins can change until the first plane is made.
    if (!origins_informed_ && store_.bytes() == 0 && !tables_.are_open()) {
      leases_.clear();
      store_.clear();
      const auto fits = [&](int planes) {
        return plan_for(record_bytes, planes * recipe_.layout.channels).need <= recipe_.memory;
      };
      origins_informed_ = choose_origins(context_, recipe_, rows.sample(kSampleRows), fits(3) || !fits(2), origins_);
    }
    if (tiling_.tiles > 1) {
      reserve_output();
      int planes = 0;
      for (const u64 reached : planes_reached(context_, recipe_, rows.sample(kStripRows), origins_))
        planes += std::popcount(reached & kFinitePlanes);
      planes_seen_ = std::max(planes_seen_, planes);
    }
    plan_ = plan_for(record_bytes, std::max(planes_seen_, recipe_.layout.channels));
    store_.limit_slabs(plan_.slab_bytes);
    buckets_.limit_slabs(plan_.slab_bytes);
  }

  /// Whether a tile may be added to, if that takes `freed_bytes` out of the buckets.
  [[nodiscard]] bool may_grow(i64 limit, i64 freed_bytes) const {
    if (limit == kNoLimit) return true;
    const i64 pages = std::max(buckets_.held_bytes(), buckets_.bytes() - freed_bytes + bytes_to_come_);
    return store_.bytes() + tables_.held_bytes() + pages <= limit;
  }

  void add_round(const Batch& rows) {
    if (tables_.are_open()) {
      const bool suit = tables_.add(rows, [&](const Strip& strip, const Slots& slots) {
        Lookahead ahead(rows, strip.first + 2 * kStripRows);
        deliver(rows, strip, slots, slots.partial ? slots.slot : nullptr, nullptr, ahead);
      });
      if (!suit) tables_.close();
      return;
    }
    // Equal ranges keep the pages that each worker holds equal too.
    for_each_strip(context_, "scatter::exact::add", rows.rows, [&](Strip strip) {
      Lookahead ahead(rows, strip.first + 2 * kStripRows);
      if (const auto* map = std::get_if<StencilMap>(&recipe_.map)) {
        Stencils stencils;
        StripArray<i64> dropped;
        locate(*map, rows, strip, stencils);
        deliver(rows, strip, stencils, stencils.mask.dropped(strip.n, dropped), stencils.fraction, ahead);
      } else {
        Slots slots;
        locate(AnySlotMap{&recipe_.map}, rows, strip, slots);
        deliver(rows, strip, slots, slots.partial ? slots.slot : nullptr, nullptr, ahead);
      }
    });
  }

  /// Adds a strip to its tile, or sets its rows aside.
  template <class Places>
  void deliver(const Batch& rows, const Strip& strip, const Places& located, const i64* dropped,
               const StripArray<double>* fraction, Lookahead& ahead) {
    const auto [first, n, worker] = strip;
    TilePlaces places;
    place_in_tiles(tiling_, located, n, places);
    const i64 tile = plan_.adds_at_once ? common_tile(tiling_, places.tile, n) : -1;
    if (tile >= 0 && (tiling_.tiles == 1 || leases_.has(worker, tile) || may_grow(plan_.growth_limit, 0)))
      leases_.add(worker, tile, recipe_.layout, stencil_grid(recipe_.map),
                  {rows.payload, first, n, places.cell, dropped, ahead}, fraction);
    else
      format_->write(buckets_, worker, rows.payload, first, n, places, fraction, ahead);
  }

  void add_waiting_rows(int worker, const Buckets::Task& task) {
    if (buckets_.bytes_of(task) > 0) store_.warm(leases_.lease(worker, task.tile));
    buckets_.for_each_page(task, [&](const Page& page) {
      const Payload payload = format_->payload_in(page);
      for (i64 first = 0; first < page.count; first += kStripRows) {
        const int n = strip_rows(first, page.count);
        StripArray<i32> cells;
        StripArray<double> fraction[3];
        Lookahead ahead = page.lookahead(first);
        leases_.add(worker, task.tile, recipe_.layout, stencil_grid(recipe_.map),
                    {payload, first, n, format_->read(page, first, n, cells, fraction), nullptr, ahead}, fraction);
      }
    });
    leases_.release(worker);
  }

  /// Adds the waiting rows of as many tiles as `growth_limit` allows.
  void drain(i64 growth_limit) {
    if (buckets_.bytes() > 0) {
      leases_.release_all();
      const std::vector<Buckets::Task> tasks = this->tasks();
      const bool all = growth_limit == kNoLimit;
      run_tasks_by_range(context_.space, "scatter::exact::drain", context_.workers, std::ssize(tasks),
                         [&](int worker, i64 index) {
                           const Buckets::Task& task = tasks[static_cast<std::size_t>(index)];
                           if (!may_grow(growth_limit, buckets_.bytes_of(task))) return;
                           add_waiting_rows(worker, task);
                           if (!all) buckets_.discard(worker, task);
                         });
      drained_ = true;
      have_planes_ = have_planes_ || (all && plan_.growth_limit == kNoLimit && plan_.any_terms_fit);
      undrained_bytes_ = all ? 0 : buckets_.bytes();
    }
    if (undrained_bytes_ == 0) buckets_.clear();
  }

  Context context_;
  Recipe recipe_;
  Tiling tiling_;
  SumsPlan plan_;
  std::vector<int> origins_;
  TileStore store_;
  TileLeases leases_;
  ThreadTables tables_;
  Buckets buckets_;
  std::optional<RecordFormat> format_;
  Buffer output_;
  i64 rows_seen_ = 0;
  /// The most planes that a sample has reached.
  int planes_seen_ = 0;
  /// The records of this round and of all rows after it, and the pages that the last drain left.
  i64 bytes_to_come_ = 0, undrained_bytes_ = 0;
  bool origins_informed_ = false, output_ready_ = false, used_tables_ = false, drained_ = false;
  /// Whether the tiles have their planes, and room for more.
  bool have_planes_ = false;
};

std::unique_ptr<Engine> make(const Context& context, const Recipe& recipe) {
  return std::make_unique<CpuSums>(context, recipe);
}

}  // namespace

const StrategyEntry kCpuSums{make, no_obstacle, bytes_for_sums};

}  // namespace scatter
