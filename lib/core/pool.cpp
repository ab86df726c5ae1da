#include "core/pool.hpp"

#include <cstdlib>

namespace scatter {
namespace {

std::byte* pop(std::vector<std::byte*>& blocks) {
  std::byte* block = blocks.back();
  blocks.pop_back();
  return block;
}

}  // namespace

Pool::Pool(const Context& context, const char* what, i64 block_bytes)
    : ledger_(context.ledger),
      what_(what),
      block_bytes_(rounded(block_bytes)),
      workers_(static_cast<std::size_t>(context.workers)) {}

Pool::Slab Pool::allocate(i64 bytes, bool aligned) {
  std::shared_ptr<void> charge = charge_while_held(ledger_, what_, bytes);
  // Kokkos must not allocate inside a kernel.
  void* memory = nullptr;
  if (posix_memalign(&memory, aligned ? kHugePage : 64, static_cast<std::size_t>(bytes)) != 0)
    throw_no_memory(what_, bytes);
  advise_huge_pages(memory, bytes);
  held_ += bytes;
  return {std::move(charge), {static_cast<std::byte*>(memory), std::free}, bytes};
}

void Pool::add_slab(Worker& worker) {
  const auto in_blocks = [&](i64 bytes) { return std::max<i64>(ceil_div(bytes, block_bytes_), 1) * block_bytes_; };
  // A huge page for each of many workers would be mostly waste, and small pages are several times as slow to touch.
  const i64 part = in_blocks(kHugePage / 16);
  if (workers_.size() > 8 && worker.held < 4 * kHugePage && held_ >= kHugePage / 2 && 4 * part <= kHugePage &&
      slab_bytes_ >= kHugePage) {
    const std::scoped_lock lock(mutex_);
    if (common_.bytes < part) common_ = allocate(4 * kHugePage, true);
    common_.bytes -= part;
    worker.slabs.push_back({common_.charge, {common_.memory, common_.memory.get() + common_.bytes}, part});
  } else {
    // Slabs double, so that a small job touches little. Large blocks start with a huge page.
    const bool starts_huge = block_bytes_ > 64 * kKiB && workers_.size() <= 8;
    const i64 wanted = std::min({std::max(worker.held, starts_huge ? kHugePage : 0), 8 * kHugePage, slab_bytes_});
    worker.slabs.push_back(allocate(in_blocks(wanted), wanted >= kHugePage));
  }
  worker.held += worker.slabs.back().bytes;
}

i64 Pool::taken_bytes() const {
  i64 blocks = 0;
  for (const Worker& worker : workers_) blocks += worker.taken.load(std::memory_order_relaxed);
  return blocks * block_bytes_;
}

std::byte* Pool::take(int worker) {
  Worker& mine = workers_[static_cast<std::size_t>(worker)];
  mine.taken.fetch_add(1, std::memory_order_relaxed);
  if (!mine.returned.empty()) return pop(mine.returned);
  if (has_spare_.load(std::memory_order_relaxed)) {
    const std::scoped_lock lock(mutex_);
    has_spare_.store(spare_.size() > 1, std::memory_order_relaxed);
    if (!spare_.empty()) return pop(spare_);
  }
  if (mine.slab < mine.slabs.size() && mine.carved + block_bytes_ > mine.slabs[mine.slab].bytes) {
    ++mine.slab;
    mine.carved = 0;
  }
  if (mine.slab == mine.slabs.size()) add_slab(mine);
  std::byte* block = mine.slabs[mine.slab].memory.get() + mine.carved;
  mine.carved += block_bytes_;
  return block;
}

void Pool::give(int worker, std::byte* block) {
  Worker& mine = workers_[static_cast<std::size_t>(worker)];
  mine.taken.fetch_sub(1, std::memory_order_relaxed);
  if (std::ssize(mine.returned) < kKeptByWorker) {
    mine.returned.push_back(block);
  } else {
    const std::scoped_lock lock(mutex_);
    spare_.push_back(block);
    has_spare_.store(true, std::memory_order_relaxed);
  }
}

void Pool::rewind() {
  spare_.clear();
  has_spare_ = false;
  for (Worker& worker : workers_) {
    worker.returned.clear();
    worker.taken = 0;
    worker.slab = 0;
    worker.carved = 0;
  }
}

}  // namespace scatter
