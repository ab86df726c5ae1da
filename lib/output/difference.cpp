#include "output/difference.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace scatter {
namespace {

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;

/// An unsigned integer that rises by one from each value of T to the next.
template <class T>
Bits<T> rank_of(T value) {
  constexpr Bits<T> kSign = Bits<T>{1} << (8 * sizeof(T) - 1);
  const auto bits = std::bit_cast<Bits<T>>(value);
  if (std::is_unsigned_v<T>) return bits;
  return std::is_floating_point_v<T> && (bits & kSign) != 0 ? ~bits : bits ^ kSign;
}

struct Distance {
  u64 ulps;
  double absolute;
};

template <class T>
Distance distance(T first, T second) {
  const u64 ulps = std::max(rank_of(first), rank_of(second)) - std::min(rank_of(first), rank_of(second));
  if (std::is_integral_v<T>) return {ulps, static_cast<double>(ulps)};
  if (std::isnan(first) && std::isnan(second)) return {1, 0};
  if (std::isnan(first) || std::isnan(second)) return {kInfiniteUlps, std::numeric_limits<double>::infinity()};
  return {ulps, std::abs(static_cast<double>(first) - static_cast<double>(second))};
}

template <class T>
void compare(Difference& total, const T* first, const T* second, i64 count) {
  for (i64 cell = 0; cell < count; ++cell) {
    const T one = first[cell], other = second[cell];
    if (rank_of(one) == rank_of(other)) continue;
    const auto [ulps, absolute] = distance(one, other);
    const double size = std::max(std::abs(static_cast<double>(one)), std::abs(static_cast<double>(other)));
    const bool close = total.tolerance.relative > 0 && std::isfinite(absolute) &&
                       (absolute == 0 || absolute <= total.tolerance.relative * size);
    ++total.differing;
    if (ulps > total.tolerance.ulps && !close) ++total.failing;
    total.max_abs_error = std::max(total.max_abs_error, absolute);
    const double divisor = std::max(total.least_divisor, std::abs(static_cast<double>(other)));
    if (absolute > 0)
      total.max_relative_error =
          std::max(total.max_relative_error, std::isfinite(absolute) ? absolute / divisor : absolute);
    if (ulps > total.max_ulps) {
      total.max_ulps = ulps;
      total.worst = total.cells + cell;
      total.worst_first = one;
      total.worst_second = other;
    }
  }
}

}  // namespace

void Difference::add(Type type, const void* first, const void* second, i64 count) {
  if (count > 0 && std::memcmp(first, second, static_cast<std::size_t>(count * size_of(type))) != 0) {
    with_type(type,
              [&]<class T>(T) { compare(*this, static_cast<const T*>(first), static_cast<const T*>(second), count); });
  }
  cells += count;
}

}  // namespace scatter
