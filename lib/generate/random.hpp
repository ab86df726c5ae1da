// Random numbers that depend on a seed and a row alone. Only operations that IEEE 754 rounds correctly are used,
// so no C library can change a bit.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/numbers.hpp"

namespace scatter::generate {

/// The natural logarithm of a positive number, to about 14 digits.
inline double portable_log(double x) {
  int exponent = 0;
  std::frexp(x * std::numbers::sqrt2, &exponent);
  const double near_one = std::ldexp(x, 1 - exponent);
  const double t = (near_one - 1) / (near_one + 1);
  double series = 0;
  for (int power = 17; power > 0; power -= 2) series = series * (t * t) + 1.0 / power;
  return 2 * t * series + (exponent - 1) * std::numbers::ln2;
}

inline double portable_exp(double x) {
  const double halvings = std::floor(x / std::numbers::ln2 + 0.5);
  const double rest = x - halvings * std::numbers::ln2;
  double series = 1;
  for (int power = 12; power > 0; --power) series = 1 + series * rest * (1.0 / power);
  return std::ldexp(series, static_cast<int>(halvings));
}

/// A SplitMix64 sequence for one row of one stream. Draw in separate statements: C++ leaves the order of operands open.
class Random {
 public:
  Random(u64 seed, u64 stream, i64 row) : state_(mix(mix(mix(seed + kStep) + stream) + static_cast<u64>(row))) {}

  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  /// In [-1, 1).
  double centered() { return 2 * uniform() - 1; }
  i64 below(i64 count) { return std::min(static_cast<i64>(uniform() * static_cast<double>(count)), count - 1); }

  /// Marsaglia's polar method.
  double normal() {
    for (;;) {
      const double x = centered();
      const double y = centered();
      const double square = x * x + y * y;
      if (square > 0 && square < 1) return x * std::sqrt(-2 * portable_log(square) / square);
    }
  }

  /// Gives k in [0, count) a chance in proportion to 1 / (k + 1), by rejection from the continuous law.
  i64 zipf(i64 count) {
    const double span = portable_log(static_cast<double>(count) + 1);
    for (;;) {
      const double rank = std::floor(portable_exp(uniform() * span));
      const double excess = rank < 0x1p20 ? rank * portable_log(1 + 1 / rank) : 1;
      if (uniform() * excess <= std::numbers::ln2) return std::clamp<i64>(static_cast<i64>(rank), 1, count) - 1;
    }
  }

 private:
  static constexpr u64 kStep = 0x9e3779b97f4a7c15;

  static u64 mix(u64 x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
  }
  u64 bits() { return mix(state_ += kStep); }

  u64 state_;
};

}  // namespace scatter::generate
