#include "strategies/exact/pool.hpp"

#include <cstdlib>

namespace scatter {
namespace {

constexpr std::size_t kKeptByWorker = 8;

std::byte* pop(std::vector<std::byte*>& blocks) {
  std::byte* block = blocks.back();
  blocks.pop_back();
  return block;
}

}  // namespace

// The odd cache line keeps equal offsets in different blocks out of one cache set.
Pool::Pool(const Context& context, const char* what, i64 block_bytes)
    : ledger_(context.ledger),
      what_(what),
      block_bytes_((ceil_div(block_bytes, 64) | 1) * 64),
      workers_(static_cast<std::size_t>(context.workers)) {}

std::byte* Pool::take(int worker) {
  Worker& mine = workers_[static_cast<std::size_t>(worker)];
  if (!mine.returned.empty()) return pop(mine.returned);
  if (const std::scoped_lock lock(mutex_); !spare_.empty()) return pop(spare_);
  if (mine.slab < mine.slabs.size() && mine.carved + block_bytes_ > mine.slabs[mine.slab].bytes) {
    ++mine.slab;
    mine.carved = 0;
  }
  if (mine.slab == mine.slabs.size()) {
    // Slabs grow with use, so that a small job touches little.
    const i64 room = (ledger_->available() - left_free_) / (4 * std::ssize(workers_));
    // When memory is short, no part of a slab may go unused.
    const bool single = room < 8 * block_bytes_;
    const i64 wanted =
        single ? block_bytes_
               : std::max(block_bytes_,
                          std::min({std::max(mine.held, block_bytes_ > 64 * kKiB ? kHugePage : 0), 16 * kMiB, room}));
    const i64 alignment = !single && wanted >= kHugePage ? kHugePage : 64;
    const i64 bytes = ceil_div(wanted, alignment) * alignment;
    Slab slab{charge_while_held(ledger_, what_, bytes), {}, bytes};
    // Kokkos must not allocate inside a kernel.
    slab.memory.reset(static_cast<std::byte*>(
                          std::aligned_alloc(static_cast<std::size_t>(alignment), static_cast<std::size_t>(bytes))),
                      std::free);
    if (!slab.memory) throw_no_memory(what_, bytes);
    advise_huge_pages(slab.memory.get(), bytes);
    mine.slabs.push_back(std::move(slab));
    mine.held += bytes;
  }
  std::byte* block = mine.slabs[mine.slab].memory.get() + mine.carved;
  mine.carved += block_bytes_;
  return block;
}

void Pool::give(int worker, std::byte* block) {
  Worker& mine = workers_[static_cast<std::size_t>(worker)];
  if (mine.returned.size() < kKeptByWorker) {
    mine.returned.push_back(block);
  } else {
    const std::scoped_lock lock(mutex_);
    spare_.push_back(block);
  }
}

void Pool::rewind() {
  spare_.clear();
  for (Worker& worker : workers_) {
    worker.returned.clear();
    worker.slab = 0;
    worker.carved = 0;
  }
}

i64 Pool::held_bytes() const {
  i64 bytes = 0;
  for (const Worker& worker : workers_) bytes += worker.held;
  return bytes;
}

}  // namespace scatter
