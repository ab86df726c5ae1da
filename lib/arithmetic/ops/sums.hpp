// `add`, and the ops that are planned as sums and have no kernels of their own.
#pragma once

#include "arithmetic/op_defaults.hpp"

namespace scatter::op {

struct Add : Defaults {
  static constexpr OpTraits traits{.sums = true, .widens = true};
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T /*operand*/) {
    return static_cast<T>(Wrapping<T>(x) + Wrapping<T>(v));
  }
  template <class T>
  static constexpr bool has_atomic = true;
  template <class T>
  SCATTER_INLINE static T fetch_and_apply(T* slot, T v, T /*operand*/) {
    return static_cast<T>(Kokkos::atomic_fetch_add(reinterpret_cast<Wrapping<T>*>(slot), Wrapping<T>(v)));
  }
};

/// `add` of negated values.
struct Sub : Add {};

/// A sum over a count.
struct Mean : Add {
  static constexpr OpTraits traits{.sums = true, .gives_floats = true};
};

}  // namespace scatter::op
