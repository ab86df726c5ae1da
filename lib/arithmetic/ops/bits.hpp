// Bitwise ops.
#pragma once

#include "arithmetic/op_defaults.hpp"

namespace scatter::op {

struct And : Defaults {
  static constexpr OpTraits traits{.integers_only = true};
  template <class T>
  SCATTER_INLINE static T identity() {
    return static_cast<T>(~T{0});
  }
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T /*operand*/) {
    return x & v;
  }
  template <class T>
  static constexpr bool has_atomic = std::is_integral_v<T>;
  template <class T>
  SCATTER_INLINE static T fetch_and_apply(T* slot, T v, T /*operand*/) {
    return Kokkos::atomic_fetch_and(slot, v);
  }
};

struct Or : Defaults {
  static constexpr OpTraits traits{.integers_only = true};
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T /*operand*/) {
    return x | v;
  }
  template <class T>
  static constexpr bool has_atomic = std::is_integral_v<T>;
  template <class T>
  SCATTER_INLINE static T fetch_and_apply(T* slot, T v, T /*operand*/) {
    return Kokkos::atomic_fetch_or(slot, v);
  }
};

struct Xor : Defaults {
  static constexpr OpTraits traits{.integers_only = true};
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T /*operand*/) {
    return x ^ v;
  }
  template <class T>
  static constexpr bool has_atomic = std::is_integral_v<T>;
  template <class T>
  SCATTER_INLINE static T fetch_and_apply(T* slot, T v, T /*operand*/) {
    return Kokkos::atomic_fetch_xor(slot, v);
  }
};

}  // namespace scatter::op
