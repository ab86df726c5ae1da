#include "expression/operations.hpp"

#include <cmath>

#include "expression/elementwise.hpp"

namespace scatter::expression {

Expression to_real(const Expression& x) {
  if (x->kind == Kind::real) return x;
  if (x->kind == Kind::unsigned_integer) return elementwise([](u64 n) { return static_cast<double>(n); }, x);
  return elementwise([](i64 n) { return static_cast<double>(n); }, x);
}

Expression real_sum(const Expression& a, const Expression& b) {
  return elementwise([](double x, double y) { return x + y; }, to_real(a), to_real(b));
}

Expression real_product(const Expression& a, const Expression& b) {
  return elementwise([](double x, double y) { return x * y; }, to_real(a), to_real(b));
}

Expression real_quotient(const Expression& a, const Expression& b) {
  return elementwise([](double x, double y) { return x / y; }, to_real(a), to_real(b));
}

Expression matches(const Expression& x, Number number) {
  const auto real = number.as<double>();
  if (x->kind == Kind::real) {
    if (std::isnan(real)) return elementwise([](double a) { return std::isnan(a); }, x);
    return elementwise([](double a, double b) { return a == b; }, x, constant(real));
  }
  if (number.type == Type::float64) {
    if (real != std::floor(real) || real < -0x1p63 || real >= 0x1p64) return truth(false);
    number = real < 0 ? Number(static_cast<i64>(real)) : Number(static_cast<u64>(real));
  }
  // With the top bit set, the same bits are different numbers when signed and when not.
  if (number.bits >> 63 != 0 && kind_of(number.type) != x->kind) return truth(false);
  return elementwise([](i64 a, i64 b) { return a == b; }, x, constant(number));
}

Expression either(const Expression& a, const Expression& b) {
  if (a->is_constant()) return a->bits != 0 ? a : b;
  if (b->is_constant()) return either(b, a);
  return elementwise([](i64 x, i64 y) { return (x | y) != 0; }, a, b);
}

Expression choose(const Expression& condition, const Expression& yes, const Expression& no) {
  const auto pick = [](i64 holds, i64 a, i64 b) { return holds != 0 ? a : b; };
  return operation(yes->kind, Elementwise<std::remove_const_t<decltype(pick)>>::loop, {condition, yes, no});
}

}  // namespace scatter::expression
