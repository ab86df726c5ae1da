// Ops on memory that other threads update too. Both functions return the value before the update.
#pragma once

#include "arithmetic/ops.hpp"

namespace scatter {

/// Compares bits, not values, so a NaN in the slot cannot make it spin.
template <class Definition, class T>
SCATTER_INLINE T update_by_cas(Definition definition, T* slot, T value, T operand) {
  using Bits = BitsOf<T>;
  auto* word = reinterpret_cast<Bits*>(slot);
  Bits seen = relaxed_load(word);
  for (;;) {
    const auto next = bit_cast<Bits>(definition.apply(bit_cast<T>(seen), value, operand));
    if (next == seen) break;
    const Bits found = Kokkos::atomic_compare_exchange(word, seen, next);
    if (found == seen) break;
    seen = found;
  }
  return bit_cast<T>(seen);
}

/// Kokkos's own operation where it has the op's meaning.
template <class Definition, class T>
SCATTER_INLINE T update_atomically(Definition definition, T* slot, T value, T operand) {
  if constexpr (Definition::template has_atomic<T>)
    return definition.fetch_and_apply(slot, value, operand);
  else
    return update_by_cas(definition, slot, value, operand);
}

/// Whether `update_atomically` has an operation of Kokkos for this op.
template <class T>
SCATTER_INLINE bool has_kokkos_atomic(Op which) {
  bool has = false;
  with_op<T>(which, [&](auto definition) { has = decltype(definition)::template has_atomic<T>; });
  return has;
}

}  // namespace scatter
