// How a particle spreads. A definition in shapes/ has a `width`, and weights(f, w): the weight of each stencil point
// for a particle that is a fraction f past the position where its stencil last moved on. No weight is negative.
#pragma once

#include <scatter/options.hpp>

#include "all_shapes.hpp"  // CMake writes this list of the files in shapes/.

namespace scatter {

inline constexpr int kMaxWidth = 4;

/// Calls `visit` with the definition of `which`, if that spreads.
template <class Visit>
SCATTER_INLINE void with_shape(Shape which, const Visit& visit) {
  const auto pick = [&](auto definition) {
    static_assert(decltype(definition)::width <= kMaxWidth);
    if constexpr (decltype(definition)::width > 1) visit(definition);
  };
#define SCATTER_CASE(enumerator, spelling, Definition) \
  case Shape::enumerator: return pick(shape::Definition{});
  switch (which) { SCATTER_SHAPES(SCATTER_CASE) }
#undef SCATTER_CASE
}

SCATTER_INLINE int width_of(Shape which) {
  int width = 1;
  with_shape(which, [&](auto definition) { width = decltype(definition)::width; });
  return width;
}

}  // namespace scatter
