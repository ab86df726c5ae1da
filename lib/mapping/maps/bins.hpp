// Where the rows of a histogram go.
#pragma once

#include "arithmetic/limbs.hpp"
#include "mapping/maps/categories.hpp"
#include "mapping/maps/linear_bins.hpp"
#include "mapping/slots.hpp"

namespace scatter {

/// How a coordinate finds its bin.
struct BinAxis {
  const double* edges = nullptr;  ///< the lower edge of each bin, then NaNs as far as a search can reach
  /// Without it the edges are linear. Else: the least bin for each value of `key`.
  const i32* table = nullptr;
  double lower = 0, upper = 0, step = 0;
  double key_origin = 0, key_scale = 0, last_key = 0;
  i32 bins = 0;
  i32 first_stride = 0;  ///< of the search that follows the table
  bool key_from_bits = false;

  /// Rises with x. The bits of a double are roughly its logarithm.
  [[nodiscard]] SCATTER_INLINE double measure(double x) const {
    const auto top = static_cast<i32>(bit_cast<i64>(x + 0.0) >> 32);
    return key_from_bits ? static_cast<double>(top ^ ((top >> 31) & 0x7fffffff)) : x;
  }

  [[nodiscard]] SCATTER_INLINE i32 key(double x) const {
    return static_cast<i32>(lesser(last_key, greater(0.0, (measure(x) - key_origin) * key_scale)));
  }
};

/// A strip of coordinates as doubles that compare with every edge as the true numbers do.
SCATTER_INLINE const double* load_coordinates(const Column& column, double last_edge, i64 first, int n,
                                              double* buffer) {
  if (!is_wide_integer(column)) return load<double>(column, 0, first, n, buffer);
  StripArray<i64> words;
  const i64* word = load<i64>(column, 0, first, n, words);
  const bool is_unsigned = column.type == Type::uint64;
  fill_strip(buffer, n, [=](int i) {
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
  fill_strip(bin, n, [=](int i) { return axis.key(x[i]); });
  SCATTER_UNROLL
  for (int i = 0; i < n; ++i) bin[i] = axis.table[bin[i]];
  StripArray<double> edges;
  double* const edge = edges;
  for (i32 stride = axis.first_stride; stride > 0; stride /= 2) {
    // Loads in a loop of their own, so that the comparisons vectorise.
    SCATTER_UNROLL
    for (int i = 0; i < n; ++i) edge[i] = axis.edges[bin[i] + stride];
    fill_strip(bin, n, [=](int i) { return bin[i] + (stride & -static_cast<i32>(edge[i] <= x[i])); });
  }
}

/// A coordinate below an axis, above it or NaN. Each has its own bits of a word, so one sum counts all three.
inline constexpr int kStrayBits = 10;
inline constexpr i64 kBelow = 1, kAbove = kBelow << kStrayBits, kNotANumber = kAbove << kStrayBits;
static_assert(kStripRows < kAbove);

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

/// The same for categories. An id that is not among them counts as above the axis.
SCATTER_INLINE i64 append_categories(const CategoryAxis& axis, const Column& ids, bool is_first, const Strip& strip,
                                     const i64* keep, i64* slot, i64* strays) {
  StripArray<i64> buffer;
  StripArray<i32> found;
  const int n = strip.n;
  find_categories(axis, load<i64>(ids, 0, strip.first, n, buffer), ids.type == Type::uint64, n, found);
  const i32* const bin = found;
  const i64 extent = axis.bins;
  return vectorised([=] {
    i64 sum = 0;
    SCATTER_SIMD
    for (int i = 0; i < n; ++i) {
      const i64 stray = (bin[i] < 0 ? kAbove : 0) & keep[i];
      slot[i] = (is_first ? 0 : slot[i] * extent) + bin[i];
      strays[i] = is_first ? stray : strays[i] | stray;
      sum += stray;
    }
    return sum;
  });
}

struct BinMap : SlotMap {
  template <class T>
  static constexpr bool serves = sizeof(T) == 8;
  BinAxis axes[kMaxAxes] = {};
  /// Each axis has a bin below it and one above it.
  bool flow = false;
  /// One that is present stands in for that of `axes`.
  CategoryAxis categories[kMaxAxes] = {};
  LinearBins linear{};

  SCATTER_INLINE i64 append_bins(int a, const Column& coordinates, const Strip& strip, const i64* keep, i64* slot,
                                 i64* strays) const {
    const BinAxis axis = axes[a];
    const int n = strip.n;
    StripArray<double> buffer;
    StripArray<i32> found;
    const double* x = load_coordinates(coordinates, axis.upper, strip.first, n, buffer);
    const auto append = [&](const auto& bin_of) {
      return a == 0 ? append_axis<true>(axis, flow, x, n, bin_of, keep, slot, strays)
                    : append_axis<false>(axis, flow, x, n, bin_of, keep, slot, strays);
    };
    const i32* bin = found;
    if (axis.table != nullptr) search_bins(axis, x, n, found);
    return axis.table != nullptr ? append([=](int i) { return i64{bin[i]}; })
                                 : append([=](int i) { return linear_bin(axis, x[i]); });
  }

  SCATTER_INLINE const i64* find(const Batch& batch, const Strip& strip, RowMask& mask, i64* slot) const {
    StripArray<i64> stray_notes;
    i64* const strays = stray_notes;
    const bool was_partial = mask.partial;
    const int n = strip.n;
    const i64* keep = mask.narrow(n);
    i64 seen = 0;
    for (int a = 0; a < batch.key_count; ++a) {
      const i64 counts = categories[a].present()
                             ? append_categories(categories[a], batch.keys[a], a == 0, strip, keep, slot, strays)
                             : append_bins(a, batch.keys[a], strip, keep, slot, strays);
      for (int k = 0; k < 3 && counts != 0; ++k)
        batch.tally.count(strip, kAxisCounters + 3 * a + k, counts >> (kStrayBits * k) & (kAbove - 1));
      seen |= counts;
    }
    const i64 least_without_bin = flow ? kNotANumber : kBelow;
    mask.partial = was_partial || seen >= least_without_bin;
    if (seen != 0) {
      const i64 dropped = mask.partial ? mask.require(n, [=](int i) { return strays[i] < least_without_bin; }) : 0;
      batch.tally.count(strip, kOutsideCounter,
                        flow ? sum_strip(n, [=](int i) { return static_cast<i64>(is_nonzero(strays[i])); }) : dropped);
    }
    reject_faults(batch.filter, batch.payload, batch.tally, strip, mask);
    return slot;
  }
};

}  // namespace scatter
