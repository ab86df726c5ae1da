// Where the rows of a scatter go.
#pragma once

#include "mapping/slots.hpp"

namespace scatter {

/// An index's remainder, never negative.
SCATTER_INLINE i64 wrapped(i64 index, i64 period) {
  const i64 rest = index % period;
  return rest < 0 ? rest + period : rest;
}

/// A batch without keys holds initial values, and the number of each row is its index.
struct IndexMap : SlotMap {
  template <class T>
  static constexpr bool serves = true;
  OutOfRange out_of_range = OutOfRange::error;

  SCATTER_INLINE const i64* find(const Batch& batch, const Strip& strip, RowMask& mask, i64* buffer) const {
    const i64* index = buffer;
    if (batch.key_count > 0)
      index = within_size(load<i64>(batch.keys[0], 0, strip.first, strip.n, buffer), batch, strip, mask, buffer);
    else
      fill_strip(buffer, strip.n, [start = batch.tally.first_row + strip.first](int i) { return start + i; });
    reject_faults(batch.filter, batch.payload, batch.tally, strip, mask);
    return index;
  }

  SCATTER_INLINE const i64* within_size(const i64* index, const Batch& batch, const Strip& strip, RowMask& mask,
                                        i64* buffer) const {
    const int n = strip.n;
    const auto size = static_cast<u64>(all_slots);
    const auto in_range = [=](int i) { return static_cast<u64>(index[i]) < size; };
    const u64 largest = vectorised([=] {
      u64 most = 0;
      for (int i = 0; i < n; ++i) most = greater(most, static_cast<u64>(index[i]));
      return most;
    });
    if (largest < size) return index;
    if (out_of_range == OutOfRange::wrap) {
      const bool is_unsigned = batch.keys[0].type == Type::uint64;
      for (int i = 0; i < n; ++i)
        buffer[i] = is_unsigned ? static_cast<i64>(static_cast<u64>(index[i]) % size) : wrapped(index[i], all_slots);
      return buffer;
    }
    for (int i = 0; i < n && out_of_range == OutOfRange::error; ++i) {
      if (mask.has(i) && !in_range(i)) batch.tally.reject(strip.first + i, 0);
    }
    batch.tally.count(strip, kOutsideCounter, mask.require(n, in_range));
    return index;
  }
};

}  // namespace scatter
