// Ops other than sums, for `exact` on a CPU. Each slot sees its rows in order: rows go to buckets by
// tile, and one worker applies each tile's. Small outputs take shorter ways to the same bits.
#include "mapping/updates.hpp"

#include <utility>

#include "strategies/exact/cpu/buckets/buckets.hpp"
#include "strategies/exact/cpu/plan.hpp"
#include "strategies/exact/sums.hpp"
#include "strategies/in_place.hpp"

namespace scatter {
namespace {

/// A record is its slot in the tile, its values, weight and operand, and its row if `previous` needs it.
constexpr i64 kValuesAt = 4;

template <class T>
class CpuUpdates final : public InPlaceEngine {
  using Path = UpdatesPlan::Path;

 public:
  CpuUpdates(const Context& context, const Recipe& recipe)
      : InPlaceEngine(context, recipe),
        plan_(plan_updates(context, recipe, 0)),
        buckets_(context, plan_.tiling.tiles, plan_.record_bytes) {}

  void add(const Batch& rows, std::byte* previous) override {
    context_.space.fence();
    T* const output = cells<T>();
    T* const seen = reinterpret_cast<T*>(previous);
    plan_ = plan_updates(context_, recipe_, rows.rows);
    // Under a limit, copies and buckets might not fit together.
    if (has_copies_) plan_.path = Path::copies;
    if (plan_.path == Path::copies && buckets_.held_bytes() + plan_.need > recipe_.memory && buckets_.held_bytes() > 0)
      plan_.path = Path::buckets;
    most_parallel_ = std::max(most_parallel_, plan_.path);
    if (plan_.path == Path::copies) {
      if (!std::exchange(has_copies_, true))
        fill(context_, context_.template reserve<T>(copies_, "copies of the result", context_.workers * stride()),
             context_.workers * stride(), identity_of<T>(recipe_.op));
      for_each_strip(context_, "scatter::exact::copies", rows.rows, [&](Strip strip) {
        apply(recipe_.map, 0, rows, strip, copies_.data<T>() + strip.counter_set * stride(), nullptr);
      });
    } else if (plan_.path == Path::one_thread) {
      for (i64 first = 0; first < rows.rows; first += kStripRows)
        apply(recipe_.map, 0, rows, {first, strip_rows(first, rows.rows)}, output, seen);
    } else {
      buckets_.limit_slabs(plan_.slab_bytes);
      for (i64 first = 0; first < rows.rows; first += plan_.round_rows) {
        add_by_tile(rows.slice(first, std::min(plan_.round_rows, rows.rows - first)), output,
                    seen != nullptr ? seen + first * recipe_.layout.channels : nullptr);
      }
    }
  }

  void reset() override {
    InPlaceEngine::reset();
    has_copies_ = false;
  }

  [[nodiscard]] std::string variant() const override {
    if (most_parallel_ == Path::one_thread) return "row order on one thread";
    return most_parallel_ == Path::copies ? "a copy for each thread" : "row order within each tile";
  }

 private:
  /// From one worker's copy to the next, a cache line apart.
  [[nodiscard]] i64 stride() const { return recipe_.layout.cells() + 32; }

  void apply(const Map& map, i64 start, const Batch& rows, const Strip& strip, T* output, T* previous) const {
    const Flag overflow = overflow_;
    for_each_term<T>(recipe_.op, AnySlotMap{&map}, recipe_.layout, WholeOutput{start}, rows, strip,
                     [=](auto definition, i64 cell, T value, T operand, i64 number) {
                       const T before = output[cell];
                       if (previous != nullptr) previous[number] = canonical(before);
                       const T after = output[cell] = definition.apply(before, value, operand);
                       if (definition.overflowed(after, before, value, operand)) overflow.raise();
                     });
  }

  void add_by_tile(const Batch& rows, T* output, T* previous) {
    const Payload& payload = rows.payload;
    const i64 weights_at = kValuesAt + record_bytes_of(payload.values),
              operand_at = weights_at + record_bytes_of(payload.weights);
    const i64 row_at = operand_at + record_bytes_of(payload.operand);
    buckets_.clear();
    buckets_.set_record_bytes(row_at + (previous != nullptr ? 4 : 0));
    for_each_strip(context_, "scatter::exact::partition", rows.rows, [&](Strip strip) {
      const auto [first, n, worker] = strip;
      Lookahead ahead(rows, first + 2 * kStripRows);
      Slots slots;
      TilePlaces places;
      RecordPlaces records;
      StripArray<i32> numbers;
      locate(AnySlotMap{&recipe_.map}, rows, strip, slots);
      place_in_tiles(plan_.tiling, slots, n, places);
      buckets_.append(worker, places.tile, n, places.cell, kValuesAt, payload.values.slice(first, n), records, ahead);
      fill_strip<i32>(numbers, n, [row = static_cast<i32>(first)](int i) { return row + i; });
      if (previous != nullptr) records.put<i32>(row_at, numbers, n);
      records.put(weights_at, payload.weights, first, n);
      records.put(operand_at, payload.operand, first, n);
    });

    const std::vector<Buckets::Task> tasks = buckets_.tasks();
    const int channels = recipe_.layout.channels;
    const Map cells_of_tile = IndexMap{{kMaxCells, 0, kMaxCells}};
    run_tasks_by_range(
        context_.space, "scatter::exact::apply", context_.workers, std::ssize(tasks), [&](int, i64 tile) {
          Batch waiting{.key_count = 1, .payload = payload};
          std::vector<T> seen;
          buckets_.for_each_page(tasks[static_cast<std::size_t>(tile)], [&](const Page& page) {
            waiting.keys[0] = page.field<i32>(0);
            waiting.payload.weights = page.field(weights_at, payload.weights);
            waiting.payload.values = page.field(kValuesAt, payload.values);
            waiting.payload.operand = page.field(operand_at, payload.operand);
            if (previous != nullptr) seen.resize(static_cast<std::size_t>(page.count * channels));
            for (i64 first = 0; first < page.count; first += kStripRows) {
              apply(cells_of_tile, tile * plan_.tiling.axes[2].size, waiting, {first, strip_rows(first, page.count)},
                    output, previous != nullptr ? seen.data() : nullptr);
            }
            for (i64 i = 0; i < page.count && previous != nullptr; ++i) {
              const i64 row = read_unaligned<i32>(page.records + i * page.record_bytes + row_at);
              for (int c = 0; c < channels; ++c)
                previous[row * channels + c] = seen[static_cast<std::size_t>(i * channels + c)];
            }
          });
        });
  }

  void gather() override {
    if (!std::exchange(has_copies_, false)) return;
    T* const output = cells<T>();
    // Each worker joins a range of cells. Tasks are short, since each cell has many copies.
    const i64 cells = recipe_.layout.cells();
    run_tasks(context_.space, "scatter::exact::combine", context_.workers_for(cells * context_.workers),
              ceil_div(cells, kStripRows), [&](int /*worker*/, i64 task) {
                with_op<T>(recipe_.op, [&](auto definition) {
                  for (int worker = 0; worker < context_.workers; ++worker) {
                    const T* const copy = copies_.data<T>() + worker * stride();
                    for (i64 cell = task * kStripRows, end = std::min(cell + kStripRows, cells); cell < end; ++cell)
                      output[cell] = definition.apply(output[cell], copy[cell], T{});
                  }
                });
              });
  }

  UpdatesPlan plan_;
  Path most_parallel_ = Path::one_thread;
  Buckets buckets_;
  Buffer copies_;
  bool has_copies_ = false;
};

i64 extra_bytes(const Schedule& schedule, const Recipe& recipe, const Demand& demand) {
  Recipe without_spare = recipe;
  without_spare.memory = 0;
  return plan_updates(schedule, without_spare, demand.batch_rows).need;
}

}  // namespace

const StrategyEntry kCpuUpdates{make_typed<CpuUpdates>, no_obstacle, extra_bytes};

}  // namespace scatter
