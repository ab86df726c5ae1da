// `sort`: a stable sort of the terms by cell, then one thread for each run. A run starts from its
// cell's value, so the bits are those of a serial loop however the rows are cut into batches.
#include "mapping/updates.hpp"
#include "strategies/in_place.hpp"
#include "strategies/key_sorter.hpp"

namespace scatter {
namespace {

/// The bits of a key that number its term.
constexpr int kTermBits = kOnGpu ? 24 : 21;

i64 terms_per_row(const Recipe& recipe) { return i64{recipe.layout.channels} * points_per_row(recipe.map); }

/// On a CPU, the terms of one sort fill the shared cache, at 32 bytes each.
i64 rows_per_sort(const Schedule& schedule, const Recipe& recipe) {
  const i64 terms = std::min(i64{1} << kTermBits, kOnGpu ? kNoLimit : schedule.machine.shared_cache / 32);
  return std::max<i64>(terms / terms_per_row(recipe), 1);
}

template <class T>
struct Terms {
  T* values;
  T* operands;
};

template <class T, class OneMap>
void list_terms(const Context& context, const OneMap& map, const Layout& layout, const Batch& batch, i64 per_row,
                u64* keys, Terms<T> terms) {
  const u64 no_cell = static_cast<u64>(layout.cells()) << kTermBits;
  for_each_strip(
      context, "scatter::sort::terms", batch.rows, KOKKOS_LAMBDA(Strip strip) {
        for (i64 k = strip.first * per_row; k < (strip.first + strip.n) * per_row; ++k) keys[k] = no_cell;
        for_each_term<T>(op::Add{}, map, layout, WholeOutput{}, batch, strip,
                         [=](op::Add, i64 cell, T value, T operand, i64 number) {
                           keys[number] = static_cast<u64>(cell) << kTermBits | static_cast<u64>(number);
                           terms.values[number] = value;
                           if (terms.operands != nullptr) terms.operands[number] = operand;
                         });
      });
}

template <class T>
struct ReduceRuns {
  Op op;
  const u64* keys;
  i64 count;
  Terms<T> terms;
  T* cells;
  u64 cell_count;
  T* previous;
  Flag overflow;

  /// Reduces the runs that start in the strip, wherever they end.
  KOKKOS_FUNCTION void operator()(Strip strip) const {
    const i64 first = strip.first, n = strip.n;
    with_op<T>(op, [&](auto definition) {
      i64 k = first;
      while (k > 0 && k < first + n && keys[k] >> kTermBits == keys[first - 1] >> kTermBits) ++k;
      while (k < first + n && keys[k] >> kTermBits < cell_count) {
        const u64 cell = keys[k] >> kTermBits;
        T x = cells[cell];
        for (; k < count && keys[k] >> kTermBits == cell; ++k) {
          const u64 number = keys[k] & ((u64{1} << kTermBits) - 1);
          if (previous != nullptr) previous[number] = canonical(x);
          const T before = x, value = terms.values[number],
                  operand = terms.operands != nullptr ? terms.operands[number] : T{};
          x = definition.apply(before, value, operand);
          if (definition.overflowed(x, before, value, operand)) overflow.raise();
        }
        cells[cell] = x;
      }
    });
  }
};

template <class T>
class SortEngine final : public InPlaceEngine {
 public:
  using InPlaceEngine::InPlaceEngine;

  void add(const Batch& rows, std::byte* previous) override {
    const i64 step = rows_per_sort(context_, recipe_), all_cells = recipe_.layout.cells(),
              per_row = terms_per_row(recipe_);
    for (i64 first = 0; first < rows.rows; first += step) {
      const Batch part = rows.slice(first, std::min(step, rows.rows - first));
      const i64 count = part.rows * per_row;
      const Terms<T> terms{
          context_.template reserve<T>(values_, "terms to sort", count),
          rows.payload.operand.present() ? context_.template reserve<T>(operands_, "terms to sort", count) : nullptr};
      with_map<T>(recipe_.map, [&](const auto& map) {
        list_terms(context_, map, recipe_.layout, part, per_row, sorter_.keys(context_, count), terms);
      });
      const u64* keys = sorter_.sort(context_, count, kTermBits, bits_for(all_cells));
      T* seen = previous != nullptr ? reinterpret_cast<T*>(previous) + first * recipe_.layout.channels : nullptr;
      for_each_strip(
          context_, "scatter::sort::reduce", count,
          ReduceRuns<T>{recipe_.op, keys, count, terms, cells<T>(), static_cast<u64>(all_cells), seen, overflow_});
    }
  }

  [[nodiscard]] std::string variant() const override {
    return context_.on_device() ? "Kokkos::sort by cell, then a loop over each cell's rows"
                                : "radix sort by cell, then a loop over each cell's rows";
  }

 private:
  KeySorter sorter_;
  Buffer values_, operands_;
};

i64 extra_bytes(const Schedule& schedule, const Recipe& recipe, const Demand& demand) {
  return std::min(demand.batch_rows, rows_per_sort(schedule, recipe)) * terms_per_row(recipe) *
         (KeySorter::kBytesPerKey + i64{2} * size_of(recipe.type));
}

}  // namespace

const StrategyEntry kSort{make_typed<SortEngine>, no_obstacle, extra_bytes};

}  // namespace scatter
