// Which rows take part: missing entries, `where` and `nan`.
#pragma once

#include <scatter/error.hpp>

#include "mapping/tally.hpp"
#include "mapping/terms.hpp"

namespace scatter {

/// A closed interval, whose bits are read as the column's int64, uint64 or float64.
struct Interval {
  u64 low = 0, high = 0;
};

struct Filter {
  Column missing, cuts[kMaxCuts];
  Interval passing[kMaxCuts];
  int cut_count = 0;
  bool skip_nan = false;
  /// An integer value or operand outside its range, which the output's type cannot hold, is a fault.
  /// So is a negative weight of a quantile.
  bool checks_values = false, checks_operand = false, checks_weights = false;
  Interval value_range, operand_range;

  [[nodiscard]] SCATTER_INLINE bool checks_rows() const { return checks_values || checks_operand || checks_weights; }
};

/// keep[i] is -1 for a row that takes part and 0 for one that does not. Until `narrow` is first called,
/// all do and `keep` is not filled in.
struct RowMask {
  StripArray<i64> keep;
  bool partial = false;

  SCATTER_INLINE i64* narrow(int n) {
    if (!partial) fill_strip<i64>(keep, n, [](int) { return i64{-1}; });
    partial = true;
    return keep;
  }

  [[nodiscard]] SCATTER_INLINE bool has(int i) const { return !partial || keep[i] != 0; }

  /// Numbers that are negative for the rows that take no part; null if all do.
  SCATTER_INLINE const i64* dropped(int n, i64* buffer) const {
    if (partial) fill_strip(buffer, n, [mask = keep.items](int i) { return ~mask[i]; });
    return partial ? buffer : nullptr;
  }

  /// Drops the rows that fail `passes`, and returns how many of them had been taking part.
  template <class Passes>
  SCATTER_INLINE i64 require(int n, const Passes& passes) {
    i64* mask = narrow(n);
    return vectorised([=] {
      i64 count = 0;
      SCATTER_SIMD
      for (int i = 0; i < n; ++i) {
        const i64 kept = passes(i) ? mask[i] : 0;
        count += kept - mask[i];
        mask[i] = kept;
      }
      return count;
    });
  }
};

/// Calls `use` with a test of whether row i of a component lies in the interval. NaN does not.
template <class Use>
SCATTER_INLINE void with_interval_test(const Column& column, int component, const Interval& interval,
                                       const Strip& strip, const Use& use) {
  if (is_float(column.type)) {
    StripArray<double> buffer;
    const double* x = load<double>(column, component, strip.first, strip.n, buffer);
    const auto low = bit_cast<double>(interval.low), high = bit_cast<double>(interval.high);
    use([=](int i) { return (x[i] >= low) & (x[i] <= high); });
  } else {
    StripArray<i64> buffer;
    const i64* x = load<i64>(column, component, strip.first, strip.n, buffer);
    // Flipping the top bit makes a signed comparison order unsigned numbers.
    const auto flip = static_cast<i64>(column.type == Type::uint64 ? u64{1} << 63 : 0);
    const i64 low = static_cast<i64>(interval.low) ^ flip, high = static_cast<i64>(interval.high) ^ flip;
    use([=](int i) { return ((x[i] ^ flip) >= low) & ((x[i] ^ flip) <= high); });
  }
}

SCATTER_INLINE i64 skip_nans(const Column& column, const Strip& strip, RowMask& mask) {
  i64 skipped = 0;
  for (int c = 0; c < column.components && is_float(column.type); ++c) {
    StripArray<double> buffer;
    const double* x = load<double>(column, c, strip.first, strip.n, buffer);
    skipped += mask.require(strip.n, [=](int i) { return x[i] == x[i]; });
  }
  return skipped;
}

template <int = 0>
KOKKOS_FUNCTION void apply_filter(const Filter& filter, const Payload& payload, const Tally& tally, const Strip& strip,
                                  RowMask& mask) {
  const int n = strip.n;
  if (filter.missing.present()) {
    StripArray<i64> buffer;
    const i64* missing = load<i64>(filter.missing, 0, strip.first, n, buffer);
    // Most strips miss nothing, and later steps are faster while all rows take part.
    if (sum_strip(n, [=](int i) { return static_cast<i64>(missing[i] != 0); }) > 0)
      tally.count(strip, kMissingCounter, mask.require(n, [=](int i) { return missing[i] == 0; }));
  }
  for (int k = 0; k < filter.cut_count; ++k) {
    with_interval_test(filter.cuts[k], 0, filter.passing[k], strip,
                       [&](const auto& passes) { tally.count(strip, kCutCounter, mask.require(n, passes)); });
  }
  if (filter.skip_nan)
    tally.count(strip, kSkippedCounter,
                skip_nans(payload.weights, strip, mask) + skip_nans(payload.values, strip, mask));
}
SCATTER_COMPILED_ONCE(void apply_filter<>(const Filter&, const Payload&, const Tally&, const Strip&, RowMask&));

/// Rejects the rows that take part with a number outside `range`.
SCATTER_INLINE void reject_misfits(const Column& column, const Interval& range, int role, const Tally& tally,
                                   const Strip& strip, const RowMask& mask) {
  for (int c = 0; c < column.components; ++c) {
    with_interval_test(column, c, range, strip, [&](const auto& fits) {
      if (sum_strip(strip.n, [=](int i) { return static_cast<i64>(fits(i)); }) == strip.n) return;
      for (int i = 0; i < strip.n; ++i) {
        if (mask.has(i) && !fits(i)) tally.reject(strip.first + i, role);
      }
    });
  }
}

/// Rejects the rows that take part with a number that the filter checks for.
template <int = 0>
KOKKOS_FUNCTION void reject_faults(const Filter& filter, const Payload& payload, const Tally& tally, const Strip& strip,
                                   const RowMask& mask) {
  if (filter.checks_values) reject_misfits(payload.values, filter.value_range, RowError::kValues, tally, strip, mask);
  if (filter.checks_operand)
    reject_misfits(payload.operand, filter.operand_range, RowError::kOperand, tally, strip, mask);
  if (!filter.checks_weights) return;
  StripArray<double> buffer;
  const double* weight = load<double>(payload.weights, 0, strip.first, strip.n, buffer);
  for (int i = 0; i < strip.n; ++i) {
    if (weight[i] < 0 && mask.has(i)) tally.reject(strip.first + i, RowError::kWeights);
  }
}
SCATTER_COMPILED_ONCE(void reject_faults<>(const Filter&, const Payload&, const Tally&, const Strip&, const RowMask&));

}  // namespace scatter
