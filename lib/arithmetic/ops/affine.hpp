// x * factor + v, with each step rounded.
#pragma once

#include "arithmetic/ops/mul.hpp"
#include "arithmetic/ops/sums.hpp"

namespace scatter::op {

struct Affine : Defaults {
  static constexpr OpTraits traits{.commutes = false, .gives_floats = true, .can_overflow = true, .operand = "factor"};
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T factor) {
    return Add::apply(Mul::apply(x, factor, T{}), v, T{});
  }
  /// An integer that has wrapped is off by at least the size of its type's range, and float64 is off by far less.
  template <class T>
  SCATTER_INLINE static bool overflowed(T result, T x, T v, T factor) {
    const double estimate = static_cast<double>(x) * static_cast<double>(factor) + static_cast<double>(v);
    return std::is_integral_v<T> && std::fabs(estimate - static_cast<double>(result)) > 0x1p30;
  }
};

}  // namespace scatter::op
