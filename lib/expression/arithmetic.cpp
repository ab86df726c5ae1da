#include <algorithm>
#include <cmath>
#include <limits>

#include "expression/elementary.hpp"
#include "expression/elementwise.hpp"
#include "expression/operations.hpp"
#include "expression/scalar.hpp"

namespace scatter::expression {
namespace {

constexpr i64 kLeast = std::numeric_limits<i64>::min();

constexpr i64 overflow_if(bool condition) { return condition ? kOverflow : i64{0}; }

template <class T>
struct Division {
  T quotient, remainder;
};

/// Rounds down, so the remainder has the divisor's sign.
template <class T>
Division<T> divide(T x, T y) {
  if constexpr (std::is_floating_point_v<T>) {
    const double rest = std::fmod(x, y);
    if (y == 0) return {x / y, rest};
    const bool other_sign = rest != 0 && (rest < 0) != (y < 0);
    // This is a whole number but for its rounding.
    const double near = (x - rest) / y - (other_sign ? 1 : 0), below = std::floor(near);
    return {near == 0 ? std::copysign(0.0, x / y) : below + (near - below > 0.5 ? 1 : 0),
            other_sign ? rest + y : (rest == 0 ? std::copysign(0.0, y) : rest)};
  } else if constexpr (std::is_signed_v<T>) {
    if (y == 0 || y == -1) return {static_cast<T>(static_cast<u64>(x) * static_cast<u64>(y)), 0};
    const bool other_sign = x % y != 0 && (x < 0) != (y < 0);
    return {x / y - (other_sign ? 1 : 0), x % y + (other_sign ? y : 0)};
  } else {
    return y == 0 ? Division<T>{} : Division<T>{x / y, x % y};
  }
}

Expression power(const Expression& x, const Expression& y) {
  const double exponent = y->is_constant() ? y->constant().as<double>() : 0;
  if (exponent == 2) return real_product(x, x);
  if (exponent == 0.5) return square_root({x}).value;
  if (exponent == -1) return real_quotient(constant(1.0), x);
  return exponent == 1 ? x : elementary(Elementary::pow, {x, y});
}

Expression on_reals(std::string_view symbol, const Expression& a, const Expression& b) {
  if (symbol == "+") return real_sum(a, b);
  if (symbol == "-") return elementwise([](double x, double y) { return x - y; }, a, b);
  if (symbol == "*") return real_product(a, b);
  if (symbol == "/") return real_quotient(a, b);
  if (symbol == "//") return elementwise([](double x, double y) { return divide(x, y).quotient; }, a, b);
  if (symbol == "%") return elementwise([](double x, double y) { return divide(x, y).remainder; }, a, b);
  return power(a, b);
}

template <class T>
Scalar on_integers(std::string_view symbol, const Expression& a, const Expression& b) {
  const auto checked = [&](auto value, auto fault) {
    return Scalar{elementwise(value, a, b), elementwise(fault, a, b)};
  };
  if (symbol == "+")
    return checked([](u64 x, u64 y) { return static_cast<T>(x + y); },
                   [](T x, T y) { return overflow_if(__builtin_add_overflow(x, y, &x)); });
  if (symbol == "-")
    return checked([](u64 x, u64 y) { return static_cast<T>(x - y); },
                   [](T x, T y) { return overflow_if(__builtin_sub_overflow(x, y, &x)); });
  if (symbol == "*")
    return checked([](u64 x, u64 y) { return static_cast<T>(x * y); },
                   [](T x, T y) { return overflow_if(__builtin_mul_overflow(x, y, &x)); });
  if (symbol == "//") {
    return checked([](T x, T y) { return divide(x, y).quotient; },
                   [](i64 x, i64 y) {
                     return y == 0 ? i64{kDivisionByZero} : overflow_if(std::is_signed_v<T> && x == kLeast && y == -1);
                   });
  }
  if (symbol == "%") {
    return {elementwise([](T x, T y) { return divide(x, y).remainder; }, a, b),
            elementwise([](i64 y) { return y == 0 ? kDivisionByZero : i64{0}; }, b)};
  }
  if (symbol == "&") return {elementwise([](T x, T y) { return x & y; }, a, b)};
  if (symbol == "|") return {elementwise([](T x, T y) { return x | y; }, a, b)};
  return {elementwise([](T x, T y) { return x ^ y; }, a, b)};
}

template <class T>
Scalar shifted(bool left, const Expression& a, const Expression& b) {
  if (!left) return {elementwise([](T x, u64 n) { return n < 64 ? x >> n : x >> 63 >> 1; }, a, b)};
  return {elementwise([](T x, u64 n) { return n < 64 ? x << n : T{0}; }, a, b),
          elementwise([](T x, u64 n) { return overflow_if(n < 64 ? (x << n) >> n != x : x != 0); }, a, b)};
}

Scalar after(const Scalar& result, const Scalar& a, const Scalar& b = {}) {
  return {result.value, both_faults(result.fault, both_faults(a.fault, b.fault))};
}

}  // namespace

Expression both_faults(const Expression& a, const Expression& b) {
  const auto is_none = [](const Expression& fault) { return !fault || (fault->is_constant() && fault->bits == 0); };
  if (is_none(a)) return is_none(b) ? nullptr : b;
  return is_none(b) || a == b ? a : elementwise([](i64 x, i64 y) { return x | y; }, a, b);
}

Kind common_kind(const std::vector<Scalar>& scalars) {
  Kind kind = Kind::truth;
  bool may_be_negative = false;
  for (const Scalar& x : scalars) {
    kind = std::max(kind, x.kind());
    may_be_negative |= x.kind() == Kind::signed_integer && !(x.value->is_constant() && x.value->bits >> 63 == 0);
  }
  return kind == Kind::unsigned_integer && may_be_negative ? Kind::signed_integer : kind;
}

Scalar as_kind(const Scalar& x, Kind kind) {
  if (x.kind() == kind) return x;
  if (kind == Kind::real) return {to_real(x.value), x.fault};
  if (kind == Kind::unsigned_integer) return {elementwise([](u64 n) { return n; }, x.value), x.fault};
  const Expression too_large =
      x.kind() == Kind::truth ? nullptr : elementwise([](i64 n) { return overflow_if(n < 0); }, x.value);
  return after({elementwise([](i64 n) { return n; }, x.value), too_large}, x);
}

Scalar arithmetic(std::string_view symbol, const Scalar& a, const Scalar& b) {
  Kind kind = common_kind({a, b});
  if (kind == Kind::real || symbol == "/" || symbol == "**")
    return after({on_reals(symbol, to_real(a.value), to_real(b.value))}, a, b);
  if (kind == Kind::truth && (symbol == "&" || symbol == "|")) return logical(symbol == "&", a, b);
  if (kind == Kind::truth && symbol == "xor") return compare("!=", a, b);
  if (symbol == "<<" || symbol == ">>") {
    Scalar result =
        (a.kind() == Kind::unsigned_integer ? shifted<u64> : shifted<i64>)(symbol == "<<", a.value, b.value);
    if (b.kind() == Kind::signed_integer)
      result.fault =
          both_faults(result.fault, elementwise([](i64 n) { return n < 0 ? kNegativeShift : i64{0}; }, b.value));
    return after(result, a, b);
  }
  // A negative mask keeps the upper bits of an unsigned number.
  if (symbol == "&") kind = std::max(a.kind(), b.kind());
  if (kind == Kind::unsigned_integer) return after(on_integers<u64>(symbol, a.value, b.value), a, b);
  const Scalar x = as_kind(a, Kind::signed_integer), y = as_kind(b, Kind::signed_integer);
  return after(on_integers<i64>(symbol, x.value, y.value), x, y);
}

Scalar negative(const Scalar& x) {
  if (x.is_real()) return {elementwise([](double a) { return -a; }, x.value), x.fault};
  const Expression fault = x.kind() == Kind::unsigned_integer
                               ? elementwise([](u64 n) { return overflow_if(n > u64{1} << 63); }, x.value)
                               : elementwise([](i64 n) { return overflow_if(n == kLeast); }, x.value);
  return after({elementwise([](u64 n) { return static_cast<i64>(-n); }, x.value), fault}, x);
}

Scalar absolute(const Scalar& x) {
  if (x.is_real()) return {elementwise([](double a) { return std::fabs(a); }, x.value), x.fault};
  return x.kind() == Kind::signed_integer ? where(compare("<", x, {constant(0)}), negative(x), x) : x;
}

Scalar inverted(const Scalar& x) {
  if (x.kind() == Kind::truth) return logical_not(x);
  return arithmetic("xor", x, {x.kind() == Kind::unsigned_integer ? constant(~u64{0}) : constant(-1)});
}

Scalar truncated(const Scalar& x) {
  if (!x.is_real()) return x.kind() == Kind::truth ? as_kind(x, Kind::signed_integer) : x;
  return after({elementwise([](double a) { return static_cast<i64>(a >= -0x1p63 && a < 0x1p63 ? a : 0); }, x.value),
                elementwise([](double a) { return overflow_if(!(a >= -0x1p63 && a < 0x1p63)); }, x.value)},
               x);
}

Scalar rounded(const Scalar& x, bool up) {
  if (!x.is_real()) return x;
  return {up ? elementwise([](double a) { return std::ceil(a); }, x.value)
             : elementwise([](double a) { return std::floor(a); }, x.value),
          x.fault};
}

Scalar square_root(const Scalar& x) {
  return {elementwise([](double a) { return std::sqrt(a); }, to_real(x.value)), x.fault};
}

Scalar wrapped_around(const Scalar& x, const Scalar& period) {
  const auto wrap = [](double distance, double length) {
    const double turns = std::nearbyint(distance / length);
    return turns == 0 ? distance : distance - turns * length;
  };
  return after({elementwise(wrap, to_real(x.value), to_real(period.value))}, x, period);
}

}  // namespace scatter::expression
