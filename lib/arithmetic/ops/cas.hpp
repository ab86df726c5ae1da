// Compare and swap. Kokkos's atomic treats NaN and -0 differently, so it serves integers alone.
#pragma once

#include "arithmetic/op_defaults.hpp"

namespace scatter::op {

struct Cas : Defaults {
  static constexpr OpTraits traits{.commutes = false, .operand = "expected"};
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T expected) {
    return x == expected ? v : x;
  }
  template <class T>
  static constexpr bool has_atomic = std::is_integral_v<T>;
  template <class T>
  SCATTER_INLINE static T fetch_and_apply(T* slot, T v, T expected) {
    return Kokkos::atomic_compare_exchange(slot, expected, v);
  }
};

}  // namespace scatter::op
