// Ops other than sums, for `exact` on a CPU. Each slot sees its rows in order: rows go to buckets by
// tile, and one worker applies each tile's. Small outputs take shorter ways to the same bits.
#include <utility>

#include "strategies/exact/buckets.hpp"
#include "strategies/exact/sums.hpp"
#include "strategies/in_place.hpp"

namespace scatter {
namespace {

constexpr i64 kCachedCells = 128 * kKiB;
constexpr i64 kRoundBytesPerWorker = 4 * kMiB;
/// A record is its slot in the tile, its values, weight and operand, and its row if `previous` needs it.
constexpr i64 kValuesAt = 4;

i64 largest_record(const Recipe& recipe) { return 8 + i64{8} * (2 * recipe.source.layout.channels + 1); }

Tiling tiling_for(const Schedule& schedule, const Recipe& recipe) {
  const i64 slots = recipe.source.layout.slots;
  return make_tiling(recipe.source, std::max<i64>(slots / (i64{16} * schedule.workers), 8), 1,
                     std::max<i64>(4096, slots >> 30));
}

/// Whether workers can each keep a copy of the output, to be combined at the end.
bool copies_suit(const Recipe& recipe) {
  return ignores_order(recipe.op, recipe.type) && !recipe.previous && recipe.source.layout.cells() <= kCachedCells;
}

/// The output, seen from a tile that starts at `start`.
struct FromSlot : WholeOutput {
  i64 start = 0;
  [[nodiscard]] SCATTER_INLINE i64 first_slot() const { return -start; }
};

template <class T>
class CpuUpdates final : public InPlaceEngine {
 public:
  CpuUpdates(const Context& context, const Recipe& recipe)
      : InPlaceEngine(context, recipe),
        tiling_(tiling_for(context, recipe)),
        buckets_(context, tiling_.tiles, largest_record(recipe)) {}

  void add(const Source& rows, std::byte* previous) override {
    context_.space.fence();
    T* const output = cells<T>();
    T* const seen = reinterpret_cast<T*>(previous);
    const i64 count = rows.layout.cells();
    const int workers = context_.workers_for(rows.rows);
    if (workers > 1 && copies_suit(recipe_)) {
      if (!has_copies_)
        fill(context_, context_.template reserve<T>(copies_, "copies of the result", context_.workers * stride()),
             context_.workers * stride(), identity_of<T>(recipe_.op));
      has_copies_ = true;
      for_each_batch(context_, "scatter::exact::copies", rows.rows, [&](int worker, i64 first, int n) {
        apply(rows, 0, worker, first, n, copies_.data<T>() + worker * stride(), nullptr);
      });
    } else if (workers == 1 || (workers <= 2 && count <= kCachedCells * 8)) {
      // Buckets would cost more than a second thread gains.
      for (i64 first = 0; first < rows.rows; first += kBatch)
        apply(rows, 0, 0, first, batch_rows(first, rows.rows), output, seen);
    } else {
      const i64 step = workers * kRoundBytesPerWorker / largest_record(recipe_);
      for (i64 first = 0; first < rows.rows; first += step) {
        add_by_tile(rows.slice(first, std::min(step, rows.rows - first)), output,
                    seen != nullptr ? seen + first * rows.layout.channels : nullptr);
      }
    }
  }

  void reset() override {
    InPlaceEngine::reset();
    has_copies_ = false;
  }

  [[nodiscard]] std::string variant() const override {
    return copies_suit(recipe_) ? "a copy for each thread" : "row order within each tile";
  }

 private:
  /// From one worker's copy to the next, a cache line apart.
  [[nodiscard]] i64 stride() const { return recipe_.source.layout.cells() + 32; }

  void apply(const Source& rows, i64 start, int lane, i64 first, int n, T* output, T* previous) const {
    const Flag overflow = overflow_;
    for_each_slot_term<T>(recipe_.op, rows, FromSlot{{}, start}, lane, first, n,
                          [=](auto definition, i64 cell, T value, T operand, i64 number) {
                            const T before = output[cell];
                            if (previous != nullptr) previous[number] = canonical(before);
                            const T after = output[cell] = definition.apply(before, value, operand);
                            if (definition.overflowed(after, before, value, operand)) overflow.raise();
                          });
  }

  void add_by_tile(const Source& rows, T* output, T* previous) {
    const i64 weights_at = kValuesAt + record_bytes_of(rows.values),
              operand_at = weights_at + record_bytes_of(rows.weights);
    const i64 row_at = operand_at + record_bytes_of(rows.operand);
    buckets_.clear();
    buckets_.set_record_bytes(row_at + (previous != nullptr ? 4 : 0));
    for_each_batch(context_, "scatter::exact::partition", rows.rows, [&](int worker, i64 first, int n) {
      Lookahead ahead(rows, first + 2 * kBatch);
      Slots slots;
      TilePlaces places;
      RecordPlaces records;
      Lanes<i32> numbers;
      locate_slots(rows, worker, first, n, slots);
      place_in_tiles(tiling_, slots.slot, n, places);
      buckets_.append(worker, places.tile, n, places.cell, kValuesAt, rows.values.slice(first, n), records, ahead);
      fill_lanes<i32>(numbers, n, [=](int i) { return static_cast<i32>(first) + i; });
      if (previous != nullptr) records.put<i32>(row_at, numbers, n);
      records.put(weights_at, rows.weights, first, n);
      records.put(operand_at, rows.operand, first, n);
    });

    const std::vector<Buckets::Task> tasks = buckets_.tasks(false);
    const int channels = rows.layout.channels;
    run_tasks(context_.space, "scatter::exact::apply", context_.workers, std::ssize(tasks), [&](int, i64 tile) {
      Source waiting;
      waiting.layout = rows.layout;
      waiting.all_slots = rows.layout.slots;
      waiting.negate = rows.negate;
      std::vector<T> seen;
      buckets_.for_each_page(tasks[static_cast<std::size_t>(tile)], [&](const Page& page) {
        waiting.keys[0] = page.field<i32>(0);
        waiting.weights = page.field(weights_at, rows.weights);
        waiting.values = page.field(kValuesAt, rows.values);
        waiting.operand = page.field(operand_at, rows.operand);
        if (previous != nullptr) seen.resize(static_cast<std::size_t>(page.count * channels));
        for (i64 first = 0; first < page.count; first += kBatch) {
          apply(waiting, tile * tiling_.axes[2].size, kUncounted, first, batch_rows(first, page.count), output,
                previous != nullptr ? seen.data() : nullptr);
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
    for_each_index(context_, "scatter::exact::combine", recipe_.source.layout.cells(), [&](i64 cell) {
      for (int worker = 0; worker < context_.workers; ++worker)
        output[cell] = apply_op(recipe_.op, output[cell], copies_.data<T>()[worker * stride() + cell]);
    });
  }

  Tiling tiling_;
  Buckets buckets_;
  Buffer copies_;
  bool has_copies_ = false;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_updates(const Context& context, const Recipe& recipe) {
  return make_typed<CpuUpdates>(context, recipe);
}

i64 cpu_updates_bytes(const Schedule& schedule, const Recipe& recipe, i64 batch) {
  if (copies_suit(recipe)) return schedule.workers * (recipe.output_bytes() + 256);
  const i64 record = largest_record(recipe), rows = std::min(batch, schedule.workers * kRoundBytesPerWorker / record);
  return 2 * rows * record + Buckets::slack_bytes(schedule.workers, tiling_for(schedule, recipe).tiles, record, rows);
}

}  // namespace scatter
