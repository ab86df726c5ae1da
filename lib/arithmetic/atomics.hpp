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

/// Kokkos's own operation where it has the op's meaning. Its float min, max and compare-exchange
/// treat NaN and -0 differently.
template <class Definition, class T>
SCATTER_INLINE T update_atomically(Definition definition, T* slot, T value, T operand) {
  constexpr bool integer = std::is_integral_v<T>;
  using W = Wrapping<T>;
  if constexpr (std::is_same_v<Definition, op::Add>)
    return static_cast<T>(Kokkos::atomic_fetch_add(reinterpret_cast<W*>(slot), W(value)));
  else if constexpr (std::is_same_v<Definition, op::Mul> && integer)
    return static_cast<T>(Kokkos::atomic_fetch_mul(reinterpret_cast<W*>(slot), W(value)));
  else if constexpr (std::is_same_v<Definition, op::Min> && integer)
    return Kokkos::atomic_fetch_min(slot, value);
  else if constexpr (std::is_same_v<Definition, op::Max> && integer)
    return Kokkos::atomic_fetch_max(slot, value);
  else if constexpr (std::is_same_v<Definition, op::And>)
    return Kokkos::atomic_fetch_and(slot, value);
  else if constexpr (std::is_same_v<Definition, op::Or>)
    return Kokkos::atomic_fetch_or(slot, value);
  else if constexpr (std::is_same_v<Definition, op::Xor>)
    return Kokkos::atomic_fetch_xor(slot, value);
  else if constexpr (std::is_same_v<Definition, op::Assign>)
    return Kokkos::atomic_exchange(slot, value);
  else if constexpr (std::is_same_v<Definition, op::Cas> && integer)
    return Kokkos::atomic_compare_exchange(slot, operand, value);
  else
    return update_by_cas(definition, slot, value, operand);
}

/// Whether `update_atomically` has an operation of Kokkos for this op.
constexpr bool has_kokkos_atomic(Op which, Type type) {
  if (which == Op::add || which == Op::assign) return true;
  return !is_float(type) && which != Op::inc && which != Op::dec && which != Op::affine;
}

}  // namespace scatter
