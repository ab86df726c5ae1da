// Where the rows of a histogram go.
#pragma once

#include "arithmetic/limbs.hpp"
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
    return ((x.rest != 0) & (floor == last_edge)) ? step_from(floor, 1) : floor;
  });
  return buffer;
}

/// The bin of a coordinate on an evenly spaced axis. The nearest edge decides, and is computed here just as it
/// was when stored.
SCATTER_INLINE i64 linear_bin(const BinAxis& axis, double x) {
  const double shifted = (x - axis.lower) * axis.key_scale + kRounder;
  const i64 edge = bit_cast<i64>(shifted) & 0xffffffff;
  return lesser<i64>(x < (shifted - kRounder) * axis.step + axis.lower ? edge - 1 : edge, axis.bins - 1);
}

/// The bin of each coordinate that lies on an uneven axis, and any bin for the others.
SCATTER_INLINE void search_bins(const BinAxis& on, const double* x, int n, i32* bin) {
  const BinAxis axis = on;
  fill_lanes(bin, n, [=](int i) { return axis.key(x[i]); });
  SCATTER_UNROLL
  for (int i = 0; i < n; ++i) bin[i] = axis.table[bin[i]];
  Lanes<double> edge_lanes;
  double* const edge = edge_lanes;
  for (i32 stride = axis.first_stride; stride > 0; stride /= 2) {
    // Loads in a loop of their own, so that the comparisons vectorise.
    SCATTER_UNROLL
    for (int i = 0; i < n; ++i) edge[i] = axis.edges[bin[i] + stride];
    fill_lanes(bin, n, [=](int i) { return bin[i] + (stride & -static_cast<i32>(edge[i] <= x[i])); });
  }
}

/// A coordinate below an axis, above it or NaN. Each has its own bits of a word, so one sum counts all three.
inline constexpr int kStrayBits = 10;
inline constexpr i64 kBelow = 1, kAbove = kBelow << kStrayBits, kNotANumber = kAbove << kStrayBits;
static_assert(kBatch < kAbove);

/// Appends an axis to each row's slot and notes how it strays. Returns the sum of those notes.
template <bool First, class BinOf>
SCATTER_INLINE i64 append_axis(const BinAxis& axis, bool flow, const double* x, int n, const BinOf& bin_of,
                               const i64* keep, i64* slot, i64* strays) {
  const double lower = axis.lower, upper = axis.upper;
  const i64 margin = flow ? 1 : 0, count = axis.bins, extent = count + 2 * margin;
  return vectorised([=] {
    i64 sum = 0;
    SCATTER_SIMD
    for (int i = 0; i < n; ++i) {
      const i64 inner = bin_of(i);
      const bool from_lower = x[i] >= lower, to_upper = x[i] <= upper;
      const i64 stray = (from_lower ? (to_upper ? 0 : kAbove) : (to_upper ? kBelow : kNotANumber)) & keep[i];
      slot[i] = (First ? 0 : slot[i] * extent) + (from_lower ? (to_upper ? inner : count) : -1) + margin;
      strays[i] = First ? stray : strays[i] | stray;
      sum += stray;
    }
    return sum;
  });
}

/// Numbers the bins of a batch, and drops the rows that have none.
SCATTER_INLINE void locate_bins(const Source& source, int lane, i64 first, int n, Selection& selection, i64* slot) {
  Lanes<i64> stray_lanes;
  i64* const strays = stray_lanes;
  const bool was_partial = selection.partial;
  const i64* keep = selection.narrow(n);
  i64 seen = 0;
  for (int a = 0; a < source.key_count; ++a) {
    const BinAxis axis = source.bins[a];
    Lanes<double> buffer;
    Lanes<i32> found;
    const double* x = load_coordinates(source.keys[a], axis.upper, first, n, buffer);
    const auto append = [&](const auto& bin_of) {
      return a == 0 ? append_axis<true>(axis, source.flow, x, n, bin_of, keep, slot, strays)
                    : append_axis<false>(axis, source.flow, x, n, bin_of, keep, slot, strays);
    };
    const i32* bin = found;
    if (axis.table != nullptr) search_bins(axis, x, n, found);
    const i64 counts = axis.table != nullptr ? append([=](int i) { return i64{bin[i]}; })
                                             : append([=](int i) { return linear_bin(axis, x[i]); });
    for (int k = 0; k < 3 && counts != 0; ++k)
      source.tally.count(lane, kAxisCounters + 3 * a + k, counts >> (kStrayBits * k) & (kAbove - 1));
    seen |= counts;
  }
  selection.partial = was_partial || seen >= (source.flow ? kNotANumber : kBelow);
  if (seen == 0) return;
  const i64 homeless = source.flow ? kNotANumber : kBelow;
  const i64 dropped = selection.partial ? selection.require(n, [=](int i) { return strays[i] < homeless; }) : 0;
  source.tally.count(
      lane, kOutsideCounter,
      source.flow ? sum_lanes(n, [=](int i) { return static_cast<i64>(is_nonzero(strays[i])); }) : dropped);
}

}  // namespace scatter
