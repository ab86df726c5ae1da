// How an id finds its bin on an axis of categories.
#pragma once

#include "core/load.hpp"

namespace scatter {

/// Distinct ids have distinct hashes. Every bit of the id moves the leading ones, so that ids with a pattern spread
/// as evenly as random ones.
SCATTER_INLINE u64 hash_of_id(i64 id) {
  auto hash = static_cast<u64>(id);
  hash = (hash ^ hash >> 31) * 0x9e3779b97f4a7c15;
  return (hash ^ hash >> 32) * 0xd1342543de82ef95;
}

/// An entry of a list that is sorted by hash. The list has gaps, so that each entry lies at the place that its hash
/// suggests, its home, or soon after.
struct ListedId {
  u64 hash = ~u64{0};
  /// -1 in a gap.
  i64 bin = -1;
};

struct CategoryAxis {
  /// For ids that lie close together: the bin of each of `length` ids from `least` on, or -1; and then another -1.
  const i32* direct = nullptr;
  /// For all others. Homes are below `length`, and the list ends in a gap.
  const ListedId* list = nullptr;
  i64 least = 0, length = 0;
  i32 bins = 0;
  /// A short list has so many gaps that nearly all ids lie within one step of their home.
  bool is_short = false;
  bool is_unsigned = false;

  [[nodiscard]] SCATTER_INLINE bool present() const { return direct != nullptr || list != nullptr; }

  [[nodiscard]] SCATTER_INLINE i64 home_of(u64 hash) const {
    return static_cast<i64>((hash >> 32) * static_cast<u32>(length) >> 32);
  }
};

SCATTER_INLINE void prefetch([[maybe_unused]] const void* address) {
#if !SCATTER_ON_GPU
  __builtin_prefetch(address);
#endif
}

/// The first steps take no branch, which would often be mispredicted.
template <bool IsShort>
SCATTER_INLINE void search_list(const CategoryAxis& on, const i64* id, int n, i32* bin) {
  const CategoryAxis axis = on;
  StripArray<u64> hashes, offsets;
  const u64 *const hash = hashes, *const offset = offsets;
  fill_strip<u64>(hashes, n, [=](int i) { return hash_of_id(id[i]); });
  fill_strip<u64>(offsets, n, [=](int i) { return static_cast<u64>(axis.home_of(hash[i])) * sizeof(ListedId); });
  const auto* const list = reinterpret_cast<const std::byte*>(axis.list);
  const auto entry = [=](u64 at) { return reinterpret_cast<const ListedId*>(list + at); };
  const auto step = [=](u64 at, int i) { return at + (entry(at)->hash < hash[i] ? sizeof(ListedId) : 0); };
  if constexpr (!IsShort) {
    for (int i = 0; i < n; ++i) prefetch(entry(offset[i])), prefetch(entry(offset[i]) + 2);
    SCATTER_UNROLL
    for (int i = 0; i < n; ++i) offsets[i] = step(step(step(offset[i], i), i), i);
  }
  SCATTER_UNROLL
  for (int i = 0; i < n; ++i) {
    const ListedId* found = entry(step(offset[i], i));
    while (found->hash < hash[i]) [[unlikely]]
      ++found;
    bin[i] = static_cast<i32>(found->bin) | -static_cast<i32>(found->hash != hash[i]);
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
    axis.is_short ? search_list<true>(axis, id, n, bin) : search_list<false>(axis, id, n, bin);
  }
  // A negative id and one from 2^63 on can have the same bits.
  if (is_unsigned != axis.is_unsigned) fill_strip(bin, n, [=](int i) { return id[i] < 0 ? -1 : bin[i]; });
}

}  // namespace scatter
