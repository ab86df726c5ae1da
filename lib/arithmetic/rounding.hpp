// From limbs to numbers, with one rounding.
#pragma once

#include "arithmetic/limbs.hpp"
#include "arithmetic/ops.hpp"

namespace scatter {

/// The float nearest to a number whose leading digits, of 52 bits each, are `top` (not zero), `second`
/// and `third`. The unit of `top` is 2^exponent. The last bit of `third` also stands for all below it.
template <class T>
SCATTER_INLINE BitsOf<T> nearest_float_bits(i64 top, i64 second, i64 third, i64 exponent) {
  using Limits = std::numeric_limits<T>;
  constexpr i64 kDigits = Limits::digits;
  constexpr i64 kLeast = Limits::min_exponent - kDigits;
  constexpr i64 kInfinite = 2 * Limits::max_exponent - 1;

  const i64 length = (bit_cast<i64>(static_cast<double>(top | 1)) >> 52) - 1022;
  const i64 tail = second << 10 | third >> 42 | static_cast<i64>(is_nonzero(third << 22));
  const i64 kept = tail >> length;
  const i64 mantissa = top << (62 - length) | kept | static_cast<i64>(is_nonzero(tail - (kept << length)));
  const i64 unit = exponent + length - 62;

  const i64 wanted = greater(62 - kDigits, kLeast - unit);
  const i64 dropped = lesser<i64>(wanted, 62);
  const i64 half = (mantissa >> 61) << (dropped - 1);
  const i64 rounded = (mantissa + half - 1 + ((mantissa >> dropped) & 1)) >> dropped & (wanted - 63) >> 63;
  // The mantissa's leading bit, and any carry out of it, step the exponent field.
  const i64 field = unit + wanted - kLeast;
  return static_cast<BitsOf<T>>(
      lesser<u64>((static_cast<u64>(lesser(field, kInfinite)) << (kDigits - 1)) + static_cast<u64>(rounded),
                  kInfinite << (kDigits - 1)));
}

/// Any set of finite planes.
template <class T>
SCATTER_INLINE void round_many_planes(const Planes& sums, u64 finite, i64 first, int n, T* out) {
  struct Work {
    StripArray<i64> zero, sign, carry, last, before_last, top, second, third, exponent;
  } work{};
  Work* const w = &work;
  const int lowest = lowest_plane(finite), highest = highest_plane(finite);
  // A few planes in each pass keep the work in registers. Planes of zeros above the highest change nothing.
  constexpr int kPass = kOnGpu ? 1 : 3;
  struct Pass {
    const i64* limb[kPass];
  };
  const auto pass_from = [&](int k) {
    Pass pass{};
    for (int p = 0; p < kPass; ++p)
      pass.limb[p] = (finite >> (k + p) & 1) != 0 ? sums.plane[k + p] + first : w->zero.items;
    return pass;
  };

  // The carry out of the highest plane has the sum's sign.
  for (int k = lowest; k <= highest; k += kPass) {
    const Pass pass = pass_from(k);
    vectorised([=] {
      SCATTER_SIMD
      for (int i = 0; i < n; ++i) {
        i64 carry = w->sign[i];
        for (const i64* limb : pass.limb) next_digit(limb[i], carry);
        w->sign[i] = carry;
      }
    });
  }
  for (int k = lowest; k <= highest + 1; k += kPass) {
    const Pass pass = pass_from(k);
    const i64 unit = sums.origin + i64{kLimbBits} * k;
    vectorised([=] {
      SCATTER_SIMD
      for (int i = 0; i < n; ++i) {
        i64 carry = w->carry[i], last = w->last[i], before_last = w->before_last[i];
        i64 top = w->top[i], second = w->second[i], third = w->third[i], exponent = w->exponent[i];
        SCATTER_UNROLL
        for (int p = 0; p < kPass; ++p) {
          const i64 digit = next_digit(pass.limb[p][i], carry, w->sign[i] >> 63);
          const i64 keep = digit == 0 ? -1 : 0;
          top = (top & keep) | digit;
          second = (second & keep) | (last & ~keep);
          third = (third & keep) | (before_last & ~keep);
          exponent = (exponent & keep) | ((unit + i64{kLimbBits} * p) & ~keep);
          before_last = last | static_cast<i64>(before_last != 0);
          last = digit;
        }
        w->carry[i] = carry, w->last[i] = last, w->before_last[i] = before_last;
        w->top[i] = top, w->second[i] = second, w->third[i] = third, w->exponent[i] = exponent;
      }
    });
  }
  fill_strip(out, n, [=](int i) {
    const BitsOf<T> size = nearest_float_bits<T>(w->top[i], w->second[i], w->third[i], w->exponent[i]);
    const auto sign = static_cast<BitsOf<T>>(static_cast<u64>(w->sign[i]) >> 63 << (8 * sizeof(T) - 1));
    return bit_cast<T>(static_cast<BitsOf<T>>((size | sign) & -is_nonzero(w->top[i])));
  });
}

/// One or two planes far from the ends of T's range, where the hardware rounds. False if they are not.
template <class T>
SCATTER_INLINE bool round_few_planes(const Planes& sums, u64 finite, i64 first, int n, T* out) {
  using Limits = std::numeric_limits<T>;
  const int lowest = lowest_plane(finite);
  const int exponent = sums.origin + kLimbBits * lowest;
  const i64* low = sums.plane[lowest] + first;
  if (finite >> lowest == 1 && exponent >= Limits::min_exponent && exponent < Limits::max_exponent - 64) {
    const auto unit = static_cast<T>(power_of_two(exponent));
    fill_strip(out, n, [=](int i) { return static_cast<T>(low[i]) * unit; });
    return true;
  }
  if (finite >> lowest != 3 || exponent < -1022 || exponent > 900) return false;
  const i64* high = sums.plane[lowest + 1] + first;
  const double unit = power_of_two(exponent);
  return vectorised([=] {
    u64 sizes = 0;
    SCATTER_SIMD
    for (int i = 0; i < n; ++i) {
      sizes |= static_cast<u64>(high[i]) + (u64{1} << 52);
      const double upper = static_cast<double>(wrapping_add(high[i], low[i] >> kLimbBits)) * 0x1p52;
      const auto lower = static_cast<double>(low[i] & kLimbMask);
      double sum = upper + lower;
      if constexpr (sizeof(T) == 4) {
        // Rounding to odd first keeps the second rounding, to float32, correct.
        const double error = lower - (sum - upper);
        const i64 inexact = error != 0 ? 1 : 0;
        sum = bit_cast<double>((bit_cast<i64>(sum) - (inexact & (bit_cast<u64>(sum) ^ bit_cast<u64>(error)) >> 63)) |
                               inexact);
      }
      out[i] = static_cast<T>(sum * unit);
    }
    return sizes >> 53 == 0;
  });
}

/// Returns false if a sum does not fit T.
template <class T>
SCATTER_INLINE bool sums_to_integers(const Planes& sums, i64 first, int n, T* out) {
  constexpr bool kSigned = std::is_signed_v<T>;
  if (sums.used == u64{1} << kUnitPlane) {
    const i64* limb = sums.plane[kUnitPlane] + first;
    return vectorised([=] {
      i64 misfit = 0;
      SCATTER_SIMD
      for (int i = 0; i < n; ++i) {
        const T value = out[i] = static_cast<T>(limb[i]);
        misfit |= (static_cast<i64>(value) ^ limb[i]) | (kSigned ? 0 : limb[i] >> 63);
      }
      return misfit == 0;
    });
  }
  const int highest = greater(highest_plane(sums.used), kUnitPlane + 1);
  bool fits = true;
  for (int i = 0; i < n; ++i) {
    i64 carry = 0;
    const auto digit = [&](int k) {
      return next_digit((sums.used >> k & 1) != 0 ? sums.plane[k][first + i] : 0, carry);
    };
    const i64 low = digit(kUnitPlane), high = digit(kUnitPlane + 1);
    const u64 word = static_cast<u64>(low) | static_cast<u64>(high) << kLimbBits;
    out[i] = static_cast<T>(word);
    // All that lies above the word must repeat its sign.
    const i64 sign = kSigned ? static_cast<i64>(word) >> 63 : 0;
    fits = fits && static_cast<u64>(out[i]) == word && high >> 12 == (sign & kLimbMask) >> 12;
    for (int k = kUnitPlane + 2; k <= highest; ++k) fits = digit(k) == (sign & kLimbMask) && fits;
    fits = fits && carry == sign;
  }
  return fits;
}

/// Writes the sums of cells [first, first + n), at most a strip. False if one does not fit an integer T.
template <class T>
KOKKOS_FUNCTION bool round_sums(const Planes& sums, i64 first, int n, T* out) {
  const u64 finite = sums.used & kFinitePlanes;
  if (finite == 0) fill_strip(out, n, [](int) { return T{}; });
  if constexpr (std::is_integral_v<T>) {
    return finite == 0 || sums_to_integers(sums, first, n, out);
  } else {
    if (finite != 0 && !round_few_planes(sums, finite, first, n, out)) round_many_planes(sums, finite, first, n, out);
    if (finite == sums.used) return true;
    const i64* plus = sums.plane[kInfinityPlane];
    const i64* minus = sums.plane[kInfinityPlane + 1];
    constexpr T kInfinity = std::numeric_limits<T>::infinity();
    for (int i = 0; i < n; ++i) {
      const bool up = plus != nullptr && plus[first + i] != 0, down = minus != nullptr && minus[first + i] != 0;
      if (up || down) out[i] = up && down ? quiet_nan<T>() : (up ? kInfinity : -kInfinity);
    }
    return true;
  }
}

SCATTER_COMPILED_ONCE(bool round_sums(const Planes&, i64, int, i32*));
SCATTER_COMPILED_ONCE(bool round_sums(const Planes&, i64, int, i64*));
SCATTER_COMPILED_ONCE(bool round_sums(const Planes&, i64, int, u32*));
SCATTER_COMPILED_ONCE(bool round_sums(const Planes&, i64, int, u64*));
SCATTER_COMPILED_ONCE(bool round_sums(const Planes&, i64, int, float*));
SCATTER_COMPILED_ONCE(bool round_sums(const Planes&, i64, int, double*));

}  // namespace scatter
