// Doubles as integers that compare as they do.
#pragma once

#include <limits>

#include "core/strip.hpp"

namespace scatter {

/// Its own inverse.
SCATTER_INLINE i64 reordered(i64 bits) { return bits ^ ((bits >> 63) & std::numeric_limits<i64>::max()); }

/// Beyond the keys of all numbers.
inline constexpr i64 kNanKey = 0x7ff8000000000000;

/// -0 comes just before +0.
SCATTER_INLINE i64 order_key(double x) { return x == x ? reordered(bit_cast<i64>(x)) : kNanKey; }
SCATTER_INLINE double number_of_key(i64 key) { return bit_cast<double>(reordered(key)); }

}  // namespace scatter
