// Compiled once for each vector width. It must use no inline function that other files also use.
#include "expression/sleef_loops.hpp"

#include <sleef.h>

#include <cstring>

#if SCATTER_WIDTH == 8
using Vector = __m512d;
#define SCATTER_SLEEF(name, bound) Sleef_cinz_##name##d8_u##bound##avx512fnofma
#elif SCATTER_WIDTH == 4
using Vector = __m256d;
#define SCATTER_SLEEF(name, bound) Sleef_cinz_##name##d4_u##bound##avx
#else
using Vector = double;
#define SCATTER_SLEEF(name, bound) Sleef_cinz_##name##d1_u##bound##purec
#endif

namespace scatter::expression {
namespace {

template <int Arguments, class Function>
void apply(Function function, const double* x, const double* y, double* out, int count) {
  const auto step = [&](int first, std::size_t bytes) {
    Vector a{}, b{};
    std::memcpy(&a, x + first, bytes);
    if constexpr (Arguments == 2) {
      std::memcpy(&b, y + first, bytes);
      a = function(a, b);
    } else {
      a = function(a);
    }
    std::memcpy(out + first, &a, bytes);
  };
  int first = 0;
  for (; first + SCATTER_WIDTH <= count; first += SCATTER_WIDTH) step(first, sizeof(Vector));
  if (first < count) step(first, sizeof(double) * static_cast<std::size_t>(count - first));
}

}  // namespace

template <>
void sleef_loop<SCATTER_WIDTH>(Elementary function, const double* x, const double* y, double* out, int count) {
#define SCATTER_CASE(name, bound, arguments) \
  case Elementary::name: return apply<arguments>(SCATTER_SLEEF(name, bound), x, y, out, count);
  switch (function) { SCATTER_ELEMENTARY(SCATTER_CASE) }
}

}  // namespace scatter::expression
