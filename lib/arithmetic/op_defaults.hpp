// What the definitions in ops/ build on. Each has apply(x, v, operand), the new value of a slot x.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "arithmetic/op_traits.hpp"
#include "core/strip.hpp"

namespace scatter {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, u32, u64>;

/// The type in which sums and products of T wrap instead of overflowing.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, BitsOf<T>, T>;

/// The one NaN that results hold.
template <class T>
SCATTER_INLINE T quiet_nan() {
  return bit_cast<T>(static_cast<BitsOf<T>>(sizeof(T) == 4 ? 0x7fc00000 : 0x7ff8000000000000));
}

template <class T>
SCATTER_INLINE T canonical(T value) {
  if constexpr (std::is_floating_point_v<T>)
    return std::isnan(value) ? quiet_nan<T>() : value;
  else
    return value;
}

namespace op {

/// What an op has unless it says otherwise.
struct Defaults {
  static constexpr OpTraits traits{};
  /// Whether fetch_and_apply(slot, v, operand) exists: an atomic of Kokkos that has the op's meaning for T.
  template <class T>
  static constexpr bool has_atomic = false;
  template <class T>
  SCATTER_INLINE static T identity() {
    return 0;
  }
  /// For an op whose traits say `can_overflow`: whether `result`, which `apply` gave, is not the true number.
  template <class T>
  SCATTER_INLINE static bool overflowed(T /*result*/, T /*x*/, T /*v*/, T /*operand*/) {
    return false;
  }
};

}  // namespace op
}  // namespace scatter
