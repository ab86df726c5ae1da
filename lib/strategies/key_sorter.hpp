// Sorts 64-bit keys. A key that has the number of its item in its low bits makes the sort stable.
#pragma once

#include <bit>

#include "core/launch.hpp"

namespace scatter {

/// The bits that numbers up to `largest` take.
inline int bits_for(i64 largest) { return static_cast<int>(std::bit_width(static_cast<u64>(largest))); }

class KeySorter {
 public:
  /// Bytes that sorting takes for each key.
  static constexpr i64 kBytesPerKey = 16;

  /// Room for the keys, which must be written in the order of their items.
  u64* keys(const Context& context, i64 count) { return context.reserve<u64>(keys_, "sort keys", count); }

  /// Sorts by the `key_bits` above the `item_bits`.
  const u64* sort(const Context& context, i64 count, int item_bits, int key_bits);

  /// Sorts keys that are int64 or uint64 as a whole, and may be equal. It is faster where they lie close together.
  const i64* sort_integers(const Context& context, i64 count, bool is_unsigned);

 private:
  Buffer keys_, spare_;
};

}  // namespace scatter
