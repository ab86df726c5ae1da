// A map says where rows go. Each is a small type in maps/, and a kernel is launched with one of them.
#pragma once

#include <variant>

#include "mapping/maps/bins.hpp"
#include "mapping/maps/nearest_point.hpp"

namespace scatter {

/// Each has `Places`, which `locate` fills in for a strip, and `serves<T>`: whether its output can have type T.
using Map = std::variant<IndexMap, BinMap, NearestPointMap, StencilMap>;

/// To a CPU, one call for each strip costs nothing, so all slot maps can share one compiled kernel.
struct AnySlotMap {
  using Places = Slots;
  const Map* map;
};
void locate(const AnySlotMap& any, const Batch& batch, const Strip& strip, Slots& slots);

/// Calls `launch` with the map as its own type. `T` is the output's type, or any float if that does not matter.
template <class T = double, class Launch>
void with_map(const Map& map, const Launch& launch) {
  std::visit(
      [&]<class One>(const One& one) {
        // The type is made to depend on One, so that a GPU's compiler never instantiates the launch.
        if constexpr (!kOnGpu && std::is_base_of_v<SlotMap, One>)
          launch(std::conditional_t<std::is_class_v<One>, AnySlotMap, One>{&map});
        else if constexpr (One::template serves<T>)
          launch(one);
      },
      map);
}

/// The same for a map that is known to be a histogram's.
template <class Launch>
void with_bin_map(const Map& map, const Launch& launch) {
#if SCATTER_ON_GPU
  launch(std::get<BinMap>(map));
#else
  launch(AnySlotMap{&map});
#endif
}

/// The grid, if rows spread over several of its points.
inline const Grid* stencil_grid(const Map& map) {
  const auto* stencil = std::get_if<StencilMap>(&map);
  return stencil != nullptr ? &stencil->grid : nullptr;
}

inline int points_per_row(const Map& map) {
  return stencil_grid(map) != nullptr ? stencil_grid(map)->stencil_points() : 1;
}

}  // namespace scatter
