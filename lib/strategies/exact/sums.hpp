// What the CPU and GPU schedules of exact sums share: limbs of shares, origins, and the last step.
#pragma once

#include "arithmetic/rounding.hpp"
#include "arithmetic/variance.hpp"
#include "mapping/points.hpp"
#include "strategies/engine.hpp"

namespace scatter {

/// A particle's weight, ready to be shared out.
struct PlacedWeight {
  double units;
  i64 plane, shift;
  i64 plus_infinity, minus_infinity;

  /// Whether each share fits one limb and leaves it room to grow.
  [[nodiscard]] SCATTER_INLINE bool narrow(int precision) const {
    return (shift + precision < 54) & (plane != kInfinityPlane);
  }

  [[nodiscard]] SCATTER_INLINE Limbs limbs(i64 share, bool as_narrow) const {
    if (as_narrow) return {plane, static_cast<i64>(static_cast<u64>(share) << shift), 0};
    // Rounding to nearest, ties away from zero, gives a low limb of either sign, whose sums wander and seldom carry.
    const i64 high = (share + ((kLimbMask >> shift) + 1) / 2 + (share >> 63)) >> (kLimbBits - shift);
    const auto low = static_cast<i64>((static_cast<u64>(share) << shift) - (static_cast<u64>(high) << kLimbBits));
    return {plane, low | plus_infinity, high | minus_infinity};
  }
};

SCATTER_INLINE PlacedWeight place_weight(double weight, int precision, int origin) {
  const Decomposed parts = decompose(weight);
  const ShareUnit unit = share_unit(parts, precision);
  const Place place = place_of(unit.exponent, origin);
  return {unit.weight, parts.finite() ? place.plane : kInfinityPlane, place.shift, parts.plus_infinity,
          parts.minus_infinity};
}

/// An origin for each channel, at which terms like a sample of these rows take the fewest planes. It
/// affects speed and memory, never a result.
std::vector<int> choose_origins(const Context& context, const Recipe& recipe, const Source& first_rows);

/// For each channel, the planes that the rows add to.
std::vector<u64> planes_reached(const Context& context, const Source& rows, const std::vector<int>& origins);

/// The planes that ordinary terms take.
int usual_planes(const Recipe& recipe);

/// Rounds cells [cell, cell + n) of every channel into slots from `slot` on. False if an integer overflows.
template <class T>
SCATTER_INLINE bool write_sums(const Layout& layout, bool moments, const Planes* sums, i64 cell, int n, i64 slot,
                               T* output) {
  bool fits = true;
  for (int c = 0; c < layout.channels; ++c) {
    const Channel channel = layout.channel(c);
    T* const target = output + channel.offset + slot * channel.stride;
    if constexpr (std::is_same_v<T, double>) {
      if (moments && c == 2) {
        for (int i = 0; i < n; ++i) target[i] = variance_of(sums, cell + i);
        continue;
      }
    }
    Lanes<T> rounded;
    fits = round_sums<T>(sums[c], cell, n, channel.stride == 1 ? target : rounded.lane) && fits;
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

/// Sets origins that suit a saved plane, unless there are some. Throws if no plane has its exponent.
void adopt_origins(const Recipe& recipe, const Piece& piece, std::vector<int>& origins);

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

std::unique_ptr<Engine> make_cpu_sums(const Context& context, const Recipe& recipe);
std::unique_ptr<Engine> make_gpu_sums(const Context& context, const Recipe& recipe);
std::unique_ptr<Engine> make_cpu_updates(const Context& context, const Recipe& recipe);
i64 cpu_updates_bytes(const Schedule& schedule, const Recipe& recipe, i64 batch);
i64 gpu_sums_bytes(const Recipe& recipe, i64 batch);

}  // namespace scatter
