// The one place where a CPU build compiles the strip functions of maps and filters.
#define SCATTER_INSTANTIATE
#include "mapping/maps.hpp"

namespace scatter {

void locate(const AnySlotMap& any, const Batch& batch, const Strip& strip, Slots& slots) {
  std::visit(
      [&]<class One>(const One& one) {
        if constexpr (std::is_base_of_v<SlotMap, One>) locate(one, batch, strip, slots);
      },
      *any.map);
}

}  // namespace scatter
