// How two values combine. Every strategy uses these definitions. `sub` is `add` of negated values,
// and `mean` is two sums.
#pragma once

#include <cmath>
#include <limits>
#include <scatter/options.hpp>
#include <type_traits>

#include "core/batch.hpp"

namespace scatter {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, u32, u64>;

/// The type in which sums and products of T wrap instead of overflowing.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, BitsOf<T>, T>;

/// The one NaN that results hold.
template <class T>
SCATTER_INLINE T quiet_nan() {
  return bit_cast<T>(static_cast<BitsOf<T>>(sizeof(T) == 4 ? 0x7fc00000 : 0x7ff8000000000000));
}

template <class T>
SCATTER_INLINE T canonical(T value) {
  if constexpr (std::is_floating_point_v<T>)
    return std::isnan(value) ? quiet_nan<T>() : value;
  else
    return value;
}

namespace op {

/// What an op has unless it says otherwise.
struct Defaults {
  static constexpr bool integers_only = false;
  /// Partial results can be combined by the op itself.
  static constexpr bool commutes = true;
  template <class T>
  SCATTER_INLINE static T identity() {
    return 0;
  }
};

struct Ordered : Defaults {
  static constexpr bool commutes = false;
};

struct Add : Defaults {
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T /*operand*/) {
    return static_cast<T>(Wrapping<T>(x) + Wrapping<T>(v));
  }
};

struct Mul : Defaults {
  template <class T>
  SCATTER_INLINE static T identity() {
    return 1;
  }
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T /*operand*/) {
    return static_cast<T>(Wrapping<T>(x) * Wrapping<T>(v));
  }
};

template <bool Least>
struct Extreme : Defaults {
  template <class T>
  SCATTER_INLINE static T identity() {
    using Limits = std::numeric_limits<T>;
    if constexpr (Limits::has_infinity)
      return Least ? Limits::infinity() : -Limits::infinity();
    else
      return Least ? Limits::max() : Limits::min();
  }
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T /*operand*/) {
    if (Least ? x < v : x > v) return x;
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(x) || std::isnan(v)) return quiet_nan<T>();
      // Equal values can differ in the sign of a zero.
      const auto a = bit_cast<BitsOf<T>>(x), b = bit_cast<BitsOf<T>>(v);
      if (x == v) return bit_cast<T>(Least ? a | b : a & b);
    }
    return v;
  }
};
using Min = Extreme<true>;
using Max = Extreme<false>;

struct And : Defaults {
  static constexpr bool integers_only = true;
  template <class T>
  SCATTER_INLINE static T identity() {
    return static_cast<T>(~T{0});
  }
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T /*operand*/) {
    return x & v;
  }
};

struct Or : Defaults {
  static constexpr bool integers_only = true;
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T /*operand*/) {
    return x | v;
  }
};

struct Xor : Defaults {
  static constexpr bool integers_only = true;
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T /*operand*/) {
    return x ^ v;
  }
};

struct Assign : Ordered {
  template <class T>
  SCATTER_INLINE static T apply(T /*x*/, T v, T /*operand*/) {
    return v;
  }
};

struct Inc : Ordered {
  static constexpr bool integers_only = true;
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T /*operand*/) {
    return x >= v ? T{0} : x + 1;
  }
};

struct Dec : Ordered {
  static constexpr bool integers_only = true;
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T /*operand*/) {
    return x == 0 || x > v ? v : static_cast<T>(Wrapping<T>(x) - 1);
  }
};

struct Cas : Ordered {
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T expected) {
    return x == expected ? v : x;
  }
};

struct Affine : Ordered {
  template <class T>
  SCATTER_INLINE static T apply(T x, T v, T factor) {
    return Add::apply(Mul::apply(x, factor, T{}), v, T{});
  }
};

}  // namespace op

/// The table of ops: calls `visit` with the definition of `which`, if T has it.
template <class T, class Visit>
SCATTER_INLINE void with_op(Op which, const Visit& visit) {
  const auto pick = [&](auto definition) {
    if constexpr (std::is_integral_v<T> || !decltype(definition)::integers_only) visit(definition);
  };
  switch (which) {
    case Op::add:
    case Op::sub:
    case Op::mean: return pick(op::Add{});
    case Op::mul: return pick(op::Mul{});
    case Op::min: return pick(op::Min{});
    case Op::max: return pick(op::Max{});
    case Op::bit_and: return pick(op::And{});
    case Op::bit_or: return pick(op::Or{});
    case Op::bit_xor: return pick(op::Xor{});
    case Op::assign: return pick(op::Assign{});
    case Op::inc: return pick(op::Inc{});
    case Op::dec: return pick(op::Dec{});
    case Op::cas: return pick(op::Cas{});
    case Op::affine: return pick(op::Affine{});
  }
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

struct OpTraits {
  bool integers_only;
  bool commutes;
};

SCATTER_INLINE OpTraits traits_of(Op which) {
  OpTraits traits{};
  with_op<i64>(which, [&](auto definition) {
    using Definition = decltype(definition);
    traits = {Definition::integers_only, Definition::commutes};
  });
  return traits;
}

}  // namespace scatter
