#include <cmath>
#include <utility>

#include "expression/elementwise.hpp"
#include "expression/operations.hpp"
#include "expression/scalar.hpp"

namespace scatter::expression {
namespace {

/// `Common` holds every A and every B.
template <class A, class B, class Common>
Expression compare_as(std::string_view symbol, const Expression& a, const Expression& b) {
  if (symbol == "<") return elementwise([](A x, B y) { return Common(x) < Common(y); }, a, b);
  if (symbol == "<=") return elementwise([](A x, B y) { return Common(x) <= Common(y); }, a, b);
  if (symbol == ">") return elementwise([](A x, B y) { return Common(x) > Common(y); }, a, b);
  if (symbol == ">=") return elementwise([](A x, B y) { return Common(x) >= Common(y); }, a, b);
  if (symbol == "==") return elementwise([](A x, B y) { return Common(x) == Common(y); }, a, b);
  return elementwise([](A x, B y) { return Common(x) != Common(y); }, a, b);
}

bool is_exact_as_real(const Node& x) {
  if (x.kind == Kind::real || x.kind == Kind::truth) return true;
  if (x.is_constant()) return x.constant().as<long double>() == x.constant().as<double>();
  return x.input && size_of(x.input->type) == 4;
}

/// As in a cut, 0.1 is the 0.1 that a float32 column stores.
void round_for(const Scalar& column, Scalar& number) {
  if (column.value->input && column.value->input->type == Type::float32 && number.value->is_constant())
    number.value = constant(number.value->constant().as<float>());
}

Expression fault_where(const Expression& counts, const Expression& fault) {
  return fault ? both_faults(choose(counts, fault, constant(0)), nullptr) : nullptr;
}

}  // namespace

Scalar compare(std::string_view symbol, Scalar a, Scalar b) {
  round_for(a, b);
  round_for(b, a);
  if (a.kind() > b.kind()) {
    std::swap(a, b);
    symbol = symbol == "<" ? ">" : symbol == "<=" ? ">=" : symbol == ">" ? "<" : symbol == ">=" ? "<=" : symbol;
  }
  const auto by = [&](auto function) {
    return Scalar{function(symbol, a.value, b.value), both_faults(a.fault, b.fault)};
  };
  if (b.is_real() && is_exact_as_real(*a.value)) {
    a.value = to_real(a.value);
    return by(compare_as<double, double, double>);
  }
  // A long double holds every int64, uint64 and double.
  if (b.is_real())
    return by(a.kind() == Kind::unsigned_integer ? compare_as<u64, double, long double>
                                                 : compare_as<i64, double, long double>);
  if (b.kind() != Kind::unsigned_integer) return by(compare_as<i64, i64, i64>);
  return by(common_kind({a, b}) == Kind::unsigned_integer ? compare_as<u64, u64, u64>
                                                          : compare_as<i64, u64, long double>);
}

Scalar as_truth(const Scalar& x) { return x.kind() == Kind::truth ? x : compare("!=", x, {constant(0)}); }

Scalar logical_not(const Scalar& x) { return compare("==", x, {constant(0)}); }

Scalar logical(bool all, const Scalar& a, const Scalar& b) {
  const Scalar x = as_truth(a), y = as_truth(b);
  const auto leaves_open = [&](const Scalar& side) {
    const Expression open = all ? side.value : logical_not(side).value;
    return side.fault ? either(open, as_truth({side.fault}).value) : open;
  };
  return {all ? elementwise([](i64 p, i64 q) { return (p & q) != 0; }, x.value, y.value)
              : elementwise([](i64 p, i64 q) { return (p | q) != 0; }, x.value, y.value),
          both_faults(fault_where(leaves_open(y), x.fault), fault_where(leaves_open(x), y.fault))};
}

Scalar where(const Scalar& condition, const Scalar& yes, const Scalar& no) {
  const Kind kind = common_kind({yes, no});
  const Scalar holds = as_truth(condition), a = as_kind(yes, kind), b = as_kind(no, kind);
  return {choose(holds.value, a.value, b.value),
          both_faults(holds.fault,
                      both_faults(fault_where(holds.value, a.fault), fault_where(logical_not(holds).value, b.fault)))};
}

Scalar extreme(bool greatest, const Scalar& a, const Scalar& b) {
  if (!a.is_real() && !b.is_real()) return where(compare(greatest ? ">" : "<", a, b), a, b);
  const Expression x = to_real(a.value), y = to_real(b.value);
  return {greatest ? elementwise([](double p, double q) { return p > q || p != p ? p : q; }, x, y)
                   : elementwise([](double p, double q) { return p < q || p != p ? p : q; }, x, y),
          both_faults(a.fault, b.fault)};
}

Scalar is_finite(const Scalar& x) {
  return {elementwise([](double a) { return std::fabs(a) < HUGE_VAL; }, to_real(x.value)), x.fault};
}

}  // namespace scatter::expression
