// Exact sums of weights that are not negative, to compare with a fraction of their total.
#pragma once

#include <array>
#include <limits>
#include <vector>

#include "arithmetic/limbs.hpp"

namespace scatter {

/// The digits that some weights and their sums reach. Digit k counts units of 2^(26 k - 1092).
struct DigitRange {
  static constexpr int kBits = 26, kUnitDigit = 42;
  /// So many weights can be added to a digit before it must carry.
  static constexpr i64 kMostTerms = i64{1} << (63 - kBits);

  int first = 0, count = 1;

  /// For weights from `least` to `greatest`, both positive, and zeros.
  static DigitRange between(double least, double greatest);

  /// Calls add(digit, amount) with a weight's three digits, counted from `first`.
  template <class Add>
  void split(double weight, const Add& add) const {
    if (weight == 0) return;
    constexpr i64 kMask = (i64{1} << kBits) - 1;
    const Decomposed parts = decompose(weight);
    const auto position = static_cast<u32>(parts.exponent + i64{kBits} * kUnitDigit);
    const u32 shift = position % kBits;
    const i64 digit = i64{position / kBits} - first, upper = parts.mantissa >> (kBits - shift);
    add(digit, static_cast<i64>(static_cast<u64>(parts.mantissa) << shift) & kMask);
    add(digit + 1, upper & kMask);
    add(digit + 2, upper >> kBits);
  }
};

/// Sums that meet in one operation have the same DigitRange.
class WeightSum {
 public:
  WeightSum() = default;
  /// The digits may be of any size.
  explicit WeightSum(std::vector<i64> digits);

  [[nodiscard]] bool is_zero() const;
  bool operator<=(const WeightSum& other) const;
  /// `other` must not be greater.
  void operator-=(const WeightSum& other);

  /// The least sum above zero that is at least the fraction q of this one. A q such as 0.1, which float64 cannot
  /// hold, stands for every fraction that rounds to it.
  [[nodiscard]] WeightSum share(double q) const;

 private:
  void carry();

  std::vector<i64> digits_;
};

}  // namespace scatter
