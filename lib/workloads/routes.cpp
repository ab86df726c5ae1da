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

using Routes = std::vector<std::vector<u32>>;

/// A counting sort of `count` rows from `first` on, which keeps their order.
void append_to_routes(const i32* owner, int width, i64 first, i64 count, int workers, Routes& routes) {
  // The entry before those of the shares takes the -1s, so that no branch depends on an owner.
  std::vector<std::vector<i64>> next(static_cast<std::size_t>(workers));
  const auto each_worker = [&](const auto& work) {
    run_workers(Kokkos::DefaultHostExecutionSpace(), "scatter::route::lists", workers, [&](int worker) {
      work(next[static_cast<std::size_t>(worker)], part_start(count, workers, worker),
           part_start(count, workers, worker + 1));
    });
  };
  each_worker([&](std::vector<i64>& counts, i64 begin, i64 end) {
    counts.resize(routes.size() + 1);
    for (i64 k = begin * width; k < end * width; ++k) ++counts[static_cast<std::size_t>(owner[k]) + 1];
  });
  for (std::size_t share = 0; share < routes.size(); ++share) {
    i64 length = std::ssize(routes[share]);
    for (std::vector<i64>& counts : next) length += std::exchange(counts[share + 1], length);
    routes[share].resize(static_cast<std::size_t>(length));
  }
  each_worker([&](const std::vector<i64>& starts, i64 begin, i64 end) {
    u32 unused = 0;
    std::vector<u32*> to{&unused};
    for (std::size_t share = 0; share < routes.size(); ++share) to.push_back(routes[share].data() + starts[share + 1]);
    for (i64 row = begin; row < end; ++row) {
      for (const i32* one = owner + row * width; one < owner + (row + 1) * width; ++one) {
        u32*& place = to[static_cast<std::size_t>(*one) + 1];
        *place = static_cast<u32>(first + row);
        place += *one >= 0 ? 1 : 0;
      }
    }
  });
}

}  // namespace

std::vector<std::vector<u32>> route_rows(const Context& context, const Plan& plan, const Batch& rows, int shares) {
  const Map map = std::visit([](auto one) -> Map { return with_all_owned(one); }, plan.map);
  const int width = plan.grid ? width_of(plan.grid->shape) : 1;
  const Slabs slabs{plan.slots[0], plan.range.all_slots / std::max<i64>(plan.slots[0], 1), shares, width};
  // Bounded, because the ledger was not planned for it.
  const int workers = kOnGpu ? host_threads() : context.workers;
  const i64 step = std::max<i64>(workers, 4) << 14;
  Buffer buffer;
  i32* const owner = buffer.reserve<i32>(std::make_shared<Ledger>(0), "routes", std::min(step, rows.rows) * width);
  Routes routes(static_cast<std::size_t>(shares));
  for (std::vector<u32>& route : routes) route.reserve(static_cast<std::size_t>(rows.rows / shares * 9 / 8));
  for (i64 first = 0; first < rows.rows; first += step) {
    const i64 count = std::min(step, rows.rows - first);
    with_map(map, [&](const auto& one) { list_owners(context, one, rows.slice(first, count), slabs, owner); });
    const std::vector<i32> on_host = context.download(owner, kOnGpu ? count * width : 0);
    append_to_routes(kOnGpu ? on_host.data() : owner, width, first, count, Schedule{workers}.workers_for(count),
                     routes);
  }
  return routes;
}

}  // namespace scatter
