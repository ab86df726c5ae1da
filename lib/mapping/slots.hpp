// What all maps have in common that give a row one slot. Such a map derives from SlotMap, and has
// find(batch, strip, mask, buffer), which gives slots of the whole output and drops the rows that have none.
#pragma once

#include "mapping/batch.hpp"

namespace scatter {

/// The slots of a strip, counted from the first owned one. A row that takes no part has a negative one.
struct Slots {
  const i64* slot = nullptr;
  bool partial = false;
  /// Whether those run from -1 to -8 in turn. If not, all are -1.
  bool are_spread = false;
  StripArray<i64> buffer;
};

struct SlotMap {
  using Places = Slots;
  /// The whole output has `all_slots`, of which `owned` from `first_slot` on are held here.
  i64 all_slots = 0, first_slot = 0, owned = 0;
};

template <class Map>
SCATTER_INLINE void locate(const Map& map, const Batch& batch, const Strip& strip, Slots& slots) {
  RowMask mask;
  batch.select(strip, mask);
  slots.are_spread = false;
  if constexpr (!kOnGpu && requires { map.linear; }) {
    if (map.linear.axis_count > 0 && !batch.filter.checks_rows() &&
        locate_quickly(map.linear, batch, strip, mask, slots))
      return;
  }
  const i64* slot = map.find(batch, strip, mask, slots.buffer);
  const auto start = static_cast<u64>(map.first_slot), owned = static_cast<u64>(map.owned);
  const auto relative = [=](int i) { return static_cast<u64>(slot[i]) - start; };
  if (map.owned != map.all_slots) mask.require(strip.n, [=](int i) { return relative(i) < owned; });
  slots.partial = mask.partial;
  slots.slot = mask.partial ? slots.buffer.items : slot;
  const i64* keep = mask.keep;
  if (mask.partial)
    fill_strip<i64>(slots.buffer, strip.n, [=](int i) { return static_cast<i64>(relative(i)) | ~keep[i]; });
}

}  // namespace scatter
