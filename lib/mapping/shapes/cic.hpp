// Cloud in cell: the linear B-spline.
#pragma once

#include "core/strip.hpp"

namespace scatter::shape {

struct Cic {
  static constexpr int width = 2;
  SCATTER_INLINE static void weights(double f, double* w) {
    w[0] = 1 - f;
    w[1] = f;
  }
};

}  // namespace scatter::shape
