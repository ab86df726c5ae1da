// How far the keys of some rows reach.
#include <limits>

#include "arithmetic/order.hpp"
#include "workloads/batches.hpp"
#include "workloads/resources.hpp"

namespace scatter {

std::vector<std::array<double, 2>> key_extents(const Rows& columns, const Settings& settings) {
  const StandardArithmetic arithmetic;
  const Context context = context_of(settings, nullptr);
  Batch rows;
  bind_columns(columns, settings, rows);
  // For each key the least value and the least negated value, as ordered integers.
  const i64 count = i64{2} * rows.key_count, none = bit_cast<i64>(std::numeric_limits<double>::infinity());
  Buffer buffer;
  i64* const least = context.reserve<i64>(buffer, "extents", count);
  fill(context, least, count, none);
  for_each_strip(
      context, "scatter::extents", rows.rows, KOKKOS_LAMBDA(Strip strip) {
        const i64 first = strip.first;
        const int n = strip.n;
        RowMask mask;
        rows.select(strip, mask);
        const i64* keep = mask.narrow(n);
        for (int k = 0; k < rows.key_count; ++k) {
          StripArray<double> nearest, rests;
          const double* x = value_half(rows.keys[k], 0, first, n, nearest);
          const double* rest = is_wide_integer(rows.keys[k]) ? value_half(rows.keys[k], 1, first, n, rests) : nullptr;
          for (int side = 0; side < 2; ++side) {
            const double sign = side == 0 ? 1 : -1;
            const i64 found = vectorised([=] {
              i64 low = none;
              for (int i = 0; i < n; ++i) {
                const double value = rest != nullptr && sign * rest[i] < 0 ? step_from(sign * x[i], -1) : sign * x[i];
                low = lesser(low, ((keep[i] != 0) & (std::fabs(value) <= std::numeric_limits<double>::max()))
                                      ? order_key(value)
                                      : none);
              }
              return low;
            });
            if (found < relaxed_load(least + 2 * k + side)) Kokkos::atomic_fetch_min(least + 2 * k + side, found);
          }
        }
      });
  const std::vector<i64> words = context.download(least, count);
  std::vector<std::array<double, 2>> extents;
  // Adding zero turns -0 into +0, which a later min or max could not tell apart.
  for (std::size_t k = 0; k < words.size(); k += 2)
    extents.push_back({number_of_key(words[k]) + 0.0, 0.0 - number_of_key(words[k + 1])});
  return extents;
}

}  // namespace scatter
