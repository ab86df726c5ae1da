// Piecewise cubic spline: the cubic B-spline.
#pragma once

#include "core/strip.hpp"

namespace scatter::shape {

struct Pcs {
  static constexpr int width = 4;
  SCATTER_INLINE static void weights(double f, double* w) {
    const double g = 1 - f;
    w[0] = g * g * g * (1.0 / 6);
    w[1] = 2.0 / 3 - f * f * (1 - 0.5 * f);
    w[2] = 2.0 / 3 - g * g * (1 - 0.5 * g);
    w[3] = f * f * f * (1.0 / 6);
  }
};

}  // namespace scatter::shape
