// Kernels take a batch in strips of rows: many on a CPU, so that loops vectorise, and one on a GPU.
#pragma once

#include <cstring>

#include "core/kokkos.hpp"
#if !SCATTER_ON_GPU
#include "core/vector_unit.hpp"
#endif

// Strip functions are templates in headers, because a GPU inlines them. A CPU build compiles each once,
// in the file that defines SCATTER_INSTANTIATE.
#if SCATTER_ON_GPU
#define SCATTER_COMPILED_ONCE(...) static_assert(true)
#elif defined(SCATTER_INSTANTIATE)
#define SCATTER_COMPILED_ONCE(...) template __VA_ARGS__
#else
#define SCATTER_COMPILED_ONCE(...) extern template __VA_ARGS__
#endif

// Promises that the iterations of the next loop are independent.
#if SCATTER_ON_GPU
#define SCATTER_SIMD
#elif defined(__clang__)
#define SCATTER_SIMD _Pragma("clang loop vectorize(assume_safety)")
#else
#define SCATTER_SIMD _Pragma("GCC ivdep")
#endif

#if SCATTER_ON_GPU
#define SCATTER_UNROLL
#else
#define SCATTER_UNROLL _Pragma("GCC unroll 8")
#endif

namespace scatter {

inline constexpr int kStripRows = kOnGpu ? 1 : 256;

/// Rows [first, first + n) of a batch.
struct Strip {
  i64 first;
  int n;
  /// Which counters its rows go to. On a CPU this is the number of the worker.
  int counter_set = 0;
};

/// One value for each row of a strip.
template <class T>
struct alignas(kOnGpu ? alignof(T) : 64) StripArray {
  /// On a CPU a spare cache line follows, so that the same row of many arrays does not crowd one cache set.
  T items[kOnGpu ? 1 : kStripRows + 64 / sizeof(T)];
  SCATTER_INLINE operator T*() { return items; }
  SCATTER_INLINE operator const T*() const { return items; }
};

/// Kokkos 3.4 has none.
template <class To, class From>
SCATTER_INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <class T>
SCATTER_INLINE T read_unaligned(const std::byte* address) {
  // A GPU's columns are aligned, and it would copy byte by byte.
  if constexpr (kOnGpu) return *reinterpret_cast<const T*>(address);
  T value;
  memcpy(&value, address, sizeof value);
  return value;
}

// By value, unlike std::min and std::max, so that they become vector selects.
template <class T>
SCATTER_INLINE T lesser(T a, T b) {
  return b < a ? b : a;
}
template <class T>
SCATTER_INLINE T greater(T a, T b) {
  return a < b ? b : a;
}

/// The rows of the strip that starts at `first`, in a range that ends at `last`.
SCATTER_INLINE int strip_rows(i64 first, i64 last) { return static_cast<int>(lesser<i64>(kStripRows, last - first)); }

/// Runs `loop`, on a CPU compiled for the vector unit at hand. It should capture by value.
template <class Loop>
SCATTER_INLINE auto vectorised(const Loop& loop) {
#if SCATTER_ON_GPU
  return loop();
#else
  return on_vector_unit(loop);
#endif
}

/// out[i] = value(i) for a strip.
template <class T, class Value>
SCATTER_INLINE void fill_strip(T* out, int n, const Value& value) {
  vectorised([=] {
    SCATTER_SIMD
    for (int i = 0; i < n; ++i) out[i] = value(i);
  });
}

/// The sum of term(i) over a strip.
template <class Term>
SCATTER_INLINE i64 sum_strip(int n, const Term& term) {
  return vectorised([=] {
    i64 sum = 0;
    for (int i = 0; i < n; ++i) sum += term(i);
    return sum;
  });
}

}  // namespace scatter
