// Keeps entries until all have come, and then hands out those of each place together. Blocks are sorted into a few
// hundred groups of places as they fill, so that both this sort and the one within a group stay in the cache.
#pragma once

#include <numeric>

#include "core/pool.hpp"
#include "strategies/key_sorter.hpp"
#include "strategies/quantiles/measures.hpp"

namespace scatter {

/// The sizes of a store for so many places.
struct StoreShape {
  /// A place's low `shift` bits are kept beside its item, and the others are its group.
  int shift;
  i64 groups, item_bytes, block_entries;

  StoreShape(const Schedule& schedule, i64 places, i64 bytes_of_item, i64 expected_entries)
      : shift(std::clamp(bits_for(std::max<i64>(places - 1, 0)) - 8, 0, 16)),
        groups(ceil_div(places, i64{1} << shift)),
        item_bytes(bytes_of_item),
        block_entries(std::max(
            {std::min(schedule.machine.core_cache / (shift > 0 ? 32 : 64), expected_entries / schedule.workers / 4),
             16 * groups, i64{4} * Entries::kMost})) {}

  [[nodiscard]] i64 block_bytes() const {
    return block_entries * (item_bytes + (shift > 0 ? 2 : 0)) + 4 * (groups + 3);
  }
  /// What a worker holds besides blocks: entries that wait for a block, room to sort them, and counters.
  [[nodiscard]] i64 worker_bytes() const {
    return block_entries * (item_bytes + 4) + block_bytes() + (i64{8} << shift);
  }
  [[nodiscard]] i64 slab_bytes(const Schedule& schedule, i64 entries) const {
    return entries * item_bytes / 16 / schedule.workers;
  }

  /// The most that a store takes. At worst all entries have one place, and are copied together once more.
  [[nodiscard]] i64 bytes_for(const Schedule& schedule, i64 entries) const {
    const i64 blocks = entries / (block_entries - Entries::kMost) + i64{2} * schedule.workers;
    return blocks * (Pool::rounded(block_bytes()) + 16) + entries * item_bytes +
           schedule.workers * (worker_bytes() + slab_bytes(schedule, entries));
  }
};

template <class Measure>
class EntryStore {
 public:
  using Item = typename Measure::Item;

  EntryStore(const Context& host, i64 places, i64 expected_entries)
      : host_(host),
        shape_(host, places, sizeof(Item), expected_entries),
        charge_(charge_while_held(host.ledger, kWhat, host.workers * shape_.worker_bytes())),
        pool_(host, kWhat, shape_.block_bytes()),
        workers_(static_cast<std::size_t>(host.workers)) {
    pool_.limit_slabs(shape_.slab_bytes(host, expected_entries));
  }

  void add(int worker, const Entries& entries) {
    Worker& mine = workers_[static_cast<std::size_t>(worker)];
    if (!mine.items) {
      mine.items = std::make_unique_for_overwrite<Item[]>(static_cast<std::size_t>(shape_.block_entries));
      mine.places = std::make_unique_for_overwrite<i32[]>(static_cast<std::size_t>(shape_.block_entries));
      mine.sorted = std::make_unique_for_overwrite<std::byte[]>(static_cast<std::size_t>(shape_.block_bytes()));
    }
    if (mine.waiting + entries.count > shape_.block_entries) make_block(worker);
    Item* const item = mine.items.get() + mine.waiting;
    i32* const place = mine.places.get() + mine.waiting;
    const Entries from = entries;
    if (sum_strip(from.count, [=](int i) { return static_cast<i64>(from.place[i] < 0); }) == 0) {
      fill_strip(item, from.count, [=](int i) { return Measure::item(from, i); });
      std::copy_n(from.place, from.count, place);
      mine.waiting += from.count;
      return;
    }
    i64 kept = 0;
    for (int i = 0; i < from.count; ++i) {
      item[kept] = Measure::item(from, i);
      place[kept] = from.place[i];
      kept += from.place[i] >= 0;
    }
    mine.waiting += kept;
  }

  /// Calls visit(worker, place, items) for each place that has any.
  template <class Visit>
  void for_each_place(const Visit& visit) {
    std::vector<Block> blocks;
    std::vector<std::pair<i64, i64>> sizes(static_cast<std::size_t>(shape_.groups));
    for (int worker = 0; worker < host_.workers; ++worker) {
      make_block(worker);
      std::ranges::copy(workers_[static_cast<std::size_t>(worker)].blocks, std::back_inserter(blocks));
    }
    i64 entries = 0;
    for (const Block& block : blocks) {
      entries += block.starts[shape_.groups];
      for (i64 group = 0; group < shape_.groups; ++group) {
        auto& [size, number] = sizes[static_cast<std::size_t>(group)];
        size += block.starts[group + 1] - block.starts[group], number = group;
      }
    }
    // The largest come first. That evens out the load, and no worker's room ever has to grow.
    std::ranges::sort(sizes, std::greater());
    while (!sizes.empty() && sizes.back().first == 0) sizes.pop_back();
    run_host_tasks("scatter::quantiles::select", host_.workers_for(entries), std::ssize(sizes),
                   [&](int worker, i64 task) {
                     const auto [size, group] = sizes[static_cast<std::size_t>(task)];
                     Worker& mine = workers_[static_cast<std::size_t>(worker)];
                     if (!mine.room)
                       mine.room.emplace(host_, kWhat, size * i64{sizeof(Item)}).limit_slabs(size * i64{sizeof(Item)});
                     Item* const items = reinterpret_cast<Item*>(mine.room->take(worker));
                     i64 begin = 0, place = group << shape_.shift;
                     for (const i64 end : gather(blocks, group, items)) {
                       if (end > begin) visit(worker, place, std::span(items + begin, items + end));
                       begin = end, ++place;
                     }
                     mine.room->rewind();
                   });
  }

 private:
  static constexpr const char* kWhat = "the values of quantiles";

  struct Block {
    Item* items;
    /// Where each group's entries begin, and where the last one's end.
    u32* starts;
    std::uint16_t* low_bits;
  };

  struct alignas(128) Worker {
    std::unique_ptr<Item[]> items;
    std::unique_ptr<i32[]> places;
    std::unique_ptr<std::byte[]> sorted;
    i64 waiting = 0;
    std::vector<Block> blocks;
    /// One block, which holds a group.
    std::optional<Pool> room;
  };

  /// Sorts within the cache and then copies, which is three times as fast as sorting into the store.
  void make_block(int worker) {
    Worker& mine = workers_[static_cast<std::size_t>(worker)];
    const i64 count = std::exchange(mine.waiting, 0);
    if (count == 0) return;
    const Block sorted = block_at(mine.sorted.get()), block = mine.blocks.emplace_back(block_at(pool_.take(worker)));
    const Item* const item = mine.items.get();
    const i32* const place = mine.places.get();
    const int shift = shape_.shift;
    u32* const starts = block.starts;
    std::fill_n(starts, shape_.groups + 2, 0);
    SCATTER_UNROLL
    for (i64 i = 0; i < count; ++i) ++starts[2 + (place[i] >> shift)];
    std::partial_sum(starts, starts + shape_.groups + 2, starts);
    // Each group's start moves to its end, which is the next one's start.
    u32* const next = starts + 1;
    if (shift == 0) {
      SCATTER_UNROLL
      for (i64 i = 0; i < count; ++i) sorted.items[next[place[i]]++] = item[i];
    } else {
      const i32 mask = (1 << shift) - 1;
      SCATTER_UNROLL
      for (i64 i = 0; i < count; ++i) {
        const i32 whole = place[i];
        const u32 at = next[whole >> shift]++;
        sorted.items[at] = item[i];
        sorted.low_bits[at] = static_cast<std::uint16_t>(whole & mask);
      }
      std::copy_n(sorted.low_bits, count, block.low_bits);
    }
    std::copy_n(sorted.items, count, block.items);
  }

  [[nodiscard]] Block block_at(std::byte* memory) const {
    Item* const items = reinterpret_cast<Item*>(memory);
    u32* const starts = reinterpret_cast<u32*>(items + shape_.block_entries);
    return {items, starts, reinterpret_cast<std::uint16_t*>(starts + shape_.groups + 2)};
  }

  /// Calls visit(block, begin, end) on a group's stretch of each block, and fetches that of a later block meanwhile.
  template <class T, class Visit>
  static void for_each_stretch(const std::vector<Block>& blocks, i64 group, T* Block::* array, const Visit& visit) {
    for (std::size_t k = 0; k < blocks.size(); ++k) {
      __builtin_prefetch(blocks[std::min(k + 12, blocks.size() - 1)].starts + group);
      const Block& later = blocks[std::min(k + 2, blocks.size() - 1)];
      const u32 first = later.starts[group], end = std::min(later.starts[group + 1], first + 256);
      for (u32 at = first; at < end; at += 64 / sizeof(T)) __builtin_prefetch(later.*array + at);
      visit(blocks[k], blocks[k].starts[group], blocks[k].starts[group + 1]);
    }
  }

  /// Copies a group's items in the order of their places, and returns where each place's end.
  std::vector<i64> gather(const std::vector<Block>& blocks, i64 group, Item* items) const {
    std::vector<i64> ends(std::size_t{1} << shape_.shift);
    i64* const next = ends.data();
    if (shape_.shift == 0) {
      for_each_stretch(blocks, group, &Block::items, [=](Block block, u32 begin, u32 end) {
        *next = std::copy(block.items + begin, block.items + end, items + *next) - items;
      });
      return ends;
    }
    for_each_stretch(blocks, group, &Block::low_bits, [=](Block block, u32 begin, u32 end) {
      SCATTER_UNROLL
      for (u32 at = begin; at < end; ++at) ++next[block.low_bits[at]];
    });
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), i64{0});
    for_each_stretch(blocks, group, &Block::items, [=](Block block, u32 begin, u32 end) {
      SCATTER_UNROLL
      for (u32 at = begin; at < end; ++at) items[next[block.low_bits[at]]++] = block.items[at];
    });
    return ends;
  }

  Context host_;
  StoreShape shape_;
  std::shared_ptr<void> charge_;
  Pool pool_;
  std::vector<Worker> workers_;
};

}  // namespace scatter
