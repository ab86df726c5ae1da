// Counters that wrap at the value.
#pragma once

#include "arithmetic/op_defaults.hpp"

namespace scatter::op {

struct Inc : Defaults {
  static constexpr OpTraits traits{.commutes = false, .integers_only = true};
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T /*operand*/) {
    return x >= v ? T{0} : x + 1;
  }
};

struct Dec : Defaults {
  static constexpr OpTraits traits{.commutes = false, .integers_only = true};
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T /*operand*/) {
    return x == 0 || x > v ? v : static_cast<T>(Wrapping<T>(x) - 1);
  }
};

}  // namespace scatter::op
