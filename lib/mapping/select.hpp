// Which rows of a batch take part: missing entries, `where` and `nan`.
#pragma once

#include <scatter/error.hpp>

#include "core/load.hpp"
#include "mapping/source.hpp"

namespace scatter {

/// keep[i] is -1 for a row that takes part and 0 for one that does not. Until `narrow` is first called,
/// all do and `keep` is not filled in.
struct Selection {
  Lanes<i64> keep;
  bool partial = false;

  SCATTER_INLINE i64* narrow(int n) {
    if (!partial) fill_lanes<i64>(keep, n, [](int) { return i64{-1}; });
    partial = true;
    return keep;
  }

  [[nodiscard]] SCATTER_INLINE bool has(int i) const { return !partial || keep[i] != 0; }

  /// Drops the rows that fail `passes`, and returns how many of them had been taking part.
  template <class Passes>
  SCATTER_INLINE i64 require(int n, const Passes& passes) {
    i64* mask = narrow(n);
    return vectorised([=] {
      i64 dropped = 0;
      SCATTER_SIMD
      for (int i = 0; i < n; ++i) {
        const i64 kept = passes(i) ? mask[i] : 0;
        dropped += kept - mask[i];
        mask[i] = kept;
      }
      return dropped;
    });
  }
};

/// Calls `use` with a test of whether row i of a component lies in the interval. NaN does not.
template <class Use>
SCATTER_INLINE void with_interval_test(const Column& column, int component, const Interval& interval, i64 first, int n,
                                       const Use& use) {
  if (is_float(column.type)) {
    Lanes<double> buffer;
    const double* x = load<double>(column, component, first, n, buffer);
    const auto low = bit_cast<double>(interval.low), high = bit_cast<double>(interval.high);
    use([=](int i) { return (x[i] >= low) & (x[i] <= high); });
  } else {
    Lanes<i64> buffer;
    const i64* x = load<i64>(column, component, first, n, buffer);
    // Flipping the top bit makes a signed comparison order unsigned numbers.
    const auto flip = static_cast<i64>(column.type == Type::uint64 ? u64{1} << 63 : 0);
    const i64 low = static_cast<i64>(interval.low) ^ flip, high = static_cast<i64>(interval.high) ^ flip;
    use([=](int i) { return ((x[i] ^ flip) >= low) & ((x[i] ^ flip) <= high); });
  }
}

SCATTER_INLINE i64 skip_nans(const Column& column, i64 first, int n, Selection& selection) {
  i64 skipped = 0;
  for (int c = 0; c < column.components && is_float(column.type); ++c) {
    Lanes<double> buffer;
    const double* x = load<double>(column, c, first, n, buffer);
    skipped += selection.require(n, [=](int i) { return x[i] == x[i]; });
  }
  return skipped;
}

template <int = 0>
KOKKOS_FUNCTION void select_rows(const Source& source, int lane, i64 first, int n, Selection& selection) {
  if (source.missing.present()) {
    Lanes<i64> buffer;
    const i64* missing = load<i64>(source.missing, 0, first, n, buffer);
    // Most batches miss nothing, and later steps are faster while all rows take part.
    if (sum_lanes(n, [=](int i) { return static_cast<i64>(missing[i] != 0); }) > 0)
      source.tally.count(lane, kMissingCounter, selection.require(n, [=](int i) { return missing[i] == 0; }));
  }
  for (int k = 0; k < source.cut_count; ++k) {
    with_interval_test(source.cuts[k], 0, source.passing[k], first, n, [&](const auto& passes) {
      source.tally.count(lane, kCutCounter, selection.require(n, passes));
    });
  }
  if (source.skip_nan) {
    source.tally.count(lane, kSkippedCounter,
                       skip_nans(source.weights, first, n, selection) + skip_nans(source.values, first, n, selection));
  }
}
SCATTER_COMPILED_ONCE(void select_rows<>(const Source&, int, i64, int, Selection&));

/// Rejects the rows that take part with a number outside `range`.
SCATTER_INLINE void reject_misfits(const Source& source, const Column& column, const Interval& range, int role,
                                   int lane, i64 first, int n, const Selection& selection) {
  for (int c = 0; c < column.components; ++c) {
    with_interval_test(column, c, range, first, n, [&](const auto& fits) {
      if (sum_lanes(n, [=](int i) { return static_cast<i64>(fits(i)); }) == n) return;
      for (int i = 0; i < n; ++i) {
        if (selection.has(i) && !fits(i)) source.tally.reject(lane, first + i, role);
      }
    });
  }
}

}  // namespace scatter
