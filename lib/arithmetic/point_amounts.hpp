// What a particle adds to each point of its stencil. That amount is rounded to a unit of 2^-precision of the particle's
// weight, or less. The unit depends on the particle alone, so the amounts are the same in any order and any company.
#pragma once

#include "arithmetic/limbs.hpp"

namespace scatter {

struct WeightUnit {
  double weight;  ///< in units
  i64 exponent;   ///< of the unit
};

SCATTER_INLINE WeightUnit weight_unit(const Decomposed& weight, int precision) {
  return {static_cast<double>(weight.mantissa) * power_of_two(precision - 52), weight.exponent + 52 - precision};
}

SCATTER_INLINE i64 point_amount(double weight_in_units, double wx, double wy, double wz) {
  return nearest_integer(weight_in_units * wx * wy * wz);
}

/// A particle's weight, in its unit, and the place of that unit among the planes.
struct PlacedWeight {
  double units;
  i64 plane, shift;
  i64 plus_infinity, minus_infinity;

  /// Whether each amount fits one limb and leaves it room to grow.
  [[nodiscard]] SCATTER_INLINE bool narrow(int precision) const {
    return (shift + precision < 54) & (plane != kInfinityPlane);
  }

  [[nodiscard]] SCATTER_INLINE Limbs limbs(i64 amount, bool as_narrow) const {
    if (as_narrow) return {plane, static_cast<i64>(static_cast<u64>(amount) << shift), 0};
    // Rounding to nearest, ties away from zero, gives a low limb of either sign, whose sums wander and seldom carry.
    const i64 high = (amount + ((kLimbMask >> shift) + 1) / 2 + (amount >> 63)) >> (kLimbBits - shift);
    const auto low = static_cast<i64>((static_cast<u64>(amount) << shift) - (static_cast<u64>(high) << kLimbBits));
    return {plane, low | plus_infinity, high | minus_infinity};
  }
};

SCATTER_INLINE PlacedWeight place_weight(double weight, int precision, int origin) {
  const Decomposed parts = decompose(weight);
  const WeightUnit unit = weight_unit(parts, precision);
  const Place place = place_of(unit.exponent, origin);
  return {unit.weight, parts.finite() ? place.plane : kInfinityPlane, place.shift, parts.plus_infinity,
          parts.minus_infinity};
}

}  // namespace scatter
