// Short names and small helpers for integers and number types.
#pragma once

#include <cstdint>
#include <scatter/column.hpp>
#include <string>

namespace scatter {

using i32 = std::int32_t;
using i64 = std::int64_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

inline constexpr i64 kKiB = 1024;
inline constexpr i64 kMiB = 1024 * kKiB;

constexpr i64 ceil_div(i64 dividend, i64 divisor) { return (dividend + divisor - 1) / divisor; }

/// Where part `index` of `parts` nearly equal parts of `count` things begins.
constexpr i64 part_start(i64 count, i64 parts, i64 index) {
  return count / parts * index + count % parts * index / parts;
}

/// Calls `visit` with a zero of the C++ type that `type` names. For host code.
template <class Visit>
decltype(auto) with_type(Type type, Visit&& visit) {
  switch (type) {
    case Type::int32: return visit(i32{});
    case Type::int64: return visit(i64{});
    case Type::uint32: return visit(u32{});
    case Type::uint64: return visit(u64{});
    case Type::float32: return visit(float{});
    default: return visit(double{});
  }
}

/// Calls `visit` with `value` as a compile-time constant. False if it is none of `Choices`. For host code.
template <int... Choices, class Visit>
bool with_constant(i64 value, const Visit& visit) {
  return ((value == Choices && (visit(std::integral_constant<int, Choices>{}), true)) || ...);
}

/// Such as "1.5 GiB".
std::string format_bytes(i64 bytes);

}  // namespace scatter
