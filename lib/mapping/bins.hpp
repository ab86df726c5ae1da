// Where the rows of a histogram go.
#pragma once

#include <cmath>

#include "mapping/select.hpp"

namespace scatter {

/// A batch of coordinates as doubles that compare with every edge as the true numbers do.
SCATTER_INLINE const double* load_coordinates(const Column& column, double last_edge, i64 first, int n,
                                              double* buffer) {
  if (!is_wide_integer(column)) return load<double>(column, 0, first, n, buffer);
  Lanes<i64> words;
  const i64* word = load<i64>(column, 0, first, n, words);
  const bool is_unsigned = column.type == Type::uint64;
  fill_lanes(buffer, n, [=](int i) {
    const TwoDoubles x = two_doubles(word[i], is_unsigned);
    const double floor = x.rest < 0 ? step_from(x.nearest, -1) : x.nearest;
    return (x.rest != 0) & (floor == last_edge) ? step_from(floor, 1) : floor;
  });
  return buffer;
}

/// The bin of each coordinate that lies on the axis, and any bin for the others.
SCATTER_INLINE void find_bins(const BinAxis& on, const double* x, int n, i32* bin) {
  const BinAxis axis = on;
  const i32 last = axis.bins - 1;
  if (axis.table == nullptr) {
    // The guess is off by one at most. The edges are computed here just as they were when stored.
    fill_lanes(bin, n, [=](int i) {
      const double guess = std::floor(lesser<double>(last, greater(0.0, (x[i] - axis.lower) * axis.key_scale)));
      const double down = x[i] < guess * axis.step + axis.lower ? 1.0 : 0.0;
      const double up = x[i] >= (guess + 1) * axis.step + axis.lower ? 1.0 : 0.0;
      return static_cast<i32>(lesser<double>(last, guess + up - down));
    });
    return;
  }
  fill_lanes(bin, n, [=](int i) { return axis.key(x[i]); });
  for (int i = 0; i < n; ++i) bin[i] = axis.table[bin[i]];
  for (i32 stride = axis.first_stride; stride > 0; stride /= 2) {
    for (int i = 0; i < n; ++i) {
      const i32 next = lesser(bin[i] + stride, last);
      bin[i] += (next - bin[i]) & -static_cast<i32>(axis.edges[next] <= x[i]);
    }
  }
}

/// Numbers the bins of a batch, and drops the rows that have none.
SCATTER_INLINE void locate_bins(const Source& source, int lane, i64 first, int n, Selection& selection, i64* slot) {
  // Each is set for a row that some axis has no bin for.
  Lanes<i64> outside_lanes, nan_lanes;
  i64 *outside = outside_lanes, *nan = nan_lanes;
  bool any_outside = false, any_nan = false;
  for (int a = 0; a < source.key_count; ++a) {
    const BinAxis& axis = source.bins[a];
    Lanes<double> buffer;
    Lanes<i32> bins;
    const double* x = load_coordinates(source.keys[a], axis.upper, first, n, buffer);
    find_bins(axis, x, n, bins);
    const i32* bin = bins;
    const double lower = axis.lower, upper = axis.upper;
    const i64 flow = source.flow ? 1 : 0, count = axis.bins, extent = count + 2 * flow;
    const i64 strays = vectorised([=] {
      i64 found = 0;
      SCATTER_SIMD
      for (int i = 0; i < n; ++i) {
        const i64 inner = x[i] < lower ? -1 : (x[i] > upper ? count : i64{bin[i]});
        slot[i] = (a == 0 ? 0 : slot[i] * extent) + inner + flow;
        found += (x[i] >= lower) & (x[i] <= upper) ? 0 : 1;
      }
      return found;
    });
    if (strays == 0) continue;

    if (!any_outside) {
      fill_lanes(outside, n, [](int) { return i64{0}; });
      fill_lanes(nan, n, [](int) { return i64{0}; });
    }
    any_outside = true;
    const i64* keep = selection.partial ? selection.keep.lane : nullptr;
    // Three counts share a word, so one pass takes them all.
    const i64 counts = vectorised([=] {
      i64 packed = 0;
      SCATTER_SIMD
      for (int i = 0; i < n; ++i) {
        const i64 which = (x[i] < lower ? 1 : 0) | (x[i] > upper ? 1 << 10 : 0) | (x[i] != x[i] ? 1 << 20 : 0);
        const i64 counted = keep != nullptr ? which & keep[i] : which;
        outside[i] |= counted;
        nan[i] |= counted >> 20;
        packed += counted;
      }
      return packed;
    });
    static_assert(kBatch < 1024);
    for (int k = 0; k < 3; ++k) source.tally.count(lane, kAxisCounters + 3 * a + k, counts >> (10 * k) & 1023);
    any_nan = any_nan || counts >> 20 != 0;
  }
  if (!any_outside) return;
  source.tally.count(lane, kOutsideCounter, sum_lanes(n, [=](int i) { return static_cast<i64>(outside[i] != 0); }));
  const i64* homeless = source.flow ? nan : outside;
  if (any_nan || !source.flow) selection.require(n, [=](int i) { return homeless[i] == 0; });
}

}  // namespace scatter
