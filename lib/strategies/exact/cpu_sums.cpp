// Exact sums for a CPU. A batch that lies in one tile is added at once; other rows wait in buckets until
// enough have come. A tile is rounded and its planes reused as soon as no row can reach it any more.
#include <bit>
#include <optional>
#include <utility>

#include "strategies/exact/lane_table.hpp"
#include "strategies/exact/records.hpp"
#include "strategies/exact/tile_kernels.hpp"
#include "strategies/exact/tile_pieces.hpp"

namespace scatter {
namespace {

/// Limbs in a tile, so that it stays in a second-level cache beside the rows that stream through.
constexpr i64 kTileLimbs = 32 * kKiB;
/// Each bucket has a cache line open, and these should stay cached too.
constexpr i64 kMostTiles = 4096;
constexpr i64 kLeastWaitingBytes = 16 * kMiB;

Tiling tiling_for(const Schedule& schedule, const Recipe& recipe) {
  const Source& source = recipe.source;
  const i64 limbs = std::min(usual_planes(recipe), 2 * source.layout.channels);
  // While the threads' copies fit in the last cache, they are cheaper than buckets.
  const i64 copy_limbs =
      source.spreads() ? 256 * kKiB : std::clamp(2400 * kKiB / schedule.workers, 256 * kKiB, 1200 * kKiB);
  if (source.layout.slots * std::max<i64>(limbs, source.spreads() ? 1 : 2) <= copy_limbs)
    return make_tiling(source, kMaxCells);
  const i64 capacity = std::max<i64>((source.spreads() ? 2 : 1) * kTileLimbs / limbs, 512);
  return make_tiling(source, capacity, 32, std::max(kMostTiles, source.layout.slots >> 20));
}

/// The most lanes of a LaneTable, or 0 where it cannot serve.
int table_lanes(const Recipe& recipe) {
  const int channels = recipe.source.layout.channels;
  const bool serves = !recipe.source.spreads() && channels <= LaneTable::kMostChannels && usual_planes(recipe) > 1;
  return serves ? LaneTable::lanes_for(std::min(2 * channels, usual_planes(recipe))) : 0;
}

i64 rows_per_round(int workers, i64 record_bytes) {
  return workers * std::max<i64>(kMiB / record_bytes / kBatch, 1) * kBatch;
}

class CpuSums final : public Engine {
 public:
  CpuSums(Context context, const Recipe& recipe)
      : context_(std::move(context)),
        recipe_(recipe),
        tiling_(tiling_for(context_, recipe)),
        store_(context_, tiling_),
        buckets_(context_, tiling_.tiles, RecordFormat::most_bytes(recipe.source)),
        hands_(static_cast<std::size_t>(context_.workers)),
        tables_(hands_.size()) {}

  void start_from(const Source& slots) override {
    prepare(slots);
    // These rows are in order, and one batch must not span two tiles.
    const i64 size = tiling_.axes[2].size;
    for (i64 first = 0; first < slots.rows;) {
      const i64 count =
          std::min(slots.rows - first, size - wrapped(slots.slot_of_first_row + first - slots.first_slot, size));
      add_round(slots.slice(first, count), true);
      first += count;
    }
  }

  void add(const Source& rows, std::byte* /*previous*/) override {
    prepare(rows);
    rows_seen_ += rows.rows;
    if (tiling_.tiles == 1) {
      // A table must save more than it costs to empty.
      if (lanes_ == 0 && rows_seen_ > 4 * context_.workers * tiling_.cells) open_tables();
      return add_round(rows, true);
    }
    if (!format_ || !format_->suits(rows)) {
      drain();
      format_.emplace(rows);
      buckets_.set_record_bytes(format_->bytes());
    }
    const i64 step = rows_per_round(context_.workers, format_->bytes());
    for (i64 first = 0; first < rows.rows; first += step) {
      // Sparse or very wide sums take less room as rows, and are only summed tile by tile at the end.
      const i64 room = context_.ledger->available() - std::max<i64>(store_bytes_ - store_.held_bytes(), 0);
      const i64 waiting = buckets_.rows() * format_->bytes();
      const bool cramped =
          room + buckets_.held_bytes() - waiting < 4 * step * format_->bytes() + waiting / 8 + slack_bytes();
      if (room >= 0 && (cramped || waiting >= std::max(store_bytes_, std::min(kLeastWaitingBytes * context_.workers,
                                                                              4 * store_bytes_))))
        drain();
      add_round(rows.slice(first, std::min(step, rows.rows - first)),
                room >= 0 && rows_seen_ * format_->bytes() >= store_bytes_);
    }
  }

  std::shared_ptr<std::byte> finish() override {
    reserve_output();
    empty_hands();
    std::atomic<bool> fits = true;
    if (tiling_.tiles == 1) {
      store_.settle(0, 0);
      TileSums sums = store_.borrow(0);
      sums.resize(static_cast<std::size_t>(recipe_.source.layout.channels));
      const int parts = context_.workers_for(tiling_.cells / 8);
      run_workers(context_.space, "scatter::exact::round", parts, [&](int part) {
        if (!round_cells(sums, 0, part, parts)) fits = false;
      });
    } else {
      std::vector<Buckets::Task> tasks = buckets_.tasks(true);
      // Four layers advance together, so that most tiles meet their neighbours while these are still cached.
      const auto turn = [&](const Buckets::Task& task) {
        const TileIndex index = tiling_.index_of(task.tile);
        return std::array{index.along[0] / 4, index.along[1], task.tile};
      };
      if (tiling_.axes[0].count > 1)
        std::sort(tasks.begin(), tasks.end(), [&](const auto& a, const auto& b) { return turn(a) < turn(b); });
      std::vector<std::atomic<int>> open_tasks(static_cast<std::size_t>(tiling_.tiles)),
          open_neighbours(open_tasks.size());
      const auto count = [](auto& counters, i64 tile) -> std::atomic<int>& {
        return counters[static_cast<std::size_t>(tile)];
      };
      for (const Buckets::Task& task : tasks) {
        if (count(open_tasks, task.tile)++ == 0)
          store_.for_each_neighbour(task.tile, [&](i64 tile) { ++count(open_neighbours, tile); });
      }
      run_tasks(context_.space, "scatter::exact::finish", context_.workers, std::ssize(tasks),
                [&](int worker, i64 index) {
                  const Buckets::Task& task = tasks[static_cast<std::size_t>(index)];
                  add_waiting_rows(worker, task);
                  if (--count(open_tasks, task.tile) > 0) return;
                  store_.settle(worker, task.tile);
                  store_.for_each_neighbour(task.tile, [&](i64 tile) {
                    if (--count(open_neighbours, tile) == 0 && !round_tile(worker, tile)) fits = false;
                  });
                });
    }
    reset();
    if (!fits) throw_overflow(recipe_.type);
    return output_.share();
  }

  void reset() override {
    for (Hand& hand : hands_) hand = {};
    for (LaneTable& table : tables_) table.clear();
    lanes_ = 0;
    buckets_.clear();
    store_.clear();
    rows_seen_ = 0;
    output_ready_ = false;
  }

  void save(const PieceSink& sink) override {
    empty_hands();
    drain();
    run_tasks(context_.space, "scatter::exact::settle", context_.workers, tiling_.tiles,
              [&](int worker, i64 tile) { store_.settle(worker, tile); });
    save_tiles(store_, tiling_, origins_, sink);
  }

  void load(const Piece& piece) override {
    const int origin = origin_of_piece(piece);
    if (origins_.empty())
      origins_.assign(static_cast<std::size_t>(recipe_.source.layout.channels),
                      is_float(recipe_.type) ? origin : kIntegerOrigin);
    load_into_tiles(store_, tiling_, origins_, piece);
  }

  [[nodiscard]] std::string variant() const override {
    return tiling_.tiles == 1 ? "limbs, a copy for each thread"
                              : "limbs in " + std::to_string(tiling_.tiles) + " cache tiles";
  }

 private:
  /// The tile that a worker has borrowed.
  struct alignas(128) Hand {
    i64 tile = 0;
    TileSums sums;
  };

  [[nodiscard]] i64 slack_bytes() const {
    return buckets_.rows() > 0
               ? 0
               : Buckets::slack_bytes(context_.workers, tiling_.tiles, format_->bytes(), rows_seen_) / 2;
  }

  void open_tables() {
    lanes_ = table_lanes(recipe_);
    for (LaneTable& table : tables_) table.reserve(context_, store_.writer(0).cells(), lanes_);
  }

  /// Early, so that the ledger knows of it. Its pages stay untouched until the end.
  void reserve_output() {
    if (!output_ready_) context_.reserve<std::byte>(output_, "the result", recipe_.output_bytes());
    output_ready_ = true;
  }

  void prepare(const Source& rows) {
    context_.space.fence();
    Source all_channels = rows;
    all_channels.layout = recipe_.source.layout;
    if (origins_.empty()) origins_ = choose_origins(context_, recipe_, all_channels);
    if (tiling_.tiles == 1) return;
    reserve_output();
    i64 planes = 0;
    for (const u64 reached :
         planes_reached(context_, all_channels.slice(0, std::min<i64>(rows.rows, kBatch)), origins_))
      planes += std::popcount(reached & kFinitePlanes);
    store_bytes_ = std::max(rows_seen_ > 0 ? store_bytes_ : 0, planes * tiling_.tiles * tiling_.cells * 8);
  }

  void add_to_tile(int worker, TileSums& sums, const Layout& layout, const TileRows& rows,
                   const Lanes<double>* fraction) {
    const Grid& grid = recipe_.source.grid;
    const PlaneWriter writer = store_.writer(worker);
    open_channels(sums, origins_);
    Shares shares;
    if (grid.width > 1) stencil_shares(grid, fraction, rows.n, shares);
    for (int c = 0; c < layout.channels; ++c) {
      Planes& planes = sums[static_cast<std::size_t>(c)];
      if (grid.width > 1)
        add_stencils(writer, rows, layout.channel(c), grid, tiling_, shares, planes);
      else
        add_slots(writer, rows, layout.channel(c), planes);
    }
  }

  /// The tile that all rows of a batch share, or -1.
  [[nodiscard]] i64 common_tile(const i32* tile, int n) const {
    if (tiling_.tiles == 1) return 0;
    const auto none = static_cast<i32>(tiling_.tiles);
    const i32* some = std::find_if(tile, tile + n - 1, [=](i32 number) { return number != none; });
    const i32 first = *some == none ? 0 : *some;
    if (tile[n - 1] != first && tile[n - 1] != none) return -1;
    return sum_lanes(n, [=](int i) { return static_cast<i64>((tile[i] == first) | (tile[i] == none)); }) == n ? first
                                                                                                              : -1;
  }

  void add_round(const Source& rows, bool directly) {
    const Payload payload(rows);
    for_each_batch(context_, "scatter::exact::add", rows.rows, [&](int worker, i64 first, int n) {
      Lookahead ahead(rows, first + 2 * kBatch);
      TilePlaces places;
      Stencils stencils;
      Slots slots;
      if (rows.spreads()) {
        locate_stencils(rows, worker, first, n, stencils);
        place_in_tiles(tiling_, stencils, n, places);
        slots.partial = stencils.selection.partial;
        const i64* keep = stencils.selection.keep;
        if (slots.partial) fill_lanes<i64>(slots.buffer, n, [=](int i) { return ~keep[i]; });
        slots.slot = slots.buffer;
      } else {
        locate_slots(rows, worker, first, n, slots);
        place_in_tiles(tiling_, slots, n, places);
      }
      const i64 tile = directly ? common_tile(places.tile, n) : -1;
      if (tile < 0) return format_->write(buckets_, worker, rows, first, n, places, stencils.fraction, ahead);
      Hand& hand = hands_[static_cast<std::size_t>(worker)];
      if (hand.tile != tile || hand.sums.empty()) {
        store_.give_back(worker, hand.tile, std::move(hand.sums));
        hand = {tile, store_.borrow(tile)};
      }
      const TileRows batch{payload, first, n, places.cell, slots.partial ? slots.slot : nullptr, ahead};
      open_channels(hand.sums, origins_);
      if (lanes_ > 0)
        tables_[static_cast<std::size_t>(worker)].add(store_.writer(worker), batch, rows.layout, hand.sums);
      else
        add_to_tile(worker, hand.sums, rows.layout, batch, stencils.fraction);
    });
  }

  void add_waiting_rows(int worker, const Buckets::Task& task) {
    TileSums sums = store_.borrow(task.tile);
    store_.warm(sums);
    buckets_.for_each_page(task, [&](const Page& page) {
      const Payload payload = format_->payload_in(page);
      for (i64 first = 0; first < page.count; first += kBatch) {
        const int n = batch_rows(first, page.count);
        Lanes<i32> cells;
        Lanes<double> fraction[3];
        Lookahead ahead = page.lookahead(first);
        add_to_tile(worker, sums, recipe_.source.layout,
                    {payload, first, n, format_->read(page, first, n, cells, fraction), nullptr, ahead}, fraction);
      }
    });
    store_.give_back(worker, task.tile, std::move(sums));
  }

  void drain() {
    if (buckets_.rows() == 0) return;
    empty_hands();
    const std::vector<Buckets::Task> tasks = buckets_.tasks(true);
    run_tasks(context_.space, "scatter::exact::drain", context_.workers, std::ssize(tasks),
              [&](int worker, i64 index) { add_waiting_rows(worker, tasks[static_cast<std::size_t>(index)]); });
    buckets_.clear();
  }

  void empty_hands() {
    int busy = context_.workers;
    while (busy > 1 && hands_[static_cast<std::size_t>(busy - 1)].sums.empty()) --busy;
    run_workers(context_.space, "scatter::exact::join", busy, [&](int worker) {
      Hand& hand = hands_[static_cast<std::size_t>(worker)];
      tables_[static_cast<std::size_t>(worker)].flush(store_.writer(worker), hand.sums);
      store_.give_back(worker, hand.tile, std::exchange(hand.sums, {}));
    });
  }

  /// Rounds every `parts`-th batch of a tile's cells. False if an integer overflows.
  bool round_cells(const TileSums& sums, i64 tile, int part, int parts) {
    bool fits = true;
    with_type(recipe_.type, [&]<class T>(T) {
      int turn = 0;
      store_.for_each_run(tile, [&](i64 cell, i64 slot, i64 count) {
        for (i64 done = 0; done < count; done += kBatch, turn = turn + 1 < parts ? turn + 1 : 0) {
          if (turn == part)
            fits = write_sums(recipe_.source.layout, recipe_.moments, sums.data(), cell + done, batch_rows(done, count),
                              slot + done, output_.data<T>()) &&
                   fits;
        }
      });
    });
    return fits;
  }

  bool round_tile(int worker, i64 tile) {
    TileSums sums = store_.borrow(tile);
    sums.resize(static_cast<std::size_t>(recipe_.source.layout.channels));
    const bool fits = round_cells(sums, tile, 0, 1);
    store_.writer(worker).discard(sums);
    return fits;
  }

  Context context_;
  Recipe recipe_;
  Tiling tiling_;
  TileStore store_;
  Buckets buckets_;
  std::vector<Hand> hands_;
  std::vector<LaneTable> tables_;
  int lanes_ = 0;
  std::vector<int> origins_;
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

i64 cpu_sums_bytes(const Schedule& schedule, const Recipe& recipe, i64 rows) {
  const Tiling tiling = tiling_for(schedule, recipe);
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
  return in_hand + std::min(tiling.tiles * tile_bytes + waiting(round),
                            layers * tile_bytes + waiting(std::min(rows, i64{1} << 44)));
}

}  // namespace scatter
