// Nearest grid point. It spreads nothing, so it is a plain slot.
#pragma once

namespace scatter::shape {

struct Ngp {
  static constexpr int width = 1;
};

}  // namespace scatter::shape
