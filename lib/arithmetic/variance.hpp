// A variance from exact moments. The subtraction that cancels is done in integers.
#pragma once

#include <cmath>

#include "arithmetic/limbs.hpp"
#include "arithmetic/ops.hpp"

namespace scatter {

/// A long integer in signed digits of 26 bits, so that products of digits can be summed in a word.
template <int Capacity>
struct Digits {
  static constexpr int kBits = kLimbBits / 2;
  i64 digit[Capacity];
  int first = 0;
  int last = 0;  ///< one past the end

  SCATTER_INLINE void clear(int from, int to) {
    first = from;
    last = to;
    for (int k = first; k < last; ++k) digit[k] = 0;
  }

  /// Brings digits into [-2^25, 2^25) and trims zeros. That form is unique, and its top digit dominates.
  SCATTER_INLINE void balance() {
    for (int k = first; k + 1 < last; ++k) {
      const i64 carry = (digit[k] + (i64{1} << (kBits - 1))) >> kBits;
      digit[k] -= carry * (i64{1} << kBits);
      digit[k + 1] += carry;
    }
    while (last > first && digit[last - 1] == 0) --last;
    while (first < last && digit[first] == 0) ++first;
  }

  /// The value over 2^(26 (last - 1)).
  [[nodiscard]] SCATTER_INLINE double leading() const {
    double value = 0;
    for (int k = greater(first, last - 5); k < last; ++k) value = value * 0x1p-26 + static_cast<double>(digit[k]);
    return value;
  }
};

using Moment = Digits<2 * kPlanes + 8>;

/// Reads a cell's sum in units of 2^kCommonOrigin, which lies below every origin.
inline constexpr int kCommonOrigin = kLeastExponent - kLimbBits;

SCATTER_INLINE void read_moment(const Planes& sums, i64 cell, Moment& moment) {
  const u64 finite = sums.used & kFinitePlanes;
  if (finite == 0) return;
  const int offset = sums.origin - kCommonOrigin;
  const int lowest = lowest_plane(finite), highest = highest_plane(finite), skip = offset / Moment::kBits;
  const i64 scale = i64{1} << (offset % Moment::kBits);
  constexpr i64 kMask = (i64{1} << Moment::kBits) - 1;
  moment.clear(2 * lowest + skip, 2 * highest + skip + 5);
  for (int k = lowest; k <= highest; ++k) {
    const i64 limb = (finite >> k & 1) != 0 ? sums.plane[k][cell] : 0;
    moment.digit[2 * k + skip] += (limb & kMask) * scale;
    moment.digit[2 * k + skip + 1] += (limb >> Moment::kBits & kMask) * scale;
    moment.digit[2 * k + skip + 2] += (limb >> kLimbBits) * scale;
  }
  moment.balance();
}

/// (S0 S2 - S1^2) / S0^2, from the sums Sp of w v^p.
KOKKOS_INLINE_FUNCTION double variance_of(const Planes& s0, const Planes& s1, const Planes& s2, i64 cell) {
  const Planes* const moments[] = {&s0, &s1, &s2};
  Moment s[3];
  for (int p = 0; p < 3; ++p) {
    for (int k = kInfinityPlane; k < kPlanes; ++k) {
      if (moments[p]->plane[k] != nullptr && moments[p]->plane[k][cell] != 0) return quiet_nan<double>();
    }
    read_moment(*moments[p], cell, s[p]);
  }
  if (s[0].first == s[0].last) return quiet_nan<double>();

  Digits<4 * kPlanes + 20> spread;
  spread.clear(lesser(s[0].first + s[2].first, 2 * s[1].first), greater(s[0].last + s[2].last, 2 * s[1].last) + 2);
  const auto add_product = [&](const Moment& a, const Moment& b, i64 sign) {
    for (int i = a.first; i < a.last; ++i) {
      for (int j = b.first; j < b.last; ++j) spread.digit[i + j] += sign * a.digit[i] * b.digit[j];
    }
  };
  add_product(s[0], s[2], 1);
  add_product(s[1], s[1], -1);
  spread.balance();
  const double weight = s[0].leading();
  return std::ldexp(spread.leading() / (weight * weight), Moment::kBits * (spread.last + 1 - 2 * s[0].last));
}

}  // namespace scatter
