#include "expression/elementary.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "core/machine.hpp"

namespace scatter::expression {
namespace {

void at_machine_width(Elementary function, const double* x, const double* y, double* out, int count) {
#ifdef __x86_64__
  if (this_machine.vector_unit == VectorUnit::avx512) return sleef_loop<8>(function, x, y, out, count);
  if (this_machine.vector_unit == VectorUnit::avx2) return sleef_loop<4>(function, x, y, out, count);
#endif
  sleef_loop<1>(function, x, y, out, count);
}

double of_one(Elementary function, double x) {
  sleef_loop<1>(function, &x, nullptr, &x, 1);
  return x;
}

/// SLEEF gives infinity too early for these, where one term of each formula is all that counts.
double far_out(Elementary function, double x) {
  const double size = std::fabs(x);
  if (function == Elementary::asinh) {
    const bool can_double = size < 0x1p1023;
    return std::copysign(of_one(Elementary::log, can_double ? 2 * size : size) + (can_double ? 0 : std::numbers::ln2),
                         x);
  }
  const double half_exponential = of_one(Elementary::exp, size - 1) * (std::numbers::e / 2);
  return function == Elementary::sinh ? std::copysign(half_exponential, x) : half_exponential;
}

template <Elementary kFunction, int Arguments>
void loop(const void* const* arguments, void* results, int count) {
  const auto* x = static_cast<const double*>(arguments[0]);
  auto* out = static_cast<double*>(results);
  at_machine_width(kFunction, x, Arguments == 2 ? static_cast<const double*>(arguments[1]) : nullptr, out, count);
  if constexpr (kFunction == Elementary::asinh || kFunction == Elementary::sinh || kFunction == Elementary::cosh) {
    for (int i = 0; i < count; ++i) {
      if (std::isinf(out[i])) out[i] = far_out(kFunction, x[i]);
    }
  }
}

}  // namespace

Expression elementary(Elementary function, std::vector<Expression> arguments) {
#define SCATTER_LOOP(name, bound, arguments) &loop<Elementary::name, arguments>,
  constexpr std::array kLoops{SCATTER_ELEMENTARY(SCATTER_LOOP)};
  return operation(Kind::real, kLoops.at(static_cast<std::size_t>(function)), std::move(arguments));
}

}  // namespace scatter::expression
