#include "workloads/bounds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace scatter {
namespace {

/// Holds every int64, uint64 and double on the CPUs that we build for.
using Real = long double;

template <class T>
Bounds integer_bounds(Real low, Real high) {
  low = std::max<Real>(std::ceil(low), std::numeric_limits<T>::min());
  high = std::min<Real>(std::floor(high), static_cast<Real>(std::numeric_limits<T>::max()));
  if (!(low <= high)) return {1, 0};
  return {static_cast<u64>(static_cast<T>(low)), static_cast<u64>(static_cast<T>(high))};
}

Bounds integer_bounds(Type column, Real low, Real high) {
  return column == Type::uint64 ? integer_bounds<u64>(low, high) : integer_bounds<i64>(low, high);
}

}  // namespace

Bounds bounds_of(const Cut& cut, Type column) {
  constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
  Real low = -kInfinity, high = kInfinity;
  bool empty = false;
  // Strict bounds become the next number that the column can hold.
  const auto bound = [&](const std::optional<Number>& number, int side, bool strict) {
    if (!number) return;
    // As in NumPy, `equals: 0.1` finds a float32 column's 0.1.
    Real value = column == Type::float32 ? number->as<float>()
                                         : (column == Type::float64 ? number->as<double>() : number->as<Real>());
    empty = empty || std::isnan(value) || (strict && value == side * kInfinity);
    if (strict && is_float(column))
      value = std::nextafter(static_cast<double>(value), side * HUGE_VAL);
    else if (strict)
      value = side > 0 ? std::floor(value) + 1 : std::ceil(value) - 1;
    if (side > 0)
      low = std::max(low, value);
    else
      high = std::min(high, value);
  };
  bound(cut.above, 1, true);
  bound(cut.at_least, 1, false);
  bound(cut.equals, 1, false);
  bound(cut.equals, -1, false);
  bound(cut.at_most, -1, false);
  bound(cut.below, -1, true);
  if (empty) low = 1, high = 0;
  if (!is_float(column)) return integer_bounds(column, low, high);
  return {std::bit_cast<u64>(static_cast<double>(low)), std::bit_cast<u64>(static_cast<double>(high))};
}

Bounds bounds_of(Type target, Type column) {
  return with_type(target, [&]<class T>(T) {
    return integer_bounds(column, static_cast<Real>(std::numeric_limits<T>::min()),
                          static_cast<Real>(std::numeric_limits<T>::max()));
  });
}

}  // namespace scatter
