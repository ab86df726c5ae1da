// `sort`: a stable sort of the terms by cell, then one thread for each run. A run starts from its
// cell's value, so the bits are those of a serial loop however the rows are cut into batches.
#include "mapping/points.hpp"
#include "strategies/in_place.hpp"
#include "strategies/key_sorter.hpp"

namespace scatter {
namespace {

/// Terms in one sort: on a CPU, as many as the last cache holds.
constexpr int kTermBits = kOnGpu ? 24 : 20;

i64 terms_per_row(const Source& source) { return i64{source.layout.channels} * source.grid.stencil_points(); }
i64 rows_per_sort(const Source& source) { return (i64{1} << kTermBits) / terms_per_row(source); }

template <class T>
struct Terms {
  T* values;
  T* operands;
};

template <class T>
void list_terms(const Context& context, const Source& source, u64* keys, Terms<T> terms) {
  const i64 per_row = terms_per_row(source);
  const u64 no_cell = static_cast<u64>(source.layout.cells()) << kTermBits;
  for_each_batch(
      context, "scatter::sort::terms", source.rows, KOKKOS_LAMBDA(int lane, i64 first, int n) {
        for (i64 k = first * per_row; k < (first + n) * per_row; ++k) keys[k] = no_cell;
        for_each_term<T>(op::Add{}, source, WholeOutput{}, lane, first, n,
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

  /// Reduces the runs that start in the batch, wherever they end.
  KOKKOS_FUNCTION void operator()(int /*lane*/, i64 first, int n) const {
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

  void add(const Source& rows, std::byte* previous) override {
    const i64 step = rows_per_sort(rows), all_cells = rows.layout.cells();
    for (i64 first = 0; first < rows.rows; first += step) {
      const Source part = rows.slice(first, std::min(step, rows.rows - first));
      const i64 count = part.rows * terms_per_row(rows);
      const Terms<T> terms{
          context_.template reserve<T>(values_, "terms to sort", count),
          rows.operand.present() ? context_.template reserve<T>(operands_, "terms to sort", count) : nullptr};
      list_terms(context_, part, sorter_.keys(context_, count), terms);
      const u64* keys = sorter_.sort(context_, count, kTermBits, bits_for(all_cells));
      T* seen = previous != nullptr ? reinterpret_cast<T*>(previous) + first * rows.layout.channels : nullptr;
      for_each_batch(
          context_, "scatter::sort::reduce", count,
          ReduceRuns<T>{recipe_.op, keys, count, terms, cells<T>(), static_cast<u64>(all_cells), seen, overflow_});
    }
  }

  [[nodiscard]] std::string variant() const override {
    return context_.gpu_schedule ? "Kokkos::sort, then runs" : "radix sort, then runs";
  }

 private:
  KeySorter sorter_;
  Buffer values_, operands_;
};

i64 extra_bytes(const Schedule&, const Recipe& recipe, i64, i64 batch) {
  return std::min(batch, rows_per_sort(recipe.source)) * terms_per_row(recipe.source) *
         (KeySorter::kBytesPerKey + i64{2} * size_of(recipe.type));
}

}  // namespace

const StrategyEntry kSort{make_typed<SortEngine>, no_obstacle, extra_bytes};

}  // namespace scatter
