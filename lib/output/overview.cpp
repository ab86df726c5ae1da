#include "output/overview.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/runtime.hpp"
#include "core/vector_unit.hpp"

namespace scatter {
namespace {

constexpr i64 kBlockCells = i64{1} << 16;
constexpr int kWidth = 8;

/// Adds `term` to `sum`, and what that addition rounds off to `rest`.
template <class T>
void add_with_rest(T& sum, T& rest, T term) {
  const T next = sum + term, taken = next - sum;
  rest += (sum - (next - taken)) + (term - taken);
  sum = next;
}

/// Each of kWidth positions takes every kWidth-th cell, so that the loop vectorises.
struct FloatFigures {
  std::array<double, kWidth> sum{}, rest{}, sizes{}, finite{}, least{}, greatest{};

  void add(std::size_t at, double value) {
    const bool is_finite = std::abs(value) <= std::numeric_limits<double>::max();
    const double term = is_finite ? value : 0.0;
    add_with_rest(sum[at], rest[at], term);
    sizes[at] += std::abs(term);
    finite[at] += is_finite ? 1.0 : 0.0;
    const double low = is_finite ? value : HUGE_VAL, high = is_finite ? value : -HUGE_VAL;
    least[at] = low < least[at] ? low : least[at];
    greatest[at] = high > greatest[at] ? high : greatest[at];
  }
};

template <class T>
FloatFigures figures_of(const T* cells, i64 count) {
  return on_vector_unit([=] {
    FloatFigures figures;
    figures.least.fill(HUGE_VAL);
    figures.greatest.fill(-HUGE_VAL);
    i64 first = 0;
    for (; first + kWidth <= count; first += kWidth) {
#pragma GCC unroll 1
      for (std::size_t at = 0; at < kWidth; ++at) figures.add(at, cells[first + static_cast<i64>(at)]);
    }
    for (; first < count; ++first) figures.add(0, cells[first]);
    return figures;
  });
}

}  // namespace

void Overview::add_term(long double term) { add_with_rest(sum_, rest_, term); }

template <class T>
void Overview::add_block(const T* cells, i64 count) {
  if constexpr (std::is_floating_point_v<T>) {
    const FloatFigures figures = figures_of(cells, count);
    for (std::size_t at = 0; at < kWidth; ++at) {
      add_term(figures.sum[at]);
      if (std::isfinite(figures.rest[at])) add_term(figures.rest[at]);
      sizes_ += figures.sizes[at];
      finite_ += static_cast<i64>(figures.finite[at]);
    }
    least_ = std::ranges::min(figures.least), greatest_ = std::ranges::max(figures.greatest);
  } else {
    on_vector_unit([=, this] {
      // The halves of a block's cells cannot overflow.
      i64 low = 0, high = 0;
      T least = cells[0], greatest = cells[0];
      for (i64 cell = 0; cell < count; ++cell) {
        const std::conditional_t<std::is_signed_v<T>, i64, u64> value = cells[cell];
        low += static_cast<i64>(value & 0xffffffff), high += static_cast<i64>(value >> 32);
        least = cells[cell] < least ? cells[cell] : least, greatest = cells[cell] > greatest ? cells[cell] : greatest;
      }
      add_term(0x1p32L * high), add_term(low);
      finite_ = count, least_ = least, greatest_ = greatest;
    });
  }
}

void Overview::add(Type type, const void* cells, i64 count) {
  whole_ = !is_float(type);
  std::vector<Overview> blocks(static_cast<std::size_t>(ceil_div(count, kBlockCells)));
  on_host_threads(std::ssize(blocks), [&](i64 block) {
    with_type(type, [&]<class T>(T) {
      const i64 first = block * kBlockCells;
      blocks[static_cast<std::size_t>(block)].add_block(static_cast<const T*>(cells) + first,
                                                        std::min(kBlockCells, count - first));
    });
  });
  for (const Overview& block : blocks) {
    add_term(block.sum_);
    if (std::isfinite(block.rest_)) add_term(block.rest_);
    sizes_ += block.sizes_, finite_ += block.finite_;
    least_ = std::min(least_, block.least_), greatest_ = std::max(greatest_, block.greatest_);
  }
}

Number Overview::total() const { return as_number(std::isfinite(sum_) ? sum_ + rest_ : sum_); }

Number Overview::as_number(long double value) const {
  if (!whole_ || value < -0x1p63L || value >= 0x1p64L) return static_cast<double>(value) + 0.0;
  return value < 0 ? Number(static_cast<i64>(value)) : Number(static_cast<u64>(value));
}

}  // namespace scatter
