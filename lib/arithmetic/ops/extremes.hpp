// `min` and `max`. NaN wins and -0 is below +0, unlike in Kokkos's float atomics.
#pragma once

#include "arithmetic/op_defaults.hpp"

namespace scatter::op {

template <bool Least>
struct Extreme : Defaults {
  template <class T>
  SCATTER_INLINE static T identity() {
    using Limits = std::numeric_limits<T>;
    if constexpr (Limits::has_infinity)
      return Least ? Limits::infinity() : -Limits::infinity();
    else
      return Least ? Limits::max() : Limits::min();
  }
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T /*operand*/) {
    const auto extreme = [](T a, T b) { return Least ? lesser(a, b) : greater(a, b); };
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isunordered(x, v)) [[unlikely]]
        return quiet_nan<T>();
      // The two orders differ only in which of two zeros they give. Joining them takes no branch.
      const auto a = bit_cast<BitsOf<T>>(extreme(x, v)), b = bit_cast<BitsOf<T>>(extreme(v, x));
      return bit_cast<T>(Least ? a | b : a & b);
    }
    return extreme(x, v);
  }
  template <class T>
  static constexpr bool has_atomic = std::is_integral_v<T>;
  template <class T>
  SCATTER_INLINE static T fetch_and_apply(T* slot, T v, T /*operand*/) {
    if constexpr (Least)
      return Kokkos::atomic_fetch_min(slot, v);
    else
      return Kokkos::atomic_fetch_max(slot, v);
  }
};
using Min = Extreme<true>;
using Max = Extreme<false>;

}  // namespace scatter::op
