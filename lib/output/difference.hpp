// How far two arrays are apart.
#pragma once

#include <scatter/column.hpp>

#include "core/numbers.hpp"

namespace scatter {

/// The distance from NaN to a number.
inline constexpr u64 kInfiniteUlps = ~u64{0};

/// A cell passes if it is within either bound. With neither, only the same bits pass.
struct Tolerance {
  u64 ulps = 0;
  double relative = 0;
};

/// Takes two arrays piece by piece, in order. Integers are one ulp apart from their neighbours, as are
/// the two zeros and any two different NaNs. NaN is infinitely far from every number.
struct Difference {
  Tolerance tolerance{};
  /// `max_relative_error` divides by the second array's cell, or by this if it is greater.
  double least_divisor = 0;
  i64 cells = 0;
  i64 differing = 0;  ///< cells with other bits
  i64 failing = 0;    ///< those of them beyond the tolerance
  u64 max_ulps = 0;
  double max_abs_error = 0, max_relative_error = 0;
  i64 worst = -1;  ///< the flat position of the first cell that is `max_ulps` apart
  Number worst_first{}, worst_second{};

  void add(Type type, const void* first, const void* second, i64 count);
};

}  // namespace scatter
