// SLEEF's functions over arrays. Its `cinz` family gives the same bits at every vector width and on every CPU.
#pragma once

namespace scatter::expression {

// Each function's name in SLEEF, its bound in tenths of an ulp, and how many arguments it takes.
// clang-format off
#define SCATTER_ELEMENTARY(X) \
  X(exp, 10, 1) X(log, 10, 1) X(log10, 10, 1) X(sin, 10, 1) X(cos, 10, 1) X(tan, 10, 1) \
  X(asin, 10, 1) X(acos, 10, 1) X(atan, 10, 1) X(sinh, 10, 1) X(cosh, 10, 1) X(tanh, 10, 1) \
  X(asinh, 10, 1) X(atanh, 10, 1) X(atan2, 10, 2) X(pow, 10, 2) X(hypot, 05, 2)
// clang-format on

#define SCATTER_NAME(name, bound, arguments) name,
enum class Elementary : unsigned char { SCATTER_ELEMENTARY(SCATTER_NAME) };
#undef SCATTER_NAME

/// out[i] = function(x[i]) or function(x[i], y[i]), `Width` numbers at a time.
template <int Width>
void sleef_loop(Elementary function, const double* x, const double* y, double* out, int count);

}  // namespace scatter::expression
