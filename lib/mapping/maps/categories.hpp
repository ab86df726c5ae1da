// How an id finds its bin on an axis of categories.
#pragma once

#include "core/load.hpp"

namespace scatter {

/// An id in a list that is sorted by `home`. The list has gaps, so that each id lies at its home or soon after.
struct alignas(16) ListedId {
  i64 id = 0;
  /// In a gap there is no bin, and the home is beyond all others.
  i32 bin = -1, home = std::numeric_limits<i32>::max();
};

struct CategoryAxis {
  /// For ids that lie close together: the bin of each of `length` ids from `least` on, or -1; and then another -1.
  const i32* direct = nullptr;
  /// For all others. Homes are below `length`, and the list ends in a gap.
  const ListedId* list = nullptr;
  i64 least = 0, length = 0;
  i32 bins = 0;
  /// Nearly all ids lie within this many places of their home.
  int usual_steps = 0;
  bool is_unsigned = false;

  [[nodiscard]] SCATTER_INLINE bool present() const { return direct != nullptr || list != nullptr; }

  /// Every bit of the id moves it, so that ids with a pattern spread as evenly as random ones.
  [[nodiscard]] SCATTER_INLINE i32 home_of(i64 id) const {
    u64 mixed = static_cast<u64>(id);
    mixed = (mixed ^ mixed >> 31) * 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 32) * 0xd1342543de82ef95;
    return static_cast<i32>((mixed >> 32) * static_cast<u32>(length) >> 32);
  }
};

SCATTER_INLINE void prefetch([[maybe_unused]] const void* address) {
#if !SCATTER_ON_GPU
  __builtin_prefetch(address);
#endif
}

/// Takes a few steps for all rows without a branch, which would often be mispredicted, and then the rest.
SCATTER_INLINE void search_list(const CategoryAxis& on, const i64* id, int n, i32* bin) {
  const CategoryAxis axis = on;
  StripArray<i32> homes;
  const i32* const home = homes;
  fill_strip<i32>(homes, n, [=](int i) { return axis.home_of(id[i]); });
  const ListedId* const list = axis.list;
  const auto lies_further = [=](i32 place, int i) { return (list[place].id != id[i]) & (list[place].home <= home[i]); };
  // A short list is sparse, and stays in the cache.
  for (int i = 0; i < n && axis.usual_steps > 1; ++i) prefetch(list + home[i]);
  const i32* place = home;
  for (int step = 0; step < axis.usual_steps; ++step, place = bin) {
    SCATTER_UNROLL
    for (int i = 0; i < n; ++i) bin[i] = place[i] + lies_further(place[i], i);
  }
  for (int i = 0; i < n; ++i) {
    i32 at = place[i];
    if (list[at].id != id[i]) [[unlikely]] {
      while (lies_further(at, i)) ++at;
      bin[i] = list[at].id == id[i] ? list[at].bin : -1;
    } else {
      bin[i] = list[at].bin;
    }
  }
}

/// The bin of each id of a strip, or -1. `is_unsigned` tells of the ids' type.
SCATTER_INLINE void find_categories(const CategoryAxis& axis, const i64* id, bool is_unsigned, int n, i32* bin) {
  if (const i32* const direct = axis.direct; direct != nullptr) {
    const auto least = static_cast<u64>(axis.least), length = static_cast<u64>(axis.length);
    fill_strip(bin, n, [=](int i) { return static_cast<i32>(lesser(static_cast<u64>(id[i]) - least, length)); });
    SCATTER_UNROLL
    for (int i = 0; i < n; ++i) bin[i] = direct[bin[i]];
  } else {
    search_list(axis, id, n, bin);
  }
  // A negative id and one from 2^63 on can have the same bits.
  if (is_unsigned != axis.is_unsigned) fill_strip(bin, n, [=](int i) { return id[i] < 0 ? -1 : bin[i]; });
}

}  // namespace scatter
