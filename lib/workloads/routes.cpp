#include "workloads/routes.hpp"

namespace scatter {
namespace {

template <class OneMap>
OneMap with_all_owned(OneMap map) {
  if constexpr (requires { map.grid; }) {
    for (Dimension& axis : map.grid.axes) axis.first = 0, axis.owned = axis.points;
  } else {
    map.first_slot = 0, map.owned = map.all_slots;
  }
  return map;
}

/// How the `length` layers along an output's first axis are divided. A row reaches `width` of them at most.
struct Slabs {
  i64 length, slots_per_layer;
  int shares, width;

  [[nodiscard]] SCATTER_INLINE i32 owner_of(i64 layer) const {
    return static_cast<i32>(((layer + 1) * shares - 1) / length);
  }

  template <class OneMap>
  SCATTER_INLINE void list(const OneMap& /*map*/, int /*key_count*/, const Slots& slots, int i, i32* owner) const {
    owner[0] = slots.slot[i] < 0 ? -1 : owner_of(slots.slot[i] / slots_per_layer);
  }

  SCATTER_INLINE void list(const StencilMap& map, int key_count, const Stencils& stencils, int i, i32* owner) const {
    for (int p = 0; p < width; ++p) owner[p] = -1;
    if (!stencils.mask.has(i)) return;
    const auto anchor = static_cast<i64>(stencils.anchor[3 - key_count][i]);
    // Most stencils lie within one slab.
    if (anchor >= 0 && anchor + width <= length) {
      owner[0] = owner_of(anchor);
      if ((anchor + width) * shares <= (owner[0] + 1) * length) return;
    }
    for (int p = 0; p < width; ++p) {
      const i64 point = map.grid.axes[3 - key_count].landing(anchor + p);
      owner[p] = point < 0 ? -1 : owner_of(point);
      for (int q = 0; q < p; ++q) owner[p] = owner[q] == owner[p] ? -1 : owner[p];
    }
  }
};

/// owner[row * width + p] is a share that the row reaches, or -1. None is named twice.
template <class OneMap>
void list_owners(const Context& context, const OneMap& map, const Batch& batch, const Slabs& slabs, i32* owner) {
  for_each_strip(
      context, "scatter::route", batch.rows, KOKKOS_LAMBDA(Strip strip) {
        typename OneMap::Places places;
        locate(map, batch, strip, places);
        for (int i = 0; i < strip.n; ++i)
          slabs.list(map, batch.key_count, places, i, owner + (strip.first + i) * slabs.width);
      });
}

}  // namespace

std::vector<std::vector<u32>> route_rows(const Context& context, const Plan& plan, const Batch& rows, int shares) {
  const Map map = std::visit([](auto one) -> Map { return with_all_owned(one); }, plan.map);
  const int width = plan.grid ? width_of(plan.grid->shape) : 1;
  const Slabs slabs{plan.slots[0], plan.range.all_slots / std::max<i64>(plan.slots[0], 1), shares, width};
  // Bounded, because the ledger was not planned for it.
  constexpr i64 kStep = i64{1} << 16;
  Buffer buffer;
  i32* owner = buffer.reserve<i32>(std::make_shared<Ledger>(0), "routes", std::min(kStep, rows.rows) * width);
  std::vector<std::vector<u32>> routes(static_cast<std::size_t>(shares));
  for (std::vector<u32>& route : routes) route.reserve(static_cast<std::size_t>(rows.rows / shares * 9 / 8));
  for (i64 first = 0; first < rows.rows; first += kStep) {
    const i64 count = std::min(kStep, rows.rows - first);
    with_map(map, [&](const auto& one) { list_owners(context, one, rows.slice(first, count), slabs, owner); });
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

}  // namespace scatter
