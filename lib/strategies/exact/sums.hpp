// What exact sums on a CPU and on a device share: how they are rounded, saved and loaded.
#pragma once

#include "arithmetic/rounding.hpp"
#include "arithmetic/variance.hpp"
#include "strategies/engine.hpp"

namespace scatter {

extern const StrategyEntry kCpuSums, kCpuUpdates, kDeviceSums;

/// Rounds cells [cell, cell + n) of every channel into slots from `slot` on, with the variance in place of a second
/// moment. False if an integer overflows.
template <class T>
SCATTER_INLINE bool write_sums(const Layout& layout, const Planes* sums, i64 cell, int n, i64 slot, T* output) {
  bool fits = true;
  for (int c = 0; c < layout.channels; ++c) {
    const Channel channel = layout.channel(c);
    T* const target = output + channel.offset + slot * channel.stride;
    if constexpr (std::is_same_v<T, double>) {
      // The weight comes first, then each component's first moment, and then the second ones.
      if (channel.term == Term::second_moment) {
        for (int i = 0; i < n; ++i)
          target[i * channel.stride] = variance_of(sums[0], sums[c - channel.stride], sums[c], cell + i);
        continue;
      }
    }
    StripArray<T> rounded;
    fits = round_sums<T>(sums[c], cell, n, channel.stride == 1 ? target : rounded.items) && fits;
    if (channel.stride == 1) continue;
    for (int i = 0; i < n; ++i) target[i * channel.stride] = rounded[i];
  }
  return fits;
}

/// A saved plane is known by the exponent of its unit, because origins differ between runs.
inline constexpr i64 kInfinityExponent = 4096;

constexpr i64 exponent_of_plane(int plane, int origin) {
  return plane >= kInfinityPlane ? kInfinityExponent + plane - kInfinityPlane : origin + i64{kLimbBits} * plane;
}

/// Half 0 or 1 of a saved word, as limbs.
SCATTER_INLINE Limbs limbs_of_word(i64 word, i64 exponent, int half, int origin) {
  if (exponent >= kInfinityExponent)
    return {kInfinityPlane, half == 0 && exponent == kInfinityExponent ? word : 0,
            half == 0 && exponent > kInfinityExponent ? word : 0};
  if (exponent >= origin && (exponent - origin) % kLimbBits == 0)
    return {(exponent - origin) / kLimbBits, half == 0 ? word : 0, 0};
  // No sum has bits below the least double.
  if (exponent < origin) return limbs_of(half_of_word(word >> (origin - exponent), false, half, origin), origin);
  return limbs_of(half_of_word(word, false, half, exponent), origin);
}

}  // namespace scatter
