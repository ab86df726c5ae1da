// From a strip of numbers to their limbs.
#pragma once

#include "arithmetic/limbs.hpp"

namespace scatter {

/// The limbs of a strip of terms. If they are `uniform`, all have `plane[0]`, and the rest of `plane` is not set.
struct LimbStrip {
  StripArray<i64> plane, low, high;
  bool uniform;
  /// The planes that get more than zeros; for a strip that is not uniform, all that are named.
  u64 reached;

  [[nodiscard]] SCATTER_INLINE Limbs at(int i) const {
    const i64 k = plane[uniform ? 0 : i];
    return {k, low[i], (reached >> k & 2) != 0 ? high[i] : 0};
  }
};

/// Splits any terms, of which term(i) gives the i-th.
template <class TermAt>
SCATTER_INLINE void split_terms(const TermAt& term, int n, int origin, LimbStrip& strip) {
  i64 *plane = strip.plane, *low = strip.low, *high = strip.high;
  const u64 planes = vectorised([=] {
    u64 seen = 0;
    SCATTER_SIMD
    for (int i = 0; i < n; ++i) {
      const Limbs limbs = limbs_of(term(i), origin);
      low[i] = limbs.low;
      high[i] = limbs.high;
      plane[i] = limbs.plane;
      seen |= is_nonzero(limbs.low | limbs.high) << limbs.plane;
    }
    return seen;
  });
  strip.uniform = (planes & (planes - 1)) == 0;
  strip.reached = planes | planes << 1;
  // Zeros must not name planes of their own.
  const i64 some_plane = planes != 0 ? lowest_plane(planes) : 0;
  fill_strip(plane, n, [=](int i) { return (low[i] | high[i]) != 0 ? plane[i] : some_plane; });
}

/// The usual case, in a third of the steps: all bits of all terms lie in the two planes of the largest,
/// where rounding to whole units splits them. Returns false if that is not so.
SCATTER_INLINE bool split_similar_terms(const double* term, int n, int origin, LimbStrip& strip) {
  struct Sizes {
    u64 largest, least_less_one;
  };
  const Sizes sizes = vectorised([=] {
    u64 largest = 0, least = ~u64{0};
    for (int i = 0; i < n; ++i) {
      const u64 size = bit_cast<u64>(term[i]) << 1;
      largest = greater(largest, size);
      least = lesser(least, size - 1);
    }
    return Sizes{largest, least};
  });
  const auto top = static_cast<i64>(sizes.largest >> 53), bottom = static_cast<i64>(sizes.least_less_one >> 53);
  // Biased exponents. Outside 200 to 2000, scaling a term to the planes' units could overflow or lose bits.
  if (top < 200 || top > 2000 || top - bottom > 2 * kLimbBits) return false;
  const Place place = place_of(top - 1075, origin);
  // The high limb must stay below 2^51, where `nearest_whole` works.
  if (place.shift > 50) return false;
  const double per_unit = power_of_two(-(origin + kLimbBits * (place.plane + 1)));
  i64 *low = strip.low, *high = strip.high;
  struct Seen {
    i64 low, rest;
  };
  const Seen seen = vectorised([=] {
    i64 any_low = 0, any_rest = 0;
    SCATTER_SIMD
    for (int i = 0; i < n; ++i) {
      const double upper = term[i] * per_unit, lower = (upper - nearest_whole(upper)) * 0x1p52;
      high[i] = nearest_integer(upper);
      low[i] = nearest_integer(lower);
      any_low |= low[i];
      any_rest |= bit_cast<i64>(lower - nearest_whole(lower));
    }
    return Seen{any_low, any_rest};
  });
  strip.plane[0] = place.plane;
  strip.uniform = true;
  strip.reached = u64{seen.low != 0 ? 3U : 2U} << place.plane;
  return static_cast<u64>(seen.rest) << 1 == 0;
}

SCATTER_INLINE void split_doubles(const double* term, int n, int origin, LimbStrip& strip) {
  if (!split_similar_terms(term, n, origin, strip))
    split_terms([=](int i) { return decompose(term[i]); }, n, origin, strip);
}

/// Splits 64-bit integers, negated if `sign` is -1. Long ones take two parts. Returns whether another follows.
SCATTER_INLINE bool split_integers(const i64* word, bool is_unsigned, i64 sign, int part, int n, int origin,
                                   LimbStrip& strip) {
  const u64 bias = is_unsigned ? 0 : u64{1} << 51;
  const bool are_short =
      sum_strip(n, [=](int i) { return static_cast<i64>((static_cast<u64>(word[i]) + bias) >> 52); }) == 0;
  if (are_short && origin == kIntegerOrigin) {
    fill_strip<i64>(strip.low, n, [=](int i) { return (word[i] ^ sign) - sign; });
    strip.plane[0] = kUnitPlane;
    strip.uniform = true;
    strip.reached = u64{1} << kUnitPlane;
    return false;
  }
  StripArray<i64> halves;
  i64* const half = halves;
  for (int i = 0; i < n; ++i)
    half[i] = ((are_short ? word[i] : half_of_word(word[i], is_unsigned, part, 0).mantissa) ^ sign) - sign;
  split_terms([=](int i) { return Decomposed{half[i], i64{32} * part, 0, 0}; }, n, origin, strip);
  return !are_short && part == 0;
}

}  // namespace scatter
