#include "strategies/quantiles/weight_sum.hpp"

#include <algorithm>
#include <cmath>

namespace scatter {
namespace {

constexpr int kBits = DigitRange::kBits;

int digit_of(double weight) {
  return static_cast<int>(decompose(weight).exponent + i64{kBits} * DigitRange::kUnitDigit) / kBits;
}

}  // namespace

DigitRange DigitRange::between(double least, double greatest) {
  // Three digits for the greatest weight, and two for the carries of its sums.
  return {digit_of(least), digit_of(greatest) - digit_of(least) + 5};
}

WeightSum::WeightSum(std::vector<i64> digits) : digits_(std::move(digits)) { carry(); }

void WeightSum::carry() {
  for (std::size_t k = 0; k + 1 < digits_.size(); ++k) {
    digits_[k + 1] += digits_[k] >> kBits;
    digits_[k] &= (i64{1} << kBits) - 1;
  }
}

bool WeightSum::is_zero() const { return std::ranges::count(digits_, 0) == std::ssize(digits_); }

bool WeightSum::operator<=(const WeightSum& other) const {
  return !std::lexicographical_compare(other.digits_.rbegin(), other.digits_.rend(), digits_.rbegin(), digits_.rend());
}

void WeightSum::operator-=(const WeightSum& other) {
  for (std::size_t k = 0; k < digits_.size(); ++k) digits_[k] -= other.digits_[k];
  carry();
}

WeightSum WeightSum::share(double q) const {
  // A few binary digits, as in 0.25, are meant exactly. Else the least fraction that rounds to q lies half a step down.
  const bool is_exact = q * 0x1p26 == std::floor(q * 0x1p26);
  const double slack = is_exact ? 0 : (q - std::nextafter(q, 0.0)) / 2;
  const DigitRange fraction{digit_of(slack > 0 ? slack : (q > 0 ? q : 1))};
  const i64 below_unit = DigitRange::kUnitDigit - fraction.first;
  std::vector<i64> product(digits_.size() + static_cast<std::size_t>(below_unit) + 2);
  for (const auto& [factor, sign] : {std::pair{q, 1}, std::pair{slack, -1}}) {
    fraction.split(factor, [&, sign = sign](i64 digit, i64 amount) {
      for (std::size_t k = 0; k < digits_.size(); ++k)
        product[static_cast<std::size_t>(digit) + k] += sign * amount * digits_[k];
    });
  }
  WeightSum share(std::move(product));
  const auto unit = share.digits_.begin() + below_unit;
  if (share.is_zero() || std::any_of(share.digits_.begin(), unit, [](i64 digit) { return digit != 0; })) ++*unit;
  share.digits_.erase(share.digits_.begin(), unit);
  share.digits_.resize(digits_.size());
  share.carry();
  return share;
}

}  // namespace scatter
