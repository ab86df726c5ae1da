// The last row wins.
#pragma once

#include "arithmetic/op_defaults.hpp"

namespace scatter::op {

struct Assign : Defaults {
  static constexpr OpTraits traits{.commutes = false};
  template <class T>
  SCATTER_INLINE static T apply(T /*x*/, T v, T /*operand*/) {
    return v;
  }
  template <class T>
  static constexpr bool has_atomic = true;
  template <class T>
  SCATTER_INLINE static T fetch_and_apply(T* slot, T v, T /*operand*/) {
    return Kokkos::atomic_exchange(slot, v);
  }
};

}  // namespace scatter::op
