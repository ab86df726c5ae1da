#include "strategies/quantiles/entries.hpp"

#include "arithmetic/order.hpp"

namespace scatter {
namespace {

static_assert(kStripRows <= Entries::kMost);
constexpr i64 kEntryBytes = 20;

i64 staged_rows(const Schedule& schedule) { return kOnGpu ? i64{1} << 20 : schedule.machine.core_cache / 32; }

/// Where the entries of one component go.
struct EntryArrays {
  i32* place;
  i64* key;
  double* weight;

  [[nodiscard]] SCATTER_INLINE EntryArrays from(i64 first) const {
    return {place + first, key + first, weight != nullptr ? weight + first : nullptr};
  }
};

SCATTER_INLINE void write_entries(const Payload& payload, const Strip& strip, const i64* slot, int component,
                                  int components, const EntryArrays& to) {
  const int n = strip.n;
  StripArray<double> buffer;
  const double* const x = load<double>(payload.values, component, strip.first, n, buffer);
  fill_strip(to.place, n, [=](int i) { return static_cast<i32>(slot[i]) * components + component; });
  fill_strip(to.key, n, [=](int i) { return order_key(x[i]); });
  if (to.weight == nullptr) return;
  const double* const w = load<double>(payload.weights, 0, strip.first, n, buffer);
  const auto is_finite = [=](int i) { return std::fabs(w[i]) <= std::numeric_limits<double>::max(); };
  fill_strip(to.key, n, [=, key = to.key](int i) { return is_finite(i) ? key[i] : kNanKey; });
  fill_strip(to.weight, n, [=](int i) { return (is_finite(i) & (w[i] > 0)) ? w[i] : 0.0; });
}

template <class OneMap>
void stage_entries(const Context& context, const OneMap& map, const Batch& rows, int component, int components,
                   EntryArrays to) {
  for_each_strip(
      context, "scatter::quantiles::entries", rows.rows, KOKKOS_LAMBDA(Strip strip) {
        Slots slots;
        locate(map, rows, strip, slots);
        write_entries(rows.payload, strip, slots.slot, component, components, to.from(strip.first));
      });
}

EntryArrays arrays_in(i64* words, i64 count, bool weighted) {
  return {reinterpret_cast<i32*>(words + 2 * count), words,
          weighted ? reinterpret_cast<double*>(words + count) : nullptr};
}

}  // namespace

Context EntryReader::on_host(Context context) {
  if (kOnGpu) context.workers = host_threads();
  return context;
}

i64 EntryReader::bytes_for(const Schedule& schedule) {
  return schedule.on_device() ? 2 * kEntryBytes * staged_rows(schedule) + 8 : 0;
}

void EntryReader::read(const Context& context, const Map& map, const Batch& rows, int components, bool weighted,
                       const Sink& sink) {
#if !SCATTER_ON_GPU
  if (!context.on_device()) {
    return for_each_strip(context, "scatter::quantiles::entries", rows.rows, [&](Strip strip) {
      Slots slots;
      locate(AnySlotMap{&map}, rows, strip, slots);
      StripArray<i32> place;
      StripArray<i64> key;
      StripArray<double> weights;
      double* const weight = weighted ? weights.items : nullptr;
      for (int c = 0; c < components; ++c) {
        write_entries(rows.payload, strip, slots.slot, c, components, {place, key, weight});
        sink(strip.counter_set, {strip.n, place, key, weight});
      }
    });
  }
#endif
  for (i64 first = 0; first < rows.rows; first += staged_rows(context)) {
    Batch part = rows.slice(first, std::min(staged_rows(context), rows.rows - first));
    const i64 count = part.rows, words = ceil_div(kEntryBytes * count, 8);
    i64* const staged = context.reserve<i64>(staging_, "values on their way to the host", words);
    for (int c = 0; c < components; ++c, part.tally = {}) {
      with_bin_map(map, [&](const auto& one) {
        stage_entries(context, one, part, c, components, arrays_in(staged, count, weighted));
      });
      std::vector<i64> copy = context.download(staged, words);
      run_host_tasks("scatter::quantiles::take", on_host(context).workers, ceil_div(count, Entries::kMost),
                     [&](int worker, i64 task) {
                       const i64 done = task * Entries::kMost;
                       const EntryArrays some = arrays_in(copy.data(), count, weighted).from(done);
                       const auto n = static_cast<int>(std::min<i64>(Entries::kMost, count - done));
                       sink(worker, {n, some.place, some.key, some.weight});
                     });
    }
  }
}

}  // namespace scatter
