// How two values combine. Every strategy uses the definitions in ops/.
#pragma once

#include "all_ops.hpp"  // CMake writes this list of the files in ops/.

namespace scatter {

/// Calls `visit` with the definition of `which`, if that has kernels for T.
template <class T, class Visit>
SCATTER_INLINE void with_op(Op which, const Visit& visit) {
  const auto pick = [&](auto definition) {
    using Definition = decltype(definition);
    constexpr bool kPlannedAsAdd = Definition::traits.sums && !std::is_same_v<Definition, op::Add>;
    if constexpr (!kPlannedAsAdd && (std::is_integral_v<T> || !Definition::traits.integers_only)) visit(definition);
  };
#define SCATTER_CASE(enumerator, spelling, Definition) \
  case Op::enumerator: return pick(op::Definition{});
  switch (which) { SCATTER_OPS(SCATTER_CASE) }
#undef SCATTER_CASE
}

/// The same for an op that is known when compiling.
template <class T, class Definition, class Visit>
SCATTER_INLINE void with_op(Definition definition, const Visit& visit) {
  visit(definition);
}

template <class T>
SCATTER_INLINE T apply_op(Op which, T x, T v, T operand = {}) {
  with_op<T>(which, [&](auto definition) { x = definition.apply(x, v, operand); });
  return x;
}

template <class T>
SCATTER_INLINE T identity_of(Op which) {
  T identity{};
  with_op<T>(which, [&](auto definition) { identity = decltype(definition)::template identity<T>(); });
  return identity;
}

}  // namespace scatter
