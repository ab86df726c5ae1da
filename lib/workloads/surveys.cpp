#include "workloads/surveys.hpp"

#include <limits>

#include "mapping/points.hpp"

namespace scatter {
namespace {

/// The share whose slab holds a row of the output's first axis.
SCATTER_INLINE i32 share_of_row(i64 row, i64 rows, int shares) {
  return static_cast<i32>(((row + 1) * shares - 1) / rows);
}

/// owner[row * width + p] is a share that the row reaches, or -1. None is named twice.
void list_owners(const Context& context, const Source& source, i64 leading, int width, int shares, i32* owner) {
  const i64 per_row = source.all_slots / std::max<i64>(leading, 1);
  for_each_batch(
      context, "scatter::route", source.rows, KOKKOS_LAMBDA(int lane, i64 first, int n) {
        if (!source.spreads()) {
          Slots slots;
          locate_slots(source, lane, first, n, slots);
          for (int i = 0; i < n; ++i)
            owner[first + i] = slots.slot[i] < 0 ? -1 : share_of_row(slots.slot[i] / per_row, leading, shares);
          return;
        }
        Stencils stencils;
        locate_stencils(source, lane, first, n, stencils);
        const int a = 3 - source.key_count;
        const Dimension& axis = source.grid.axes[a];
        for (int i = 0; i < n; ++i) {
          i32* mine = owner + (first + i) * width;
          for (int p = 0; p < width; ++p) mine[p] = -1;
          if (!stencils.selection.has(i)) continue;
          const auto anchor = static_cast<i64>(stencils.anchor[a][i]);
          // Most stencils lie within one slab.
          if (anchor >= 0 && anchor + width <= leading) {
            mine[0] = share_of_row(anchor, leading, shares);
            if ((anchor + width) * shares <= (mine[0] + 1) * leading) continue;
          }
          for (int p = 0; p < width; ++p) {
            const i64 point = axis.landing(anchor + p);
            mine[p] = point < 0 ? -1 : share_of_row(point, leading, shares);
            for (int q = 0; q < p; ++q) mine[p] = mine[q] == mine[p] ? -1 : mine[p];
          }
        }
      });
}

/// Integers that are ordered as the doubles are; its own inverse.
SCATTER_INLINE i64 ordered(i64 bits) { return bits ^ ((bits >> 63) & std::numeric_limits<i64>::max()); }

}  // namespace

std::vector<std::vector<u32>> route_rows(const Context& context, const Plan& plan, Source rows, int shares) {
  rows.first_slot = 0;
  rows.layout.slots = rows.all_slots;
  for (Dimension& axis : rows.grid.axes) axis.first = 0, axis.owned = axis.points;
  const int width = rows.grid.width;
  // Bounded, because the ledger was not planned for it.
  constexpr i64 kStep = i64{1} << 16;
  Buffer buffer;
  i32* owner = buffer.reserve<i32>(std::make_shared<Ledger>(0), "routes", std::min(kStep, rows.rows) * width);
  std::vector<std::vector<u32>> routes(static_cast<std::size_t>(shares));
  for (std::vector<u32>& route : routes) route.reserve(static_cast<std::size_t>(rows.rows / shares * 9 / 8));
  for (i64 first = 0; first < rows.rows; first += kStep) {
    const i64 count = std::min(kStep, rows.rows - first);
    list_owners(context, rows.slice(first, count), plan.slots[0], width, shares, owner);
    const std::vector<i32> owners = context.download(owner, count * width);
    const i32* next = owners.data();
    for (i64 row = first; row < first + count; ++row) {
      for (const i32* end = next + width; next < end; ++next) {
        if (*next >= 0) routes[static_cast<std::size_t>(*next)].push_back(static_cast<u32>(row));
      }
    }
  }
  return routes;
}

std::vector<std::array<double, 2>> extents_of(const Context& context, const Source& rows) {
  // For each key the least value and the least negated value, as ordered integers.
  const i64 count = i64{2} * rows.key_count, none = bit_cast<i64>(std::numeric_limits<double>::infinity());
  Buffer buffer;
  i64* const least = context.reserve<i64>(buffer, "extents", count);
  fill(context, least, count, none);
  for_each_batch(
      context, "scatter::extents", rows.rows, KOKKOS_LAMBDA(int, i64 first, int n) {
        Selection selection;
        select_rows(rows, kUncounted, first, n, selection);
        const i64* keep = selection.narrow(n);
        for (int k = 0; k < rows.key_count; ++k) {
          Lanes<double> nearest, rests;
          const double* x = value_piece(rows.keys[k], 0, first, n, nearest);
          const double* rest = is_wide_integer(rows.keys[k]) ? value_piece(rows.keys[k], 1, first, n, rests) : nullptr;
          for (int side = 0; side < 2; ++side) {
            const double sign = side == 0 ? 1 : -1;
            const i64 found = vectorised([=] {
              i64 low = none;
              for (int i = 0; i < n; ++i) {
                const double value = rest != nullptr && sign * rest[i] < 0 ? step_from(sign * x[i], -1) : sign * x[i];
                low = lesser(low, ((keep[i] != 0) & (std::fabs(value) <= std::numeric_limits<double>::max()))
                                      ? ordered(bit_cast<i64>(value))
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
    extents.push_back({bit_cast<double>(ordered(words[k])) + 0.0, 0.0 - bit_cast<double>(ordered(words[k + 1]))});
  return extents;
}

}  // namespace scatter
