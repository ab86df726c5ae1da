// Triangular-shaped cloud: the quadratic B-spline.
#pragma once

#include "core/strip.hpp"

namespace scatter::shape {

struct Tsc {
  static constexpr int width = 3;
  SCATTER_INLINE static void weights(double f, double* w) {
    const double g = 1 - f;
    w[0] = 0.5 * g * g;
    w[1] = 0.5 + f * g;
    w[2] = 0.5 * f * f;
  }
};

}  // namespace scatter::shape
