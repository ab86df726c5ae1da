// Products. Integers wrap.
#pragma once

#include "arithmetic/op_defaults.hpp"

namespace scatter::op {

struct Mul : Defaults {
  static constexpr OpTraits traits{.rounds = true, .widens = true};
  template <class T>
  SCATTER_INLINE static T identity() {
    return 1;
  }
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T /*operand*/) {
    return static_cast<T>(Wrapping<T>(x) * Wrapping<T>(v));
  }
  template <class T>
  static constexpr bool has_atomic = std::is_integral_v<T>;
  template <class T>
  SCATTER_INLINE static T fetch_and_apply(T* slot, T v, T /*operand*/) {
    return static_cast<T>(Kokkos::atomic_fetch_mul(reinterpret_cast<Wrapping<T>*>(slot), Wrapping<T>(v)));
  }
};

}  // namespace scatter::op
