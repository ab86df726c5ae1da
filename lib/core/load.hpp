// A strip of a column, as contiguous values of the type that a kernel wants.
#pragma once

#include <scatter/column.hpp>

#include "core/strip.hpp"

namespace scatter {

/// A constant stride lets the compiler shuffle whole vectors.
template <int Stride, class From, class T>
SCATTER_INLINE void load_every(const std::byte* start, int n, T* buffer) {
  if constexpr (Stride > 0) {
    const auto* values = reinterpret_cast<const From*>(start);
    fill_strip(buffer, n, [=](i64 i) { return static_cast<T>(values[Stride * i]); });
  }
}

template <class From, class T>
SCATTER_INLINE const T* load_from(const std::byte* start, i64 stride, int n, T* buffer) {
  constexpr i64 kSize = sizeof(From);
  constexpr bool kCommon = std::is_floating_point_v<From> ? std::is_same_v<T, double> : std::is_same_v<From, T>;
  const bool aligned = reinterpret_cast<std::uintptr_t>(start) % kSize == 0;
  // A GPU always copies, so that its one value stays in a register.
  if (!kOnGpu && stride == kSize) {
    if (std::is_same_v<From, T> && aligned) return reinterpret_cast<const T*>(start);
    fill_strip(buffer, n, [=](int i) { return static_cast<T>(read_unaligned<From>(start + i * kSize)); });
  } else if (!kOnGpu && kCommon && aligned && stride == 2 * kSize) {
    load_every<kCommon ? 2 : 0, From>(start, n, buffer);
  } else if (!kOnGpu && kCommon && aligned && stride == 3 * kSize) {
    load_every<kCommon ? 3 : 0, From>(start, n, buffer);
  } else if (!kOnGpu && kCommon && aligned && stride == 4 * kSize) {
    load_every<kCommon ? 4 : 0, From>(start, n, buffer);
  } else {
    SCATTER_UNROLL
    for (int i = 0; i < n; ++i) buffer[i] = static_cast<T>(read_unaligned<From>(start + i * stride));
  }
  return buffer;
}

/// Rows [first, first + n) of one component: in place if possible, else in `buffer`. Floats are never
/// asked for as integers.
template <class T>
KOKKOS_FUNCTION const T* load(const Column& column, int component, i64 first, int n, T* buffer) {
  if (!column.is_array()) {
    T value = column.type == Type::int64 ? static_cast<T>(static_cast<i64>(column.constant))
                                         : static_cast<T>(column.constant);
    if (column.type == Type::float64) value = static_cast<T>(bit_cast<double>(column.constant));
    fill_strip(buffer, n, [=](int) { return value; });
    return buffer;
  }
  const std::byte* start = column.data + first * column.row_stride + component * column.component_stride;
  if constexpr (std::is_floating_point_v<T>) {
    if (column.type == Type::float64) return load_from<double>(start, column.row_stride, n, buffer);
    if (column.type == Type::float32) return load_from<float>(start, column.row_stride, n, buffer);
  }
  if (column.type == Type::int32) return load_from<i32>(start, column.row_stride, n, buffer);
  if (column.type == Type::uint32) return load_from<u32>(start, column.row_stride, n, buffer);
  if (column.type == Type::uint64) return load_from<u64>(start, column.row_stride, n, buffer);
  return load_from<i64>(start, column.row_stride, n, buffer);
}

SCATTER_COMPILED_ONCE(const i32* load(const Column&, int, i64, int, i32*));
SCATTER_COMPILED_ONCE(const i64* load(const Column&, int, i64, int, i64*));
SCATTER_COMPILED_ONCE(const u32* load(const Column&, int, i64, int, u32*));
SCATTER_COMPILED_ONCE(const u64* load(const Column&, int, i64, int, u64*));
SCATTER_COMPILED_ONCE(const float* load(const Column&, int, i64, int, float*));
SCATTER_COMPILED_ONCE(const double* load(const Column&, int, i64, int, double*));

SCATTER_INLINE bool is_wide_integer(const Column& column) {
  return column.type == Type::int64 || column.type == Type::uint64;
}

/// An integer as the double nearest to it, and the exact rest.
struct TwoDoubles {
  double nearest;
  double rest;
};

SCATTER_INLINE TwoDoubles two_doubles(i64 word, bool is_unsigned) {
  const double upper =
      static_cast<double>(is_unsigned ? static_cast<i64>(static_cast<u64>(word) >> 32) : word >> 32) * 0x1p32;
  const auto lower = static_cast<double>(word & 0xffffffff);
  const double nearest = upper + lower;
  return {nearest, lower - (nearest - upper)};
}

/// Half 0 or 1 of a strip of values: what a double holds, and the rest of a 64-bit integer.
SCATTER_INLINE const double* value_half(const Column& column, int half, i64 first, int n, double* buffer) {
  if (half == 0) return load<double>(column, 0, first, n, buffer);
  StripArray<i64> words;
  const i64* word = load<i64>(column, 0, first, n, words);
  const bool is_unsigned = column.type == Type::uint64;
  fill_strip(buffer, n, [=](int i) { return two_doubles(word[i], is_unsigned).rest; });
  return buffer;
}

/// The double next to x, which is not zero, in the direction of `towards`.
SCATTER_INLINE double step_from(double x, double towards) {
  return bit_cast<double>(bit_cast<i64>(x) + ((x > 0) == (towards > 0) ? 1 : -1));
}

}  // namespace scatter
