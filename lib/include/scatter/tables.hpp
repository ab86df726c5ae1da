// The strategies, ops, statistics and shapes. A line gives the enumerator, the spelling in a job, and the definition.
#pragma once

// clang-format off

// Defined in lib/strategies.
#define SCATTER_STRATEGIES(LINE)                 \
  LINE(atomic,      "atomic",      kAtomic)      \
  LINE(cas_loop,    "cas-loop",    kCasLoop)     \
  LINE(tiled,       "tiled",       kTiled)       \
  LINE(scatterview, "scatterview", kScatterView) \
  LINE(sort,        "sort",        kSort)        \
  LINE(exact,       "exact",       kExact)

// Defined in lib/arithmetic/ops.
#define SCATTER_OPS(LINE)         \
  LINE(add,     "add",    Add)    \
  LINE(sub,     "sub",    Sub)    \
  LINE(mul,     "mul",    Mul)    \
  LINE(min,     "min",    Min)    \
  LINE(max,     "max",    Max)    \
  LINE(mean,    "mean",   Mean)   \
  LINE(bit_and, "and",    And)    \
  LINE(bit_or,  "or",     Or)     \
  LINE(bit_xor, "xor",    Xor)    \
  LINE(assign,  "assign", Assign) \
  LINE(inc,     "inc",    Inc)    \
  LINE(dec,     "dec",    Dec)    \
  LINE(cas,     "cas",    Cas)    \
  LINE(affine,  "affine", Affine)

// Defined in lib/workloads/statistics.
#define SCATTER_STATISTICS(LINE)        \
  LINE(sum,      "sum",      kSum)      \
  LINE(mean,     "mean",     kMean)     \
  LINE(variance, "variance", kVariance) \
  LINE(min,      "min",      kMin)      \
  LINE(max,      "max",      kMax)      \
  LINE(std,      "std",      kStd)      \
  LINE(median,   "median",   kMedian)   \
  LINE(quantile, "quantile", kQuantile) \
  LINE(argmin,   "argmin",   kArgmin)   \
  LINE(argmax,   "argmax",   kArgmax)

// Defined in lib/mapping/shapes.
#define SCATTER_SHAPES(LINE) \
  LINE(ngp, "ngp", Ngp)      \
  LINE(cic, "cic", Cic)      \
  LINE(tsc, "tsc", Tsc)      \
  LINE(pcs, "pcs", Pcs)

// clang-format on

#define SCATTER_ENUMERATOR(enumerator, spelling, definition) enumerator,
