// An exact sum is a set of signed 64-bit limbs. Limb k counts units of 2^(origin + 52 k), so any double
// falls on two adjacent limbs, and 11 spare bits make carries rare. The limbs k of all cells are plane k.
#pragma once

#include "core/strip.hpp"

namespace scatter {

inline constexpr int kLimbBits = 52;
inline constexpr i64 kLimbMask = (i64{1} << kLimbBits) - 1;
inline constexpr int kLeastExponent = -1074;

/// Two planes count non-finite terms: +inf in the first, -inf in the second, NaN in both.
inline constexpr int kInfinityPlane = 46;
inline constexpr int kPlanes = kInfinityPlane + 2;
inline constexpr u64 kFinitePlanes = (u64{1} << kInfinityPlane) - 1;

/// The origin that puts a limb's unit at 2^exponent.
constexpr int origin_aligned_to(int exponent) {
  return kLeastExponent - ((kLeastExponent - exponent) % kLimbBits + kLimbBits) % kLimbBits;
}

/// The origin of integer sums, and the plane of their units.
inline constexpr int kIntegerOrigin = origin_aligned_to(0);
inline constexpr int kUnitPlane = -kIntegerOrigin / kLimbBits;

/// The sums of a set of cells. A plane exists only once a term has reached it.
struct Planes {
  i64* plane[kPlanes] = {};
  u64 used = 0;
  int origin = kIntegerOrigin;
  /// A hint that a limb has been seen negative.
  bool signed_limbs = false;
};

/// The first and last plane of a set that is not empty.
SCATTER_INLINE int highest_plane(u64 set) {
  return static_cast<int>(bit_cast<u64>(static_cast<double>(static_cast<i64>(set))) >> 52) - 1023;
}
SCATTER_INLINE int lowest_plane(u64 set) { return highest_plane(set & (~set + 1)); }

/// 1 or 0. Compilers do not vectorise all uses of a comparison's result.
SCATTER_INLINE u64 is_nonzero(i64 word) { return (static_cast<u64>(word) | -static_cast<u64>(word)) >> 63; }

/// mantissa * 2^exponent, or the marks of a non-finite value.
struct Decomposed {
  i64 mantissa;
  i64 exponent;
  i64 plus_infinity;
  i64 minus_infinity;

  [[nodiscard]] SCATTER_INLINE bool finite() const { return (plus_infinity | minus_infinity) == 0; }
};

SCATTER_INLINE Decomposed decompose(double value) {
  const auto bits = bit_cast<i64>(value);
  const i64 biased = (bits >> 52) & 0x7ff;
  const i64 fraction = bits & kLimbMask;
  const i64 sign = bits >> 63;
  const i64 special = (biased + 1) >> 11;
  const i64 nan = special & static_cast<i64>(is_nonzero(fraction));
  const i64 size = (fraction | lesser<i64>(biased, 1) << 52) & (special - 1);
  return {(size ^ sign) - sign, greater<i64>(biased, 1) - 1075, (special & ~sign) | nan, (special & sign) | nan};
}

/// The plane of a term's low limb, and how far up in it the term starts.
struct Place {
  i64 plane;
  i64 shift;
};

SCATTER_INLINE Place place_of(i64 exponent, int origin) {
  const i64 position = exponent - origin;
  // Division by 52, exact below 4096, in a form that vectorises.
  const i64 plane = (position * 20165) >> 20;
  return {plane, position - plane * kLimbBits};
}

SCATTER_INLINE i64 low_limb(i64 mantissa, i64 shift) {
  return static_cast<i64>(static_cast<u64>(mantissa) << shift) & kLimbMask;
}
SCATTER_INLINE i64 high_limb(i64 mantissa, i64 shift) { return mantissa >> (kLimbBits - shift); }

/// What one term adds to planes `plane` and `plane + 1`.
struct Limbs {
  i64 plane;
  i64 low;
  i64 high;
};

SCATTER_INLINE Limbs limbs_of(const Decomposed& term, int origin) {
  const Place place = place_of(term.exponent, origin);
  return {term.finite() ? place.plane : kInfinityPlane, low_limb(term.mantissa, place.shift) | term.plus_infinity,
          high_limb(term.mantissa, place.shift) | term.minus_infinity};
}

/// Half 0 or 1 of word * 2^exponent. A whole 64-bit word could reach three limbs.
SCATTER_INLINE Decomposed half_of_word(i64 word, bool is_unsigned, int half, i64 exponent) {
  const i64 upper = is_unsigned ? static_cast<i64>(static_cast<u64>(word) >> 32) : word >> 32;
  return {half == 0 ? word & 0xffffffff : upper, exponent + i64{32} * half, 0, 0};
}

SCATTER_INLINE i64 wrapping_add(i64 a, i64 b) { return static_cast<i64>(static_cast<u64>(a) + static_cast<u64>(b)); }

/// Negative if `before + amount` wrapped to `after`.
SCATTER_INLINE i64 wrap_sign(i64 before, i64 amount, i64 after) { return (before ^ after) & (amount ^ after); }

/// What the next plane gains when adding `amount` has made a limb wrap.
SCATTER_INLINE i64 carry_of_wrap(i64 amount) { return (amount < 0 ? -1 : 1) * (i64{1} << (64 - kLimbBits)); }

/// Adds to a limb that other threads add to. Returns the carry for the next plane.
SCATTER_INLINE i64 add_to_shared_limb(i64* limb, i64 amount) {
  const auto before =
      static_cast<i64>(Kokkos::atomic_fetch_add(reinterpret_cast<u64*>(limb), static_cast<u64>(amount)));
  return wrap_sign(before, amount, wrapping_add(before, amount)) < 0 ? carry_of_wrap(amount) : 0;
}

/// One step of carrying from the lowest plane up: returns a digit in [0, 2^52). `sign` is 0, or -1 to
/// take the negated limb.
SCATTER_INLINE i64 next_digit(i64 limb, i64& carry, i64 sign = 0) {
  const i64 digit = (((limb & kLimbMask) ^ sign) - sign) + carry;
  carry = (((limb >> kLimbBits) ^ sign) - sign) + (digit >> kLimbBits);
  return digit & kLimbMask;
}

SCATTER_INLINE double power_of_two(i64 exponent) { return bit_cast<double>((exponent + 1023) << 52); }

/// Adding this rounds any |x| <= 2^51 to a whole number. Unlike a conversion, it vectorises on every CPU.
inline constexpr double kRounder = 0x1.8p52;

SCATTER_INLINE double nearest_whole(double x) { return (x + kRounder) - kRounder; }
SCATTER_INLINE i64 nearest_integer(double x) { return bit_cast<i64>(x + kRounder) - bit_cast<i64>(kRounder); }

}  // namespace scatter
