// Where rows go when each has one slot: by index, by bin or by nearest grid point.
#pragma once

#include "arithmetic/limbs.hpp"
#include "mapping/bins.hpp"
#include "mapping/stencils.hpp"

namespace scatter {

/// The slots of a batch, counted from the first owned one. A row that takes no part has -1.
struct Slots {
  const i64* slot = nullptr;
  bool partial = false;
  Lanes<i64> buffer;
};

SCATTER_INLINE const i64* locate_indices(const Source& source, int lane, i64 first, int n, Selection& selection,
                                         i64* buffer) {
  const i64* index = load<i64>(source.keys[0], 0, first, n, buffer);
  const i64 size = source.all_slots;
  const auto in_range = [=](int i) { return static_cast<u64>(index[i]) < static_cast<u64>(size); };
  const u64 largest = vectorised([=] {
    u64 most = 0;
    for (int i = 0; i < n; ++i) most = greater(most, static_cast<u64>(index[i]));
    return most;
  });
  if (largest < static_cast<u64>(size)) return index;
  if (source.out_of_range == OutOfRange::wrap) {
    const bool is_unsigned = source.keys[0].type == Type::uint64;
    for (int i = 0; i < n; ++i) {
      buffer[i] =
          is_unsigned ? static_cast<i64>(static_cast<u64>(index[i]) % static_cast<u64>(size)) : wrapped(index[i], size);
    }
    return buffer;
  }
  for (int i = 0; i < n && source.out_of_range == OutOfRange::error; ++i) {
    if (selection.has(i) && !in_range(i)) source.tally.reject(lane, first + i, 0);
  }
  source.tally.count(lane, kOutsideCounter, selection.require(n, in_range));
  return index;
}

/// Counts from the first owned slot, and marks the rows that take no part.
SCATTER_INLINE void keep_owned(const Source& source, const i64* slot, i64 start, int n, Selection& selection,
                               Slots& slots) {
  const auto owned = static_cast<u64>(source.layout.slots);
  const auto relative = [=](int i) { return static_cast<u64>(slot[i]) - static_cast<u64>(start); };
  if (source.layout.slots != source.all_slots) selection.require(n, [=](int i) { return relative(i) < owned; });
  slots.partial = selection.partial;
  slots.slot = selection.partial ? slots.buffer.lane : slot;
  const i64* keep = selection.keep;
  if (selection.partial)
    fill_lanes<i64>(slots.buffer, n, [=](int i) { return static_cast<i64>(relative(i)) | ~keep[i]; });
}

template <int = 0>
KOKKOS_FUNCTION void locate_slots(const Source& source, int lane, i64 first, int n, Slots& slots) {
  if (source.mapping == Mapping::grid) {
    Stencils points;
    locate_stencils(source, lane, first, n, points);
    const double *x = points.anchor[0], *y = points.anchor[1], *z = points.anchor[2];
    const auto ny = static_cast<double>(source.grid.axes[1].owned), nz = static_cast<double>(source.grid.axes[2].owned);
    fill_lanes<i64>(slots.buffer, n, [=](int i) { return nearest_integer((x[i] * ny + y[i]) * nz + z[i]); });
    keep_owned(source, slots.buffer, 0, n, points.selection, slots);
    return;
  }
  Selection selection;
  select_rows(source, lane, first, n, selection);
  const i64* slot = slots.buffer;
  if (source.mapping == Mapping::index) {
    slot = locate_indices(source, lane, first, n, selection, slots.buffer);
  } else if (source.mapping == Mapping::bins) {
    locate_bins(source, lane, first, n, selection, slots.buffer);
  } else {
    const i64 start = source.slot_of_first_row + first;
    fill_lanes<i64>(slots.buffer, n, [=](int i) { return start + i; });
  }
  if (source.check_values)
    reject_misfits(source, source.values, source.value_range, RowError::kValues, lane, first, n, selection);
  if (source.check_operand)
    reject_misfits(source, source.operand, source.operand_range, RowError::kOperand, lane, first, n, selection);
  keep_owned(source, slot, source.first_slot, n, selection, slots);
}
SCATTER_COMPILED_ONCE(void locate_slots<>(const Source&, int, i64, int, Slots&));

}  // namespace scatter
