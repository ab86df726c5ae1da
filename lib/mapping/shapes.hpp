// B-splines. `weights` gives the share of each stencil point for a particle that is a fraction f past
// the position where its stencil last moved on. No share is negative.
#pragma once

#include <scatter/options.hpp>

#include "core/batch.hpp"

namespace scatter {

inline constexpr int kMaxWidth = 4;

constexpr int width_of(Shape shape) { return static_cast<int>(shape) + 1; }

struct Cic {
  static constexpr int width = 2;
  SCATTER_INLINE static void weights(double f, double* w) {
    w[0] = 1 - f;
    w[1] = f;
  }
};

struct Tsc {
  static constexpr int width = 3;
  SCATTER_INLINE static void weights(double f, double* w) {
    const double g = 1 - f;
    w[0] = 0.5 * g * g;
    w[1] = 0.5 + f * g;
    w[2] = 0.5 * f * f;
  }
};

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

/// The table of shapes that spread. The nearest grid point is a plain slot.
template <class Visit>
SCATTER_INLINE void with_shape(int width, const Visit& visit) {
  if (width == Cic::width) visit(Cic{});
  if (width == Tsc::width) visit(Tsc{});
  if (width == Pcs::width) visit(Pcs{});
}

}  // namespace scatter
