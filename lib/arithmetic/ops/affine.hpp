// x * factor + v, with each step rounded.
#pragma once

#include "arithmetic/ops/mul.hpp"
#include "arithmetic/ops/sums.hpp"

namespace scatter::op {

struct Affine : Defaults {
  static constexpr OpTraits traits{.commutes = false, .gives_floats = true, .operand = "factor"};
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T factor) {
    return Add::apply(Mul::apply(x, factor, T{}), v, T{});
  }
};

}  // namespace scatter::op
